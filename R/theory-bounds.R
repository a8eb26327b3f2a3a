# Every bound, by name. docs/extending.md describes an entry.
bound_table <- function() {
  c(
    general_bounds, momentum_bounds, predicted_bounds, measured_bounds,
    convex_theorems, nonconvex_theorems, published_theorems, box_bounds
  )
}

# The measures that have bounds. An upper bound on one gives an upper bound on
# the next: by the Lipschitz constant, by dropping a supremum and an absolute
# value, and because rows are exchangeable.
bounded_measures <- c(
  "divergence", "stability", "average_stability", "generalization_gap"
)

# The columns of a result that are not estimates.
theory_columns <- function(case, measure) {
  x <- case_symbols(case)
  none <- rep(NA_real_, length(case$record))
  tightest <- list(lower = none, upper = none)
  tighter <- list(lower = pmax.int, upper = pmin.int)
  for (bound in bound_table()) {
    claim <- if (bound$status == "proved") bound_claim(bound, measure)
    is_sure <- if (!is.null(claim)) applies(claim, x)
    if (any(is_sure)) {
      value <- rep_len(claim$value(x), length(none))
      value[!is_sure | !is.finite(value)] <- NA
      side <- bound$side
      tightest[[side]] <- tighter[[side]](tightest[[side]], value, na.rm = TRUE)
    }
  }
  measured <- sharpest_measured(x, measure)
  list(
    exact = case[[paste0("exact_", measure)]] %||% none,
    lower_bound = tightest$lower, upper_bound = tightest$upper,
    measured_bound = measured$value,
    measured_bound_std_error = measured$std_error
  )
}

# What `bound` says about `measure`: what it covers and needs, its formula as
# `value` and, if it is measured, its `std_error`; or NULL.
bound_claim <- function(bound, measure) {
  rank <- match(measure, bounded_measures, nomatch = 0)
  sources <- if (bound$side == "upper") bounded_measures[rank:0] else measure
  stated <- sources[sources %in% names(bound)]
  if (length(stated) == 0 || measure %in% bound$except) {
    return(NULL)
  }
  formula <- bound[[stated[[1]]]]
  claim <- list(covers = bound$covers, needs = bound$needs, value = formula)
  claim$std_error <- bound$errors[[stated[[1]]]]
  if (stated[[1]] == "divergence" && measure != "divergence") {
    claim$needs <- c(claim$needs, "lipschitz")
    claim$value <- function(x) x$L * formula(x)
  }
  claim
}

# One bound on one measure at each recorded step, as columns; NULL if the bound
# is not about that measure.
evaluate_bound <- function(bound, measure, x) {
  # A fixed pair has no on-average measures. Their bounds are listed under
  # `stability`, so that the reader still learns why they do not apply.
  stand_in <- measure == "stability" && !x$random_datasets &&
    bound$status != "measured"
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
