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
  lengths <- if (is_free[["epochs"]]) {
    round_lengths(problem, family)
  } else {
    count_epochs(family$setting)
  }
  parts <- split_run(run, length(lengths) + 1)
  steps <- unique(family$candidates$step)
  decays <- unique(family$candidates$decay)
  if (is_free[["decay"]]) {
    decays <- decay_at(decay_rung(usual_decay(problem)) + -16:15)
  }
  setting <- family$setting
  rounds <- list()
  for (round in seq_along(lengths)) {
    if (is_free[["epochs"]]) {
      setting <- set_epochs(problem, setting, lengths[[round]], run$call)
    }
    if (is_free[["step"]] && round == 1) {
      gentle <- decays[[ceiling(length(decays) / 3)]]
      steps <- find_step(problem, setting, gentle, parts[[1]])
    }
    candidates <- list2DF(cross_columns(step = steps, decay = decays))
    judged <- judge_on_folds(problem, setting, candidates, parts[[round + 1]])
    best <- judged[which.min(judged$test_loss), ]
    start <- start_loss(problem, setting)
    is_settled <- round > 1 &&
      !gains_much(before$test_loss, best$test_loss, start)
    rounds[[round]] <-
      list(setting = setting, judged = judged, is_settled = TRUE)
    if (is_settled) break
    before <- best
    # Longer training may do better with a gentler step, and shares the block.
    if (is_free[["step"]]) {
      steps <- signif(best$step * c(1, 0.32), 2)
    }
    if (is_free[["decay"]] && length(steps) > 1) {
      decays <- decay_at(decay_rung(best$decay) + -8:7)
    }
  }
  rounds[[length(rounds)]]$is_settled <- is_settled
  rounds
}

cross_columns <- function(...) {
  as.list(expand.grid(..., KEEP.OUT.ATTRS = FALSE))
}

# The best of a wide range of steps. A bolder one makes a model that depends
# more on the seed, so it must gain clearly.
find_step <- function(problem, setting, decay, run) {
  # Three to each power of ten.
  rungs <- round(3 * log10(usual_step(problem, setting))) + -16:15
  steps <- signif(10^(rungs / 3), 2)
  candidates <- list2DF(cross_columns(step = steps, decay = decay))
  judged <- judge_on_folds(problem, setting, candidates, run)
  best <- judged[which.min(judged$test_loss), ]
  gained <- start_loss(problem, setting) - best$test_loss
  slack <- max(min(best$std_error / 2, gained / 10), 0, na.rm = TRUE)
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

# The mean loss before any training.
start_loss <- function(problem, setting) {
  start <- setting$baseline %||% numeric(problem$loss$outputs)
  constant_loss(own_responses(problem$source), start, problem$loss)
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

# The epochs of each round, as far as the work allows. Tiny data starts with
# more, for next to nothing.
round_lengths <- function(problem, family) {
  lengths <- c(2, 6, 20, 60, 200, 600, 2000, 6000)
  lengths <- lengths * ceiling(signif(rows_per_example(problem$source), 1))
  blocks <- ceiling(nrow(family$candidates) / block_lanes)
  work <- lengths * blocks * count_folds(problem) *
    epoch_work(problem, family$setting) / search_work
  first <- max(1, which(work[1:4] <= c(1, 1, 0.3, 0.01)))
  lengths[first:max(first + 1, which(work <= 2))]
}
