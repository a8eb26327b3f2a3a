#' Plot the stability of predictions
#'
#' The first four are the instability plots of Riley and Collins (2023).
#'
#' | `type` | draws |
#' |---|---|
#' | `"prediction"` | where the retrained models put each row |
#' | `"change"` | each row's `mean_change`, their MAPE |
#' | `"flips"` | each row's `flip_rate`, their classification instability |
#' | `"calibration"` | each model's calibration curve, by [lowess()] |
#' | `"size"` | the mean change against `n`, if there are several |
#'
#' At another `n` than the data's, the mean of the retrained models stands in
#' for yours.
#'
#' Of more than 2,000 rows, that many are drawn: those that move most, and an
#' even sample of the others. `"calibration"` needs the response, which is read
#' from the rows that were predicted, and the models' [draws][stability_draws].
#'
#' @param object A result of [prediction_stability()].
#' @param type See above.
#' @param ... Must be empty.
#' @inherit plot.sgd_result return
#' @name plot.sgd_prediction_stability
#' @exportS3Method ggplot2::autoplot
#' @examplesIf rlang::is_installed("ggplot2")
#' fit <- glm(case ~ spontaneous + induced + age, binomial, infert)
#' moves <- prediction_stability(fit, vary = "data", replicates = 50, seed = 1)
#' plot(moves)
#' plot(moves, type = "calibration")
# nolint start: object_name_linter, object_length_linter.
autoplot.sgd_prediction_stability <- function(object, type = "prediction",
                                              ...) {
  # nolint end
  check_dots_empty()
  call <- current_env()
  plots <- list(
    prediction = plot_intervals, change = plot_changes, flips = plot_flips,
    calibration = plot_calibration, size = plot_sizes
  )
  type <- check_choice(type, names(plots))
  object <- upgrade_frame(object)
  check_columns(object, prediction_names, call)
  plots[[type]](object, call)
}

plot_intervals <- function(x, call) {
  about <- attr(x, "sgdstability")$calls[[1]]
  plot_by_prediction(
    x, "high",
    list(
      ggplot2::geom_linerange(
        ggplot2::aes(ymin = .data$low, ymax = .data$high),
        alpha = if (nrow(x) > 1000) 0.3 else 0.7
      ),
      ggplot2::geom_point(
        ggplot2::aes(y = .data$prediction),
        colour = "grey15", size = 0.4
      )
    ),
    sprintf(
      "A row's bar holds %s%% of %s models; shorter is more stable.",
      format(100 * about$level), format_count(about$replicates)
    ),
    title = "How far do predictions move?", y = "Retrained prediction",
    call = call
  )
}

plot_changes <- function(x, call) {
  plot_by_prediction(
    x, "mean_change", row_points("mean_change"),
    "Each point is a row; lower is more stable.",
    title = "Which predictions move most?", y = "Mean absolute change (MAPE)",
    call = call
  )
}

plot_flips <- function(x, call) {
  if (all(is.na(x$flip_rate))) {
    stop_no_plot("flips", "a `threshold` in prediction_stability()", call)
  }
  plot_by_prediction(
    x, "flip_rate", row_points("flip_rate"),
    "Each point is a row; lower is more stable.",
    title = "Which decisions flip?", y = "Share of models that flip",
    call = call
  )
}

row_points <- function(column) {
  list(
    ggplot2::geom_point(
      ggplot2::aes(y = .data[[column]]),
      size = 1.2, alpha = 0.7
    ),
    ggplot2::expand_limits(y = 0)
  )
}

stop_no_plot <- function(type, need, call) {
  stop_sgd("result", "The {.val {type}} plot needs {need}.", call = call)
}

# The `layers` of the rows that have a finite value in `column`. The seed's come
# last, since they lie within the data's.
plot_by_prediction <- function(x, column, layers, caption, ..., call) {
  rows <- plain_frame(x)
  rows$panel <- set_panels(rows)
  rows <- rows[is.finite(rows$prediction + rows[[column]]), ]
  if (nrow(rows) == 0) {
    stop_sgd("result", "The result has nothing finite to draw.", call = call)
  }
  rows <- rows[order(rows$prediction), ]
  sets <- split(rows, list(rows$panel, rows$vary), drop = TRUE)
  shown <- do.call(rbind, unname(lapply(sets, thin_predictions)))
  threshold <- shared_threshold(attr(x, "sgdstability")$calls[[1]])
  ggplot2::ggplot(shown, ggplot2::aes(.data$prediction, colour = .data$vary)) +
    ggplot2::geom_vline(
      xintercept = threshold %||% numeric(),
      colour = "grey40", linetype = "42", linewidth = 0.4
    ) +
    layers +
    panel_layout(shown) +
    ggplot2::scale_colour_manual(
      "Trained again on",
      values = stats::setNames(sgd_colours[1:2], names(vary_titles)),
      labels = vary_titles, limits = intersect(names(vary_titles), shown$vary),
      guide = ggplot2::guide_legend(override.aes = list(alpha = 1))
    ) +
    finish_plot(
      c(
        caption, if (!is.null(threshold)) "The dashed line is the threshold.",
        if (nrow(shown) < nrow(rows)) {
          "Not all rows are drawn, but those that move most are."
        }
      ),
      x = prediction_title(x, "Your model's prediction"), ...
    )
}

