# The ball that the iterates of both runs provably never leave, up to each
# recorded step, and what follows from it:
#
#   reach      its radius
#   lipschitz  the loss's global L or, if it has none, its L on that ball
#   clips      whether clipping may have acted
#   projects   whether projection may have acted
#   expansion  the recursion's U_t for jumps of size a_t
iterate_region <- function(problem, setting, walk, features) {
  # An update that theory does not know may not even respect the radius.
  is_known <- all(features %in% c(recursion_features, update_features))
  radius <- if (is_known) setting$radius else Inf
  lipschitz_within <- function(reach) {
    ball_lipschitz(problem$constants, pmin(reach, radius))
  }
  reach <- iterate_reach(problem, setting, walk, features, "free", Inf)
  expansion <- walk[["free"]] %||% rep(Inf, length(reach))

  # While no gradient on the unclipped ball is too long, clipping is idle.
  clips <- lipschitz_within(reach) > setting$clip
  if (any(clips)) {
    reach[clips] <- iterate_reach(
      problem, setting, walk, features, "clipped", setting$clip
    )[clips]
    expansion[clips] <- walk[["clipped"]][clips] %||% Inf
  }
  list(
    reach = pmin(reach, radius), lipschitz = lipschitz_within(reach),
    clips = clips, projects = reach > setting$radius,
    expansion = if (all(features %in% recursion_features)) expansion else NA_real_
  )
}

# The ranges of curvature, decay included, whose recursions a case needs.
recursion_rates <- function(problem, setting) {
  constants <- problem$constants
  beta <- constants$smoothness
  lambda <- problem$geometry$gap_eigenvalue %||% NA
  # A clipped gradient is still monotone only if it has a single margin.
  stays_convex <- problem$loss$margin$convex && problem$loss$outputs == 1
  rates <- list(
    free = c(constants$curvature, beta),
    clipped = c(if (stays_convex) 0 else -beta, beta),
    gap = c(lambda, lambda)
  )
  wanted <- is.finite(c(beta, beta + setting$clip, lambda))
  lapply(rates[wanted], `+`, setting$weight_decay)
}

# The least of the bounds on the norm of an iterate, before it is projected,
# that cover `features`.
iterate_reach <- function(problem, setting, walk, features, recursion, clip) {
  constants <- problem$constants
  mu <- setting$weight_decay
  peak <- walk[[paste0(recursion, "_peak")]] %||% Inf
  if (!all(features %in% c(recursion_features, momentum_features))) {
    return(rep(Inf, length(setting$record)))
  }

  # No step is longer than a_t L, or with momentum a_t L / (1 - m).
  by_length <- min(constants$lipschitz, clip) * walk[["sum"]] /
    (1 - setting$momentum)
  by_length[is.nan(by_length) | !at_most(walk[["largest"]] * mu, 2)] <- Inf
  if (!all(features %in% recursion_features)) {
    return(by_length)
  }
  # An update moves 0 by a_t times the gradient there, and expands like U.
  by_expansion <- min(constants$gradient_at_zero, clip) * peak
  # A short step on the squared loss adds at most a_t y^2 to the squared norm.
  short <- problem$loss$name == "squared" &
    at_most(walk[["largest"]] * (constants$smoothness + mu), 1)
  by_squares <- ifelse(short, problem$geometry$response_bound * sqrt(peak), Inf)

  pmin(by_expansion, by_length, by_squares, na.rm = TRUE)
}

ball_lipschitz <- function(constants, reach) {
  if (is.finite(constants$lipschitz)) {
    return(rep(constants$lipschitz, length(reach)))
  }
  lipschitz <- constants$gradient_at_zero + constants$smoothness * reach
  replace(lipschitz, is.nan(lipschitz), Inf)
}

# For Theorem 3: the largest slope and least curvature of the loss in its
# margin, over the margins that the ball allows.
margin_region <- function(problem, setting, reach) {
  margin <- reach * problem$geometry$row_norm
  if (problem$loss$name == "squared") {
    list(lipschitz = margin + problem$geometry$response_bound, curvature = 1)
  } else if (problem$loss$name == "logistic" && is.finite(setting$radius)) {
    list(lipschitz = stats::plogis(margin), curvature = stats::dlogis(margin))
  } else {
    list(lipschitz = problem$loss$margin$lipschitz, curvature = 0)
  }
}

# Default steps sit exactly on the limits of theorems, so allow for rounding.
at_most <- function(x, limit) {
  x <= limit * (1 + 1e-12)
}
