#' How far the coefficients move when a fit is trained again
#'
#' Trains the fit's setting on bootstrap samples of its examples, as
#' [prediction_stability()] does for `vary = "data"`. `vcov()` is the covariance
#' of those models' coefficients. `confint()` is the fit's coefficient, plus and
#' minus a normal quantile times their standard deviation.
#'
#' They describe this estimator. Weight decay and early stopping shrink it
#' towards 0, and it varies less than that of [glm()], so an interval is no test
#' of a true coefficient. A message says so. With no decay and training to
#' convergence, `vcov()` estimates the sandwich covariance (White 1982), by
#' cluster if the fit has a `group`.
#'
#' A network's hidden units have no fixed order or sign, so the spread of its
#' weights says little. Use [prediction_stability()].
#'
#' @inheritParams prediction_stability
#' @param object A fit from [sgd_fit()].
#' @param parm The coefficients, by name or number. By default, all.
#' @param level The confidence level.
#' @param ... Must be empty.
#' @param replicates The number of models. With 200, a standard error is itself
#'   uncertain by about 5%.
#' @return A matrix with a row for each coefficient, in the data's units. For
#'   softmax they are named `"class:term"`. A column that was constant has `NA`.
#' @importFrom stats vcov
#' @export
#' @examples
#' fit <- sgd_fit(mpg ~ wt + hp, mtcars, seed = 1)
#' sqrt(diag(vcov(fit)))
#' confint(fit, "wt")
vcov.sgd_fit <- function(object, ..., replicates = 200, seed = NULL,
                         threads = NULL) {
  check_dots_empty()
  call <- current_env()
  fit <- check_fit(object, call)
  check_limit(
    length(fit$w)^2, "cells", "The size of the covariance matrix", call,
    hint = "confint() does not need it."
  )
  stats::cov(t(resampled_coefficients(fit, replicates, seed, threads, call)))
}

#' @rdname vcov.sgd_fit
#' @importFrom stats confint
#' @export
confint.sgd_fit <- function(object, parm, level = 0.95, ..., replicates = 200,
                            seed = NULL, threads = NULL) {
  check_dots_empty()
  call <- current_env()
  fit <- check_fit(object, call)
  level <- check_number(level, above = 0, below = 1)
  names <- names(flat_coefficients(stats::coef(fit)))
  at <- if (missing(parm)) {
    seq_along(names)
  } else {
    find_coefficients(parm, names, call)
  }
  found <- coefficient_intervals(fit, level, replicates, seed, threads, call)
  tails <- format(50 * (1 + c(-level, level)), trim = TRUE, digits = 3)
  ends <- cbind(found$conf.low, found$conf.high)[at, , drop = FALSE]
  structure(ends, dimnames = list(names[at], paste(tails, "%")))
}

find_coefficients <- function(parm, names, call) {
  if (is.character(parm)) {
    check_coefficient_names(parm, names, "parm", call)
  } else {
    check_count(parm, max = length(names), several = TRUE, call = call)
  }
}

# Each coefficient's standard error and interval, under broom's names.
coefficient_intervals <- function(fit, level, replicates, seed, threads, call) {
  draws <- resampled_coefficients(fit, replicates, seed, threads, call)
  estimates <- c(stats::coef(fit), use.names = FALSE)
  errors <- unname(row_sds(draws))
  margins <- stats::qnorm((1 + level) / 2) * errors
  data.frame(
    std.error = errors,
    conf.low = estimates - margins, conf.high = estimates + margins
  )
}

# A row for each coefficient, and a column for each model.
resampled_coefficients <- function(fit, replicates, seed, threads, call) {
  replicates <- check_count(replicates, min = 2, call = call)
  run <- new_run(replicates, threads, seed %||% fit$seed, call)
  models <- retrain_models(fit, is_resampled = TRUE, run)
  inform_sgd("shrinkage", c(
    "This is how the fit varies over {replicates} resamples. Decay and early
     stopping shrink it, so it is no test of the true coefficients.",
    i = if (!model_of(fit$problem$loss)$is_linear) {
      "Hidden units have no fixed order or sign, so the spread of a network's
       weights says little: use {.fn prediction_stability}."
    }
  ))
  names <- names(flat_coefficients(stats::coef(fit)))
  draws <- vapply(seq_len(replicates), function(m) {
    c(model_coefficients(fit$problem, models$w[, m], models$baseline[, m]))
  }, numeric(length(names)))
  matrix(draws, length(names), dimnames = list(names, NULL))
}

flat_coefficients <- function(estimates) {
  if (!is.matrix(estimates)) {
    return(estimates)
  }
  names <- cross_names(colnames(estimates), rownames(estimates))
  stats::setNames(c(estimates), names)
}

row_sds <- function(values, means = rowMeans(values)) {
  sqrt(rowSums((values - means)^2) / (ncol(values) - 1))
}
