#' A fit as a model
#'
#' The methods that R's models share. They work as they do for [glm()].
#'
#' @section Differences from glm():
#' * An ordered factor is coded as any other, and `options("contrasts")` has no
#'   effect.
#' * There is no `na.action`. A row with a missing value is dropped, with a
#'   message, and [fitted()] leaves it out, as under [na.omit()].
#'   [augment()][tidy.sgd_fit] keeps every row.
#' * A row of weight 0 or count 0 is dropped too, so it has no fitted value,
#'   residual or weight.
#' * Weights are scaled to mean 1, which scales the deviance and its residuals.
#' * With `counts` or a `cbind()` response, `nobs()` and `deviance()` are those
#'   of the table that is written out, and `weights()` leaves the counts out.
#'   Residuals have one value a row, as in `glm()` with the counts as weights.
#'   `scale()`, `ns()` and other terms that learn from the data count examples,
#'   where `glm()` counts rows. The same goes for proportions with their totals.
#' * The default `type` of residual is `"response"`, and there is no
#'   `"partial"`.
#' * Weight decay shrinks the coefficients, so `summary()` has no tests, degrees
#'   of freedom or AIC. See [confint()][vcov.sgd_fit].
#'
#' @param object,x,formula A fit from [sgd_fit()].
#' @param type `"response"` for the response less its fitted value; two classes
#'   count as 0 and 1 or, under a loss that gives no probability, as -1 and +1.
#'   Under the squared, logistic and Poisson losses it can also be
#'   `"deviance"`, `"pearson"` or `"working"`. More than two classes have no
#'   residuals.
#' @param formula. Changes to the formula: see [update.formula()].
#' @param ... For `update()`, arguments of [sgd_fit()] to change, or with `NULL`
#'   to remove. For the others it must be empty.
#' @param use.fallback Not used.
#' @param evaluate Whether to fit, or only to return the call.
#' @return
#' * `nobs()`: the number of rows trained on, each as often as its count.
#' * `deviance()`: twice the weighted sum of their losses. For the squared,
#'   logistic, Poisson and softmax losses that is the usual deviance.
#' * `sigma()`: the root of the deviance over the rows less the coefficients.
#' * `weights()`, `residuals()`: a named vector, as long as `fitted()`.
#' * `formula()`, `terms()`: those of the model, with `.` written out. A fit to
#'   a matrix has none.
#' * `model.frame()`, `model.matrix()`: those of the rows trained on, each once.
#' * `update()`: a new fit, with its own search.
#' * `summary()`: a list that prints, with the `fit`, its `coefficients`,
#'   `deviance`, `null.deviance` and `nobs`.
#' @name sgd_fit-methods
#' @order 1
#' @examples
#' fit <- sgd_fit(am ~ wt + hp, mtcars, replicates = 10, seed = 1)
#' summary(fit)
#' head(residuals(fit, "deviance"))
#' deviance(update(fit, . ~ . - hp))
NULL

#' @rdname sgd_fit-methods
#' @importFrom stats nobs
#' @export
nobs.sgd_fit <- function(object, ...,
                         use.fallback = FALSE) { # nolint: object_name_linter.
  check_dots_empty()
  length(check_fit(object, current_env())$problem$source$y)
}

#' @rdname sgd_fit-methods
#' @export
deviance.sgd_fit <- function(object, ...) {
  check_dots_empty()
  fit <- check_fit(object, current_env())
  table <- fit$problem$source
  losses <- row_losses(fit$problem$loss, fit_outputs(fit, table), table$y)
  2 * sum((table$weights %||% 1) * losses)
}

#' @rdname sgd_fit-methods
#' @importFrom stats sigma
#' @export
sigma.sgd_fit <- function(object, ...) {
  check_dots_empty()
  fit <- check_fit(object, current_env())
  estimated <- sum(!is.na(stats::coef(fit)))
  freedom <- stats::nobs(fit) - estimated
  if (freedom > 0) sqrt(stats::deviance(fit) / freedom) else NaN
}

#' @rdname sgd_fit-methods
#' @importFrom stats weights
#' @export
weights.sgd_fit <- function(object, ...) {
  check_dots_empty()
  table <- training_table(check_fit(object, current_env()))
  rows <- sort(unique(table$rows))
  weights <- table$weights[match(rows, table$rows)] %||% rep(1, length(rows))
  stats::setNames(weights, table_row_names(table)[rows])
}

#' @rdname sgd_fit-methods
#' @export
terms.sgd_fit <- function(x, ...) {
  check_dots_empty()
  fit_terms(check_fit(x, current_env()), globalenv(), current_env())
}

#' @rdname sgd_fit-methods
#' @export
formula.sgd_fit <- function(x, ...) {
  check_dots_empty()
  fit <- check_fit(x, current_env())
  stats::formula(fit_terms(fit, globalenv(), current_env()))
}

#' @rdname sgd_fit-methods
#' @export
update.sgd_fit <- function(object, formula., ..., # nolint: object_name_linter.
                           evaluate = TRUE) {
  here <- current_env()
  fit <- check_fit(object, here)
  call <- fit[["call"]]
  if (is.null(call)) {
    stop_sgd(
      "result",
      c(
        "This fit is from an earlier release, which did not keep its call.",
        i = "Fit it again with {.fn sgd_fit}."
      ),
      call = here
    )
  }
  if (!missing(formula.)) {
    call$problem <- updated_formula(fit, formula., caller_env(), here)
  }
  changes <- match.call(expand.dots = FALSE)$...
  if (!all(nzchar(rlang::names2(changes)))) {
    stop_sgd("argument", "Arguments to change must be named.", call = here)
  }
  for (name in names(changes)) {
    call <- call[names(call) != name]
    call <- as.call(c(as.list(call), Filter(Negate(is.null), changes[name])))
  }
  check_repeatable(call, here)
  if (check_flag(evaluate)) eval(call, caller_env()) else call
}

updated_formula <- function(fit, changes, env, call) {
  formula <- stats::formula(fit_terms(fit, env, call))
  if (is.null(fit$call$data)) {
    stop_sgd(
      "argument",
      c(
        "{.arg formula.} cannot change a fit that was given a problem.",
        i = "Give a new one, as {.code problem = problem_data(...)}."
      ),
      call = call
    )
  }
  if (!inherits(changes, "formula") && !rlang::is_string(changes)) {
    stop_argument("formula.", "a formula such as `. ~ . + x`", changes, call)
  }
  with_formula_errors(stats::update(formula, changes), call)
}

# match.call() keeps only the place of an argument that came through `...`.
check_repeatable <- function(fit_call, call) {
  is_lost <- function(arg) is.name(arg) && grepl("^[.][.][0-9]+$", arg)
  lost <- names(Filter(is_lost, as.list(fit_call)))
  if (length(lost)) {
    stop_sgd(
      "argument",
      "{.arg {lost}} must be given again, since {?it/they} reached
       {.fn sgd_fit} through another function's {.arg ...}.",
      call = call
    )
  }
}

# The terms as the user wrote them. They find what the fit has kept of their
# environment, and anything else in `env`.
fit_terms <- function(fit, env, call) {
  terms <- fit$problem$encoding$terms
  if (is.null(terms)) {
    stop_sgd("result", "A fit to a matrix has no formula.", call = call)
  }
  kept <- environment(terms)
  environment(terms) <-
    rlang::env_clone(kept, rlang::env_clone(parent.env(kept), env))
  terms
}
