# Runs a plan's replicates, and hands them to a named list of `collectors`. Each
# is a function(so_far, lot) that starts from NULL, and the result is a list of
# what they last returned.
#
# A *lot* is up to `lot_size` replicates: their `values` after `derive`, their
# numbers as `replicates`, and the `bounds` of those that took any. Lots are
# fixed and taken in order, so no result depends on how the replicates were
# shared out. `is_enough` sees the collection after each lot, and can end it.
#
# `derive` keeps the engine's layout of number x recorded step x replicate.
# `derived_size` is its numbers a replicate, if they outnumber the engine's.
collect_replicates <- function(plan, run, collectors, derive = identity,
                               is_enough = NULL, derived_size = 0,
                               lot_size = 50) {
  numbers <- sum(describe_plan(plan, run$call)$slots) * length(plan$record)
  affordable <- max(1, most_held_numbers %/% max(numbers, derived_size))
  if (is.null(is_enough)) {
    lot_size <- min(lot_size, affordable)
  }
  collected <- lapply(collectors, function(collector) NULL)
  done <- 0
  while (done < run$replicates) {
    # When `is_enough` can end the run, a round adds only about a quarter to the
    # replicates done, so that few are wasted.
    wanted <- if (is.null(is_enough)) affordable else min(affordable, done / 4)
    count <- min(lot_size * max(1, wanted %/% lot_size), run$replicates - done)
    reported <- run_round(plan, run, done, count)
    values <- derive(reported)
    for (first in seq.int(1, count, by = lot_size)) {
      at <- first:min(first + lot_size - 1, count)
      lot <- new_lot(values, attr(reported, "bounds"), at, done)
      collected <- Map(\(add, so_far) add(so_far, lot), collectors, collected)
      if (!is.null(is_enough) && is_enough(collected)) {
        return(collected)
      }
    }
    done <- done + count
    run$progress(done / run$replicates)
  }
  collected
}

most_held_numbers <- 4e6

# The replicates `at` of a round, which came after `done` others.
new_lot <- function(values, bounds, at, done) {
  bounded <- at[at <= max(0, dim(bounds)[3])]
  list(
    values = values[, , at, drop = FALSE], replicates = done + at,
    bounds = if (length(bounded)) bounds[, , bounded, drop = FALSE]
  )
}

# The moments alone, as matrices with a row for each number and a column for
# each recorded step.
simulate_moments <- function(plan, run, derive, ...) {
  collectors <- list(moments = collect_moments)
  collect_replicates(plan, run, collectors, derive, ...)$moments
}

collect_moments <- function(so_far, lot) {
  merge_moments(so_far, array_moments(lot$values))
}

collect_bounds <- function(so_far, lot) {
  if (is.null(lot$bounds)) {
    return(so_far)
  }
  merge_moments(so_far, array_moments(lot$bounds))
}

collect_subsamples <- function(so_far, lot) {
  (so_far %||% 0) + sum_by_subsample(lot$values, lot$replicates)
}

# Keeps every number, for bind_replicates().
collect_draws <- function(so_far, lot) {
  c(so_far, list(lot$values))
}

collect_last_divergences <- function(so_far, lot) {
  c(so_far, list(lot$values["divergence", ncol(lot$values), ]))
}

# Every replicate's own numbers, as one array.
simulate_draws <- function(plan, run, derive = identity) {
  collectors <- list(draws = collect_draws)
  bind_replicates(collect_replicates(plan, run, collectors, derive)$draws)
}

bind_replicates <- function(parts) {
  parts <- Filter(length, parts)
  if (length(parts) > 0) {
    counts <- vapply(parts, function(part) dim(part)[[3]], 1)
    shape <- c(dim(parts[[1]])[1:2], sum(counts))
    array(unlist(parts), shape, list(rownames(parts[[1]]), NULL, NULL))
  }
}

# Replicates `done + 1` to `done + count`, wherever they are best run.
run_round <- function(plan, run, done, count) {
  chunk <- list(
    first = done + 1, count = count, threads = run$threads,
    progress = function(more) run$progress((done + more) / run$replicates)
  )
  if (is_deterministic(plan)) {
    return(repeat_replicate(plan, chunk, run$call))
  }
  run_it <- if (has_workers()) run_on_workers else run_chunk
  run_it(plan, chunk, run$call)
}

repeat_replicate <- function(plan, chunk, call) {
  count <- chunk$count
  progress <- chunk$progress
  chunk[c("count", "progress")] <- list(1, \(done) progress(done * count))
  once <- run_chunk(plan, chunk, call)
  bounded <- min(count, (plan$bounds$replicates %||% 0) - chunk$first + 1)
  structure(
    once[, , rep(1, count), drop = FALSE],
    slots = attr(once, "slots"),
    bounds = attr(once, "bounds")[, , rep(1, max(0, bounded)), drop = FALSE]
  )
}
