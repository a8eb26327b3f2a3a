#' Plot one pair of runs
#'
#' Draws the distance between the two runs of [coupled_sgd()] after each step,
#' and marks the steps that drew the replaced row, unless there are too many to
#' tell apart.
#'
#' @param object A result of [coupled_sgd()].
#' @param ... Must be empty.
#' @inherit plot.sgd_result return
#' @name plot.sgd_coupled
#' @exportS3Method ggplot2::autoplot
#' @examplesIf rlang::is_installed("ggplot2")
#' plot(coupled_sgd(am ~ wt + hp, mtcars, seed = 1))
autoplot.sgd_coupled <- function(object, ...) { # nolint: object_name_linter.
  check_dots_empty()
  if (!has_paths(object)) {
    stop_sgd(
      "result", "The pair needs its paths {.field w} and {.field w_twin}.",
      call = current_env()
    )
  }
  apart <- path_divergences(object)
  rows <- data.frame(step = seq_along(apart) - 1, apart)
  is_finite <- is.finite(apart)
  rows <- rows[is_finite, ]
  # Under full batches every step is a hit, and points would hide the line.
  is_marked <- length(object$hits) %in% seq_len(min(200, length(apart) / 2))
  hits <- rows[is_marked & rows$step %in% object$hits, ]
  ggplot2::ggplot(rows, ggplot2::aes(.data$step, .data$apart)) +
    ggplot2::geom_line(colour = sgd_colours[["blue"]]) +
    ggplot2::geom_point(data = hits, colour = sgd_colours[["vermilion"]]) +
    scale_axis_sgd("x", log = FALSE) +
    scale_axis_sgd("y", log = FALSE) +
    setting_titles(list2DF(attr(object, "setting")), NULL, "One pair of runs") +
    finish_plot(
      c(
        if (is_marked) "Points mark the steps that drew the replaced row.",
        if (!all(is_finite)) "Steps after an overflow are left out."
      ),
      x = "Steps", y = measure_axis("divergence")
    )
}
