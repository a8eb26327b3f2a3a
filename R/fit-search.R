# Narrows the settings of sgd_fit() down to a few finalists.
#
# A *family* is a `setting` with `candidates` that differ from it in step and
# decay alone, and so can share a block. `is_free` says which of "step", "decay"
# and "epochs" the user left to the search.

as_families <- function(problem, settings) {
  keys <- vapply(settings, function(setting) {
    setting_keys(setting_columns(problem, candidate_setting(setting, 1, 0)))
  }, "")
  sets <- unname(split(settings, factor(keys, unique(keys))))
  lapply(sets, function(members) {
    list(setting = members[[1]], candidates = list2DF(list(
      step = vapply(members, function(setting) setting$schedule$scale, 1),
      decay = vapply(members, `[[`, 1, "weight_decay")
    )))
  })
}

# The family with its finalists alone, and with the epochs to record for them.
# It `is_settled` if the race has shown that twice the training gains little.
search_family <- function(problem, family, is_free, final_splits, run) {
  if (is_free[["step"]]) {
    decays <- unique(family$candidates$decay)
    top <- boldest_step(problem, family$setting)
    family$candidates <- step_ladder(top, decays)
  }
  lengths <- if (is_free[["epochs"]]) {
    race_lengths(problem, family, final_splits, run)
  }
  rounds <- lapply(lengths, epochs_up_to, if (is_free[["step"]]) 6 else 10)
  shares <- c(0, cumsum(lengths) / sum(lengths), 1)
  for (round in seq_len(max(1, length(rounds)))) {
    if (is_free[["epochs"]]) {
      family$setting <- set_epochs(
        problem, family$setting, rounds[[round]], run$call
      )
    }
    part <- run_part(run, shares[[round]], shares[[round + 1]])
    family <- race_family(problem, family, is_free, part)
    family$is_settled <- is_free[["epochs"]] && has_settled(family)
    if (family$is_settled) break
  }
  choose_finalists(family, is_free)
}

# Adds the race's results to the family. While the best step is at an end of the
# ladder, and clearly better than its neighbour, the ladder moves that way.
race_family <- function(problem, family, is_free, run) {
  share <- if (is_free[["step"]]) rarer_share(problem)
  for (move in 1:4) {
    race <- run_race(
      problem, family$setting, family$candidates, run, !is.null(share)
    )
    may_move <- is_free[["step"]] && move < 4
    shift <- if (may_move) ladder_shift(family, race) else 0
    if (shift == 0) break
    candidates <- family$candidates
    family$candidates <- step_ladder(
      max(candidates$step) * 10^(3 * shift), unique(candidates$decay)
    )
  }
  family$start <- race$start
  family$loss <- race$loss
  family$bias <- if (is.null(share)) {
    0 * is.finite(race$loss)
  } else {
    excess <- pmax(abs(race$residual) / share - allowed_bias, 0)
    replace(excess, !is.finite(excess), 0)
  }
  family
}

# The held-out loss hardly sees a mean prediction that is a few percent off for
# a rare class. So a share of bias past this counts as that share of loss.
allowed_bias <- 0.015

# The share of the rarer of two classes, if that is rare and predicted by its
# probability; otherwise NULL.
rarer_share <- function(problem) {
  if (head_of(problem$loss)$log_odds) {
    rows <- own_responses(problem$source)
    share <- min(sum(rows$share[rows$y > 0]), sum(rows$share[rows$y < 0]))
    if (share < 0.2) share
  }
}

race_scores <- function(family) {
  family$loss + family$bias * pmin(abs(family$loss), abs(family$start))
}

# Eight steps of ..., 1, 0.3, 0.1, ..., from about `top` down, with each decay.
step_ladder <- function(top, decays) {
  steps <- signif(10^((round(2 * log10(top)) - 0:7) / 2), 1)
  list2DF(list(
    step = rep(steps, length(decays)), decay = rep(decays, each = length(steps))
  ))
}

# About where SGD stops being stable on a typical row. The default step allows
# for the worst row, and is often far smaller.
boldest_step <- function(problem, setting) {
  own <- optimizer_of(setting$optimizer)$default_step
  if (!is.null(own)) {
    return(300 * own)
  }
  directions <- max(1, problem$geometry$d / setting$batch_rows)
  # Near a fit, the curvature of a count's loss is the count.
  count <- if (head_of(problem$loss)$counts) mean(problem$source$y) else 1
  2 * (1 - setting$momentum) / (count * typical_curvature(problem) * directions)
}

# Ridge regression is best near d / n, over the ratio of signal to noise.
candidate_decays <- function(problem) {
  ratio <- min(1, problem$geometry$d / problem$defaults$n)
  signif(typical_curvature(problem) * ratio * c(0, 0.1, 1, 10), 1)
}

# 1 to move the ladder up, -1 to move it down, or 0.
ladder_shift <- function(family, race) {
  best <- tapply(row_minima(race$loss), family$candidates$step, min)
  gains <- function(end, neighbour) {
    best[[end]] == min(best) &&
      best[[neighbour]] - best[[end]] > gain_that_matters(race$start, min(best))
  }
  if (!any(best < race$start) && best[[1]] > race$start * 1.01) {
    return(-1)
  }
  is.finite(min(best)) * (gains(8, 7) - gains(1, 2))
}

row_minima <- function(x) {
  x[cbind(seq_len(nrow(x)), max.col(-x, "first"))]
}

# Whether the second half of the race gained next to nothing.
has_settled <- function(family) {
  scores <- race_scores(family)
  halfway <- min(Inf, scores[, is_first_half(family$setting)])
  gain <- halfway - min(scores)
  is.nan(gain) || gain <= gain_that_matters(family$start, min(scores)) / 2
}

is_first_half <- function(setting) {
  setting$record <= setting$steps / 2 + 1
}

# The epochs of each round of a race. The first is as long as most data needs.
# Very large data is held to less, and tiny data gets more for next to nothing.
race_lengths <- function(problem, family, final_splits, run) {
  lengths <- c(4, 14, 40, 140, 400, 1400, 4000)
  lengths <- lengths * ceiling(signif(rows_per_example(problem$source), 1))
  blocks <- ceiling(nrow(family$candidates) / block_lanes)
  splits <- blocks * run$replicates + 2 * final_splits
  work <- lengths * splits * epoch_work(problem, family$setting)
  first <- max(1, which(work[1:5] <= search_work * c(10, 10, 10, 0.01, 0.01)))
  lengths[first:max(first, which(work <= search_work))]
}

# Up to `count` lengths that end at `longest`, with two to each doubling.
epochs_up_to <- function(longest, count) {
  lengths <- ceiling(longest / 2^((count - 1):0 / 2))
  unique(ifelse(lengths > 10, signif(lengths, 2), lengths))
}

# Enough to hold out about `rows` examples in all, from `least` to `most`.
count_splits <- function(problem, rows, least, most) {
  clamp(ceiling(rows / held_out_count(problem)), least, most)
}

held_out_count <- function(problem) {
  example_count(problem$source) - problem$defaults$n
}
