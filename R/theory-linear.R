# A bound for any optimizer that is linear in its gradients. vignette("bounds")
# has the proof, and the engine's bounds/sector.c the search behind its value.
linear_bounds <- list(
  linear_optimizer = list(
    side = "upper", status = "proved",
    statement = "`divergence <= 2 min(L, clip) sum(sqrt(q_t)) / n`, where
      `sqrt(q_t)` bounds the effect on the last weights of a unit change in
      gradient `t`, over all losses with Hessians between `gamma` (or `-beta`)
      and `beta`. For plain SGD that is `recursion`. Where it is less, and for a
      loss that is not smooth, the value is the distance between runs whose
      gradients are opposite from the first hit on. The method is that of
      Lessard, Recht and Packard (2016). The proof is this package's and is
      unrefereed.",
    covers = c(
      setdiff(recursion_features, "projection"), momentum_features,
      "gradient noise", rule_feature, revisit_feature
    ),
    needs = c("bounded_gradient", "linear_rule"),
    divergence = function(x) {
      2 * pmin(x$L, x$clip) / x$n * x$linear_expansion
    }
  )
)

linear_hypotheses <- list(
  linear_rule = hypothesis(
    "an optimizer that is linear, and a step within the limits under Cost",
    function(x) !is.na(x$linear_expansion %||% NA),
    function(x) {
      x$linear_reason %||% "this result lacks its constants: run it again"
    },
    essential = TRUE
  )
)

# Gives a case its `linear_expansion`, and the `linear_reason` for any NA there.
add_linear <- function(case, problem, setting) {
  x <- case_symbols(case)
  range <- hessian_range(case, problem$loss, any(x$clips))
  if (is_contracting_sgd(x, range)) {
    case$linear_expansion <- x$expansion
    return(case)
  }
  rule <- read_linear_rule(x, setting)
  is_taken <- is.null(rule$fault) & within_linear_limits(x$t, rule)
  case$linear_reason <- rule$fault %||%
    "it is too costly at this step: see Cost in ?\"sgdstability-bounds\""
  case$linear_expansion <- rep(NA_real_, length(x$t))
  if (any(is_taken)) {
    case$linear_expansion[is_taken] <- linear_expansion(
      rule, setting, x$t[is_taken], range
    )
  }
  case
}

# Then the bound is `recursion`, which costs nothing for any number of steps.
is_contracting_sgd <- function(x, range) {
  !anyNA(x$expansion) && range[[1]] >= 0 &&
    all(at_most(x$largest_step * (x$beta + 2 * x$mu), 2))
}

# A rule has an `update(t, a)`, as linear_update() gives, or else a `fault`. It
# takes `gradients` an update, and the bound follows this many `states`.
read_linear_rule <- function(x, setting) {
  if (is.null(setting$update_rule$expressions)) {
    update <- function(t, a) built_in_update(momentum_rule(x), a)
    rule <- list(states = 1 + (x$momentum > 0), gradients = 1)
  } else {
    trace <- trace_rule(setting$update_rule, x$d, setting$steps)
    update <- function(t, a) linear_update(trace, t, a, x$mu)
    rule <- list(
      states = sum(trace$kinds[trace$inputs] == "differs"),
      gradients = max(1, length(trace$gradients)), fault = trace$fault
    )
  }
  rule$states <- rule$states + rule$gradients - 1 + x$average
  c(rule, update = update)
}

# The states are the weights and, with momentum, the velocity.
built_in_update <- function(rule, a) {
  kept <- 1 - a * rule$decay
  if (rule$m == 0) {
    return(list(states = list(list(kept, -a)), points = list(list(1, 0))))
  }
  list(
    states = list(
      list(kept, -a * rule$before, -a * rule$now), list(0, rule$m, 1)
    ),
    points = list(list(1, 0, 0))
  )
}

# Each recorded step needs a search of its own, whose work is counted in steps
# of momentum. The latest step within the limit is taken, and then the earliest.
most_linear_work <- 1e6
most_linear_states <- 16

within_linear_limits <- function(record, rule) {
  work <- record * rule$gradients * max(1, rule$states / 2)^2
  is_cheap <- work <= most_linear_work & rule$states <= most_linear_states
  is_latest <- seq_along(record) == sum(is_cheap)
  is_cheap & (is_latest | cumsum(work) <= 2 * most_linear_work)
}

# The bound at the steps `record`, in units of 2 L / n.
linear_expansion <- function(rule, setting, record, range) {
  t <- seq_len(max(record))
  schedule <- setting$schedule
  a <- schedule_values(schedule, if (schedule$kind == "constant") 1 else t)
  update <- rule$update(t, a)
  if (length(update$points) == 0) {
    return(0 * record)
  }
  if (setting$average) {
    update <- add_running_sum(update)
  }
  is_smooth <- all(is.finite(range))
  sums <- .Call(ffi_sector, list(
    states = rule$states, gradients = rule$gradients,
    coefficients = step_coefficients(update), record = as.double(record),
    middle = if (is_smooth) sum(range / 2) else 0, radius = diff(range / 2),
    n = setting$n, rows = setting$batch_rows
  ))
  if (setting$average) sums / record else sums
}

# The sum of the iterates becomes the first state, which is the model.
add_running_sum <- function(update) {
  widen <- function(forms) lapply(forms, function(form) c(list(0), form))
  list(
    states = c(list(c(list(1), update$states[[1]])), widen(update$states)),
    points = widen(update$points)
  )
}

# An update as one step for each gradient, laid out as the engine's sector.h
# says. Each step but the last only stores its gradient, in a further state.
step_coefficients <- function(update) {
  count <- length(update$points)
  size <- length(update$states) + count - 1
  steps <- lapply(seq_len(count), function(step) {
    forms <- if (step == count) {
      c(update$states, rep(list(as.list(numeric(size + 1))), count - 1))
    } else {
      stored <- length(update$states) + step
      sources <- replace(seq_len(size), stored, size + 1)
      lapply(sources, function(source) as.list(1 * (1:(size + 1) == source)))
    }
    c(
      unlist(lapply(forms, `[`, seq_len(size)), recursive = FALSE),
      lapply(forms, `[[`, size + 1), update$points[[step]][seq_len(size)]
    )
  })
  do.call(rbind, unname(unlist(steps, recursive = FALSE)))
}
