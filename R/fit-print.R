#' @rdname plot.sgd_fit
#' @export
print.sgd_fit <- function(x, ..., digits = NULL) {
  check_print_dots()
  fit <- check_fit(x, current_env())
  figures <- figures_formatter(digits)
  source <- fit$problem$source
  unit <- if (has_counts(source)) "example" else example_unit(source)
  writeLines(c(
    wrap_line(paste("<sgd_fit>", fit$problem$label)),
    wrap_line(fit$problem$notes), "",
    describe_training(fit, unit), describe_choice(fit), "",
    format_fit_scores(fit, unit, figures),
    format_notes(c(
      describe_convergence(fit, figures),
      describe_gross_fit(fit) %||%
        describe_lost_fit(fit$setting, fit$intercept_only[["loss"]]),
      "prediction_stability() says how far predictions move on training again."
    ))
  ))
  invisible(x)
}

describe_training <- function(fit, unit) {
  chosen <- fit$setting
  chosen$weight_decay <- fit$training$weight_decay
  named <- c("step_size", "weight_decay")
  wrap_phrases(c(
    sprintf(
      "Trained on all %s %ss with loss = %s",
      format_count(fit$training$n), unit, chosen$loss
    ),
    paste("epochs =", format_values(chosen$epoch)),
    paste(named, "=", vapply(chosen[named], format_values, "")),
    describe_shared(chosen, c("loss", "n", "horizon", named))
  ), getOption("width"))
}

describe_choice <- function(fit) {
  rules <- c(
    min = "by held-out loss",
    one_se = "as the most stable within a standard error of the best"
  )
  wrap_line(if (is_searched(fit)) {
    sprintf("Chosen %s (seed %.0f).", rules[[fit$rule]], fit$seed)
  } else {
    sprintf("The seed was %.0f.", fit$seed)
  })
}

# Whether there was more than one candidate.
is_searched <- function(fit) {
  any(fit$search$is_free) || sum(fit$stability$measure == "test_loss") > 1
}

fit_score_titles <- c(
  test_loss = "held-out loss",
  test_rmse = "held-out root mean squared error",
  test_error = "held-out error rate",
  generalization_gap = "held-out minus training loss",
  stability = "one row's largest effect on a loss"
)

format_fit_scores <- function(fit, unit, figures) {
  rows <- chosen_rows(fit)[c("measure", "estimate", "std_error")]
  rows$baseline <- fit$intercept_only[sub("^test_", "", rows$measure)]
  if (head_of(fit$problem$loss)$residual) {
    # The loss is half the squared error.
    loss <- rows[rows$measure == "test_loss", ]
    root <- sqrt(2 * c(loss$estimate, loss$baseline))
    rows[nrow(rows) + 1, ] <-
      list("test_rmse", root[[1]], loss$std_error / root[[1]], root[[2]])
  }
  shown <- intersect(names(fit_score_titles), rows$measure)
  rows <- rows[match(shown, rows$measure), ]
  format_table(left = " ", list(
    " " = sub("row", unit, unname(fit_score_titles[shown])),
    estimate = figures(rows$estimate, 3),
    std_error = figures(rows$std_error, 2),
    "intercept only" = figures(rows$baseline, 3)
  ))
}

describe_lost_fit <- function(setting, baseline_loss) {
  if (isTRUE(excess_loss(setting$test_loss, baseline_loss) > -tied_excess)) {
    "On held-out rows the model does no better than the intercept alone."
  }
}

describe_gross_fit <- function(fit) {
  if (!is.null(fit$gross)) {
    paste(
      name_gross_rows(fit$problem$source, fit$gross),
      "That can sway the choice and the model: see row_influence()."
    )
  }
}
