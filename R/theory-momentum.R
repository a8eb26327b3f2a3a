# Momentum m, as PyTorch defines it, with decoupled decay. If the gradients of
# the two runs differ by G_t, their velocities differ by V_t and weights by D_t:
#
#   D_t = (1 - a_t mu) D_{t-1} + a_t (now G_t + before V_{t-1})
#   V_t = m V_{t-1} + G_t
#
# On a quadratic G_t is the jump at a hit, less lambda D_{t-1}. On any smooth
# loss the norms obey the same recursion as an inequality, with lambda = -beta.
momentum_bounds <- list(
  momentum_recursion = list(
    side = "upper", status = "proved",
    statement = "`divergence` is at most its value on a quadratic of curvature
      `-beta` whose twin rows' gradients differ by `2 min(L, clip)`, with
      `|1 - a_t mu|` for the decay. That grows exponentially under a constant
      step even for a convex loss, and so can the divergence.",
    covers = c(momentum_features, recursion_features),
    needs = c(
      "has_momentum", "current_case", "smooth", "bounded_gradient",
      "followed_momentum"
    ),
    divergence = function(x) 2 * pmin(x$L, x$clip) / x$n * x$momentum_expansion
  ),
  momentum_quadratic = list(
    side = "upper", status = "proved",
    statement = "`divergence <= g a (T - M (1 - m^T) / (1 - m)) / (n (1 - m))`
      for momentum `m`, where `g` is the norm of `y x - y' x'`, and `M` is `m`
      or, for Nesterov momentum, `m^2`. It is an equality in a flat direction.
      For the averaged iterate, average it over `T`.",
    covers = c(momentum_features, batch_features, "averaging", "a given start"),
    needs = c(
      "has_momentum", "current_case", "convex_gap", "constant_step",
      "momentum_step"
    ),
    divergence = function(x) {
      x$gap_norm / x$n * power_momentum(x$step_size, x$t, 0, momentum_rule(x))
    }
  )
)

# Fills in the recursions of a case that has momentum.
add_momentum <- function(case, schedule) {
  rule <- momentum_rule(case_symbols(case))
  walk <- function(lambda) {
    if (!is.finite(lambda)) {
      return(NA_real_)
    }
    walk_momentum(schedule, case$record, lambda, rule)
  }
  case$momentum_expansion <- walk(-case$smoothness)
  case$gap_expansion <- walk(case$gap_eigenvalue)
  case
}

# The coefficients of the recursion, from case_symbols().
momentum_rule <- function(x) {
  m <- x$momentum
  list(
    m = m, decay = x$mu, average = x$average,
    now = if (is_nesterov(x)) 1 + m else 1,
    before = if (is_nesterov(x)) m^2 else m
  )
}

is_nesterov <- function(x) {
  "Nesterov momentum" %in% names(x$features)
}

# The least and greatest eigenvalue that the twins' difference can meet.
gap_curvatures <- function(x) {
  lambda <- x$gap_eigenvalue
  if (is.na(lambda)) c(x$curvature, x$beta) else c(lambda, lambda)
}

# Momentum under a step that changes is followed one step at a time, this far.
momentum_step_limit <- 1e6

# D_t at the recorded steps, for a jump of 1 at every step; NA past the limit.
walk_momentum <- function(schedule, record, lambda, rule) {
  if (schedule$kind == "constant") {
    return(power_momentum(schedule$scale, record, lambda, rule))
  }
  t <- seq_len(max(1, record[record <= momentum_step_limit]))
  path <- step_momentum(schedule_values(schedule, t), 1, lambda, rule)
  path[match(record, t)]
}

# D_t at every step, or its running mean, given each step's size and jump.
step_momentum <- function(sizes, jumps, lambda, rule) {
  path <- jumps <- rep_len(jumps, length(sizes))
  kept <- abs(1 - sizes * rule$decay)
  now <- sizes * rule$now
  before <- sizes * rule$before
  m <- rule$m
  gap <- velocity <- 0
  for (t in seq_along(sizes)) {
    gradient <- jumps[t] - lambda * gap
    gap <- kept[t] * gap + now[t] * gradient + before[t] * velocity
    velocity <- m * velocity + gradient
    path[t] <- gap
  }
  path[is.nan(path)] <- Inf # an overflow, times 0
  if (rule$average) cumsum(path) / seq_along(path) else path
}

# The same for a constant step, by squaring the map of (D, V, sum of D, 1). The
# map is held less the identity, which keeps the digits of a small step.
power_momentum <- function(size, record, lambda, rule) {
  gap <- size * c(-rule$now * lambda, rule$before, 0, rule$now) -
    c(shrinkage(size, rep(rule$decay, 2)), 0, 0, 0)
  change <- rbind(
    gap, c(-lambda, rule$m - 1, 0, 1), rule$average * (gap + c(1, 0, 0, 0)), 0,
    deparse.level = 0
  )
  states <- matrix(c(0, 0, 0, 1), 4, length(record))
  left <- record
  while (any(left > 0)) {
    odd <- left %% 2 == 1
    states[, odd] <- states[, odd] + change %*% states[, odd]
    change <- 2 * change + change %*% change
    left <- left %/% 2
  }
  path <- if (rule$average) states[3, ] / record else states[1, ]
  replace(path, is.nan(path), Inf)
}

# Whether, on a quadratic, no hit's effect on D has yet changed sign. Under
# steps of at most `size` the cone V >= -k D, D >= 0 maps into itself if
# k (1 - size (mu + now lambda + before k) - m) >= lambda for some k >= 0.
momentum_keeps_sign <- function(size, lambda, rule) {
  if (lambda <= 0) {
    return(at_most(size * rule$decay, 1))
  }
  shrinkage <- size * (rule$decay + rule$now * lambda)
  at_most(rule$m + shrinkage + 2 * sqrt(size * rule$before * lambda), 1)
}

# Under a constant step that oscillates, a hit's effect k steps later is a
# multiple of sin(k angle + phase). This is the last step before one turns.
first_swing <- function(size, lambda, rule) {
  kept <- 1 - size * (rule$decay + rule$now * lambda)
  trace <- kept + rule$m
  determinant <- kept * rule$m + size * rule$before * lambda
  if (trace^2 >= 4 * determinant || size * rule$decay > 1) {
    return(1)
  }
  sine <- sqrt(determinant - trace^2 / 4)
  phase <- atan2(sine, kept + rule$before / rule$now - trace / 2)
  1 + (pi - phase) / atan2(sine, trace / 2)
}
