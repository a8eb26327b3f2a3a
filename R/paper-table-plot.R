#' Plot the simulations of Table 1
#'
#' Draws a panel for each entry of a [stability_table()] result, in the paper's
#' layout: the simulated cells on log axes, and dashed lines with the claimed
#' rate. `autoplot()` returns the ggplot, and `plot()` draws it. The whole table
#' is best drawn about 7 inches square.
#'
#' A rate has no constant, so the lines start from the cell with the fewest
#' steps and rows. Their slope shows the claimed exponent of `T`, and their
#' spacing that of `n`. An entry with no cells, as in a table saved by release
#' 0.1.0, shows its fitted rate as lines instead, relative to that cell.
#'
#' @param x,object A result of [stability_table()], or some of its rows.
#' @param ... Must be empty.
#' @inherit plot.sgd_stability return
#' @export
#' @examplesIf rlang::is_installed("ggplot2")
#' plot(stability_table(replicates = 100, seed = 1))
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
  if (!has_table_layout(x) || all(is.na(x$claimed_t))) {
    stop_sgd(
      "result", "{.arg x} must hold some entries of one table, each once.",
      call = call
    )
  }
  panels <- table_panels(x)
  points <- do.call(rbind, lapply(which(!is.na(panels$claimed_t)), function(i) {
    data.frame(panel = i, entry_points(panels[i, ], attr(x, "cells")))
  }))
  points$panel <- factor(points$panel, seq_len(nrow(panels)))
  points$n <- factor(points$n)
  simulated <- points[points$is_simulated, ]
  # A panel has a few neighbouring n, which one ramp would hardly tell apart.
  colours <- rep_len(c(sgd_colours, "black"), nlevels(points$n))

  ggplot2::ggplot(points, ggplot2::aes(.data$step, colour = .data$n)) +
    ggplot2::geom_line(ggplot2::aes(y = .data$claimed), linetype = "22") +
    ggplot2::geom_line(ggplot2::aes(y = .data$estimate), linewidth = 0.2) +
    ggplot2::geom_point(ggplot2::aes(y = .data$estimate), simulated, size = 1) +
    ggplot2::facet_wrap(
      ~panel,
      ncol = length(unique(x$loss_class)), scales = "free", drop = FALSE,
      labeller = function(at) panel_titles(panels[as.integer(at$panel), ])
    ) +
    scale_axis_sgd("x", TRUE, breaks = spread_steps(points$step)) +
    scale_axis_sgd("y", TRUE, n.breaks = 4) +
    ggplot2::scale_colour_manual(values = colours) +
    ggplot2::guides(colour = ggplot2::guide_legend(nrow = 1)) +
    ggplot2::labs(
      title = "Table 1: simulated stability, and the claimed rates (dashed)",
      x = "steps, T", y = "stability", colour = "n",
      caption = wrap_caption(c(
        source_key(x$source), limit_key,
        if (!all(points$is_simulated)) {
          "Solid lines with no points are fitted rates, starting from 1."
        }
      ))
    ) +
    theme_sgd() +
    ggplot2::theme(
      axis.text = ggplot2::element_text(size = ggplot2::rel(0.7)),
      strip.clip = "off",
      panel.border = ggplot2::element_blank(),
      strip.text = ggplot2::element_text(
        size = ggplot2::rel(0.72), hjust = 0,
        margin = ggplot2::margin(1, 0, 1, 0)
      )
    )
}

# Breaks at up to three of the steps that a panel shows.
spread_steps <- function(steps) {
  function(limits) {
    shown <- sort(unique(steps[steps >= limits[[1]] & steps <= limits[[2]]]))
    shown[unique(floor(seq(1, length(shown), length.out = 3)))]
  }
}

# A row for each place in the layout, blank ones included, line by line.
table_panels <- function(x) {
  is_used <- rownames(table_columns) %in% x$loss_class
  do.call(rbind, lapply(table_bands(x), function(band) band[is_used, ]))
}

entry_points <- function(entry, cells) {
  points <- cells[cells$problem == entry$problem, c("step", "n", "estimate")]
  is_simulated <- NROW(points) > 0
  if (!is_simulated) {
    points <- expand.grid(step = c(100, 1600), n = c(10, 80))
  }
  relative <- function(p, q) {
    (points$step / points$step[[1]])^p * (points$n / points$n[[1]])^q
  }
  points$estimate <- points$estimate %||%
    relative(entry$fitted_t, entry$fitted_n)
  claimed <- points$estimate[[1]] * relative(entry$claimed_t, entry$claimed_n)
  data.frame(points, claimed, is_simulated, row.names = NULL)
}

# Three lines above each panel: the class of loss, the formula and the verdict.
panel_titles <- function(rows) {
  formulas <- gsub("2z", "2*z", gsub("zb", "zeta*b", brace_powers(rows$bound)))
  orders <- sprintf(
    "%s(%s)~'%s'", c(upper = "O", lower = "Omega")[rows$side], formulas,
    source_marks(rows$source)
  )
  lines <- list(
    sprintf("bold('%s')", table_columns[rows$loss_class, "title"]),
    orders,
    sprintf("italic('%s')", describe_verdicts(rows))
  )
  lapply(lines, function(line) {
    lapply(replace(line, is.na(rows$source), "''"), str2expression)
  })
}
