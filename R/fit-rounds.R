# The search on folds, for any model, loss and control. It finds a step, then
# judges a path of decays at that step, and then trains for three times as long
# while that helps.
#
# A *family* is a `setting` with `candidates` that differ from it in step and
# decay alone, and so can share a block.

as_families <- function(problem, settings) {
  keys <- vapply(settings, function(setting) {
    setting_keys(setting_columns(problem, candidate_setting(setting, 1, 0)))
  }, "")
  sets <- unname(split(settings, factor(keys, unique(keys))))
  lapply(sets, function(members) {
    candidates <- do.call(rbind, lapply(members, own_candidate))
    list(setting = members[[1]], candidates = candidates)
  })
}

candidate_setting <- function(setting, step, decay) {
  setting$schedule$scale <- step
  setting$weight_decay <- decay
  setting
}

# A list of rounds, each with its `setting` and what was `judged` under it. The
# last `is_settled` if it has shown that more training gains little.
train_in_rounds <- function(problem, family, is_free, run) {
  settings <- round_settings(problem, family, is_free, run$call)
  parts <- split_run(run, length(settings) + 1)
  family$setting <- settings[[1]]
  start <- start_loss(problem, family$setting, run)
  grid <- first_grid(problem, family, is_free, start, parts[[1]])
  rounds <- list()
  best <- NULL
  for (i in seq_along(settings)) {
    judged <- judge_on_folds(
      problem, settings[[i]], cross_grid(grid), parts[[i + 1]]
    )
    before <- best$test_loss
    best <- judged[which.min(judged$test_loss), ]
    is_settled <- i > 1 && !gains_much(before, best$test_loss, start)
    rounds[[i]] <- list(
      setting = settings[[i]], judged = judged,
      is_settled = is_settled || i < length(settings)
    )
    if (is_settled) break
    grid <- next_grid(grid, judged, is_free)
  }
  rounds
}

# The `step`s and `decay`s of the first round.
first_grid <- function(problem, family, is_free, start, run) {
  grid <- lapply(family$candidates, unique)
  if (is_free[["decay"]]) {
    grid$decay <- decay_at(decay_rung(usual_decay(problem)) + -16:15)
  }
  if (is_free[["step"]]) {
    gentle <- sort(grid$decay)[[ceiling(length(grid$decay) / 3)]]
    grid$step <- find_step(problem, family$setting, gentle, start, run)
  }
  grid
}

# Longer training may do better with another step, and those share the block
# with the decays about where they begin to matter.
next_grid <- function(grid, judged, is_free) {
  best <- judged[which.min(judged$test_loss), ]
  if (is_free[["step"]]) {
    grid$step <- signif(best$step * c(0.32, 1, 3.2), 2)
  }
  if (is_free[["decay"]] && length(grid$step) > 1) {
    is_near <- judged$test_loss <= best$test_loss + best$std_error / 20
    decay <- max(best$decay, judged$decay[which(is_near)])
    grid$decay <- decay_at(decay_rung(decay) + -6:3)
  }
  grid
}

cross_grid <- function(grid) {
  expand.grid(grid, KEEP.OUT.ATTRS = FALSE)
}

# The best of a wide range of steps. A bolder one makes a model that depends
# more on the seed, so it must gain clearly.
find_step <- function(problem, setting, decay, start, run) {
  # Three to each power of ten.
  rungs <- round(3 * log10(usual_step(problem, setting))) + -16:15
  steps <- signif(10^(rungs / 3), 2)
  candidates <- cross_grid(list(step = steps, decay = decay))
  judged <- judge_on_folds(problem, setting, candidates, run)
  best <- judged[which.min(judged$test_loss), ]
  gained <- start - best$test_loss
  slack <- min(max(best$std_error / 2, gained / 300), gained / 10)
  slack <- max(slack, 0, na.rm = TRUE)
  min(judged$step[judged$test_loss <= best$test_loss + slack])
}

# About where SGD stops being stable on a typical row.
usual_step <- function(problem, setting) {
  optimizer_of(setting$optimizer)$default_step %||% {
    directions <- max(1, problem$geometry$d / setting$batch_rows)
    (1 - setting$momentum) / (usual_curvature(problem) * directions)
  }
}

# Ridge regression is best near d / n, over the ratio of signal to noise.
usual_decay <- function(problem) {
  ratio <- min(1, problem$geometry$d / problem$defaults$n)
  usual_curvature(problem) * ratio / 2
}

usual_curvature <- function(problem) {
  loss <- problem$loss
  # Near a fit, the curvature of a count's loss is the count.
  count <- if (head_of(loss)$counts) mean(problem$source$y) else 1
  count * typical_curvature(problem) * (loss$output_scale %||% 1)^2
}

# The held-out loss before any training.
start_loss <- function(problem, setting, run) {
  setting$record <- 0
  candidate <- own_candidate(setting)
  judge_on_folds(problem, setting, candidate, unwatched(run))$test_loss
}

gains_much <- function(before, after, start) {
  isTRUE(before - after > least_gain(start, before)) ||
    (is.infinite(before) && is.finite(after))
}

# 1% of the loss. But a step can be so small that the loss has hardly moved, and
# a loss that tends to 0 always falls by a large share.
least_gain <- function(start, loss) {
  gained <- start - loss
  limit <- abs(loss) / 100
  if (isTRUE(gained > 0)) clamp(limit, gained / 1000, gained / 5) else limit
}

# The setting of each round, as far as the work allows. Tiny data starts with
# more epochs, for next to nothing.
round_settings <- function(problem, family, is_free, call) {
  if (!is_free[["epochs"]]) {
    return(list(family$setting))
  }
  lengths <- c(2, 6, 20, 60, 200, 600, 2000, 6000)
  lengths <- lengths * ceiling(signif(rows_per_example(problem$source), 1))
  blocks <- ceiling(nrow(family$candidates) / block_lanes)
  work <- lengths * blocks * count_folds(problem) *
    epoch_work(problem, family$setting) / search_work
  first <- max(1, which(work[1:4] <= c(1, 1, 0.3, 0.01)))
  lapply(lengths[first:max(first + 1, which(work <= 2))], function(epochs) {
    set_epochs(problem, family$setting, epochs, call)
  })
}
