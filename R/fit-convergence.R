# What more training would still gain on the held-out rows: NULL if too little
# to matter, or the better `remedy` with the losses `before` and `after` it.
find_shortfall <- function(problem, setting, run) {
  trials <- list(
    before = setting, longer = prolong(setting, 1), gentler = prolong(setting, 1 / 2)
  )
  losses <- vapply(trials, function(trial) {
    best_trial(problem, list(trial), run)$loss
  }, 1)
  before <- losses[["before"]]
  after <- losses[c("longer", "gentler")]
  start <- untrained_loss(problem, setting, run)
  if (isTRUE(before - min(after) > gain_that_matters(start, before))) {
    list(
      remedy = names(which.min(after)), before = before, after = min(after),
      epochs = 2 * setting$steps / setting$epoch_steps
    )
  }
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
