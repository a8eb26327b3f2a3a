samplings <- c("uniform", "reshuffle", "permutation")

# Checks the training arguments of an exported function, fills in the problem's
# defaults, and crosses them into a list of settings. A setting holds `n`,
# `steps`, `record`, `epoch_steps`, `schedule`, `sampling`, `weight_decay`,
# `radius`, a value or label for each argument of sgd_control(), `batch_rows`
# (the examples in a step), `update_rule`, and what resolve_start() gives.
resolve_settings <- function(problem, ..., n = NULL, steps = NULL,
                             epochs = NULL, step_size = NULL, sampling = NULL,
                             weight_decay = NULL, radius = NULL, control = NULL,
                             record = NULL, call = caller_env()) {
  sizes <- resolve_sizes(problem, n, call)
  check_argument_name(steps, "steps", "n", call)
  check_argument_name(weight_decay, "weight_decay", "n", call)
  defaults <- problem$defaults
  weight_decay <- weight_decay %||% defaults$weight_decay %||% 0
  control <- control %||% defaults$control %||% sgd_control()
  sampling <- check_choice(
    sampling %||% defaults$sampling %||% "uniform", samplings,
    several = TRUE, arg = "sampling", call = call
  )
  radius <- check_number(
    radius %||% defaults$radius %||% Inf,
    above = 0, infinite = TRUE, arg = "radius", call = call
  )
  cells <- resolve_controls(control, call)
  cells <- bind_cells(cells, problem, call)
  # A NULL schedule stands for the default, which depends on the decay.
  schedules <- if (is.null(step_size)) {
    list(NULL)
  } else {
    as_schedules(step_size, call)
  }

  settings_at <- function(n) {
    choices <- list(
      weight_decay = resolve_decays(weight_decay, n, call),
      schedule = schedules, sampling = sampling
    )
    count <- prod(lengths(choices), length(sizes))
    check_limit(
      count * length(cells), "settings", "The number of settings", call
    )
    timed <- lapply(cells, function(cell) {
      c(cell, resolve_duration(problem, n, steps, epochs, cell, record, call))
    })
    check_limit(
      count * count_records(timed), "grid_records",
      "Settings times recorded steps", call
    )
    lapply(cross(c(choices, list(cell = timed))), function(at) {
      setting <- c(list(n = n, radius = radius), at$cell, at[names(choices)])
      setting$schedule <- at$schedule %||%
        default_schedule(problem, setting, call)
      set_steps(setting, setting$steps, call)
    })
  }
  unlist(lapply(sizes, settings_at), recursive = FALSE)
}

# Fits the cells of the controls to a problem. Each start is worked out once.
bind_cells <- function(cells, problem, call) {
  starts <- lapply(cells, function(cell) cell$values$start)
  distinct <- unique(starts)
  resolved <- lapply(distinct, resolve_start, problem, call)
  Map(function(cell, start) {
    check_coordinates(problem, cell$optimizer, call)
    engine_rule(cell$update_rule, problem, call) # It may not suit the weights.
    cell$values <- NULL
    c(cell, resolved[[Position(\(x) identical(x, start), distinct)]])
  }, cells, starts)
}

# For the functions whose result has no room for a grid.
resolve_one_setting <- function(problem, ..., call = caller_env()) {
  settings <- resolve_settings(problem, ..., call = call)
  if (length(settings) > 1) {
    stop_sgd(
      "argument",
      "{.arg n}, {.arg step_size}, {.arg sampling}, {.arg weight_decay} and
       {.arg control} must each have one value here, not a grid of
       {length(settings)} settings.",
      call = call
    )
  }
  settings[[1]]
}

count_records <- function(settings) {
  sum(lengths(lapply(settings, `[[`, "record")))
}

resolve_sizes <- function(problem, n, call) {
  if (is.null(n)) {
    return(as.double(problem$defaults$n))
  }
  source <- problem$source
  if (source_of(source)$has_fixed_n) {
    stop_sgd(
      "argument",
      "{.arg n} cannot be set here, since all {problem$defaults$n} rows are
       trained on.",
      call = call
    )
  }
  check_limit(length(n), "settings", "The length of `n`", call)
  n <- check_count(n, min = 2, limit = "rows", several = TRUE, call = call)
  available <- example_count(source)
  if (available > 0 && max(n) >= available) {
    unit <- paste0(example_unit(source), "s")
    stop_argument(
      "n", paste("below the", available, "usable", unit, "of the data"),
      max(n), call,
      hint = "Held-out rows give the replacements and the test loss."
    )
  }
  if (available == 0) {
    check_limit(max(n) * problem$geometry$d, "cells", "n times d", call)
  }
  unique(n)
}

resolve_decays <- function(weight_decay, n, call) {
  arg <- "weight_decay"
  if (is.function(weight_decay)) {
    weight_decay <- call_user_function(weight_decay(n), arg, call)
    arg <- sprintf("weight_decay(%.0f)", n)
  }
  unique(check_number(
    weight_decay,
    min = 0, several = TRUE, arg = arg, call = call
  ))
}
