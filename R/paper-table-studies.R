# The simulations behind Table 1. A study has `runs`: each is one problem at one
# n, recorded at some steps. Its `limit` has the exponents of T and n as both
# grow. A study with none is not fitted, and is only for the figure.
table_studies <- function(a, n, steps) {
  on_grid <- function(title, problem, limit, sampling = "uniform") {
    runs <- lapply(n, function(n) list(problem = problem, n = n, step = steps))
    new_table_study(title, problem$label, runs, limit, "stability", sampling)
  }
  list(
    strongly_convex = on_grid("quadratic", problem_strongly_convex(), c(0, -1)),
    convex = on_grid("quadratic", problem_convex(), c(1, -1)),
    nonconvex = on_grid(
      "non-Lipschitz", problem_nonconvex(a), c(a / 0.99, -1)
    ),
    worst_case = on_grid(
      "worst Lipschitz", problem_worst_case(a), c(a / (1 + a), -1),
      "permutation"
    ),
    box = box_study(a), cosine = cosine_study(),
    delayed_box = delayed_box_study(a)
  )
}

new_table_study <- function(title, problem, runs, limit = NULL,
                            measure = "average_stability",
                            sampling = "uniform") {
  as.list(environment())
}

# The studies on the grid of some `cells`. Release 0.1.0 saved none.
studies_behind <- function(cells, a) {
  grid <- cells[cells$measure == "stability", ]
  table_studies(
    a, unique(grid$n %||% c(10, 20, 40, 80)),
    unique(grid$step %||% c(200, 400, 800, 1600))
  )
}

# The box grows with T, and must not outgrow n: for a <= 1, d is at most 137.
box_study <- function(a) {
  grid <- expand.grid(step = c(200, 400, 800, 1600), n = c(200, 400, 800))
  runs <- Map(function(step, n) {
    d <- ceiling(step^(2 * a / (1 + 2 * a)))
    list(problem = problem_box(d, a), n = n, step = step)
  }, grid$step, grid$n)
  label <- format_label("box", list(a = a))
  new_table_study("box", label, runs, c(a / (1 + 2 * a), -1))
}

# The box shows the rates of the last column, but not its constants: it has no
# Lipschitz Hessian, as Theorem 8 asks. This problem meets every hypothesis.
cosine_study <- function() {
  problem <- problem_cosine(beta = 80, b = 0.5)
  runs <- lapply(c(200, 400, 800), function(n) {
    list(problem = problem, n = n, step = n + 1)
  })
  new_table_study("cosine", problem$label, runs)
}

# The box's own lower bound is not positive at these sizes. With one weight and
# the steps a / (t + m), there is one of the same order that is.
delayed_box_study <- function(a) {
  runs <- lapply(c(200, 400, 800), function(n) {
    m <- which.max(delayed_box_gaps(a, n, 2 * n))
    list(
      problem = problem_box(1, a), n = n, step = 2 * n,
      step_size = function(t) a / (t + m)
    )
  })
  label <- format_label("delayed_box", list(a = a))
  new_table_study("box, d = 1", label, runs)
}

# That lower bound, for each delay m up to n.
delayed_box_gaps <- function(a, n, steps) {
  m <- seq_len(n)
  growth <- exp(lbeta(m + 1, a) - lbeta(steps + m + 1, a))
  room <- pmax(1 / growth - a / m - 1 / n, 0)
  (growth - 1) / n * (1 - 4 * exp(-room^2 / (2 * (a^2 / m + 1 / n))))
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
  if (is.null(study$limit)) {
    return(list(cells = cells))
  }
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
  setting <- cell_setting(at, study, run$call)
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

cell_setting <- function(at, study, call) {
  resolve_one_setting(
    at$problem,
    n = at$n, steps = max(at$step), record = at$step,
    step_size = at$step_size, sampling = study$sampling, call = call
  )
}
