#' @rdname sgd_fit-methods
#' @export
summary.sgd_fit <- function(object, ...) {
  check_dots_empty()
  fit <- check_fit(object, current_env())
  estimates <- stats::coef(fit)
  structure(
    list(
      fit = fit,
      coefficients = if (is.matrix(estimates)) {
        estimates
      } else {
        cbind(Estimate = estimates)
      },
      deviance = stats::deviance(fit),
      null.deviance = null_deviance(fit$problem), nobs = stats::nobs(fit)
    ),
    class = "sgd_fit_summary"
  )
}

# That of the best constant or, without an intercept, of the offset alone.
null_deviance <- function(problem) {
  loss <- problem$loss
  # As in the deviance, a row counts the same in a group of any size.
  rows <- own_responses(replace(problem$source, "group_ends", NULL))
  constant <- if (has_intercept(problem)) {
    best_constant(rows, loss)
  } else {
    numeric(loss$outputs)
  }
  2 * length(rows$y) * constant_loss(rows, constant, loss)
}

#' @export
print.sgd_fit_summary <- function(x, ..., digits = NULL) {
  check_print_dots()
  figures <- figures_formatter(digits)
  print(x$fit, digits = digits)
  writeLines(c("", wrap_line(sprintf(
    "Deviance on the %s %s trained on: %s, against %s with no predictor.",
    format_count(x$nobs),
    if (has_counts(x$fit$problem$source)) "examples" else "rows",
    figures(x$deviance, 4), figures(x$null.deviance, 4)
  )), ""))
  count <- nrow(x$coefficients)
  if (model_of(x$fit$problem$loss)$is_linear) {
    writeLines("Coefficients:")
    print(utils::head(x$coefficients, 50), digits = digits %||% 4)
  }
  if (count > 50 || !model_of(x$fit$problem$loss)$is_linear) {
    total <- format_count(length(x$coefficients))
    writeLines(sprintf("coef() gives all %s weights.", total))
  }
  invisible(x)
}
