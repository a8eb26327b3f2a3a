#' Plot the exponents of Table 1
#'
#' Draws each entry of a [stability_table()] result: its claimed exponents, the
#' fitted ones, and those in the limit. `autoplot()` returns the ggplot, and
#' `plot()` draws it.
#'
#' @param x,object A result of [stability_table()].
#' @param ... Must be empty.
#' @inherit plot.sgd_stability return
#' @export
#' @examplesIf rlang::is_installed("ggplot2")
#' plot(stability_table(n = c(10, 40), steps = c(100, 400), seed = 1))
plot.sgd_table <- function(x, ...) {
  check_dots_empty()
  draw_plot(plot_table(x, current_env()))
}

#' @rdname plot.sgd_table
#' @exportS3Method ggplot2::autoplot
autoplot.sgd_table <- function(object, ...) { # nolint: object_name_linter.
  check_dots_empty()
  plot_table(object, current_env())
}

plot_table <- function(x, call) {
  check_ggplot2(call)
  check_columns(x, table_names, call)
  if (nrow(x) == 0) {
    stop_sgd("result", "The table has no rows.", call = call)
  }
  points <- table_points(as.data.frame(x))
  shapes <- c(claimed = 4, fitted = 16, limit = 1)
  colours <- c(sgd_colours[["vermilion"]], sgd_colours[["blue"]], "grey20")
  ggplot2::ggplot(points, ggplot2::aes(
    .data$value, .data$entry,
    colour = .data$kind, shape = .data$kind, size = .data$kind
  )) +
    ggplot2::geom_linerange(
      ggplot2::aes(
        y = .data$entry,
        xmin = .data$value - .data$margin, xmax = .data$value + .data$margin
      ),
      colour = sgd_colours[["blue"]], inherit.aes = FALSE, na.rm = TRUE
    ) +
    ggplot2::geom_point(stroke = 0.7, na.rm = TRUE) +
    ggplot2::facet_grid(
      loss_class ~ exponent,
      scales = "free", space = "free_y"
    ) +
    ggplot2::scale_colour_manual(values = colours) +
    ggplot2::scale_shape_manual(values = shapes) +
    ggplot2::scale_size_manual(values = c(3.2, 1.8, 4.4)) +
    ggplot2::scale_x_continuous(expand = ggplot2::expansion(0.08)) +
    ggplot2::labs(
      title = "Table 1: claimed and measured rates", x = NULL, y = NULL,
      colour = NULL, shape = NULL, size = NULL,
      caption = wrap_caption(c(
        table_key,
        "Bars of two standard errors are often hidden by the points."
      ))
    ) +
    theme_sgd() +
    ggplot2::theme(strip.text.y = ggplot2::element_text(angle = 0, hjust = 0))
}

# A row for each entry, exponent and kind of value.
table_points <- function(rows) {
  marks <- ifelse(is.na(rows$source), "", source_marks[rows$source])
  entry <- paste0(trimws(paste(rows$side, marks)), ": ", rows$verdict)
  titles <- sub(" (convex|avg)", "\n\\1", loss_class_titles)
  panels <- c(t = "Exponent of T", n = "Exponent of n")
  entry <- factor(entry, rev(unique(entry[order(rows$side != "upper")])))
  pieces <- Map(
    function(kind, axis) {
      error <- if (kind == "fitted") rows[[paste0("std_error_", axis)]] else NA
      data.frame(
        loss_class = factor(titles[rows$loss_class], titles),
        entry = entry, kind = kind, exponent = factor(panels[[axis]], panels),
        value = rows[[paste0(kind, "_", axis)]], margin = 2 * error,
        row.names = NULL
      )
    },
    rep(c("claimed", "fitted", "limit"), 2), rep(names(panels), each = 3)
  )
  do.call(rbind, unname(pieces))
}
