# The ball that the iterates of both runs provably never leave, up to each
# recorded step, and what follows from it:
#
#   reach      its radius
#   lipschitz  the loss's global L or, if it has none, its L on that ball
#   clips      whether clipping may have acted
#   projects   whether projection may have acted
#   expansion  the recursion's U_t for jumps of size a_t
iterate_region <- function(problem, setting, walk, features) {
  radius <- trusted_radius(setting, features)
  confine <- function(reach) {
    pmax(pmin(reach, radius), problem$geometry$start_norm)
  }
  reach <- iterate_reach(problem, setting, walk, features, "free", Inf)
  expansion <- walk[["free"]] %||% rep(Inf, length(reach))

  # Clipping cannot have acted if no gradient exceeds `clip` within the ball
  # that an unclipped run stays in.
  clips <- ball_lipschitz(problem$constants, confine(reach)) > setting$clip
  if (any(clips)) {
    reach[clips] <- iterate_reach(
      problem, setting, walk, features, "clipped", setting$clip
    )[clips]
    expansion[clips] <- walk[["clipped"]][clips] %||% Inf
  }
  if (!all(features %in% recursion_features)) {
    expansion <- NA_real_
  }
  list(
    reach = confine(reach), clips = clips, projects = reach > setting$radius,
    lipschitz = ball_lipschitz(problem$constants, confine(reach)),
    expansion = expansion
  )
}

# An update that theory does not know may not even respect the radius.
trusted_radius <- function(setting, features) {
  is_known <- all(features %in% c(recursion_features, update_features))
  if (is_known) setting$radius else Inf
}

# The ranges of curvature, decay included, whose recursions a case needs.
recursion_rates <- function(problem, setting) {
  constants <- problem$constants
  beta <- constants$smoothness
  lambda <- problem$geometry$gap_eigenvalue %||% NA
  rates <- list(
    free = hessian_range(constants, problem$loss, is_clipped = FALSE),
    clipped = hessian_range(constants, problem$loss, is_clipped = TRUE),
    gap = c(lambda, lambda)
  )
  wanted <- is.finite(c(beta, beta + setting$clip, lambda))
  lapply(rates[wanted], `+`, setting$weight_decay)
}

# The least and greatest curvature of a row's loss. A clipped gradient is still
# monotone only if it has a single margin.
hessian_range <- function(constants, loss, is_clipped) {
  beta <- constants$smoothness
  if (!is_clipped) {
    return(c(constants$curvature, beta))
  }
  c(if (loss$margin$convex && loss$outputs == 1) 0 else -beta, beta)
}

# The least of the bounds on the norm of an iterate, before it is projected,
# that cover `features`.
iterate_reach <- function(problem, setting, walk, features, recursion, clip) {
  if (!all(features %in% c(recursion_features, momentum_features))) {
    return(rep(Inf, length(setting$record)))
  }
  constants <- problem$constants
  geometry <- problem$geometry
  start <- geometry$start_norm
  mu <- setting$weight_decay

  # No step is longer than a_t L, or with momentum a_t L / (1 - m).
  by_length <- start +
    min(constants$lipschitz, clip) * walk[["sum"]] / (1 - setting$momentum)
  by_length[is.nan(by_length) | !at_most(walk[["largest"]] * mu, 2)] <- Inf
  rate <- recursion_rates(problem, setting)[[recursion]]
  if (!all(features %in% recursion_features) || is.null(rate)) {
    return(by_length)
  }

  # An update moves 0 by a_t times the gradient there, and expands like U. It
  # multiplies the start by at most 1 + a_t growth.
  peak <- walk[[paste0(recursion, "_peak")]]
  overshoots <- !at_most(walk[["largest"]] * rate[[2]], 2)
  growth <- pmax(-rate[[1]], rate[[2]] * overshoots)
  by_expansion <- start +
    (min(constants$gradient_at_zero, clip) + growth * start) * peak

  # A short step on the squared loss adds at most a_t y^2 to the squared norm.
  short <- is_least_squares(problem$loss) &
    at_most(walk[["largest"]] * rate[[2]], 1)
  added <- geometry$response_bound * sqrt(geometry$heaviest * peak)
  by_squares <- ifelse(short, hypot(added, start), Inf)

  pmin(by_expansion, by_length, by_squares, na.rm = TRUE)
}

ball_lipschitz <- function(constants, reach) {
  if (is.finite(constants$lipschitz)) {
    return(rep(constants$lipschitz, length(reach)))
  }
  lipschitz <- constants$gradient_at_zero + constants$smoothness * reach
  replace(lipschitz, is.nan(lipschitz), Inf)
}

# Default steps sit exactly on the limits of theorems, so allow for rounding.
at_most <- function(x, limit) {
  x <= limit * (1 + 1e-12)
}
