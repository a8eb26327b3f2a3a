#' @rdname plot.sgd_fit
#' @export
print.sgd_fit <- function(x, ..., digits = NULL) {
  call <- current_env()
  fit <- check_fit(x, call)
  figures <- figures_formatter(digits)
  measured <- chosen_rows(fit)
  baseline <- fit$intercept_only
  writeLines(c(
    wrap_line(paste("<sgd_fit>", fit$problem$label)),
    wrap_line(fit$problem$notes), "",
    describe_choice(fit, call), "",
    format_fit_scores(measured, baseline, example_unit(fit), figures),
    format_notes(c(
      describe_convergence(fit, figures),
      describe_lost_fit(fit$setting, baseline[["loss"]])
    ))
  ))
  invisible(x)
}

describe_choice <- function(fit, call) {
  rows <- result_rows(fit$stability, call)
  count <- sum(rows$measure == "test_loss")
  examples <- sprintf(
    "%s %ss", format_count(fit$training$n), example_unit(fit)
  )
  chosen <- fill_additions(fit$setting, "settings")
  c(
    wrap_phrases(c(
      paste("Trained on all", examples, "with loss =", chosen$loss),
      paste("epochs =", format_values(chosen$epoch)),
      paste(c("step_size", "weight_decay"), "=", c(
        format_values(chosen$step_size),
        format_values(fit$training$weight_decay)
      )),
      describe_shared(chosen, c("loss", "n", "step_size", "weight_decay"))
    ), getOption("width")),
    wrap_line(sprintf(
      "%s on %s random split%s, by seed %.0f.",
      if (count == 1) {
        "Measured"
      } else {
        sprintf("Chosen from %d candidates by the %s rule,", count, fit$rule)
      },
      format_count(rows$replicates[[1]]),
      if (rows$replicates[[1]] == 1) "" else "s", fit$seed
    ))
  )
}

example_unit <- function(fit) {
  if (is.null(fit$problem$source$group_ends)) "row" else "group"
}

fit_score_titles <- c(
  test_loss = "held-out loss",
  test_error = "held-out error rate",
  generalization_gap = "held-out minus training loss",
  stability = "one row's largest effect on a loss",
  prediction_change = "one row's mean effect on a prediction"
)

format_fit_scores <- function(measured, baseline, unit, figures) {
  shown <- intersect(names(fit_score_titles), measured$measure)
  rows <- measured[match(shown, measured$measure), ]
  format_table(left = " ", list(
    " " = sub("row", unit, unname(fit_score_titles[shown])),
    estimate = figures(rows$estimate, 3),
    std_error = figures(rows$std_error, 2),
    "intercept only" = figures(baseline[sub("^test_", "", shown)], 3)
  ))
}

describe_convergence <- function(fit, figures) {
  if (fit$converged) {
    "Converged: twice the training gains next to nothing on held-out rows."
  } else {
    paste("NOT converged.", describe_shortfall(fit$shortfall, figures))
  }
}

describe_lost_fit <- function(setting, baseline_loss) {
  if (isTRUE(excess_loss(setting$test_loss, baseline_loss) > -tied_excess)) {
    "On held-out rows the model does no better than the intercept alone."
  }
}
