# What a formula may say.

# The formula's terms, with only the variables that the model uses, so that a
# column removed by `- id` neither drops rows nor draws warnings. The dot does
# not stand for the `reserved` columns.
formula_terms <- function(formula, data, reserved, call) {
  check_formula_and_data(formula, data, call)
  # terms() must see a column that the formula names, so that one is subtracted.
  named <- intersect(reserved, all.vars(formula))
  if (length(named) && "." %in% all.vars(formula)) {
    minus <- function(dot, name) call("-", dot, as.name(name))
    dot <- list(. = call("(", Reduce(minus, named, quote(.))))
    formula[[3]] <- do.call(substitute, list(formula[[3]], dot))
  }
  dotted <- as.list(data)[!names(data) %in% setdiff(reserved, named)]
  dotted <- as_plain_frame(dotted, nrow(data))
  terms <- with_formula_errors(stats::terms(formula, data = dotted), call)
  variables <- term_variables(terms)
  check_foreign_terms(variables, data, environment(formula), call)
  check_operators(formula[[3]], call)
  factors <- attr(terms, "factors")
  if (length(factors) && any(factors[1, ] > 0)) {
    stop_sgd(
      "argument",
      "{.arg formula} has the response, {.var {rownames(factors)[[1]]}}, on its
       right side too.",
      call = call
    )
  }
  drop_idle_variables(terms)
}

# Only the attributes change, so the terms and their order stay those of lm().
drop_idle_variables <- function(terms) {
  factors <- attr(terms, "factors")
  offsets <- attr(terms, "offset")
  in_terms <- if (length(factors)) which(rowSums(factors) > 0)
  kept <- sort(unname(c(1, offsets, in_terms)))
  attr(terms, "variables") <- attr(terms, "variables")[c(1, kept + 1)]
  if (length(factors)) {
    attr(terms, "factors") <- factors[kept, , drop = FALSE]
  }
  attr(terms, "offset") <- if (length(offsets)) match(offsets, kept)
  terms
}

term_variables <- function(terms) {
  as.list(attr(terms, "variables"))[-1]
}

check_formula_and_data <- function(formula, data, call) {
  if (!inherits(formula, "formula") || length(formula) != 3) {
    stop_argument(
      "formula", "a formula with a response, such as `y ~ .`", formula, call
    )
  }
  if (!is.data.frame(data)) {
    stop_argument(
      "data", "a data frame", data, call,
      hint = if (!is.null(dim(data))) "For a matrix, use `problem_matrix()`."
    )
  }
  check_limit(nrow(data), "rows", "The number of rows", call)
  check_limit(
    count_terms(formula[[3]], dot = ncol(data)), "terms",
    "The number of terms in `formula`", call,
    hint = "For wider data, use `problem_matrix()`."
  )
  check_formula_names(formula, names(data), call)
}

# At least the number of terms that terms() would make, which can take minutes
# and gigabytes to find out. `dot` is the number of columns that `.` stands for.
count_terms <- function(expr, dot) {
  added <- 0
  # A long sum nests to the left, deeper than R can recurse.
  while (rlang::is_call(expr, c("+", "-", "/"), n = 2)) {
    added <- added + count_terms(expr[[3]], dot) * !rlang::is_call(expr, "-")
    expr <- expr[[2]]
  }
  added + if (rlang::is_call(expr, c(":", "*"), n = 2)) {
    sides <- c(count_terms(expr[[2]], dot), count_terms(expr[[3]], dot))
    prod(sides) + sum(sides) * rlang::is_call(expr, "*")
  } else if (rlang::is_call(expr, "^") && is.numeric(expr[[3]])) {
    base <- count_terms(expr[[2]], dot)
    sum(choose(base, seq_len(min(base, expr[[3]], 20, na.rm = TRUE))))
  } else if (rlang::is_call(expr, c("(", "%in%"))) {
    count_terms(expr[[2]], dot)
  } else if (identical(expr, quote(.))) {
    dot
  } else {
    1
  }
}

check_formula_names <- function(formula, columns, call) {
  env <- environment(formula) %||% baseenv()
  is_found <- function(name) {
    exists(name, env) && !is.function(get(name, env))
  }
  variables <- with_formula_errors(bare_variables(formula), call)
  absent <- Filter(Negate(is_found), setdiff(variables, c(".", columns)))
  if (length(absent)) {
    stop_sgd(
      "data",
      c(
        "{.arg data} has no column{?s} {.var {absent}}.",
        i = "It has {length(columns)} column{?s}: {.var {columns}}.",
        i = if (!any(variables %in% columns)) header_question
      ),
      call = call
    )
  }
  named <- all.vars(formula)
  check_own_names(columns, if ("." %in% named) columns else named, "data", call)
}

# Each of the `columns` that is `needed` must be the only one of its name.
check_own_names <- function(columns, needed, arg, call) {
  used <- columns[columns %in% needed]
  unclear <- unique(used[duplicated(used) | is.na(used) | used == ""])
  if (length(unclear)) {
    stop_sgd(
      "data",
      "Each column of {.arg {arg}} needs a name of its own, not
       {.val {unclear}}.",
      call = call
    )
  }
}

# The names that stand outside any function call: these can only be variables.
bare_variables <- function(formula) {
  variables <- term_variables(stats::terms(formula, allowDotAsName = TRUE))
  vapply(Filter(is.name, variables), as.character, "")
}

with_formula_errors <- function(expr, call, arg = "data") {
  withCallingHandlers(expr, error = function(cause) {
    stop_sgd(
      "data", "{.arg formula} could not be evaluated on {.arg {arg}}.",
      parent = cause, call = call
    )
  })
}
