#' How far the coefficients vary, and where the true ones lie
#'
#' `vcov()` says how far the fit's own coefficients vary. It is their covariance
#' over bootstrap samples, on each of which the fit is done again as in
#' [prediction_stability()]. Terms keep the fit's bases and reference levels, or
#' the coefficients would not be comparable. A network's hidden units have no
#' fixed order or sign, so the spread of its weights says little.
#'
#' `confint()` says where the true coefficients lie. Weight decay shrinks a
#' fit's towards 0, so the intervals come from the same loss with no decay, and
#' need not be centred on [coef()][coef.sgd_fit]. They use t quantiles and the
#' jackknife's standard errors, by row or by group, with one step of Newton's
#' method for each (MacKinnon and White 1985).
#'
#' It refuses where that is not defined: for a network, a loss that is not
#' convex and smooth, no more examples than weights, collinear columns, or
#' separation. A coefficient that rests on a single example has `NA`.
#'
#' @param object A fit from [sgd_fit()].
#' @param parm The coefficients, by name or number. By default, all.
#' @param level The confidence level.
#' @param ... Must be empty.
#' @param complete Whether to keep the coefficients that are `NA`.
#' @param replicates,seed,threads For `vcov()`, as in [prediction_stability()].
#'   With 200 models, a standard error is itself uncertain by about 5%. Nothing
#'   in `confint()` is random, so it does not use them.
#' @return A matrix with a row for each coefficient, in the data's units. For
#'   softmax they are named `"class:term"`. A column that was constant has `NA`.
#' @references MacKinnon, J. G. and White, H. (1985). Some
#'   heteroskedasticity-consistent covariance matrix estimators with improved
#'   finite sample properties. *Journal of Econometrics*, 29(3), 305-325.
#' @importFrom stats vcov
#' @export
#' @examples
#' fit <- sgd_fit(mpg ~ wt + hp, mtcars, seed = 1)
#' sqrt(diag(vcov(fit, replicates = 50)))
#' confint(fit)
vcov.sgd_fit <- function(object, ..., complete = TRUE, replicates = NULL,
                         seed = NULL, threads = NULL) {
  check_dots_empty()
  call <- current_env()
  fit <- check_fit(object, call)
  estimates <- flat_coefficients(stats::coef(fit))
  kept <- check_flag(complete) | !is.na(estimates)
  check_limit(
    sum(kept), "covariance", "The number of coefficients", call,
    hint = if (anyNA(estimates[kept])) "`complete = FALSE` leaves out the NAs."
  )
  # Without its terms, a fit keeps its columns.
  bare <- fit
  bare$problem$encoding <- fit$problem$encoding["standardize"]
  learners <- list(fit = fit_learner(bare, call))
  shared <- share_rows(learners, NULL, call)
  n <- fit$training$n
  replicates <- replicates %||% usual_replicates(learners, n, shared)
  run <- new_run(check_count(replicates, min = 2), threads, seed %||% fit$seed)
  rows <- resolve_rows_shown(shared, NULL, run$seed)
  learners <- aim_learners(learners, rows, NULL, run)
  trained <- retrain_learners(learners, shared, n, run)$fit
  warn_of_troubles(trained$trouble)
  draws <- vapply(trained$models, function(model) {
    c(model_coefficients(fit$problem, model$w, model$baseline %||% 0))
  }, estimates)
  draws <- matrix(draws, length(estimates), dimnames = list(names(estimates)))
  stats::cov(t(draws[kept, , drop = FALSE]))
}
