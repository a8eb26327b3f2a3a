# What the searches for the worst pair share: trials of candidate pairs.
#
# `pairs` is a data frame that numbers examples of the search's table. A pair
# differs at position `homes`, where one run has `originals` and the other
# `replacements`. Candidates that are tried on the same replicates share every
# random number, so a few replicates rank them far better than they measure one.

# `effort` scales every number of replicates. Progress is counted in blocks run,
# of which about `expected` are needed at an effort of 1.
new_search <- function(problem, setting, measure, run, effort, expected) {
  plan <- new_plan(
    problem, setting, run$seed, "twins",
    lanes = "swap", twins = 1, placing = "together"
  )
  rlang::env(
    problem = problem, setting = setting, plan = plan, run = run,
    has_probe = measure == "stability", effort = effort,
    used = 0, blocks = 0, expected = expected * effort
  )
}

pairs_in_block <- function() block_lanes / 2

# The numbers of about `count` replicates that no trial has seen.
fresh_replicates <- function(search, count) {
  count <- ceiling(count * search$effort)
  if (is_deterministic(search$plan)) {
    count <- 1
  }
  search$used <- search$used + count
  search$used - count + seq_len(count)
}

# The measure summed over `replicates`, with a column for each pair and a row
# for each of the `probes`, or one row for the divergence. The dots are fields
# of the plan. Trials are short, so they are never sent to workers.
try_pairs <- function(search, pairs, replicates, probes = NULL, ...) {
  count <- nrow(pairs)
  fields <- list(
    twins = count, pairs = lapply(pairs, as.integer), probes = probes, ...
  )
  plan <- replace(search$plan, names(fields), fields)
  width <- max(1, length(probes$y))
  run <- search$run
  total <- 0
  for (at in row_pieces(length(replicates), count * (width + 8), 2^20)) {
    chunk <- list(
      first = replicates[[at[[1]]]], count = length(at), threads = run$threads
    )
    values <- run_chunk(plan, chunk, run$call)
    slot <- if (is.null(probes)) "divergence" else "probe_change"
    weights <- rep(count * read_slots(values, "weight"), each = width)
    total <- total + rowSums(abs(read_slots(values, slot)) * weights)
    search$blocks <- search$blocks + length(at) * count / pairs_in_block()
    run$progress(min(1, search$blocks / search$expected))
  }
  # A pair that overflows is as unstable as a pair can be.
  matrix(replace(total, is.na(total), Inf), width)
}

# Successive halving (Karnin, Koren and Somekh 2013): the better half of `count`
# candidates go on to more replicates, until one block of them is left. Returns
# that block's, best first. `try(candidates, replicates)` is as try_pairs(), and
# is given about `blocks` of work in all. Without randomness, one round decides.
race <- function(search, count, try, blocks, per_block = pairs_in_block()) {
  alive <- seq_len(count)
  halvings <- max(0, ceiling(log2(count / per_block)))
  rounds <- if (is_deterministic(search$plan)) 1 else 1 + halvings
  totals <- 0
  for (round in seq_len(rounds)) {
    width <- ceiling(length(alive) / per_block)
    replicates <- fresh_replicates(search, blocks / rounds / width)
    totals <- totals + try(alive, replicates)
    left <- if (round == rounds) 1 else ceiling(width / 2)
    kept <- best_first(totals, per_block * left)
    alive <- alive[kept]
    totals <- totals[, kept, drop = FALSE]
  }
  structure(alive, probe = which.max(totals[, 1]))
}

# The columns with the largest totals, each at its own worst probe.
best_first <- function(totals, most = Inf) {
  worst <- totals[cbind(max.col(t(totals), "first"), seq_len(ncol(totals)))]
  utils::head(order(worst, decreasing = TRUE), most)
}

# The mean of the measure over random pairs, and its standard error.
# `try_random(count, replicates, ...)` tries that many new ones.
typical_value <- function(search, try_random, lots = 16) {
  means <- replicate(lots, {
    replicates <- fresh_replicates(search, 1)
    totals <- try_random(128, replicates, placing = "importance")
    mean(totals) / length(replicates)
  })
  c(estimate = mean(means), std_error = stats::sd(means) / sqrt(lots))
}
