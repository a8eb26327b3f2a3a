# Every bound, by name. docs/extending.md describes an entry.
bound_table <- function() {
  c(
    general_bounds, linear_bounds, momentum_bounds, predicted_bounds,
    measured_bounds, convex_theorems, nonconvex_theorems, published_theorems,
    box_bounds, noise_bounds
  )
}

# An upper bound on one of these gives an upper bound on the next: by the
# Lipschitz constant, by dropping a supremum and an absolute value, and because
# rows are exchangeable.
chained_measures <- c(
  "divergence", "stability", "average_stability", "generalization_gap"
)

bounded_measures <- c(chained_measures, "error_gap")

# The columns of a result that are not estimates. `proved` can be worked out
# once for all the measures of a case.
theory_columns <- function(case, measure, proved = proved_bounds(case)) {
  x <- case_symbols(case)
  tightest <- tightest_bounds(proved, measure, x)
  measured <- sharpest_measured(x, measure)
  list(
    exact = case[[paste0("exact_", measure)]] %||% rep(NA_real_, length(x$t)),
    lower_bound = tightest$lower, upper_bound = tightest$upper,
    measured_bound = measured$value,
    measured_bound_std_error = measured$std_error
  )
}

# Those that apply at some step.
proved_bounds <- function(case) {
  x <- case_symbols(case)
  Filter(function(bound) {
    bound$status == "proved" && any(applies(bound, x))
  }, bound_table())
}

# The greatest `lower` and the least `upper` of those `bounds` that apply.
tightest_bounds <- function(bounds, measure, x) {
  none <- rep(NA_real_, length(x$t))
  tightest <- list(lower = none, upper = none)
  tighter <- list(lower = pmax.int, upper = pmin.int)
  for (bound in bounds) {
    claim <- bound_claim(bound, measure)
    is_sure <- if (!is.null(claim)) applies(claim, x)
    if (any(is_sure)) {
      value <- rep_len(claim$value(x), length(none))
      value[!is_sure | !is.finite(value)] <- NA
      side <- bound$side
      tightest[[side]] <- tighter[[side]](tightest[[side]], value, na.rm = TRUE)
    }
  }
  tightest
}

# What `bound` says about `measure`: what it covers and needs, its formula as
# `value` and, if it is measured, its `std_error`; or NULL.
bound_claim <- function(bound, measure) {
  rank <- match(measure, chained_measures, nomatch = 0)
  sources <- c(measure, if (bound$side == "upper") chained_measures[rank:0])
  stated <- sources[sources %in% names(bound)]
  if (length(stated) == 0 || measure %in% bound$except) {
    return(NULL)
  }
  formula <- bound[[stated[[1]]]]
  needs <- c(bound$needs, bound$also_needs[[stated[[1]]]])
  claim <- list(
    covers = bound$covers, declines = bound$declines, needs = needs,
    value = formula
  )
  error <- claim$std_error <- bound$errors[[stated[[1]]]]
  if (stated[[1]] == "divergence" && measure != "divergence") {
    claim$needs <- c(claim$needs, "lipschitz")
    claim$value <- function(x) x$L * formula(x)
    claim$std_error <- if (!is.null(error)) function(x) x$L * error(x)
  }
  claim
}

# One bound on one measure at each recorded step, as columns; NULL if the bound
# is not about that measure.
evaluate_bound <- function(bound, measure, x) {
  # A fixed pair has no on-average measures. Their bounds are listed under
  # `stability`, so that the reader still learns why they do not apply.
  stand_in <- measure == "stability" && !x$random_datasets
  claim <- bound_claim(bound, if (stand_in) "average_stability" else measure)
  claim <- bound_claim(bound, measure) %||% claim
  if (is.null(claim)) {
    return(NULL)
  }
  essential <- Filter(function(h) h$essential, hypothesis_table()[claim$needs])
  defined <- all_hold(names(essential), x)
  value <- if (any(defined)) ifelse(defined, claim$value(x), NA) else NA
  constants <- x[constant_names]
  if (!is.null(bound$constants)) {
    constants <- utils::modifyList(constants, bound$constants(x))
  }
  columns <- bound_columns(bound, value, why_not(claim, x), constants)
  if (!is.null(claim$std_error)) {
    columns$value_std_error <- ifelse(defined, claim$std_error(x), NA_real_)
  }
  columns
}

# Each has one value for each recorded step, or one for all.
bound_columns <- function(bound, value, reason, constants) {
  columns <- list(
    side = bound$side, value = as.double(value), status = bound$status,
    applies = is.na(reason), reason = reason, value_std_error = NA_real_
  )
  c(columns, constants)
}

constant_names <- c("L", "beta", "gamma", "rho", "R", "xi", "zeta")
