#' Print and plot a fit
#'
#' `print()` says what was chosen, how good and how stable the model is, and
#' whether it had converged. Its figures are the candidate's, from the splits:
#' in turn `test_loss`, `test_error` (or, for the squared loss, the root mean
#' squared error), `generalization_gap` and `stability` of [sgd_stability()].
#' `plot()` shows the candidates, and rings the choice.
#'
#' @param x,object A fit from [sgd_fit()].
#' @param type `"loss"` for the held-out loss against the epochs, or
#'   `"tradeoff"` for it against stability.
#' @param ... For the plots, must be empty.
#' @param digits The number of significant digits.
#' @return `print()` returns `x`. `autoplot()` returns a ggplot, which `plot()`
#'   draws and returns invisibly.
#' @name plot.sgd_fit
#' @exportS3Method ggplot2::autoplot
#' @examplesIf rlang::is_installed("ggplot2")
#' fit <- sgd_fit(mpg ~ ., mtcars, replicates = 20, seed = 1)
#' fit
#' plot(fit)
autoplot.sgd_fit <- function(object, # nolint: object_name_linter.
                             type = "loss", ...) {
  check_dots_empty()
  call <- current_env()
  fit <- check_fit(object, call)
  type <- check_choice(type, c("loss", "tradeoff"), call = call)
  rows <- result_rows(fit$stability, call)
  best <- best_row(rows, fit$rule)
  baseline <- fit$intercept_only[["loss"]]
  # Candidates far worse than no model would flatten the rest.
  top <- max(baseline, best$test_loss, na.rm = TRUE)
  is_far <- rows$measure == "test_loss" &
    !(rows$estimate <= top + abs(top) / 10) %in% TRUE
  steps <- paste(rows$setting, rows$step)
  rows <- rows[!steps %in% steps[is_far], ]
  left_out <- if (any(is_far)) "Points far worse than no model are left out."
  if (type == "loss") {
    return(plot_candidates(rows, best, baseline, left_out))
  }
  view <- list(
    measures = c("stability", "test_loss"), rule = fit$rule, caption = left_out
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
    ggplot2::geom_hline(
      yintercept = baseline[!is.na(baseline)], linetype = 2, colour = "grey40"
    ) +
    ring_layer(chosen) +
    arranged$scale +
    setting_titles(rows, arranged$shown, "The finalists") +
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
