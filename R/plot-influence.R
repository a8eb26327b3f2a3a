#' Plot the influence of rows
#'
#' Draws the `divergence` of every row of a [row_influence()] result, in the
#' order of your data, and names the rows with most influence in the margin.
#' `autoplot()` returns the ggplot, and `plot()` draws it.
#'
#' @param x,object A result of [row_influence()].
#' @param ... Must be empty.
#' @param top The number of rows to label, at most 20. They get bars of two
#'   standard errors each way.
#' @inherit plot.sgd_stability return
#' @export
#' @examplesIf rlang::is_installed("ggplot2")
#' plot(row_influence(mpg ~ wt + hp, mtcars, seed = 1), top = 5)
plot.sgd_row_influence <- function(x, ..., top = 8) {
  check_dots_empty()
  draw_plot(plot_influence(x, top, current_env()))
}

#' @rdname plot.sgd_row_influence
#' @exportS3Method ggplot2::autoplot
autoplot.sgd_row_influence <- function(object, # nolint: object_name_linter.
                                       ..., top = 8) {
  check_dots_empty()
  plot_influence(object, top, current_env())
}

plot_influence <- function(x, top, call) {
  check_ggplot2(call)
  top <- check_count(top, min = 0, max = 20, call = call)
  check_columns(x, influence_names, call)
  rows <- as.data.frame(x)[is.finite(x$divergence), ]
  if (nrow(rows) == 0) {
    stop_sgd("result", "The result has no finite divergence.", call = call)
  }
  leaders <- top_rows(rows, top)
  ggplot2::ggplot(rows, ggplot2::aes(.data$row, .data$divergence)) +
    ggplot2::geom_hline(
      yintercept = stats::median(rows$divergence),
      colour = "grey40", linetype = "42", linewidth = 0.4
    ) +
    ggplot2::geom_point(
      colour = sgd_colours[["blue"]], alpha = 0.6, stroke = 0,
      size = if (nrow(rows) > 1000) 1 else 2
    ) +
    leader_layers(leaders, rows) +
    scale_axis_sgd("x", log = FALSE, breaks = whole_breaks) +
    ggplot2::labs(
      title = "Influence of each row", x = "Row of the data",
      y = "Divergence when the row is skipped",
      caption = wrap_caption(c(
        "The dashed line is the median.",
        if (!all(is.na(leaders$std_error))) {
          "Bars are two standard errors each way."
        },
        if (nrow(rows) < nrow(x)) "Rows at which SGD blew up are left out."
      ))
    ) +
    theme_sgd() +
    ggplot2::theme(
      axis.text.y.right = ggplot2::element_text(
        colour = sgd_colours[["vermilion"]]
      )
    )
}

# The names are the labels of a second axis, for which ggplot2 makes room. A
# line leads from each point to its name.
leader_layers <- function(leaders, rows) {
  margin <- 2 * ifelse(is.finite(leaders$std_error), leaders$std_error, 0)
  leaders$low <- pmax(0, leaders$divergence - margin)
  leaders$high <- leaders$divergence + margin
  height <- max(rows$divergence, leaders$high)
  if (nrow(leaders) == 0 || height == 0) {
    return(scale_axis_sgd("y", log = FALSE, limits = c(0, NA)))
  }
  leaders$label_y <- spread_labels(leaders$divergence, height / 21)
  leaders$elbow <- max(rows$row) + 0.01 * diff(range(rows$row))
  name_axis <- ggplot2::dup_axis(
    name = NULL, breaks = leaders$label_y,
    labels = shorten_names(leaders$row_name)
  )
  colour <- sgd_colours[["vermilion"]]
  lead <- function(mapping) {
    ggplot2::geom_segment(
      mapping, leaders,
      colour = colour, linewidth = 0.25, alpha = 0.5
    )
  }
  list(
    lead(ggplot2::aes(xend = .data$elbow, yend = .data$divergence)),
    lead(ggplot2::aes(.data$elbow, xend = Inf, yend = .data$label_y)),
    ggplot2::geom_linerange(
      ggplot2::aes(ymin = .data$low, ymax = .data$high), leaders,
      colour = colour
    ),
    ggplot2::geom_point(data = leaders, colour = colour, size = 2),
    ggplot2::expand_limits(y = range(0, leaders$label_y)),
    scale_axis_sgd("y", log = FALSE, sec.axis = name_axis)
  )
}

# The positions nearest to the decreasing `y` that are at least `gap` apart:
# with the gaps taken out, that is a monotone regression.
spread_labels <- function(y, gap) {
  offsets <- gap * seq_along(y)
  -stats::isoreg(-y - offsets)$yf - offsets
}

whole_breaks <- function(limits) {
  breaks <- pretty(limits)
  breaks[breaks == round(breaks)]
}
