samplings <- c("uniform", "reshuffle", "permutation")

# The settings that an exported function was asked for. Its training arguments
# are read from its frame, apart from those given again in `...`.
requested_settings <- function(problem, ..., one = FALSE, call = caller_env()) {
  shared <- intersect(
    names(formals(resolve_settings)), names(formals(rlang::frame_fn(call)))
  )
  read <- setdiff(shared, c("problem", "...", ...names()))
  arguments <- c(list(...), mget(read, call))
  resolve <- if (one) resolve_one_setting else resolve_settings
  rlang::exec(resolve, problem, !!!arguments, call = call)
}

# Checks the training arguments of an exported function, fills in the problem's
# defaults, and crosses them into a list of settings. A setting holds `n`,
# `steps`, `record`, `epoch_steps`, `schedule`, `sampling`, `weight_decay`,
# `radius`, and the four fields of sgd_control().
resolve_settings <- function(problem, ..., n = NULL, steps = NULL,
                             epochs = NULL, step_size = NULL,
                             sampling = "uniform", weight_decay = 0,
                             radius = Inf, control = sgd_control(),
                             record = NULL, call = caller_env()) {
  sizes <- resolve_sizes(problem, n, call)
  sampling <- check_choice(
    sampling %||% "uniform", samplings,
    several = TRUE, arg = "sampling", call = call
  )
  radius <- check_number(
    radius %||% Inf,
    above = 0, infinite = TRUE, arg = "radius", call = call
  )
  control <- check_control(control %||% sgd_control(), call)
  # A NULL schedule stands for the default, which depends on the decay.
  schedules <- if (is.null(step_size)) {
    list(NULL)
  } else {
    as_schedules(step_size, call)
  }

  settings_at <- function(n) {
    decays <- resolve_decays(weight_decay %||% 0, n, call)
    counts <- lengths(list(decays, schedules, sampling))
    check_limit(
      prod(counts, length(sizes)), "settings", "The number of settings", call
    )
    shared <- c(
      list(n = n, radius = radius), control,
      resolve_duration(problem, n, steps, epochs, control, record, call)
    )
    check_limit(
      prod(counts, length(sizes), length(shared$record)), "grid_records",
      "Settings times recorded steps", call
    )
    grid <- arrayInd(seq_len(prod(counts)), counts)
    apply(grid, 1, simplify = FALSE, function(at) {
      decay <- decays[[at[[1]]]]
      c(shared, list(
        weight_decay = decay,
        schedule = schedules[[at[[2]]]] %||%
          default_schedule(problem, decay, control$momentum, call),
        sampling = sampling[[at[[3]]]]
      ))
    })
  }
  check_schedule_labels(schedules, call)
  unlist(lapply(sizes, settings_at), recursive = FALSE)
}

# For the functions whose result has no room for a grid.
resolve_one_setting <- function(problem, ..., call = caller_env()) {
  settings <- resolve_settings(problem, ..., call = call)
  if (length(settings) > 1) {
    stop_sgd(
      "argument",
      "{.arg n}, {.arg step_size}, {.arg sampling} and {.arg weight_decay} must
       each have one value here, not a grid of {length(settings)} settings.",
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
    unit <- if (is.null(source$group_ends)) "rows" else "groups"
    stop_argument(
      "n", paste("below the", available, "usable", unit, "of the data"),
      max(n), call,
      hint = "Held-out rows give the replacements and the test loss."
    )
  }
  check_limit(max(n) * problem$geometry$d, "cells", "n times d", call)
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

resolve_duration <- function(problem, n, steps, epochs, control, record, call) {
  if (!is.null(steps) && !is.null(epochs)) {
    stop_sgd(
      "argument",
      "Give {.arg steps} or {.arg epochs}, not both
       ({describe_value(steps)} and {describe_value(epochs)}).",
      call = call
    )
  }
  if (control$batch_size > n) {
    stop_argument(
      "batch_size", paste("at most n =", n), control$batch_size, call
    )
  }
  epoch_steps <- ceiling(n / control$batch_size)
  if (is.null(steps) && is.null(epochs)) {
    steps <- problem$defaults$steps
    epochs <- problem$defaults$epochs
  }
  if (is.null(steps)) {
    epochs <- check_number(epochs, above = 0, call = call)
    # Rounded first, so that 0.07 epochs of 100 steps are 7 steps and not 8.
    steps <- ceiling(signif(epochs * epoch_steps, 14))
    check_limit(steps, "steps", "The number of steps in `epochs`", call)
  }
  steps <- check_count(steps, limit = "steps", call = call)
  check_limit(
    steps * control$batch_size, "steps", "`steps` times `batch_size`", call
  )
  list(
    steps = steps, epoch_steps = epoch_steps,
    record = resolve_record(record, steps, call)
  )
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

# The `schedule` column must tell one function from another.
check_schedule_labels <- function(schedules, call) {
  functions <- Filter(function(schedule) !is.null(schedule$fn), schedules)
  labels <- c(names(schedule_powers), vapply(functions, `[[`, "", "label"))
  if (anyDuplicated(labels)) {
    stop_sgd(
      "argument",
      "Each function in {.arg step_size} needs a name of its own, and
       {.val {labels[[anyDuplicated(labels)]]}} is taken.",
      call = call
    )
  }
}
