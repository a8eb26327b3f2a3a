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
#' standard errors beyond it. A `"measured"` bound is proved in expectation and
#' estimated from the runs, so its `value_std_error` is added in quadrature.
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
#' In two more cases an estimate cannot decide, so the verdict is `NA` though
#' the bound `applies`, and `reason` says why. One is a `stability` that falls
#' short of a lower bound, except on the [constructions] from zero weights,
#' whose probes attain the supremum. The other is any estimate of a setting that
#' rare runs decide, for which [sgd_stability()] warned of a heavy tail.
#'
#' @section Conjectures:
#' A conjecture is a formula with a measure on one side of `<=` or `>=`, and on
#' the other its bound. That is evaluated at each recorded step in turn, so
#' `min()`, `if` and `1:T` mean what they say. It reads these symbols, then the
#' setting's columns (`n`, `step_size`, `momentum` and the rest), and then the
#' formula's environment. If one of these hides a number of yours that has
#' another value, there is a warning.
#'
#' | symbol | meaning |
#' |---|---|
#' | `T` | the step |
#' | `step_sum`, `step_square_sum` | the sum of the steps `a_t`; of `a_t^2` |
#' | `largest_step` | the largest `a_t` so far |
#' | `mu`, `d` | the weight decay; the number of weights |
#' | `L`, `beta`, `gamma`, `rho`, `R`, `xi`, `zeta` | [sgdstability-bounds] |
#'
#' Its rows have `status = "conjectured"`, and apply wherever its value is
#' finite. It is judged on its own measure only, which for a result can be any,
#' and it never reaches `lower_bound` or `upper_bound`.
#'
#' @param x A result of [sgd_stability()], or some of its rows. Or a `problem`
#'   of that function (a problem, its name, a formula or a matrix), in which
#'   case no SGD is run. Below, `problem` means such an `x`. With a result, the
#'   only other argument is `conjectures`.
#' @inheritParams sgd_stability
#' @param measures Some of `"divergence"` and `"stability"` and, on random
#'   datasets, `"average_stability"` and `"generalization_gap"`. `NULL` means
#'   all of these. A loss for classes also has `"error_gap"`, when it is named.
#'   No other measure has a bound.
#' @param replicates,seed,threads Only Theorem 3 uses these. It averages over
#'   the training sets that [sgd_stability()] would draw from the same `seed`,
#'   up to 200 of them.
#' @param conjectures Bounds of your own, as a named list of formulas such as
#'   `list(mine = ~ divergence <= 2 * L * step_sum / n)`.
#' @return A data frame of class `sgd_bounds`, with a row for each setting,
#'   step, measure and bound on that measure. After the setting's columns and
#'   `step`, `epoch` and `measure`, it has:
#'
#' | column | meaning |
#' |---|---|
#' | `bound`, `side` | the bound's name, and `"lower"` or `"upper"` |
#' | `value` | its formula, even if it does not apply; `NA` if undefined here |
#' | `status` | `proved`, `measured`, `refuted`, `unproved` or `conjectured` |
#' | `applies` | whether its hypotheses hold |
#' | `reason` | the first that fails, or why the estimate gives no verdict |
#' | `L`, `beta`, `gamma`, `rho`, `R`, `xi`, `zeta` | the constants it uses |
#' | `estimate`, `std_error`, `exact` | what it is compared with |
#' | `verdict` | `"consistent"`, `"violated"` or `NA` |
#' | `exact_reason` | why the problem's closed form is withheld, or `NA` |
#' | `value_std_error` | the standard error of a `measured` value, else `NA` |
#'
#'   A fixed pair has no on-average measures, so the bounds on those are listed
#'   under `stability`, as not applying. `print()` shows the last step; use
#'   `as.data.frame()` to see every row.
#' @export
#' @examples
#' # With no simulation: Theorem 5 (2021 only) against an exact value.
#' stability_bounds("worst_case", steps = 200, sampling = "permutation")
#'
#' result <- sgd_stability(am ~ wt + hp, mtcars, seed = 1)
#' bounds <- stability_bounds(result)
#' bounds
#' unique(bounds$bound[bounds$applies & bounds$status == "proved"])
#'
#' # One conjecture that holds, and one that does not
#' stability_bounds("convex", conjectures = list(
#'   linear = ~ divergence <= step_sum / n, root = ~ stability <= sqrt(T) / n
#' ))
stability_bounds <- function(x, data = NULL, ..., loss = NULL, n = NULL,
                             steps = NULL, epochs = NULL, step_size = NULL,
                             sampling = NULL, weight_decay = NULL,
                             radius = NULL, control = NULL, measures = NULL,
                             record = NULL, replicates = 200, seed = NULL,
                             threads = NULL, weights = NULL, group = NULL,
                             counts = NULL, conjectures = NULL) {
  check_training_dots()
  check_supplied(x)
  call <- current_env()
  if (is.data.frame(x)) {
    supplied <- setdiff(names(match.call())[-1], c("x", "conjectures"))
    check_only_result(supplied, call)
    return(result_bounds(x, conjectures, call))
  }

  problem <- as_problem(x, data, loss, enquo_roles())
  settings <- resolve_settings(
    problem,
    n = n, steps = steps, epochs = epochs, step_size = step_size,
    sampling = sampling, weight_decay = weight_decay, radius = radius,
    control = control, record = record
  )
  measures <- check_choice(
    measures %||% intersect(bounded_measures, resolve_measures(problem, NULL)),
    bounded_measures,
    several = TRUE, arg = "measures"
  )
  measures <- resolve_measures(problem, measures, call)
  check_bounds_size(count_records(settings) * length(measures), call)
  conjectures <- as_conjectures(conjectures, measures, call)
  run <- new_run(replicates, threads, seed)

  comparisons <- lapply(settings, function(setting) {
    rows <- list(
      step = rep(setting$record, length(measures)),
      measure = rep(measures, each = length(setting$record))
    )
    rows$epoch <- rows$step / setting$epoch_steps
    rows$estimate <- rows$std_error <- rep(NA_real_, length(rows$step))
    list(case = sampled_case(problem, setting, run), rows = rows)
  })
  new_bounds(comparisons, conjectures = conjectures)
}
