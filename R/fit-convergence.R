# Whether a fit has `converged`. Where Newton's method can say, that is by its
# `distance` from the optimum. Elsewhere it is by the lack of a `shortfall`:
# the held-out loss that twice the training would still gain.
report_convergence <- function(problem, found, run) {
  if (has_ridge(problem)) {
    distance <- distance_to_optimum(problem, found)
    is_near <- distance <= converged_distance
    return(list(converged = is_near, distance = distance))
  }
  shortfall <- if (!found$is_settled) {
    least <- which.min(found$judged$test_loss)
    before <- found$judged$test_loss[[least]]
    find_shortfall(problem, found$setting_of(least), before, run)
  }
  list(converged = is.null(shortfall), shortfall = shortfall)
}

# In standard errors, and Inf if there is no optimum.
distance_to_optimum <- function(problem, found) {
  training <- found$training
  ridge <- new_ridge(problem, training$baseline)
  # Momentum adds up the gradients, but not the decay.
  momentum <- if (is_preconditioned(training)) 0 else training$momentum
  decay <- training$weight_decay * (1 - momentum)
  point <- ridge_point(ridge, found$w, decay)
  point$curvature <- ridge_curvature(ridge, point, found$optimum$curvature)
  root <- penalised_root(point$curvature$hessian, decay)
  optimum <- found$optimum %||% find_optimum(ridge, decay, point, 0.01)
  if (is.null(root) || !is_optimum(ridge, optimum)) {
    return(Inf)
  }
  distance_from(ridge, point, optimum, list(optimum$root, root))
}

# What twice the training would gain on the held-out loss `before`: NULL if too
# little to matter, or the better `remedy` with the loss `after` it.
find_shortfall <- function(problem, setting, before, run) {
  longer <- prolong(setting, run$call)
  candidates <- cross_grid(list(
    step = longer$schedule$scale / 1:2, decay = longer$weight_decay
  ))
  losses <- judge_on_folds(problem, longer, candidates, run)$test_loss
  if (gains_much(before, min(losses), start_loss(problem, setting, run))) {
    list(
      remedy = c("longer", "gentler")[[which.min(losses)]],
      before = before, after = min(losses), epochs = count_epochs(longer)
    )
  }
}

# Twice the training. A user's function may be written for one length of run, so
# it is stretched and not continued.
prolong <- function(setting, call) {
  setting$record <- 2 * setting$steps
  if (!is.null(setting$schedule$fn)) {
    setting$schedule$fn <- stretch_steps(setting$schedule$fn)
  }
  set_steps(setting, setting$record, call)
}

stretch_steps <- function(fn) {
  force(fn)
  function(t) fn(ceiling(t / 2))
}

describe_convergence <- function(fit, figures) {
  shortfall <- fit$shortfall
  if (!is.null(fit$distance)) {
    describe_distance(fit, figures)
  } else if (is.null(shortfall)) {
    "More training stopped helping on held-out rows."
  } else {
    is_longer <- shortfall$remedy == "longer"
    sprintf(
      "NOT converged. With %s epochs%s the least held-out loss falls from %s to
       %s. %s",
      format_values(shortfall$epochs),
      if (is_longer) "" else " of half the step",
      figures(shortfall$before, 4), figures(shortfall$after, 4),
      if (is_longer) "Raise `epochs`." else "Lower `step_size`, raise `epochs`."
    )
  }
}

describe_distance <- function(fit, figures) {
  if (fit$converged) {
    "Converged: within a quarter of a standard error of the optimum."
  } else if (is.infinite(fit$distance)) {
    "NOT converged: no optimum was found. With no decay there may be none."
  } else {
    sprintf(
      "NOT converged: %s standard errors from the optimum at this decay.",
      figures(fit$distance, 2)
    )
  }
}
