#' Plot the tail of the divergence
#'
#' For each distance, draws the share of [stability_draws()] that are at least
#' that far apart, on a log scale. The mean is marked, and so is the proved
#' upper bound on the mean if there is one. Single draws may pass that bound.
#'
#' @param object A result of [stability_draws()]. A setting that has lost some
#'   of its draws is drawn with no bound.
#' @param ... Must be empty.
#' @inherit plot.sgd_result return
#' @name plot.sgd_draws
#' @exportS3Method ggplot2::autoplot
#' @examplesIf rlang::is_installed("ggplot2")
#' plot(stability_draws("nonconvex", n = c(100, 400), seed = 1))
autoplot.sgd_draws <- function(object, ...) { # nolint: object_name_linter.
  check_dots_empty()
  call <- current_env()
  object <- upgrade_frame(object)
  check_columns(object, c(setting_names, "step", "divergence"), call)
  if (!any(is_positive(object$divergence))) {
    stop_sgd("result", "No draw has a finite divergence above 0.", call = call)
  }
  rows <- draw_samples(object)
  keys <- distinguishing_names(rows[!names(rows) %in% "divergences"])
  is_time <- !is_constant_in(rows, "step", "setting")
  # To the layout, each step is one more setting.
  rows$setting <- seq_len(nrow(rows))
  arranged <- arrange_series(rows, keys, if (is_time) "step")
  rows <- arranged$rows
  curves <- lapply(rows$divergences, tail_curve)
  curves <- cbind(
    rows[rep(seq_along(curves), vapply(curves, nrow, 1)), tail_keys],
    do.call(rbind, curves)
  )
  marks <- tail_marks(rows)
  ggplot2::ggplot(curves, ggplot2::aes(.data$at, colour = .data$mark)) +
    ggplot2::geom_vline(
      ggplot2::aes(
        xintercept = .data$at, colour = .data$mark, linetype = .data$what
      ),
      data = marks, key_glyph = "path"
    ) +
    ggplot2::geom_step(
      ggplot2::aes(y = .data$share, group = .data$setting),
      direction = "vh", linewidth = 0.8
    ) +
    ggplot2::scale_linetype_manual(NULL, values = tail_linetypes) +
    scale_axis_sgd("x", log = TRUE) +
    scale_axis_sgd("y", log = TRUE) +
    panel_layout(rows) +
    arranged$scale +
    setting_titles(rows, arranged$shown) +
    finish_plot(
      c(describe_undrawn(object$divergence), arranged$caption),
      x = paste(c(
        "Divergence", if (!is_time) paste("at step", format_span(rows$step)),
        "(lower is more stable)"
      ), collapse = " "),
      y = "Share of draws at least this large"
    )
}

tail_keys <- c("setting", "mark", "panel")

tail_linetypes <- c("mean" = "dashed", "proved bound on the mean" = "dotted")

# The largest draws one by one, and the rest thinned out. The smallest twentieth
# is left out, since it can stretch the axis over hundreds of decades.
tail_curve <- function(divergences) {
  sorted <- sort(divergences[divergences > 0], decreasing = TRUE)
  ranks <- unique(round(ceiling(0.95 * length(sorted))^(0:600 / 600)))
  at <- unique(sorted[ranks])
  at <- at[is.finite(at)]
  data.frame(at, share = findInterval(-at, -sorted) / length(divergences))
}

tail_marks <- function(rows) {
  marks <- rows[rep(seq_len(nrow(rows)), 2), tail_keys]
  marks$at <- c(vapply(rows$divergences, mean, 1), rows$upper_bound)
  marks$what <- rep(names(tail_linetypes), each = nrow(rows))
  marks[is_positive(marks$at), ]
}

describe_undrawn <- function(divergences) {
  counts <- c(sum(divergences %in% 0), sum(is.infinite(divergences)))
  sentences <- sprintf(
    "%s of %s draws %s, and are off the axis.", format_count(counts),
    format_count(length(divergences)), c("are 0", "overflowed")
  )
  sentences[counts > 0]
}
