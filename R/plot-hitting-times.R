#' Plot the divergence given a hit, and given none
#'
#' Draws the estimates of [hitting_times()] with 95% intervals, beside the exact
#' values. The horizontal axis is the step if several were recorded, and
#' otherwise `by`. `autoplot()` returns the ggplot, and `plot()` draws it.
#'
#' @param x,object A result of [hitting_times()].
#' @inheritParams plot.sgd_stability
#' @return A ggplot, which `plot()` returns invisibly.
#' @export
#' @examplesIf rlang::is_installed("ggplot2")
#' plot(hitting_times("nonconvex", by = c(3, 10, 30, 100), seed = 1))
plot.sgd_hitting_times <- function(x, ..., log = NULL) {
  check_dots_empty()
  draw_plot(plot_hits(x, log, current_env()))
}

#' @rdname plot.sgd_hitting_times
#' @exportS3Method ggplot2::autoplot
autoplot.sgd_hitting_times <- function(object, # nolint: object_name_linter.
                                       ..., log = NULL) {
  check_dots_empty()
  plot_hits(object, log, current_env())
}

plot_hits <- function(x, log, call) {
  check_ggplot2(call)
  rows <- hit_rows(upgrade_frame(x), call)
  is_time <- !is_constant_in(rows, "step", "setting")
  rows$x <- if (is_time) rows$step else rows$by
  has_horizons <- is_time && any(rows$by != rows$by[[1]])
  keys <- c(distinguishing_names(rows), if (has_horizons) "by")
  rows$line <- group_ids(rows[c(keys, "condition")])
  log <- choose_logs(rows, check_log(log, call), "step")
  arranged <- arrange_series(rows, keys, "condition")
  kept <- keep_drawable(arranged$rows, log, call)
  rows <- kept$rows
  rows$facet <- factor("")
  ggplot2::ggplot(rows, ggplot2::aes(.data$x, group = .data$line)) +
    estimate_layers(rows, log$y) +
    theory_layers(theory_lines(rows, bounds = FALSE, log$y)$lines) +
    curve_facets(rows) +
    curve_axes(rows, is_time, log) +
    arranged$layers +
    ggplot2::labs(
      x = if (is_time) "Steps" else "The step by which there is a hit, or none",
      y = paste0(
        "Divergence", if (!is_time) paste(" at step", format_span(rows$step)),
        "\n(lower is more stable)"
      ),
      caption = wrap_caption(c(
        "Points are simulated, with 95% intervals.", kept$caption
      ))
    ) +
    theme_sgd()
}

# The rows that have an estimate, with the columns that curves are drawn from.
hit_rows <- function(x, call) {
  own <- c("step", "by", "condition", "estimate", "std_error", "exact")
  check_columns(x, c(setting_names, own), call)
  rows <- as.data.frame(x)[!is.na(x$estimate), c(setting_names, own)]
  if (nrow(rows) == 0) {
    stop_sgd("result", "The result has no estimates.", call = call)
  }
  reach <- stats::qnorm(0.975) * rows$std_error
  rows$conf_low <- rows$estimate - reach
  rows$conf_high <- rows$estimate + reach
  rows$lower_bound <- rows$upper_bound <- NA_real_
  rows$blew_up <- !is.finite(rows$estimate)
  rows$measure <- paste(rows$condition, rows$by)
  number_settings(rows)
}
