#' Reproduce Table 1
#'
#' Table 1 of Zhang et al. (2021) gives the order `T^p n^q` of upper and lower
#' bounds for four classes of loss. This runs SGD on a problem for each entry,
#' fits the two exponents, and compares them with those claimed.
#'
#' | entry | problem | sampling |
#' |---|---|---|
#' | strongly convex | [problem_strongly_convex()] | uniform |
#' | convex | [problem_convex()] | uniform |
#' | non-convex, upper | [problem_worst_case()] | one permutation |
#' | non-convex, lower | [problem_nonconvex()] | uniform |
#' | on average | sigmoid loss on [problem_gaussian()] | one permutation |
#'
#' The last measures `average_stability`, with steps `b / t` for `b = a / beta`,
#' and the others `stability`. The number of steps, not of epochs, is held fixed
#' as `n` varies.
#'
#' The fit is least squares of the log estimate on `log(T)` and `log(n)`. The
#' cells of the grid share their random streams, so the standard errors are from
#' the delta method across replicates, and not from the residuals.
#'
#' @section Verdicts:
#' The claims are about `T > n`, so exponents are compared along the two edges
#' of that region: `p`, for `T` growing alone, and `p + q`, for `T` and `n`
#' growing together.
#'
#' The true exponents are taken to be those in the limit, provided that the fit
#' is within 5 standard errors of the exact slopes on the grid. Where no limit
#' is known, the verdict is `"slack"` if the fit is 5 standard errors inside the
#' bound along both edges, and otherwise `"not_testable"`.
#'
#' * `"matches"`: the claimed exponents are the true ones.
#' * `"slack"`: the bound holds on this problem, with room to spare.
#' * `"violated"`: the problem is on the wrong side of the bound.
#' * `"not_testable"`: the simulation cannot decide. A fit alone never refutes a
#'   rate, since on a finite grid a logarithm looks like a small power.
#' * `"open"`: the paper claims nothing.
#'
#' @param n,steps The grid: at least two values of each, with no `steps` below
#'   the largest `n`.
#' @param a The scale of the non-convex steps, at most 1. Theorem 4 states
#'   `a < 0.1`, but then a fit can hardly tell `n^-1` from `n^-(1 + a)`.
#' @param replicates The number of replicates in each cell, at least 20.
#' @inheritParams sgd_stability
#' @return A data frame of class `sgd_table`, with a row for each of the ten
#'   entries. It prints in the paper's layout, and [plot.sgd_table()] draws the
#'   exponents.
#'
#' * `loss_class`, `side`, `source`, `bound`: the entry, whose it is, and its
#'   order as printed.
#' * `problem`, `measure`: what was simulated.
#' * `claimed_t`, `claimed_n`: the printed exponents of `T` and `n`.
#' * `fitted_t`, `fitted_n`, `std_error_t`, `std_error_n`: the fit.
#' * `exact_t`, `exact_n`: the same fit to exact values, or `NA`.
#' * `limit_t`, `limit_n`: the exponents as `T` and `n` grow, or `NA`. Those of
#'   the worst-case problem hold for `n <= T <= n^(1 + 1 / a)`.
#' * `verdict`, `note`: see above, and a caveat.
#' @seealso `vignette("table-1")`, and [stability_audit()] for the theorems.
#' @export
#' @examples
#' stability_table(n = c(10, 40), steps = c(100, 400), seed = 1)
stability_table <- function(..., n = c(10, 20, 40, 80),
                            steps = c(100, 200, 400, 800, 1600), a = 0.5,
                            replicates = 1000, seed = NULL, threads = NULL) {
  check_dots_empty()
  call <- current_env()
  n <- check_axis(n, 2, "rows", call)
  steps <- check_axis(steps, max(n), "steps", call)
  a <- check_number(a, min = 0.001, max = 1)
  replicates <- check_count(replicates, min = 20, limit = "replicates")
  check_limit(
    prod(replicates, length(n), length(steps)), "rows",
    "`replicates` times the cells of the grid", call
  )
  run <- new_run(replicates, threads, seed)

  studies <- table_studies(a)
  fits <- map_settings(studies, run, function(study, run) {
    fit_study(study, n, steps, run)
  })
  names(fits) <- names(studies)
  parts <- lapply(table_entries(a, fits$sigmoid$zeta_b), function(entry) {
    row <- c(entry, if (!is.na(entry$study)) fits[[entry$study]])
    row[setdiff(table_names, names(row))] <- NA
    row$verdict <- rate_verdict(row)
    row[table_names]
  })
  structure(
    bind_parts(parts, table_names),
    class = c("sgd_table", "data.frame")
  )
}

