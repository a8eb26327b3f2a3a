# The `step_size` argument as a list of schedules.
as_schedules <- function(step_size, call) {
  if (!rlang::is_bare_list(step_size) || length(step_size) == 0) {
    step_size <- list(step_size)
  }
  fallbacks <- if (length(step_size) == 1) {
    "function"
  } else {
    paste0("function_", seq_along(step_size))
  }
  schedules <- Map(function(entry, name, fallback) {
    as_schedule_list(entry, if (nzchar(name)) name, fallback, call)
  }, step_size, rlang::names2(step_size), fallbacks)
  schedules <- unique(unlist(unname(schedules), recursive = FALSE))
  check_schedule_labels(schedules, call)
  schedules
}

# `fallback` labels a function that has no `name`.
as_schedule_list <- function(entry, name, fallback, call) {
  if (inherits(entry, "sgd_schedule")) {
    return(list(entry))
  }
  if (rlang::is_formula(entry, lhs = FALSE)) {
    return(list(formula_schedule(entry, name, call)))
  }
  if (is.function(entry)) {
    check_argument_name(entry, "step_size", "t", call)
    fn <- checked_schedule(entry, call)
    first <- fn(c(1, 2))[[1]]
    return(list(new_schedule("function", first, name %||% fallback, fn)))
  }
  if (!is.numeric(entry)) {
    rule <- "numbers, a schedule, a one-sided formula, a function of t, or a
      list of these"
    stop_argument("step_size", squish(rule), entry, call)
  }
  sizes <- check_number(
    entry,
    above = 0, several = TRUE, arg = "step_size", call = call
  )
  lapply(sizes, new_schedule, kind = "constant")
}

# The `schedule` column must tell the user's own schedules apart.
check_schedule_labels <- function(schedules, call) {
  own <- Filter(function(x) !is.null(x$fn %||% x$formula), schedules)
  labels <- c(names(schedule_powers), vapply(own, `[[`, "", "label"))
  if (anyDuplicated(labels)) {
    stop_sgd(
      "argument",
      "Each function or formula in {.arg step_size} needs a name of its own, and
       {.val {labels[[anyDuplicated(labels)]]}} is taken.",
      call = call
    )
  }
}

# Some arguments take a function of the step and others of the number of rows,
# and only its argument's name shows which of them a function was written for.
check_argument_name <- function(fn, arg, variable, call) {
  meanings <- c(
    t = "the step", T = "the number of steps", n = "the number of rows",
    N = "the number of rows", epoch = "the epoch"
  )
  name <- if (is.function(fn)) names(formals(fn))[1]
  if (any(meanings[name] != meanings[[variable]], na.rm = TRUE)) {
    stop_sgd(
      "argument",
      c(
        "The {.arg {arg}} function is called with {meanings[[variable]]}, but
         its argument is {.arg {name}}, as if for {meanings[[name]]}.",
        i = "If {meanings[[variable]]} is what you mean, write
             {.code function({variable})}.",
        i = if (arg == "step_size") {
          "A formula can read {.var t}, {.var T} and {.var n}, as in
           {.code ~ 1 / sqrt(n)}."
        }
      ),
      call = call
    )
  }
}
