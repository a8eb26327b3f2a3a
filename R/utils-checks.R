# Each check returns its argument as a bare vector, or throws a classed error.

# `min` and `max` are inclusive; `above` and `below` are strict.
check_number <- function(x, ..., min = -Inf, max = Inf, above = NULL,
                         below = NULL, whole = FALSE, infinite = FALSE,
                         several = FALSE, arg = caller_arg(x),
                         call = caller_env()) {
  check_supplied(x, arg, call)
  is_valid <- function(x) {
    !is.na(x) & (infinite | is.finite(x)) & (!whole | x == trunc(x)) &
      x >= min & x <= max & x > (above %||% -Inf) &
      (if (is.null(below)) TRUE else x < below)
  }
  typed <- is.numeric(x) && has_length(x, several)
  if (!typed || !all(is_valid(x))) {
    rule <- number_rule(min, max, above, below, whole, infinite, several)
    stop_argument(arg, rule, if (typed) x[!is_valid(x)][[1]] else x, call)
  }
  as.double(x)
}

number_rule <- function(min, max, above, below, whole, infinite, several) {
  range <- c(
    if (is.finite(min)) paste("at least", format_count(min)),
    if (!is.null(above)) paste("above", format_count(above)),
    if (is.finite(max)) paste("at most", format_count(max)),
    if (!is.null(below)) paste("below", format_count(below))
  )
  noun <- c(
    if (!several) "a",
    if (whole) "whole" else if (!infinite) "finite",
    if (several) "numbers" else "number"
  )
  range <- sprintf("(%s)", paste(range, collapse = " and "))
  paste(c(noun, setdiff(range, "()")), collapse = " ")
}

# A whole number, within the entry `limit` of `size_limits` if one is named.
check_count <- function(x, ..., min = 1, max = Inf, limit = NULL,
                        several = FALSE, arg = caller_arg(x),
                        call = caller_env()) {
  force(arg)
  x <- check_number(
    x,
    min = min, max = max, whole = TRUE, several = several,
    arg = arg, call = call
  )
  if (!is.null(limit)) {
    check_limit(base::max(x), limit, paste0("`", arg, "`"), call)
  }
  x
}

check_length <- function(x, size, arg, call) {
  x <- check_number(x, several = TRUE, arg = arg, call = call)
  if (length(x) != size) {
    stop_argument(arg, sprintf("of length %d", size), x, call)
  }
  x
}

check_flag <- function(x, arg = caller_arg(x), call = caller_env(),
                       several = FALSE) {
  if (!is.logical(x) || !has_length(x, several) || anyNA(x)) {
    stop_argument(arg, "TRUE or FALSE", x, call)
  }
  as.vector(x)
}

check_choice <- function(x, choices, ..., several = FALSE, or = NULL,
                         arg = caller_arg(x), call = caller_env()) {
  force(arg)
  if (is.factor(x)) {
    x <- as.character(x) # expand.grid() makes factors of text
  }
  typed <- is.character(x) && has_length(x, several)
  if (!typed || !all(x %in% choices)) {
    rule <- paste(
      c(paste("one of", toString(dQuote(choices, FALSE))), or),
      collapse = ", or "
    )
    stop_argument(arg, rule, if (typed) setdiff(x, choices) else x, call)
  }
  unique(as.vector(x))
}

check_function <- function(x, arg = caller_arg(x), call = caller_env()) {
  check_supplied(x, arg, call)
  if (!is.function(x)) {
    stop_argument(arg, "a function", x, call)
  }
  x
}

check_supplied <- function(x, arg = caller_arg(x), call = caller_env()) {
  if (missing(x)) {
    stop_sgd("argument", "{.arg {arg}} must be supplied.", call = call)
  }
}

# Call it directly from the function whose dots are meant, with no arguments.
# `suggest` turns the stray names into a hint, or NULL.
check_dots_empty <- function(call = caller_env(), suggest = NULL) {
  if (eval(quote(...length()), call) == 0) {
    return(invisible())
  }
  named <- eval(quote(...names()), call)
  named <- named[!is.na(named) & nzchar(named)]
  known <- setdiff(names(formals(rlang::frame_fn(call))), "...")
  # cli would cut a long list short, and might drop the name that was meant.
  known <- cli::cli_vec(known, list("vec-trunc" = Inf))
  stop_sgd(
    "argument",
    c(
      if (length(named)) {
        "Unknown argument{?s} {.arg {named}}."
      } else {
        "Arguments after {.arg ...} must be named."
      },
      i = if (length(known)) {
        "{cli::qty(length(known))}The argument{?s} {?is/are} {.arg {known}}."
      },
      i = if (!is.null(suggest)) suggest(named)
    ),
    call = call
  )
}

# check_dots_empty() for a print method. When R prints a list, it hands the
# arguments of print.default() on to each element, so those must pass.
check_print_dots <- function(also = NULL, call = caller_env()) {
  given <- rlang::names2(eval(quote(list(...)), call))
  if (!all(given %in% c(names(formals(print.default)), also))) {
    check_dots_empty(call)
  }
}

has_length <- function(x, several) {
  length(x) == 1 || (several && length(x) > 1)
}