table_names <- c(
  "loss_class", "side", "source", "bound", "problem", "measure",
  "claimed_t", "claimed_n", "fitted_t", "fitted_n", "std_error_t",
  "std_error_n", "exact_t", "exact_n", "limit_t", "limit_n", "verdict", "note"
)

check_axis <- function(x, min, limit, call, arg = caller_arg(x)) {
  values <- check_count(
    x,
    min = min, limit = limit, several = TRUE, arg = arg, call = call
  )
  if (length(unique(values)) < 2) {
    stop_argument(arg, "at least two different numbers", values, call)
  }
  sort(unique(values))
}

# One problem's exponents, as columns of the table.
fit_study <- function(study, n, steps, run) {
  problem <- study$problem
  settings <- resolve_settings(
    problem,
    n = n, steps = max(steps), record = steps, step_size = study$step_size,
    sampling = study$sampling, call = run$call
  )
  values <- do.call(rbind, lapply(seq_along(settings), function(i) {
    progress <- run$progress
    run$progress <- function(share) progress((i - 1 + share) / length(n))
    replicate_values(problem, settings[[i]], run, study$measure)
  }))
  cases <- lapply(settings, theory_case, problem = problem)
  exact <- unlist(lapply(cases, function(case) {
    theory_columns(case, study$measure)$exact
  }))

  cells <- expand.grid(step = steps, n = n)
  cells$estimate <- rowMeans(values)
  cells$std_error <- standard_errors(new_moments(values))
  to_slopes <- coefficient_weights(rate_axes(cells))[c("t", "n"), ]
  c(
    list(
      problem = problem$label, measure = study$measure,
      zeta_b = max(case_symbols(cases[[1]])$zeta) * cases[[1]]$columns$step_size
    ),
    fit_rates(cells, error_shares(values, rep(1, run$replicates))),
    exponents("exact", to_slopes %*% log(exact)),
    exponents("limit", study$limit)
  )
}

# A matrix of recorded step x replicate, whose row means are the estimates.
replicate_values <- function(problem, setting, run, measure) {
  plan <- measures_plan(
    problem, setting, run$seed, measure,
    twins = default_twins(problem)
  )
  values <- derive_measures(run_round(plan, run, 0, run$replicates))
  # A construction's two probes mirror each other, so either is the maximum.
  slot <- if (measure == "stability") "probe" else measure
  values[match(slot, rownames(values)), , ]
}

rate_verdict <- function(row) {
  if (is.na(row$claimed_t)) {
    return("open")
  }
  pair <- function(prefix) unlist(row[paste0(prefix, c("_t", "_n"))])
  # How far inside the bound some exponents (p, q) are, in p and in p + q.
  room <- function(prefix) {
    cumsum(pair("claimed") - pair(prefix)) * if (row$side == "upper") 1 else -1
  }
  margin <- 5 * pair("std_error") + 1e-8
  if (is.na(row$limit_t)) {
    is_inside <- isTRUE(all(room("fitted") > cumsum(margin)))
    if (is_inside) "slack" else "not_testable"
  } else if (!isTRUE(all(abs(pair("fitted") - pair("exact")) < margin))) {
    "not_testable"
  } else if (any(room("limit") < -1e-8)) {
    "violated"
  } else if (any(room("limit") > 1e-8)) {
    "slack"
  } else {
    "matches"
  }
}
