# The candidates of sgd_fit(): their `settings`, and the `replicates` to run.
# `settings` cross the user's arguments, and `given` has the user's `epochs`,
# `step_size` and `replicates`. Pilots choose those that are NULL.
plan_search <- function(problem, settings, given, run) {
  if (!any(vapply(given, is.null, NA))) {
    return(list(settings = settings, replicates = run$replicates))
  }
  tunes_step <- is.null(given$step_size)
  rounds <- if (is.null(given$epochs)) {
    affordable_rounds(problem, length(settings) * if (tunes_step) 3 else 1)
  } else {
    list(given$epochs)
  }
  # A family differs in decay alone. The least decay needs the most training.
  decays <- vapply(settings, `[[`, 1, "weight_decay")
  families <- occurrence(match(decays, decays))
  run$replicates <- min(pilot_splits(problem), given$replicates)
  piloted <- settings[decays == min(decays)]
  pilots <- map_settings(piloted, run, function(setting, run) {
    run_pilot(problem, setting, rounds, tunes_step, run)
  })
  settings <- do.call(c, Map(function(setting, pilot) {
    setting <- set_epochs(problem, setting, pilot$epochs, run$call)
    if (tunes_step) step_around(setting, pilot$step, -1:1) else list(setting)
  }, settings, pilots[families]))
  replicates <- given$replicates %||%
    count_splits(problem, settings, least_loss(pilots)$variation)
  list(settings = settings, replicates = replicates)
}

# Ridge regression is best near d / n, over the ratio of signal to noise.
candidate_decays <- function(problem) {
  ratio <- min(1, problem$geometry$d / problem$defaults$n)
  signif(typical_curvature(problem) * ratio * c(0, 0.1, 1, 10), 1)
}

# The epochs to record in each round of a pilot, for `count` candidates. Only
# very large data is held to the shortest.
affordable_rounds <- function(problem, count) {
  lengths <- c(3, 10, 30, 100, 300, 1000, 3000)
  lengths <- ceiling(signif(lengths * rows_per_example(problem$source), 1))
  rounds <- lapply(lengths, epochs_up_to)
  work <- split_work(problem, lengths, lengths(rounds))
  last <- max(1, which(count * fewest_splits(problem) * work <= search_work))
  rounds[min(2, last):last]
}

# The last ten of 1, 2, 3, 5, 7, 10, 15, ... that end at `longest`.
epochs_up_to <- function(longest) {
  lengths <- unique(ceiling(outer(c(1, 1.5, 2, 3, 5, 7), 10^(0:9))))
  utils::tail(c(lengths[lengths < longest], longest), 10)
}

# Enough for a standard error of 2% in the loss, where the work allows.
# `variation` is that of one split's loss.
count_splits <- function(problem, settings, variation) {
  work <- sum(vapply(settings, function(setting) {
    split_work(problem, count_epochs(setting), length(setting$record))
  }, 1))
  wanted <- min(ceiling((variation / 0.02)^2), 100, na.rm = TRUE)
  max(min(wanted, search_work %/% (2 * work)), fewest_splits(problem))
}

pilot_splits <- function(problem) {
  clamp(ceiling(1000 / held_out_count(problem)), 3, 20)
}

fewest_splits <- function(problem) {
  ceiling(1.5 * pilot_splits(problem))
}

held_out_count <- function(problem) {
  example_count(problem$source) - problem$defaults$n
}

# Work is counted, never timed, so that a seed gives one fit on every machine.
# The unit is one weight at one row, in all lanes. This much takes seconds.
search_work <- 1.5e9

# Of one candidate on one split. Each record scores every row.
split_work <- function(problem, epochs, records) {
  x <- problem$source$x
  density <- if (is_sparse(x)) length(x@x) / prod(dim(x)) else 1
  weights <- count_weights(problem$loss, problem$geometry$d)
  units <- sum(problem$loss$hidden, problem$loss$outputs)
  overhead <- if (calls_r(problem$loss)) 2000 else 20 * units
  scored <- records * (length(problem$source$y) + most_probes)
  (epochs * problem$defaults$n + scored) * (weights * density + overhead)
}
