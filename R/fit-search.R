# The candidates of sgd_fit(): its training arguments, in the list `search`,
# with every NULL filled in. `epochs` holds the lengths to record.
plan_search <- function(problem, search, run) {
  search$weight_decay <- search$weight_decay %||% candidate_decays(problem)
  is_open <- vapply(search[c("epochs", "step_size", "replicates")], is.null, NA)
  search$epochs <- search$epochs %||% 1
  settings <- search_settings(problem, search, run$call)
  if (!any(is_open)) {
    return(search)
  }
  count <- length(settings) *
    if (is_open[["step_size"]]) length(step_spread) else 1
  rounds <- if (is_open[["epochs"]]) affordable_rounds(problem, count)
  run$replicates <- min(pilot_splits(problem), search$replicates)
  found <- run_pilots(
    problem, settings, rounds %||% list(search$epochs), is_open[["step_size"]],
    run
  )
  work <- count * split_work(problem, found$epochs)
  found$replicates <- count_splits(problem, found$variation, work)
  replace(search, names(which(is_open)), found[names(which(is_open))])
}

step_spread <- c(1 / 4, 1, 4)

# Ridge regression is best near d / n, over the ratio of signal to noise.
candidate_decays <- function(problem) {
  ratio <- min(1, problem$geometry$d / problem$defaults$n)
  signif(typical_curvature(problem) * ratio * c(0, 0.1, 1, 10), 1)
}

# The last ten of 1, 2, 3, 5, 7, 10, 15, ... that end at `longest`.
epochs_up_to <- function(longest) {
  lengths <- unique(ceiling(outer(c(1, 1.5, 2, 3, 5, 7), 10^(0:9))))
  utils::tail(c(lengths[lengths < longest], longest), 10)
}

search_settings <- function(problem, search, call) {
  rlang::inject(
    resolve_settings(problem, !!!training_arguments(search), call = call)
  )
}

training_arguments <- function(search) {
  c(
    list(epochs = max(search$epochs), record = in_epochs(search$epochs)),
    search[c("step_size", "weight_decay", "sampling", "control")]
  )
}

# Some candidates are meant to be too bold or too timid, so SGD's doubts about
# them are not passed on. Those about the arguments were, by plan_search().
run_search <- function(problem, search, run) {
  measures <- c(
    resolve_measures(problem, NULL, run$call),
    if (held_out_count(problem) > 1) "prediction_change",
    if (has_classes(problem$loss)) c("train_error", "test_error")
  )
  suppressWarnings(classes = "sgdstability_warning", list(
    settings = search_settings(problem, search, run$call),
    result = rlang::inject(sgd_stability(
      problem, !!!training_arguments(search),
      measures = measures, replicates = run$replicates, seed = run$seed,
      threads = run$threads
    ))
  ))
}

held_out_count <- function(problem) {
  example_count(problem$source) - problem$defaults$n
}

# Work is counted, never timed, so that a seed gives one fit on every machine.
# The unit is one weight in one step, for all lanes. This is a few seconds' work.
search_work <- 1.5e9

# Of one candidate on one split. Scoring the rows costs about an epoch.
split_work <- function(problem, epochs) {
  x <- problem$source$x
  density <- if (is_sparse(x)) length(x@x) / prod(dim(x)) else 1
  weights <- count_weights(problem$loss, problem$geometry$d)
  overhead <- if (calls_r(problem$loss)) 2000 else 20
  scored <- length(epochs) * (length(problem$source$y) + most_probes)
  (max(epochs) * problem$defaults$n + scored) * (weights * density + overhead)
}

pilot_splits <- function(problem) {
  clamp(ceiling(1000 / held_out_count(problem)), 3, 20)
}

fewest_splits <- function(problem) {
  ceiling(1.5 * pilot_splits(problem))
}

# The "one_se" rule gives up a standard error of the loss, so that is kept to 2%
# where the `work` of a split allows. `variation` is that of one split's loss.
count_splits <- function(problem, variation, work) {
  wanted <- min(ceiling((variation / 0.02)^2), 500, na.rm = TRUE)
  max(min(wanted, search_work %/% work), fewest_splits(problem))
}

# The epochs to record in each round of a pilot, for `count` candidates. Only
# very large data is held to the shortest.
affordable_rounds <- function(problem, count) {
  lengths <- c(3, 10, 30, 100, 300, 1000, 3000)
  lengths <- ceiling(signif(lengths * rows_per_example(problem$source), 1))
  rounds <- lapply(lengths, epochs_up_to)
  work <- vapply(rounds, split_work, 1, problem = problem)
  last <- max(1, which(count * fewest_splits(problem) * work <= search_work))
  rounds[min(2, last):last]
}

clamp <- function(x, low, high) {
  min(max(x, low), high)
}
