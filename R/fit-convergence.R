# What more training would still gain on the held-out rows: NULL if too little
# to matter, or the better `remedy` with the losses `before` and `after` it.
find_shortfall <- function(problem, setting, run) {
  start <- untrained_loss(problem, setting, run)
  trials <- list(setting, prolong(setting, 1), prolong(setting, 1 / 2))
  losses <- unlist(map_settings(trials, run, function(trial, run) {
    best_trial(problem, list(trial), run)$loss
  }))
  before <- losses[[1]]
  after <- min(losses[-1])
  if (isTRUE(before - after > gain_that_matters(start, before))) {
    list(
      remedy = c("longer", "gentler")[[which.min(losses[-1])]],
      before = before, after = after, epochs = 2 * count_epochs(setting)
    )
  }
}

warn_of_shortfall <- function(shortfall) {
  if (!is.null(shortfall)) {
    warn_sgd("convergence", c(
      "The fit has not converged.",
      i = "{describe_shortfall(shortfall, format_figures)}"
    ))
  }
}

describe_shortfall <- function(shortfall, figures) {
  is_longer <- shortfall$remedy == "longer"
  sprintf(
    "With %s epochs%s the least held-out loss falls from %s to %s. %s",
    format_values(shortfall$epochs), if (is_longer) "" else " of half the step",
    figures(shortfall$before, 4), figures(shortfall$after, 4),
    if (is_longer) "Raise `epochs`." else "Lower `step_size`, raise `epochs`."
  )
}

# 1% of the loss. But a step can be so small that the loss has hardly moved, and
# a loss that tends to 0 always falls by a large share.
gain_that_matters <- function(start, loss) {
  gained <- start - loss
  limit <- abs(loss) / 100
  if (isTRUE(gained > 0)) clamp(limit, gained / 1000, gained / 5) else limit
}

# Twice the training, with steps multiplied by `factor`. A user's function may
# be written for one length of run, so it is stretched and not continued.
prolong <- function(setting, factor) {
  setting$steps <- setting$record <- 2 * setting$steps
  setting$schedule$scale <- factor * setting$schedule$scale
  if (!is.null(setting$schedule$fn)) {
    setting$schedule$fn <- stretch_steps(setting$schedule$fn, factor)
  }
  setting
}

stretch_steps <- function(fn, factor) {
  force(fn)
  force(factor)
  function(t) factor * fn(ceiling(t / 2))
}
