# How long one cell of a control trains on `n` examples, and what is recorded.
resolve_duration <- function(problem, n, steps, epochs, cell, record, call) {
  if (!is.null(steps) && !is.null(epochs)) {
    stop_sgd(
      "argument",
      "Give {.arg steps} or {.arg epochs}, not both
       ({describe_value(steps)} and {describe_value(epochs)}).",
      call = call
    )
  }
  batch_rows <- if (is.finite(cell$batch_size)) cell$batch_size else n
  if (batch_rows > n) {
    stop_argument(
      "batch_size", paste("at most n =", n), batch_rows, call,
      hint = "For all rows in each step, use Inf."
    )
  }
  epoch_steps <- ceiling(n / batch_rows)
  if (is.null(steps) && is.null(epochs)) {
    steps <- problem$defaults$steps
    epochs <- problem$defaults$epochs
  }
  if (is.null(steps)) {
    epochs <- check_number(epochs, above = 0, call = call)
    steps <- epochs_to_steps(epochs, epoch_steps)
    check_limit(steps, "steps", "The number of steps in `epochs`", call)
  }
  steps <- resolve_steps(steps, n, call)
  check_limit(steps * batch_rows, "steps", "`steps` times `batch_size`", call)
  list(
    steps = steps, epoch_steps = epoch_steps, batch_rows = batch_rows,
    record = resolve_record(record, steps, call)
  )
}

resolve_steps <- function(steps, n, call) {
  arg <- "steps"
  if (is.function(steps)) {
    steps <- call_user_function(steps(n), arg, call)
    arg <- sprintf("steps(%.0f)", n)
  }
  check_count(steps, limit = "steps", arg = arg, call = call)
}

# Increasing steps that end at the last one.
resolve_record <- function(record, steps, call) {
  if (is.null(record)) {
    return(unique(c(round(steps^(0:18 / 19)), steps)))
  }
  check_limit(length(record), "records", "The length of `record`", call)
  record <- check_count(record, max = steps, several = TRUE, call = call)
  sort(unique(c(record, steps)))
}

# The setting at another length, or after a change in its `n`. A step size that
# is a formula follows both.
set_steps <- function(setting, steps, call) {
  setting$steps <- steps
  setting$schedule <- bind_schedule(setting$schedule, steps, setting$n, call)
  setting
}

# Whether the step size or the optimizer reads `T`. If so, the first steps of a
# run are not a shorter run.
reads_horizon <- function(setting) {
  !is.null(setting$schedule$falls_over) ||
    isTRUE(setting$schedule$formula$reads_horizon) ||
    isTRUE(setting$update_rule$reads_horizon)
}

# The settings that it takes to train for each of `epochs`.
epoch_settings <- function(problem, setting, epochs, call) {
  runs <- if (reads_horizon(setting)) unique(epochs) else list(epochs)
  lapply(runs, set_epochs, problem = problem, setting = setting, call = call)
}

# The setting, trained for the most of `epochs`, and recorded at each that would
# give the same weights if training ended there.
set_epochs <- function(problem, setting, epochs, call) {
  duration <- resolve_duration(
    problem, setting$n, NULL, max(epochs), setting, NULL, call
  )
  if (reads_horizon(setting)) {
    epochs <- max(epochs)
  }
  record <- epochs_to_steps(epochs, duration$epoch_steps)
  duration$record <- resolve_record(record, duration$steps, call)
  set_steps(replace(setting, names(duration), duration), duration$steps, call)
}

count_epochs <- function(setting) {
  setting$steps / setting$epoch_steps
}

# Rounded first, so that 0.07 epochs of 100 steps are 7 steps and not 8.
epochs_to_steps <- function(epochs, epoch_steps) {
  ceiling(signif(epochs * epoch_steps, 14))
}
