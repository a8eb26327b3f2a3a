# One setting, reduced to the plain numbers that bounds are computed from. Cases
# are saved in results, so fields may be added but never changed;
# docs/architecture.md lists them. `xi` holds xi_S for a sample of datasets, in
# which eigenvalues up to `null_ceiling` were taken for zero.
theory_case <- function(problem, setting, xi = NULL, null_ceiling = 0) {
  constants <- problem$constants
  walk <- walk_schedule(
    setting$schedule, setting$record,
    rates = recursion_rates(problem, setting), average = setting$average
  )
  region <- iterate_region(problem, setting, walk)
  margin <- margin_region(problem, setting, region$reach)
  exact <- exact_values(problem, setting, walk, region)
  is_construction <- problem$source$kind == "construction"

  list(
    columns = setting_columns(problem, setting),
    record = setting$record,
    construction = if (is_construction) problem$name else "none",
    random_datasets = has_random_datasets(problem),
    schedule_kind = setting$schedule$kind,
    step_sum = walk[["sum"]],
    step_square_sum = walk[["square_sum"]],
    largest_step = walk[["largest"]],
    step_envelope = ifelse(walk[["rises"]] > 0, Inf, walk[["envelope"]]),
    expansion = region$expansion,
    clips = region$clips,
    projects = region$projects,
    lipschitz = region$lipschitz,
    smoothness = constants$smoothness,
    curvature = constants$curvature,
    hessian_lipschitz = constants$hessian_lipschitz,
    hessian_at_zero = constants$hessian_at_zero,
    unit_range = constants$unit_range,
    row_norm = problem$geometry$row_norm,
    margin_lipschitz = margin$lipschitz,
    margin_smoothness = problem$loss$margin$smoothness,
    margin_curvature = margin$curvature,
    xi = distribution_xi(xi, margin$curvature, setting$weight_decay),
    null_ceiling = null_ceiling,
    exact_divergence = exact$divergence,
    exact_stability = exact$stability
  )
}

# Whether some bound waits only for xi_S, which is costly to compute.
needs_xi <- function(case) {
  x <- case_symbols(case)
  waits <- function(bound) {
    "known_xi" %in% bound$needs &&
      any(all_hold(setdiff(bound$needs, "known_xi"), x))
  }
  any(vapply(bound_table(), waits, NA))
}

# The best xi of Definition 8: 1 / (mu + gamma xi) is the mean of
# 1 / (mu + gamma xi_S). Written as a weighted mean, it does not cancel.
distribution_xi <- function(xi, gamma, mu) {
  if (is.null(xi)) {
    return(NA_real_)
  }
  distinct <- unique(gamma)
  weights <- 1 / (mu + outer(xi, distinct))
  (colSums(xi * weights) / colSums(weights))[match(gamma, distinct)]
}

# A case as hypotheses and formulas see it: its fields, its setting's columns,
# and the paper's symbols.
case_symbols <- function(case) {
  x <- c(case, case$columns)
  c(x, list(
    t = case$record,
    mu = x$weight_decay,
    L = case$lipschitz,
    beta = case$smoothness,
    gamma = max(case$curvature, 0),
    rho = case$hessian_lipschitz,
    R = case$row_norm,
    zeta = computable_zeta(x)
  ))
}

# For steps b / t, a bound on the Hessian of the shared rows wherever SGD can be
# before step t. Uniform sampling draws a shared row with probability 1 - 1 / n.
computable_zeta <- function(x) {
  if (x$schedule_kind != "inverse" || !is.finite(x$hessian_lipschitz)) {
    return(NA_real_)
  }
  distance <- x$lipschitz * x$step_size * harmonic(x$record - 1)
  largest <- pmin(
    x$smoothness, x$hessian_at_zero + x$hessian_lipschitz * distance,
    na.rm = TRUE
  )
  if (x$sampling == "uniform") largest * (1 - 1 / x$n) else largest
}
