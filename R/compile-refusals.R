# What a formula may not have, whatever the lengths of its vectors.

# Level by level, so that a huge formula is refused before it is all read.
check_formula_size <- function(parts, call) {
  count <- 0
  while (length(parts <- Filter(is.call, parts))) {
    count <- count + length(parts)
    check_limit(count, "operations", "The formula's count of operations", call)
    parts <- unlist(lapply(parts, as.list), recursive = FALSE)
  }
}

# The name of the function of a call that the language has.
check_call <- function(part, reader) {
  name <- function_name(part)
  arguments <- as.list(part)[-1]
  check_function_name(name, part, reader)
  counts <- argument_counts(name)
  is_blank <- vapply(arguments, identical, NA, rlang::missing_arg())
  is_miscounted <- is.unsorted(c(counts[[1]], length(arguments), counts[[2]]))
  if (any(is_miscounted, is_blank, nzchar(names(arguments)))) {
    stop_formula(
      reader, part, "Here {.code {name}} takes {describe_arity(counts)}."
    )
  }
  if (name == "<-" && !is.symbol(arguments[[1]])) {
    stop_formula(reader, part, "Only a name can be assigned to.")
  }
  name
}

function_name <- function(part) {
  if (is.symbol(part[[1]])) {
    return(as.character(part[[1]]))
  }
  sub("^(base|stats)::", "", deparse1(part[[1]]))
}

check_function_name <- function(name, part, reader) {
  if (name %in% reader$functions) {
    return(invisible())
  }
  if (!name %in% language_functions()) {
    if (is_generator(name)) {
      stop_random(reader, part)
    }
    stop_formula(
      reader, part, "{.code {name}} is not among the functions that compile.",
      hint = reader$hint
    )
  }
  if (is.symbol(part[[1]]) && is_masked(name, reader)) {
    stop_formula(
      reader, part,
      "Here {.code {name}} is not R's own function, and only that compiles.",
      hint = "Write out what yours computes or, for R's, write
              {.code {if (name == 'plogis') 'stats' else 'base'}::{name}}."
    )
  }
}

# R's generators are named like their densities: rnorm() and dnorm().
is_generator <- function(name) {
  densities <- grep("^d", getNamespaceExports("stats"), value = TRUE)
  name %in% c("sample", "sample.int", sub("d", "r", densities))
}

# A package such as Matrix may have made R's function generic, which leaves it
# the same on numbers.
is_masked <- function(name, reader) {
  found <- Find(is.function, reader$locals[names(reader$locals) == name]) %||%
    look_up(name, reader$home, mode = "function")
  is_generic <- isS4(found) && "base" %in% attr(found, "package")
  !is.null(found) && !is_generic &&
    !identical(found, get(name, asNamespace("stats")))
}

stop_random <- function(reader, part) {
  stop_formula(
    reader, part, "It is random, and a formula cannot draw numbers.",
    hint = c(
      if ("normal" %in% reader$inputs) {
        "For new noise at each update, use {.var normal}."
      },
      "For one fixed draw, make it first and give it a name."
    )
  )
}

describe_arity <- function(counts) {
  count <- sub("or Inf", "or more", paste(unique(counts), collapse = " or "))
  paste(count, if (count == "1") "unnamed argument" else "unnamed arguments")
}

show_part <- function(part) {
  lines <- deparse(part, width.cutoff = 70, backtick = FALSE, nlines = 5)
  text <- squish(paste(lines, collapse = " "))
  if (nchar(text) > 60) paste0(substr(text, 1, 57), "...") else text
}

# `source` has any `arg`, and the `call` to blame. `finding` is a template.
stop_formula <- function(source, part, finding, hint = NULL, ...,
                         env = caller_env()) {
  stop_sgd(
    "argument",
    c(
      paste0(
        "{.code {shown}} cannot be compiled",
        if (!is.null(source$arg)) ", in {.arg {blamed}}", "."
      ),
      x = finding, rlang::set_names(as.character(hint), "i"),
      i = "See {.code ?\"sgdstability-formulas\"}."
    ),
    ...,
    call = source$call,
    env = rlang::env(env, shown = show_part(part), blamed = source$arg)
  )
}

stop_rule_nan <- function(call) {
  stop_sgd(
    "argument",
    c(
      "The rule of {.fn optimizer_custom} gave {.val {NaN}} from finite weights
       and gradients.",
      i = "Look for 0 / 0, or the root or logarithm of a negative number.",
      i = "A gradient can be exactly 0, so divide by
           {.code sqrt(sum(g^2)) + 1e-12}, and not by the norm alone."
    ),
    call = call
  )
}
