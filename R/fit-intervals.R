#' @rdname vcov.sgd_fit
#' @importFrom stats confint
#' @export
confint.sgd_fit <- function(object, parm, level = 0.95, ..., replicates = NULL,
                            seed = NULL, threads = NULL) {
  check_dots_empty()
  call <- current_env()
  fit <- check_fit(object, call)
  level <- check_number(level, above = 0, below = 1)
  names <- names(flat_coefficients(stats::coef(fit)))
  at <- if (missing(parm)) {
    seq_along(names)
  } else if (is.character(parm)) {
    check_coefficient_names(parm, names, "parm", call)
  } else {
    check_count(parm, max = length(names), several = TRUE)
  }
  found <- coefficient_intervals(fit, level, call)
  tails <- 50 * (1 + c(-level, level))
  tails <- format(tails, trim = TRUE, scientific = FALSE, digits = 3)
  ends <- cbind(found$conf.low, found$conf.high)[at, , drop = FALSE]
  structure(ends, dimnames = list(names[at], paste(tails, "%")))
}

flat_coefficients <- function(estimates) {
  if (!is.matrix(estimates)) {
    return(estimates)
  }
  names <- cross_names(colnames(estimates), rownames(estimates))
  stats::setNames(c(estimates), names)
}

# Each coefficient's standard error and interval, under broom's names.
coefficient_intervals <- function(fit, level, call) {
  problem <- fit$problem
  baseline <- fit$training$baseline %||% numeric(problem$loss$outputs)
  check_has_intervals(problem, call)
  ridge <- new_ridge(problem, baseline)
  optimum <- optimum_without_decay(ridge, call)
  errors <- jackknife_errors(problem, ridge, optimum)
  centres <- unname(c(model_coefficients(problem, c(optimum$w), baseline)))
  table <- problem$source
  spent <- if (is.null(table$group_ends)) nrow(table$x) else 1
  margins <- stats::qt((1 + level) / 2, example_count(table) - spent) * errors
  data.frame(
    std.error = errors,
    conf.low = centres - margins, conf.high = centres + margins
  )
}

check_has_intervals <- function(problem, call) {
  loss <- problem$loss
  d <- problem$geometry$d
  if (!model_of(loss)$is_linear) {
    stop_no_intervals("a network's weights have no true values", call)
  }
  if (!is_smooth_convex(loss) || calls_r(loss)) {
    stop_no_intervals(
      "the loss is not known to be convex and smooth", call,
      if (is.null(head_of(loss)$loss)) {
        "Write it as a formula, and state `convex` and `smoothness`."
      }
    )
  }
  if (example_count(problem$source) <= d * max(loss$outputs - 1, 1)) {
    unit <- example_unit(problem$source)
    stop_no_intervals(sprintf("there are no more %ss than weights", unit), call)
  }
  weights <- count_weights(loss, d)
  check_limit(
    weights * max(weights, example_count(problem$source)), "cells",
    "Rows times weights", call
  )
}

optimum_without_decay <- function(ridge, call) {
  gram <- stats::cov2cor(table_gram(ridge$table, ridge$shares))
  if (min(eigen(gram, TRUE, only.values = TRUE)$values) < 1e-11) {
    stop_no_intervals("some columns are collinear", call)
  }
  optimum <- find_optimum(ridge, 0, ridge_point(ridge, 0, 0), 1e-3)
  if (!is_optimum(ridge, optimum)) {
    stop_no_intervals(
      "with no decay some coefficient is infinite, as it is under separation",
      call
    )
  }
  optimum
}

stop_no_intervals <- function(reason, call, hint = NULL) {
  stop_sgd(
    "result",
    c(
      "This fit has no confidence intervals, since {reason}.",
      i = if (!is.null(hint)) "{hint}",
      i = "{.fn prediction_stability} and {.fn vcov} say how far it varies."
    ),
    call = call
  )
}

# The jackknife's, for the coefficients in the data's units. One that rests on a
# single example cannot be found without it, and so has NA.
jackknife_errors <- function(problem, ridge, optimum) {
  changes <- function(optimum) {
    weights <- t(leave_each_out(ridge, optimum, wants_changes = TRUE)$changes)
    in_units <- in_data_units(problem, matrix(weights, nrow(optimum$w)))
    matrix(in_units, nrow(weights))
  }
  own <- changes(optimum)
  count <- ncol(own)
  errors <- sqrt(rowSums((own - rowMeans(own))^2) * (count - 1) / count)
  # Such an example has no residual. Given one, it moves its coefficient without
  # bound, where any other moves it about as far as first order says.
  optimum$slopes[] <- sin(seq_along(optimum$slopes)^2)
  if (ncol(optimum$w) > 1) {
    optimum$slopes <- optimum$slopes - rowMeans(optimum$slopes)
  }
  largest <- function(optimum) apply(abs(changes(optimum)), 1, max)
  first_order <- optimum
  first_order$curvature$curvatures[] <- 0
  errors[largest(optimum) > 1e8 * largest(first_order)] <- NA
  errors <- matrix(errors, nrow(optimum$w))
  unname(c(linear_weights(problem, list(errors), 0)))
}
