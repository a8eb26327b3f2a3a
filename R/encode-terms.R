# Terms that R would read otherwise than their writer meant.

# Other packages give these `variables` a meaning, but model.frame() would make
# ordinary columns of them.
check_foreign_terms <- function(variables, data, env, call) {
  is_logical <- function(side) {
    is.logical(with_formula_errors(eval(side, data, env), call))
  }
  for (term in Filter(is.call, variables)) {
    is_bar <- rlang::is_call(term, c("|", "||"))
    is_grouping <- rlang::is_call(term, c("cluster", "frailty", "Error")) ||
      (is_bar && !(is_logical(term[[2]]) && is_logical(term[[3]])))
    if (is_grouping) {
      stop_term(term, call, c(
        i = "There are no random effects. For rows that belong together, use the
             {.arg group} argument.",
        i = if (is_bar) "As \"or\", {.code |} needs two logical sides."
      ))
    }
    if (rlang::is_call(term, "offset", ns = "stats")) {
      stop_term(term, call, c(i = "Write {.fn offset} without its package."))
    }
    if (rlang::is_call(term, "lag") && is_stats_lag(term[[1]], env)) {
      stop_term(term, call, c(
        i = "{.fn stats::lag} moves no value to another row. Shift the column
             in {.arg data}."
      ))
    }
  }
}

is_stats_lag <- function(name, env) {
  fn <- if (is.name(name)) get0("lag", env, mode = "function")
  identical(fn, stats::lag) || identical(name, quote(stats::lag))
}

# terms() reads `x^2` as `x`, and adds an offset wherever it stands. `within` is
# the enclosing term, unless `expr` is only added.
check_operators <- function(expr, call, within = NULL) {
  # A long sum nests to the left, deeper than R can recurse.
  while (rlang::is_call(expr, c("+", "-"), n = 2)) {
    removal <- if (rlang::is_call(expr, "-")) call("-", expr[[3]])
    check_operators(expr[[3]], call, within %||% removal)
    expr <- expr[[2]]
  }
  if (rlang::is_call(expr, "offset") && !is.null(within)) {
    stop_term(within, call, c(
      i = "An offset can only be added, as in {.code + offset(-x)}."
    ))
  }
  if (rlang::is_call(expr, formula_operators)) {
    check_power(expr, call)
    is_added <- rlang::is_call(expr, c("(", "+"))
    for (side in as.list(expr)[-1]) {
      check_operators(side, call, within %||% if (!is_added) expr)
    }
  }
}

formula_operators <- c("(", "+", "-", ":", "*", "/", "^", "%in%")

check_power <- function(term, call) {
  if (rlang::is_call(term, "^") && count_terms(term[[2]], dot = 2) == 1) {
    stop_term(term, call, c(
      i = "It would mean only {.code {deparse1(term[[2]])}}. For the power,
           write {.code I({deparse1(term)})}."
    ))
  }
}

stop_term <- function(term, call, hints) {
  stop_sgd(
    "argument",
    c("{.arg formula} cannot have the term {.code {deparse1(term)}}.", hints),
    call = call
  )
}
