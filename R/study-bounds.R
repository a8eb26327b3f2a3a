#' Put each bound beside a simulation
#'
#' Evaluates every bound in [sgdstability-bounds], checks its hypotheses, and
#' says whether it holds. Several printed bounds are false, so read `status`
#' before relying on a value: only a row that is `"proved"` and `applies` is a
#' guarantee. The tightest such rows are the `lower_bound` and `upper_bound` of
#' [sgd_stability()].
#'
#' @section Verdicts:
#' `status` belongs to the statement, and `verdict` to this run. A bound is
#' compared with `exact` where there is one, allowing a relative `1e-8` for
#' rounding. Otherwise it is `"violated"` only if `estimate` is more than 5
#' standard errors beyond it.
#'
#' `"consistent"` means that this run does not contradict the bound, and no
#' more. A refuted bound is consistent with most problems. And `stability` is
#' the largest change over some probe points, which can fall short of the
#' supremum that the theorems are about: exceeding an upper bound is conclusive,
#' but staying under it is not.
#'
#' The verdict is `NA` when a hypothesis fails, since the statement then claims
#' nothing. It is also `NA` when there is nothing to compare: no exact value and
#' no estimate with a standard error, or a number that has overflowed.
#'
#' @param x A result of [sgd_stability()], or some of its rows. Or a problem,
#'   its name or a formula, as in [sgd_stability()], in which case no SGD is
#'   run. The other arguments can only be used with a problem.
#' @inheritParams sgd_stability
#' @param measures Some of `"divergence"` and `"stability"` and, on random
#'   datasets, `"average_stability"` and `"generalization_gap"`. `NULL` means
#'   all of these. No other measure has a bound.
#' @param replicates,seed,threads Only Theorem 3 uses these. It averages over
#'   the training sets that [sgd_stability()] would draw from the same `seed`,
#'   up to 200 of them.
#' @return A data frame of class `sgd_bounds`, with a row for each setting,
#'   step, measure and bound on that measure. After the setting's columns and
#'   `step`, `epoch` and `measure`, it has:
#'
#' | column | meaning |
#' |---|---|
#' | `bound`, `side` | the bound's name, and `"lower"` or `"upper"` |
#' | `value` | its formula, even if it does not apply; `NA` if undefined here |
#' | `status` | `"proved"`, `"refuted"` or `"unproved"` |
#' | `applies`, `reason` | whether its hypotheses hold; the first that fails |
#' | `L`, `beta`, `gamma`, `rho`, `R`, `xi`, `zeta` | the constants it uses |
#' | `estimate`, `std_error`, `exact` | what it is compared with |
#' | `verdict` | `"consistent"`, `"violated"` or `NA` |
#'
#'   A fixed pair has no on-average measures, so the bounds on those are listed
#'   under `stability`, as not applying. `print()` shows the last step; use
#'   `as.data.frame()` to see every row.
#' @export
#' @examples
#' # With no simulation: Theorem 5 against an exact value.
#' stability_bounds("worst_case", steps = 200, sampling = "permutation")
#'
#' result <- sgd_stability(am ~ wt + hp, mtcars, seed = 1)
#' bounds <- stability_bounds(result)
#' bounds
#' unique(bounds$bound[bounds$applies & bounds$status == "proved"])
stability_bounds <- function(x, data = NULL, ..., loss = NULL, n = NULL,
                             steps = NULL, epochs = NULL, step_size = NULL,
                             sampling = "uniform", weight_decay = 0,
                             radius = Inf, control = sgd_control(),
                             measures = NULL, record = NULL, replicates = 200,
                             seed = NULL, threads = NULL) {
  check_dots_empty()
  check_supplied(x)
  call <- current_env()
  if (is.data.frame(x)) {
    check_only_result(setdiff(names(match.call())[-1], "x"), call)
    check_bounds_size(sum(x[["measure"]] %in% bounded_measures), call)
    return(new_bounds(result_comparisons(x, call)))
  }

  problem <- as_problem(x, data, loss)
  settings <- requested_settings(problem)
  offered <- bounded_measures[if (has_random_datasets(problem)) 1:4 else 1:2]
  measures <- check_choice(
    measures %||% offered, offered,
    several = TRUE, arg = "measures"
  )
  check_bounds_size(count_records(settings) * length(measures), call)
  run <- new_run(replicates, threads, seed)

  new_bounds(lapply(settings, function(setting) {
    rows <- list(
      step = rep(setting$record, length(measures)),
      measure = rep(measures, each = length(setting$record))
    )
    rows$epoch <- rows$step / setting$epoch_steps
    rows$estimate <- rows$std_error <- rep(NA_real_, length(rows$step))
    list(case = sampled_case(problem, setting, run), rows = rows)
  }))
}

# Each of these takes a row for every bound.
check_bounds_size <- function(size, call) {
  check_limit(
    size, "compared", "Settings times recorded steps times measures", call
  )
}

# A comparison is a theory `case`, and `rows` with these columns.
compared_columns <- c("step", "epoch", "measure", "estimate", "std_error")

new_bounds <- function(comparisons, bounds = bound_table()) {
  pieces <- lapply(comparisons, function(comparison) {
    rows <- comparison$rows
    lapply(intersect(rows$measure, bounded_measures), function(measure) {
      at <- lapply(rows, `[`, rows$measure == measure)
      compare_bounds(comparison$case, measure, at, bounds)
    })
  })
  parts <- unlist(unlist(pieces, recursive = FALSE), recursive = FALSE)
  rows <- bind_parts(parts, names(parts[[1]]))
  rows$verdict <- bound_verdicts(rows)
  rows <- rows[old_columns_first(names(rows), "sgd_bounds")]
  structure(rows, class = c("sgd_bounds", "data.frame"))
}

# For one case and measure, a list of columns for each bound on that measure.
compare_bounds <- function(case, measure, rows, bounds) {
  at <- match(rows$step, case$record)
  evaluated <- lapply(bounds, evaluate_bound, measure, case_symbols(case))
  evaluated <- Filter(Negate(is.null), evaluated)
  rows$exact <- theory_columns(case, measure)$exact[at]
  lapply(names(evaluated), function(name) {
    c(
      case$columns, rows[c("step", "epoch", "measure")],
      list(bound = name), lapply(evaluated[[name]], `[`, at),
      rows[c("estimate", "std_error", "exact")]
    )
  })
}

bound_verdicts <- function(rows) {
  known <- !is.na(rows$exact)
  observed <- ifelse(known, rows$exact, rows$estimate)
  allowance <- ifelse(known, 0, 5 * rows$std_error) + 1e-8 * abs(observed)
  excess <- (observed - rows$value) * ifelse(rows$side == "upper", 1, -1)
  verdicts <- c("consistent", "violated")[1 + (excess > allowance)]
  replace(verdicts, !rows$applies | !is.finite(excess + allowance), NA)
}

# The same verdict, on an estimate alone.
judge <- function(value, side, estimate, std_error, applies = TRUE) {
  bound_verdicts(list(
    value = value, side = side, estimate = estimate, std_error = std_error,
    exact = rep(NA_real_, length(estimate)), applies = applies
  ))
}
