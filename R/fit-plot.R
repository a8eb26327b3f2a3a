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
#' @export
#' @examplesIf rlang::is_installed("ggplot2")
#' fit <- sgd_fit(mpg ~ ., mtcars, replicates = 20, seed = 1)
#' fit
#' plot(fit)
plot.sgd_fit <- function(x, type = "loss", ...) {
  check_dots_empty()
  draw_plot(plot_fit(x, type, current_env()))
}

#' @rdname plot.sgd_fit
#' @exportS3Method ggplot2::autoplot
# nolint start: object_name_linter.
autoplot.sgd_fit <- function(object, type = "loss", ...) {
  check_dots_empty()
  plot_fit(object, type, current_env())
}
# nolint end

plot_fit <- function(fit, type, call) {
  check_ggplot2(call)
  fit <- check_fit(fit, call)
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
  view <- list(measures = c("stability", "test_loss"), rule = fit$rule)
  plot <- if (type == "loss") {
    plot_candidates(rows, best, baseline)
  } else {
    plot_tradeoff(rows, view, call)
  }
  left_out <- if (any(is_far)) "Points far worse than no model are left out."
  caption <- wrap_caption(c(plot$labels$caption, left_out))
  plot + ggplot2::labs(caption = caption) + theme_sgd()
}

plot_candidates <- function(rows, best, baseline) {
  keys <- distinguishing_names(rows)
  losses <- rows[rows$measure == "test_loss", ]
  colour <- if ("weight_decay" %in% keys) "weight_decay"
  arranged <- arrange_series(losses, keys, colour)
  rows <- arranged$rows
  chosen <- rows[rows$setting == best$setting & rows$step == best$step, ]
  is_joined <- has_company(rows$setting)

  ggplot2::ggplot(rows, ggplot2::aes(
    .data$epoch, .data$estimate,
    colour = .data$series, group = .data$setting
  )) +
    ggplot2::geom_hline(
      yintercept = baseline[!is.na(baseline)], linetype = 2, colour = "grey40"
    ) +
    ggplot2::geom_line(data = rows[is_joined, ], linewidth = 0.6) +
    ggplot2::geom_point(size = 1) +
    ring_layer(chosen) +
    (if (nlevels(rows$panel) > 1) ggplot2::facet_wrap("panel", nrow = 1)) +
    scale_axis_sgd("x", TRUE, breaks = signif(unique(rows$epoch), 3)) +
    scale_axis_sgd("y", FALSE) +
    arranged$layers +
    ggplot2::labs(
      title = plot_title(rows, "The finalists"),
      x = "Epochs", y = "Held-out loss",
      caption = paste0(
        "The ring marks the choice (", label_settings(chosen, c(keys, "epoch")),
        ").", if (!is.na(baseline)) " The dashed line is the intercept alone."
      )
    )
}
