# A plan is the plain list that the engine runs: one problem at one setting. It
# declares its `features`, and a stepper takes it only if it covers them all.
#
# `lanes` says what a block holds: one model "alone", or its `candidates`; a
# base run with twins that "replace" or "skip" an example; or fixed pairs, which
# "swap" one. Twins differ at `positions`, or else by their `placing`.
#
# `report` is "measures" (weighted means over the twins; needs `wanted`),
# "twins" (numbers for each twin), "linear" (the same, to first order),
# "weights" (the models) or "slopes" (each example's loss and slope).
#
# The dots are further fields: see src/engine/plan/plan.h.
new_plan <- function(problem, setting, seed, report, ...,
                     lanes = natural_lanes(problem), twins = length(positions),
                     positions = NULL, placing = NULL,
                     source = engine_source(problem, setting$n)) {
  placing <- placing %||% if (length(positions)) {
    "given"
  } else if (report == "measures" && ranks_twins(problem, setting, twins)) {
    "ranked"
  } else {
    "importance"
  }
  is_steered <- twins > 0 && placing %in% c("importance", "together")
  plan <- c(setting, list(
    kernel = getOption("sgdstability.simd"), source = source,
    loss = engine_loss(problem, report), seed = seed, report = report,
    features = c(
      problem$features, setting_features(setting_columns(problem, setting))
    ),
    calls_r = calls_r(problem$loss),
    lanes = lanes, twins = twins, placing = placing, first_spare = 0,
    positions = if (length(positions)) as.integer(positions),
    importance = if (is_steered) step_importance(problem, setting),
    band_ends = if (placing == "ranked") rank_bands(setting, twins),
    pairs = if (lanes == "swap") own_pairs(problem, setting$n, twins)
  ))
  plan$update_rule <- engine_rule(
    setting$update_rule, problem,
    steps = setting$steps
  )
  plan[...names()] <- list(...)
  plan
}

engine_loss <- function(problem, report) {
  loss <- problem$loss
  if (is_formula_loss(loss)) {
    loss$programs <- loss_programs(problem, report == "linear")
    loss[c("value", "gradient")] <- NULL
  }
  if (head_of(loss)$counts) {
    loss$response <- "counts"
  }
  loss$parameters <- as.double(unlist(loss$parameters))
  unclass(loss)
}

# Every twin is the problem's own pair, whose replacement follows its n rows.
own_pairs <- function(problem, n, twins) {
  homes <- rep(as.integer(pair_position(problem)), twins)
  list(
    homes = homes, originals = homes,
    replacements = rep(as.integer(n + 1), twins)
  )
}

# Whether all the replicates of a plan are the same run.
is_deterministic <- function(plan) {
  draws <- c(
    rows = !identical(plan$source$ordering, "fixed"),
    visits = is.finite(plan$batch_size),
    positions = plan$placing == "uniform",
    start = !is.null(plan$loss$hidden) && is.null(plan$initial_weights),
    noise = plan$gradient_noise > 0 || isTRUE(plan$update_rule$is_random)
  )
  !any(draws)
}

# The plan that reports `measures`. Other arguments go to new_plan().
measures_plan <- function(problem, setting, seed, measures, ...,
                          probes = choose_probes(problem, seed)) {
  at <- match(measures, measure_names)
  wanted <- as.character(unique(unlist(measure_table$slots[at])))
  new_plan(
    problem, setting, seed, "measures",
    wanted = wanted, probes = probes, ...
  )
}

natural_lanes <- function(problem) {
  if (has_random_datasets(problem)) "replace" else "swap"
}

# Where the twin datasets differ. Random rows are in random order already.
pair_position <- function(problem) {
  problem$source$position %||% 1
}

# A block of the engine trains this many runs: a base run and its twins.
block_lanes <- 32
block_twins <- block_lanes - 1

# Either way, the twins fill one block.
default_twins <- function(problem) {
  if (has_random_datasets(problem)) block_twins else block_lanes / 2
}

# The problem with all its training rows in one table, which is never split.
fix_dataset <- function(problem, n, run) {
  if (is_split_table(problem$source)) {
    problem$source <- source_of(problem$source)$fix(problem)
    problem$defaults$n <- as.double(example_count(problem$source))
  }
  n <- resolve_one_setting(problem, n = n, call = run$call)$n
  problem <- realise_problem(problem, n, run)
  problem$source <- source_of(problem$source)$fix(problem, n, run$seed)
  problem$source$rows <- problem$source$rows %||% seq_len(n)
  problem$defaults <- list(
    n = n, epochs = 10 * rows_per_example(problem$source),
    step_size = problem$defaults$step_size
  )
  problem
}
