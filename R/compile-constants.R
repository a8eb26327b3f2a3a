# The parts of a formula that read no variable. They are evaluated once, by R.

# The number itself if it was written as one, and otherwise its name among the
# reader's constants.
capture_constant <- function(part, reader) {
  value <- evaluate_constant(part, reader)
  if (!is_plain_constant(value) || anyNA(value) && is.symbol(part)) {
    stop_formula(
      reader, part,
      "A constant must be numbers, with no NA, not {describe_value(value)}.",
      hint = if (inherits(value, "difftime")) {
        "Choose its units with {.code as.numeric(x, units = )}."
      }
    )
  }
  value <- decode_numbers(value)
  value <- structure(as.vector(value), dim = if (is.matrix(value)) dim(value))
  if (!is.language(part) && length(value) == 1) {
    return(value)
  }
  name <- show_part(part)
  if (!identical(reader$constants[[name]], value)) {
    names <- make.unique(c(names(reader$constants), name), " ")
    name <- names[[length(names)]]
    reader$constants[[name]] <- value
  }
  as.name(name)
}

is_plain_constant <- function(x) {
  length(x) > 0 && any(is.numeric(x), is.logical(x), is.character(x))
}

# What a class stores need not be its numbers: an integer64 keeps its bits in a
# double. The method that converts it is missing until bit64 is loaded.
decode_numbers <- function(x) {
  if (!is.object(x) || !is.numeric(x)) {
    return(x)
  }
  if (inherits(x, "integer64")) {
    rlang::check_installed("bit64", "to read an integer64.")
  }
  structure(as.double(x), dim = dim(x), names = if (!is.array(x)) names(x))
}

# What such a part assigns is a constant too, for all the formulas that follow.
evaluate_constant <- function(part, reader) {
  if (!is.language(part)) {
    return(part)
  }
  before <- c(reader$locals, integer64_as_doubles(part, reader))
  evaluate <- function() {
    locals <- list2env(before, parent = reader$home)
    value <- rlang::try_fetch(eval(part, locals), error = function(cause) {
      stop_formula(
        reader, part,
        "It is taken for a constant, as it reads none of
         {.var {setdiff(reader$variables, reader$functions)}}.",
        hint = reader$hint, parent = cause
      )
    })
    reader$locals <- as.list(locals, all.names = TRUE)
    value
  }
  value <- evaluate()
  if (is_drawn(value, evaluate)) {
    stop_random(reader, part)
  }
  value
}

# Or `0.5 * k` would be cut to a whole number, where `0.5 * w * k` is not.
integer64_as_doubles <- function(part, reader) {
  names <- setdiff(all.vars(part), names(reader$locals))
  values <- lapply(rlang::set_names(names), look_up, env = reader$home)
  lapply(Filter(function(x) inherits(x, "integer64"), values), decode_numbers)
}

# NULL if `name` finds nothing, or an argument that is missing.
look_up <- function(name, env, mode = "any") {
  tryCatch(get0(name, env, mode = mode), error = function(cause) NULL)
}

# Whether `evaluate`, which gave `value`, draws random numbers. Only its second
# call can tell: the first may force an argument that is random, and yet fixed.
is_drawn <- function(value, evaluate) {
  stream <- function() globalenv()$.Random.seed
  before <- stream()
  again <- suppressWarnings(suppressMessages(evaluate()))
  # Other packages' generators leave R's stream alone.
  !identical(stream(), before) || is.atomic(value) && !identical(again, value)
}

# The user's own number called `T`, if the formula reads that name; else NULL.
own_horizon <- function(formula) {
  if (reads_any(formula[[length(formula)]], "T")) {
    value <- look_up("T", environment(formula) %||% baseenv())
    if (is.numeric(value)) decode_numbers(value)
  }
}

# `own` is as own_horizon() gives it. It does no harm if it is the `steps`.
check_own_horizon <- function(own, steps, call) {
  if (!is.null(own) && !any(steps %in% own)) {
    stop_sgd(
      "argument",
      c(
        "{.var T} is ambiguous: in this formula it is the number of updates, but
         you have your own {.code T = {describe_value(own)}}.",
        i = "Give your number another name, or remove it."
      ),
      call = call
    )
  }
}
