# A race trains candidates side by side in the lanes, with no twins, so that one
# pass over a split tries them all. They share the splits and the order of the
# rows, so their differences are far surer than their losses.
#
# `candidates` is a data frame of `step` and `decay`, which stand in for those
# of `setting`. The result has matrices of candidate x recorded step: the mean
# held-out `loss`, which is Inf if SGD blew up, and the mean `residual` on the
# training rows, if that is wanted. `start` is the loss before training.
run_race <- function(problem, setting, candidates, run, residuals = FALSE) {
  setting$record <- c(0, setting$record)
  wanted <- c("test_loss", if (residuals) "train_residual")
  blocks <- in_blocks(candidates, block_lanes)
  means <- map_settings(blocks, run, function(block, run) {
    plan <- candidates_plan(problem, setting, block, run$seed, lanes = "alone")
    plan$wanted <- wanted
    derive <- function(values) read_slots(values, wanted)
    simulate_moments(plan, run, derive)$mean
  })
  means <- do.call(rbind, means)
  is_loss <- unlist(lapply(blocks, function(block) {
    rep(wanted == "test_loss", each = nrow(block))
  }))
  start <- means[[1, 1]]
  loss <- means[is_loss, -1, drop = FALSE]
  loss[!is.finite(loss) | is_blow_up(loss_growth(loss, start))] <- Inf
  list(start = start, loss = loss, residual = means[!is_loss, -1, drop = FALSE])
}

# The rows of a data frame, at most `size` at a time.
in_blocks <- function(rows, size) {
  if (nrow(rows) <= size) {
    return(list(rows))
  }
  unname(split(rows, (seq_len(nrow(rows)) - 1) %/% size))
}

# Other arguments go to measures_plan().
candidates_plan <- function(problem, setting, candidates, seed, measures = NULL,
                            probes = NULL, ...) {
  measures_plan(
    problem, setting, seed, measures,
    probes = probes, ...,
    candidates = list(
      # A user's function may begin at 0.
      step_factors = ifelse(
        candidates$step == setting$schedule$scale,
        1, candidates$step / setting$schedule$scale
      ),
      decays = candidates$decay
    )
  )
}

# The setting of one candidate.
candidate_setting <- function(setting, step, decay) {
  setting$schedule$scale <- step
  setting$weight_decay <- decay
  setting
}
