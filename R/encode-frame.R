# From a formula's columns to its *frame*, which has the value of each of the
# formula's variables for each row, response first. The frame of a matrix is
# just `list(y, x)`.

# The columns of `data` that `expr` reads.
used_columns <- function(expr, data, call) {
  tidy_columns(as.list(data)[intersect(all.vars(expr), names(data))], call)
}

frozen_variables <- function(terms) {
  code <- as.list(attr(terms, "predvars"))[-1]
  # model.matrix() finds a variable by the name that model.frame() gives it.
  names(code) <- vapply(term_variables(terms), function(variable) {
    text <- deparse(variable, width.cutoff = 500, backtick = is.call(variable))
    paste(text, collapse = " ")
  }, "")
  code
}

# The named list of `code` at the `size` rows of `columns`, which come from the
# argument `arg`.
evaluate_variables <- function(code, env, columns, size, arg, call) {
  frame <- with_formula_errors(lapply(code, eval, columns, env), call, arg)
  frame <- tidy_columns(frame, call)
  wrong <- Find(function(name) NROW(frame[[name]]) != size, names(frame))
  if (!is.null(wrong)) {
    stop_sgd(
      "data",
      "{.var {wrong}} must have a value for each of the {size} row{?s} of
       {.arg {arg}}, not {NROW(frame[[wrong]])}.",
      call = call
    )
  }
  frame
}

# The frame of rows that the `terms` were frozen on.
own_frame <- function(terms, columns, size, call) {
  evaluate_variables(
    frozen_variables(terms), environment(terms), columns, size, "data", call
  )
}

# What new_frame() needs of the training rows: a `sample` of their columns, the
# `values` that the variables had there, and the variables that are `dependent`
# on other rows.
sample_frame <- function(terms, columns, frame) {
  code <- frozen_variables(terms)
  computed <- frame[vapply(code, is.call, NA)]
  # Code such as factor(x, labels = ) runs only if every level is there.
  firsts <- lapply(Filter(is.factor, computed), \(x) which(!duplicated(x)))
  rows <- c(spread_rows(NROW(frame[[1]]), 20), unlist(firsts, FALSE, FALSE))
  rows <- unique(rows)
  is_dependent <- Map(
    reads_other_rows, code, frame, list(columns), list(environment(terms))
  )
  list(
    sample = lapply(columns, take_rows, rows),
    values = unname(lapply(frame, \(x) as.vector(take_rows(x, rows)))),
    dependent = names(frame)[unlist(is_dependent)]
  )
}

# The frame of the data frame `data`, as the training rows would have had it.
# `use` is described at encode_newdata().
new_frame <- function(encoding, data, use) {
  code <- frozen_variables(encoding$terms)
  values <- stats::setNames(encoding$values, names(code))
  if (!use$response) {
    code <- code[-1]
  }
  check_computable(encoding, code, use)
  needed <- intersect(unlist(lapply(code, all.vars)), names(encoding$sample))
  check_has_columns(names(data), needed, use$arg, use$call)
  columns <- Map(
    conform_values, as.list(data)[needed], encoding$sample[needed], needed,
    use$arg, list(use$call)
  )
  is_column <- vapply(code, is.name, NA)
  computed <- compute_beside_sample(
    code[!is_column], values, encoding, columns, nrow(data), use
  )
  c(columns, computed)[names(code)]
}

check_computable <- function(encoding, code, use) {
  outside <- intersect(unlist(lapply(code, all.vars)), encoding$outside)
  dependent <- intersect(names(code), encoding$dependent)
  cause <- if (length(outside)) {
    c(
      "the formula found {.var {outside}} outside {.arg data}.",
      i = "Write the formula with the bare names of columns of {.arg data}."
    )
  } else if (length(dependent)) {
    c(
      "{.var {dependent}} depend{?s/} on the other rows.",
      i = "Compute it first, as a column of {.arg data} and of
           {.arg {use$arg}}."
    )
  }
  if (!is.null(cause)) {
    cause[[1]] <- paste("{.arg {use$arg}} cannot be encoded, since", cause[[1]])
    stop_sgd("data", cause, call = use$call)
  }
}

# The `code` at `size` new rows. The sample of the training rows goes in front,
# and must come out with the `values` that it had.
compute_beside_sample <- function(code, values, encoding, columns, size, use) {
  if (length(code) == 0) {
    return(NULL)
  }
  needed <- intersect(unlist(lapply(code, all.vars)), names(columns))
  old <- seq_len(NROW(encoding$sample[[1]]))
  longer <- evaluate_variables(
    code, environment(encoding$terms),
    Map(append_values, encoding$sample[needed], columns[needed]),
    length(old) + size, use$arg, use$call
  )
  has_moved <- function(name) {
    !same_values(take_rows(longer[[name]], old), values[[name]])
  }
  moved <- Filter(has_moved, names(code))
  if (length(moved)) {
    stop_sgd(
      "data",
      c(
        "{.var {moved}} no longer {?has the value/have the values} that
         {?it/they} had in training.",
        i = "Either it depends on the other rows, or something that it reads has
             changed. Compute it first, as a column, and fit again."
      ),
      call = use$call
    )
  }
  lapply(longer, take_rows, -old)
}

check_has_columns <- function(names, needed, arg, call) {
  absent <- setdiff(needed, names)
  if (length(absent)) {
    stop_sgd(
      "data",
      c(
        "{.arg {arg}} lacks the column{?s} {.var {absent}}.",
        i = if (length(absent) == length(needed)) header_question
      ),
      call = call
    )
  }
  check_own_names(names, needed, arg, call)
}

header_question <- paste(
  "If it was read from a file, is the header its first line, and was the",
  "separator right?"
)

as_plain_frame <- function(columns, size) {
  structure(columns, class = "data.frame", row.names = .set_row_names(size))
}
