# The simulations behind Table 1. `limit` has the exponents of T and n as both
# grow. A run is one problem at one n, recorded at some steps.
table_studies <- function(a, n, steps) {
  on_grid <- function(problem, limit, sampling = "uniform") {
    list(
      problem = problem$label, measure = "stability", sampling = sampling,
      limit = limit,
      runs = lapply(n, function(n) list(problem = problem, n = n, step = steps))
    )
  }
  list(
    strongly_convex = on_grid(problem_strongly_convex(), c(0, -1)),
    convex = on_grid(problem_convex(), c(1, -1)),
    nonconvex = on_grid(problem_nonconvex(a), c(a / 0.99, -1)),
    worst_case = on_grid(
      problem_worst_case(a), c(a / (1 + a), -1), "permutation"
    ),
    box = box_study(a)
  )
}

# The box grows with T, and must not outgrow n: for a <= 1, d is at most 137.
box_study <- function(a) {
  grid <- expand.grid(step = c(200, 400, 800, 1600), n = c(200, 400, 800))
  runs <- Map(function(step, n) {
    d <- ceiling(step^(2 * a / (1 + 2 * a)))
    list(problem = problem_box(d, a), n = n, step = step)
  }, grid$step, grid$n)
  list(
    problem = format_label("box", list(a = a)), measure = "average_stability",
    sampling = "uniform", limit = c(a / (1 + 2 * a), -1), runs = runs
  )
}

cell_names <- c(
  "problem", "measure", "sampling", "d", "n", "step", "estimate", "std_error",
  "exact"
)

# A study's `cells`, and its exponents as `columns` of the table.
fit_study <- function(study, run) {
  parts <- map_settings(study$runs, run, function(at, run) {
    simulate_cells(at, study, run)
  })
  values <- do.call(rbind, lapply(parts, `[[`, "values"))
  cells <- bind_parts(lapply(parts, `[[`, "cells"), cell_names)
  to_slopes <- coefficient_weights(rate_axes(cells))[c("t", "n"), ]
  list(cells = cells, columns = c(
    study[c("problem", "measure")],
    fit_rates(cells, error_shares(values, rep(1, run$replicates))),
    exponents("exact", to_slopes %*% log(cells$exact)),
    exponents("limit", study$limit)
  ))
}

# `values` is a matrix of recorded step x replicate.
simulate_cells <- function(at, study, run) {
  problem <- at$problem
  setting <- resolve_one_setting(
    problem,
    n = at$n, steps = max(at$step), record = at$step,
    sampling = study$sampling, call = run$call
  )
  plan <- measures_plan(
    problem, setting, run$seed, study$measure,
    twins = default_twins(problem)
  )
  slots <- derive_measures(run_round(plan, run, 0, run$replicates))
  # A construction's two probes mirror each other, so either is the maximum.
  slot <- if (study$measure == "stability") "probe" else study$measure
  values <- matrix(slots[match(slot, rownames(slots)), , ], length(at$step))
  moments <- new_moments(values)
  list(values = values, cells = c(
    study[c("problem", "measure", "sampling")], at[c("n", "step")],
    list(
      d = problem$geometry$d, estimate = moments$mean,
      std_error = standard_errors(moments),
      exact = theory_columns(theory_case(problem, setting), study$measure)$exact
    )
  ))
}
