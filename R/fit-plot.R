#' Print and plot a fit
#'
#' `print()` says what was chosen, how good and how stable the model is, and
#' whether it has converged. Its figures are in turn `test_loss`, `test_error`
#' (or, for the squared loss, the root mean squared error), `generalization_gap`
#' and `stability` of [sgd_stability()]. `plot()` shows the candidates, and
#' rings the choice.
#'
#' @param x,object A fit from [sgd_fit()].
#' @param type `"loss"` for the held-out loss against the decay or, for a grid
#'   that you gave, against the epochs. `"tradeoff"` for it against stability,
#'   which it first measures for a few more decays.
#' @param ... For the plots, must be empty.
#' @param digits The number of significant digits.
#' @return `print()` returns `x`. `autoplot()` returns a ggplot, which `plot()`
#'   draws and returns invisibly.
#' @name plot.sgd_fit
#' @exportS3Method ggplot2::autoplot
#' @examplesIf rlang::is_installed("ggplot2")
#' fit <- sgd_fit(mpg ~ ., mtcars, seed = 1)
#' fit
#' plot(fit)
autoplot.sgd_fit <- function(object, # nolint: object_name_linter.
                             type = "loss", ...) {
  check_dots_empty()
  call <- current_env()
  fit <- check_fit(object, call)
  type <- check_choice(type, c("loss", "tradeoff"), call = call)
  has_path <- NROW(fit$path) > 1 && any(fit$search$is_free[c("step", "decay")])
  if (has_path) {
    return(
      if (type == "loss") plot_path(fit) else plot_path_tradeoff(fit, call)
    )
  }
  rows <- result_rows(fit$stability, call)
  is_chosen <- setting_keys(rows) == setting_keys(fit$setting) &
    rows$step == fit$setting$step
  best <- rows[is_chosen & rows$measure == "test_loss", ]
  baseline <- fit$intercept_only[["loss"]]
  # Candidates far worse than no model would flatten the rest.
  top <- max(baseline, best$estimate, na.rm = TRUE)
  is_far <- rows$measure == "test_loss" &
    !(rows$estimate <= top + abs(top) / 10) %in% TRUE
  steps <- paste(rows$setting, rows$step)
  rows <- rows[!steps %in% steps[is_far], ]
  left_out <- if (any(is_far)) "Points far worse than no model are left out."
  if (type == "loss") {
    return(plot_candidates(rows, best, baseline, left_out))
  }
  view <- list(
    measures = c("stability", "test_loss"), best = best, caption = left_out
  )
  plot_tradeoff(rows, view, call)
}

plot_candidates <- function(rows, best, baseline, caption) {
  keys <- distinguishing_names(rows)
  losses <- rows[rows$measure == "test_loss", ]
  colour <- if ("weight_decay" %in% keys) "weight_decay"
  arranged <- arrange_series(losses, keys, colour)
  rows <- arranged$rows
  rows$x <- rows$epoch
  rows$line <- rows$setting
  lines <- new_lines(rows, "simulated", rows$estimate)
  chosen <- lines[lines$setting == best$setting & lines$step == best$step, ]

  plot_lines(lines, list(x = TRUE, y = FALSE), signif(unique(rows$epoch), 3)) +
    baseline_layer(baseline) +
    ring_layer(chosen) +
    arranged$scale +
    setting_titles(rows, arranged$shown, "The candidates") +
    finish_plot(
      c(
        sprintf(
          "The ring marks the choice (%s).",
          label_settings(chosen, c(keys, "epoch"))
        ),
        if (!is.na(baseline)) "The dashed line is the intercept alone.",
        caption, arranged$caption
      ),
      x = "Epochs", y = "Held-out loss"
    )
}

plot_path <- function(fit) {
  path <- fit$path
  baseline <- fit$intercept_only[["loss"]]
  top <- max(baseline, fit$setting$test_loss, na.rm = TRUE)
  path <- path[path$test_loss <= top + abs(top) / 10, ]
  is_log <- all(path$weight_decay > 0)
  rows <- data.frame(x = path$weight_decay, line = 1, series = "", mark = "")
  lines <- lines_with_errors(rows, "simulated", path$test_loss, path$std_error)
  decays <- c(fit$training$weight_decay, fit$setting$weight_decay)
  chosen <- utils::head(lines[lines$x %in% decays, ], 1)
  plot_lines(lines, list(x = is_log, y = FALSE)) +
    baseline_layer(baseline) +
    ring_layer(chosen) +
    scale_colour_sgd("") +
    finish_plot(
      c(
        "The ring marks the choice.", error_bar_caption,
        if (!is.na(baseline)) "The dashed line is the intercept alone."
      ),
      title = toString(paste("The search:", fit$problem$label), width = 70),
      x = "Weight decay", y = "Held-out loss"
    )
}

plot_path_tradeoff <- function(fit, call) {
  # A fit's own few splits would make a ragged curve.
  splits <- max(20, fit$stability$replicates[[1]])
  rows <- plain_frame(report_again(fit, fit$rule, call, 8, splits)$stability)
  changes <- rows[rows$measure == "stability", ]
  losses <- rows[rows$measure == "test_loss", ]
  points <- data.frame(
    x = changes$estimate, decay = losses$weight_decay, line = 1,
    series = "", mark = ""
  )
  lines <- new_lines(points, "simulated", losses$estimate)
  plot_lines(lines, list(x = FALSE, y = FALSE), along = "decay") +
    ggplot2::geom_text(
      ggplot2::aes(label = format_values(.data$decay)),
      size = 3, hjust = -0.5, check_overlap = TRUE
    ) +
    ggplot2::expand_limits(x = max(lines$x) + diff(range(lines$x)) / 12) +
    ring_layer(lines[lines$decay == fit$setting$weight_decay, ]) +
    scale_colour_sgd("") +
    finish_plot(
      "Each point is labelled by its weight decay. The ring marks the choice.",
      title = toString(paste("The search:", fit$problem$label), width = 70),
      x = measure_axis("stability"), y = "Held-out loss"
    )
}

baseline_layer <- function(loss) {
  ggplot2::geom_hline(
    yintercept = loss[!is.na(loss)], linetype = 2, colour = "grey40"
  )
}
