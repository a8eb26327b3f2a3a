# Trials of sketches, for worst_loss(): see src/engine/search/sketch.h.

# A search of the linear problem, which also knows the class of losses, the
# plan on which sketches are tried, and how many `gradients` a run takes.
new_loss_search <- function(class, linear, setting, run) {
  linear <- realise_problem(linear, setting$n, run)
  # More effort goes into more rounds, and not into longer races.
  effort <- sqrt(min(1, run$replicates / 200))
  search <- new_search(linear, setting, "divergence", run, effort, 1)
  one_row <- replace(setting, c("n", "batch_size"), list(1, Inf))
  search$sketch_plan <- new_plan(
    linear, one_row, run$seed, "weights",
    lanes = "alone", source = engine_source(linear, 1),
    step_sizes = schedule_values(setting$schedule, seq_len(setting$steps))
  )
  calls <- unlist(lapply(setting$update_rule$expressions, all.names))
  search$gradients <- setting$steps * (1 + sum(calls == "gradient"))
  search$class <- class
  search$is_certain <- is_deterministic(search$plan)
  search
}

# A *history* is one twin's `shares`: the part of each batch that the odd row
# has. They are read off runs of the linear problem, with the twins' `weights`,
# so any sampling is the engine's own. A twin whose row is never drawn cannot
# part, and is left out.
#
# That costs more than a trial does. So some replicates are drawn once, and the
# function that is returned deals them out in turn, with new noise each time.
new_histories <- function(search) {
  if (search$is_certain) {
    return(function(replicates) list(first = 1))
  }
  setting <- search$setting
  twins <- pairs_in_block()
  plan <- new_plan(
    search$problem, setting, search$run$seed, "twins",
    twins = twins
  )
  plan$record <- as.double(seq_len(setting$steps))
  affordable <- min(5e4, 4e6 / setting$batch_rows) %/% setting$steps
  replicates <- fresh_replicates(search, clamp(affordable, 4, 128))
  pool <- lapply(replicates, function(replicate) {
    values <- run_once(plan, unwatched(search$run), replicate)
    read_histories(values, setting)
  })
  function(replicates) {
    dealt <- pool[1 + replicates %% length(pool)]
    list(
      first = 1 + (replicates[[1]] * twins) %% limit_of("replicates"),
      shares = unlist(lapply(dealt, `[[`, "shares")),
      weights = unlist(lapply(dealt, `[[`, "weights"))
    )
  }
}

read_histories <- function(values, setting) {
  hits <- t(matrix(read_slots(values, "hits"), ncol = setting$steps))
  is_hit <- hits[setting$steps, ] > 0
  list(
    shares = diff(rbind(0, hits))[, is_hit] / batch_sizes(setting),
    weights = read_slots(values, "weight")[is_hit, 1, 1]
  )
}

# Without replacement, the last batch of an epoch has the rows that are left.
batch_sizes <- function(setting) {
  rows <- setting$batch_rows
  if (setting$sampling == "uniform") {
    return(rows)
  }
  before <- rows * (seq_len(setting$epoch_steps) - 1)
  rep_len(pmin(rows, setting$n - before), setting$steps)
}

# What the engine makes of the columns of `sketches`: see src/ffi_sketch.c.
run_sketches <- function(search, sketches, histories = list(first = 1)) {
  trial <- c(search$class, histories, list(
    sketches = sketches, count = ncol(sketches), spells = most_spells,
    histories = length(histories$weights)
  ))
  run_sketch_trial(search$sketch_plan, trial, search$run)
}

# As try_pairs(), with one row. Each bend and each number that is not round
# costs a little, so that a loss has none that it does not need.
try_sketches <- function(search, sketches, histories) {
  tried <- run_sketches(search, sketches, histories)
  numbers <- sketches[c(slope_field, row_fields), , drop = FALSE]
  details <- tried$bends + colSums(numbers != round(numbers))
  # With no histories, the engine has scored the runs that built the losses.
  is_scored <- search$is_certain || length(histories$weights) > 0
  totals <- replace(tried$totals, is.na(tried$totals), Inf)
  rbind(if (is_scored) totals * (1 - 3e-4 * details) else 0 * details)
}

# The loss and the rows that one sketch leads to, for bent_problem().
sketch_shape <- function(search, sketch) {
  built <- run_sketches(search, cbind(sketch))
  start <- search$setting$initial_weights %||% 0
  new_shape(
    sketch[row_fields], sketch[[slope_field]] * search$class$lipschitz,
    built$first_bends, range(start, built$first_range, finite = TRUE)
  )
}