prediction_title <- function(x, usual) {
  if (nlevels(x$class) > 2) "Chance of your model's predicted class" else usual
}

# A panel for each model and size, named by whichever differ.
set_panels <- function(rows) {
  labels <- list(rows$model, paste("n =", format_count(rows$n)))
  labels <- Filter(function(label) length(unique(label)) > 1, labels)
  labels <- do.call(paste, c(labels, sep = ", "))
  labels <- if (length(labels)) labels else character(nrow(rows))
  factor(labels, unique(labels))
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

plot_calibration <- function(x, call) {
  parts <- split_sets(x)
  lines <- plain_frame(x)[vapply(parts, function(part) part$at[[1]], 1), ]
  is_shown <- lines$vary == intersect(names(vary_titles), lines$vary)[[1]]
  curves <- do.call(rbind, Map(function(part, panel) {
    cbind(calibration_curves(part, call), panel = panel)
  }, parts[is_shown], set_panels(lines[is_shown, ])))
  is_own <- curves$line == 1
  ggplot2::ggplot(curves, ggplot2::aes(.data$x, .data$y, group = .data$line)) +
    ggplot2::geom_line(
      data = curves[!is_own, ], colour = sgd_colours[["blue"]], alpha = 0.12
    ) +
    ggplot2::geom_abline(colour = "grey40", linetype = "42") +
    ggplot2::geom_line(data = curves[is_own, ], linewidth = 0.8) +
    panel_layout(curves) +
    finish_plot(
      "The black curve is your model's, and each blue one a retrained model's,
       on the same rows. The dashed line is perfect calibration.",
      title = "How far does calibration move?",
      x = prediction_title(x, "Prediction"), y = "Observed, smoothed"
    )
}

# The own model's as `line` 1, and then those of up to 200 others.
calibration_curves <- function(part, call) {
  draws <- kept_draws(part, call)
  draws <- draws[, spread_rows(ncol(draws), 200), drop = FALSE]
  draws <- cbind(part$set$prediction[part$within], draws)
  observed <- part$set$observed[part$within] %||% NA
  is_known <- is.finite(observed + draws[, 1])
  if (sum(is_known) < 3) {
    stop_no_plot(
      "calibration",
      "three rows with a response, and a fit, glm() or lm() among the models",
      call
    )
  }
  do.call(rbind, lapply(seq_len(ncol(draws)), function(line) {
    rows <- which(is_known & is.finite(draws[, line]))
    if (length(rows) > 2) {
      # Robustness would take the rarer class for outliers.
      curve <- stats::lowess(draws[rows, line], observed[rows], iter = 0)
      at <- spread_rows(length(rows), 60)
      # A local line can overshoot, to a chance below 0.
      y <- pmin(pmax(curve$y[at], min(observed[rows])), max(observed[rows]))
      data.frame(line = line, x = curve$x[at], y = y)
    }
  }))
}

plot_sizes <- function(x, call) {
  means <- summary(x)
  means <- means[means$vary == "data", ]
  if (length(unique(means$n)) < 2) {
    stop_no_plot("size", "several `n` in prediction_stability()", call)
  }
  models <- unique(means$model)
  labels <- if (length(models) > 1) means$model else ""
  rows <- data.frame(
    x = means$n, line = means$model, series = labels, mark = labels
  )
  lines <- lines_with_errors(
    rows, "simulated", means$mean_change, means$mean_change_std_error
  )
  plot_lines(lines, list(x = TRUE, y = FALSE), unique(means$n)) +
    ggplot2::expand_limits(y = 0) +
    scale_colour_sgd(unique(labels)) +
    finish_plot(
      error_bar_caption,
      title = "What would more rows do?", x = "Examples trained on",
      y = "Mean absolute change (MAPE)"
    )
}
