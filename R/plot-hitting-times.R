#' Plot the divergence given a hit, and given none
#'
#' Draws the estimates of [hitting_times()] with two standard errors each way,
#' beside the exact values. The horizontal axis is the step if several were
#' recorded, and otherwise `by`.
#'
#' @param object A result of [hitting_times()].
#' @inheritParams plot.sgd_stability
#' @inherit plot.sgd_result return
#' @name plot.sgd_hitting_times
#' @exportS3Method ggplot2::autoplot
#' @examplesIf rlang::is_installed("ggplot2")
#' plot(hitting_times("nonconvex", by = c(3, 10, 30, 100), seed = 1))
autoplot.sgd_hitting_times <- function(object, # nolint: object_name_linter.
                                       ..., log = NULL) {
  check_dots_empty()
  call <- current_env()
  rows <- hit_rows(object, call)
  is_time <- !is_constant_in(rows, "step", "setting")
  rows$x <- if (is_time) rows$step else rows$by
  has_horizons <- is_time && any(rows$by != rows$by[[1]])
  keys <- c(distinguishing_names(rows), if (has_horizons) "by")
  rows$line <- group_ids(rows[c(keys, "condition")])
  log <- check_log(log, call) %||% choose_logs(rows, "step")
  arranged <- arrange_series(rows, keys, "condition")
  kept <- keep_drawable(arranged$rows, log, call)
  rows <- kept$rows
  lines <- rbind(
    lines_with_errors(rows, "simulated", rows$estimate, rows$std_error),
    exact_lines(rows)
  )

  plot_lines(lines, log, x_breaks = axis_breaks(rows$x, is_time)) +
    arranged$scale +
    setting_titles(rows, arranged$shown) +
    finish_plot(
      c(
        "Points are simulated.", error_bar_caption, kept$caption,
        arranged$caption
      ),
      x = if (is_time) "Steps" else "The step by which there is a hit, or none",
      y = paste0(
        "Divergence", if (!is_time) paste(" at step", format_span(rows$step)),
        "\n(lower is more stable)"
      )
    )
}

# The rows that have an estimate, with the columns that curves are drawn from.
hit_rows <- function(x, call) {
  own <- c("step", "by", "condition", "estimate", "std_error", "exact")
  rows <- result_frame(x, c(setting_names, own), call)
  rows <- rows[!is.na(rows$estimate), c(setting_names, own)]
  if (nrow(rows) == 0) {
    stop_sgd("result", "The result has no estimates.", call = call)
  }
  rows$blew_up <- !is.finite(rows$estimate)
  rows$measure <- paste(rows$condition, rows$by)
  number_settings(rows)
}
