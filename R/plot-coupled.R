#' Plot one pair of runs
#'
#' Draws the distance between the two runs of [coupled_sgd()] after each step,
#' and marks the steps that drew the replaced row, unless those are over 200 or
#' over half of all. `autoplot()` returns the ggplot, and `plot()` draws it.
#'
#' @param x,object A result of [coupled_sgd()].
#' @param ... Must be empty.
#' @return A ggplot, which `plot()` returns invisibly.
#' @export
#' @examplesIf rlang::is_installed("ggplot2")
#' plot(coupled_sgd(am ~ wt + hp, mtcars, seed = 1))
plot.sgd_coupled <- function(x, ...) {
  check_dots_empty()
  draw_plot(plot_paths(x, current_env()))
}

#' @rdname plot.sgd_coupled
#' @exportS3Method ggplot2::autoplot
autoplot.sgd_coupled <- function(object, ...) { # nolint: object_name_linter.
  check_dots_empty()
  plot_paths(object, current_env())
}

plot_paths <- function(x, call) {
  check_ggplot2(call)
  if (!has_paths(x)) {
    stop_sgd(
      "result", "{.arg x} needs its paths {.field w} and {.field w_twin}.",
      call = call
    )
  }
  rows <- data.frame(step = seq_len(nrow(x$w)) - 1, apart = path_divergences(x))
  is_finite <- is.finite(rows$apart)
  rows <- rows[is_finite, ]
  # Under full batches every step is a hit, and points would hide the line.
  is_marked <- length(x$hits) %in% seq_len(min(200, length(is_finite) / 2))
  hits <- rows[is_marked & rows$step %in% x$hits, ]
  ggplot2::ggplot(rows, ggplot2::aes(.data$step, .data$apart)) +
    ggplot2::geom_line(colour = sgd_colours[["blue"]]) +
    ggplot2::geom_point(data = hits, colour = sgd_colours[["vermilion"]]) +
    scale_axis_sgd("x", log = FALSE) +
    scale_axis_sgd("y", log = FALSE) +
    result_titles(list2DF(attr(x, "setting")), NULL, "One pair of runs") +
    ggplot2::labs(
      x = "Steps", y = "Divergence (lower is more stable)",
      caption = wrap_caption(c(
        if (is_marked) "Points mark the steps that drew the replaced row.",
        if (!all(is_finite)) "Steps after an overflow are left out."
      ))
    ) +
    theme_sgd()
}
