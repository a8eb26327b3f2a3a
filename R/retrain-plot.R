#' Plot the stability of predictions
#'
#' Draws each row against the fit's own prediction: the interval in which the
#' retrained models put it and, if there are decisions, the share of models that
#' flip it.
#'
#' Of more than 2,000 rows, those that move or flip most are all drawn, and
#' the rest are thinned evenly in the order of their predictions.
#'
#' @param object A result of [prediction_stability()].
#' @param ... Must be empty.
#' @inherit plot.sgd_result return
#' @name plot.sgd_prediction_stability
#' @exportS3Method ggplot2::autoplot
#' @examplesIf rlang::is_installed("ggplot2")
#' fit <- sgd_fit(case ~ spontaneous + induced + age, infert, seed = 1)
#' plot(prediction_stability(fit))
# nolint start: object_name_linter, object_length_linter.
autoplot.sgd_prediction_stability <- function(object, ...) {
  # nolint end
  check_dots_empty()
  rows <- spread_points(object, current_env())
  about <- result_attribute(object)$calls[[1]]
  in_panel <- function(rows, panel) {
    rows$panel <- factor(rep(spread_panels[[panel]], nrow(rows)), spread_panels)
    rows
  }
  intervals <- in_panel(rows, 1)
  flips <- in_panel(rows[!is.na(rows$flip_rate), ], 2)
  ggplot2::ggplot(
    intervals, ggplot2::aes(.data$prediction, colour = .data$vary)
  ) +
    ggplot2::geom_vline(
      xintercept = about$threshold %||% numeric(),
      colour = "grey40", linetype = "42", linewidth = 0.4
    ) +
    ggplot2::geom_linerange(
      ggplot2::aes(ymin = .data$low, ymax = .data$high),
      alpha = if (nrow(rows) > 1000) 0.3 else 0.7
    ) +
    ggplot2::geom_point(
      ggplot2::aes(y = .data$prediction),
      colour = "grey15", size = 0.4
    ) +
    ggplot2::geom_point(
      ggplot2::aes(y = .data$flip_rate), flips,
      size = 1.2, alpha = 0.7, show.legend = FALSE
    ) +
    ggplot2::facet_wrap(~panel, scales = "free_y") +
    ggplot2::scale_colour_manual(
      "Trained again on",
      values = stats::setNames(sgd_colours[1:2], names(vary_titles)),
      labels = vary_titles,
      guide = ggplot2::guide_legend(
        override.aes = list(alpha = 1, linewidth = 1.5)
      )
    ) +
    finish_plot(
      spread_caption(about, nrow(rows) < nrow(object)),
      title = "How far do predictions move?",
      x = "The fit's prediction", y = NULL
    )
}

spread_panels <- c("Retrained prediction", "Share of models that flip")

# The lines to draw. The seed's come last, since they lie within the data's.
spread_points <- function(x, call) {
  check_columns(x, prediction_names, call)
  rows <- as.data.frame(x)
  rows <- rows[is.finite(rows$prediction + rows$low + rows$high), ]
  if (nrow(rows) == 0) {
    stop_sgd("result", "The result has no finite interval.", call = call)
  }
  rows <- rows[order(rows$prediction), ]
  do.call(rbind, lapply(split(rows, rows$vary), thin_predictions))
}

# At most `most` of the `rows`, in their order: the leaders by each way of
# moving, and an even sample of the others.
thin_predictions <- function(rows, most = 2000) {
  moves <- list(rows$mean_change, rows$high - rows$low, rows$flip_rate)
  leaders <- unique(unlist(lapply(moves, function(move) {
    utils::head(order(-move, na.last = NA), most / 10)
  })))
  others <- setdiff(seq_len(nrow(rows)), leaders)
  sampled <- others[spread_rows(length(others), most - length(leaders))]
  rows[sort(c(leaders, sampled)), ]
}

spread_caption <- function(about, is_partial) {
  c(
    sprintf(
      "A row's bar holds %s%% of %s models; shorter is more stable.",
      format(100 * about$level), format_count(about$replicates)
    ),
    if (!is.null(about$threshold)) "The dashed line is the threshold.",
    if (is_partial) "Not all rows are drawn, but those that move most are."
  )
}
