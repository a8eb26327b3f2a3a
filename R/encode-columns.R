# One column at a time: what it may hold, and what counts as missing.

# Trims labels and makes blank ones missing, before the formula sees them.
tidy_column <- function(column, name, call) {
  if (inherits(column, "POSIXlt")) {
    column <- as.POSIXct(column)
  }
  if (!typeof(column) %in% c("double", "integer", "logical", "character")) {
    stop_sgd(
      "data",
      "Column {.var {name}} must hold numbers, labels or dates, not
       {describe_value(column)}.",
      call = call
    )
  }
  if (is.factor(column)) {
    levels <- levels(column)
    levels[is.na(levels)] <- "<NA>" # addNA() made it a category on purpose
    levels(column) <- tidy_labels(levels)
  } else if (is.character(column)) {
    distinct <- unique(as.vector(column))
    column[] <- tidy_labels(distinct)[match(column, distinct)]
  }
  column
}

tidy_labels <- function(labels) {
  labels <- trimws(enc2utf8(labels), whitespace = "[\\h\\v]")
  replace(labels, labels == "", NA)
}

# `column` with the replacement's `value` at its end.
append_value <- function(column, value, name, call) {
  value <- tidy_column(value, name, call)
  if (anyNA(value)) {
    stop_sgd(
      "data", "{.arg replacement} has a missing value in {.var {name}}.",
      call = call
    )
  }
  is_level <- is.factor(column) && all(value %in% levels(column))
  if (!is_level && column_kind(value) != column_kind(column)) {
    stop_sgd(
      "data",
      "{.var {name}} of {.arg replacement} must hold {column_kind(column)}, as
       in the data, not {column_kind(value)}.",
      call = call
    )
  }
  if (is.factor(column)) {
    levels(column) <- union(levels(column), as.character(value))
  }
  if (column_kind(column) == "labels") {
    value <- as.character(value)
  }
  if (NCOL(column) > 1) {
    return(rbind(column, value, deparse.level = 0))
  }
  column[length(column) + 1] <- value
  column
}

column_kind <- function(column) {
  if (NCOL(column) > 1) {
    sprintf("a matrix with %d columns", ncol(column))
  } else if (is.factor(column) || is.character(column)) {
    "labels"
  } else if (inherits(column, c("Date", "POSIXct", "difftime"))) {
    sprintf("<%s> values", class(column)[[1]])
  } else if (is.logical(column)) {
    "TRUE or FALSE"
  } else {
    "numbers"
  }
}

# The numbers of the complete rows among the first `size` of `columns`, a named
# list of vectors and matrices. Any further row is the replacement.
usable_rows <- function(columns, size, row, call) {
  gapped <- Filter(anyNA, as.list(columns))
  complete <- rep(TRUE, size)
  culprits <- character()
  for (name in names(gapped)) {
    gaps <- find_gaps(gapped[[name]], name, size, row, call)
    complete <- complete & !gaps$rows
    culprits <- c(culprits, gaps$columns)
  }
  rows <- which(complete)
  dropped <- size - length(rows)
  needed <- if (is.null(row)) 3 else 2
  if (length(rows) < needed) {
    stop_sgd(
      "data",
      c(
        "The data must have at least {needed} complete rows, not
         {length(rows)}.",
        i = if (dropped > 0) "Values are missing in {.var {culprits}}."
      ),
      call = call
    )
  }
  if (dropped > 0) {
    inform_sgd(
      "data",
      "Dropped {dropped} of {size} rows, for missing values in
       {.var {culprits}}."
    )
  }
  rows
}

# The rows and the names of the columns in which `values` has missing entries.
find_gaps <- function(values, name, size, row, call) {
  names <- if (NCOL(values) > 1) column_names(values) else name
  if (NCOL(values) > 1 && name != "x") {
    names <- rep(name, ncol(values))
  }
  rows <- logical(size)
  gapped <- logical(length(names))
  for (j in seq_along(names)) {
    missing <- is.na(if (is.matrix(values)) values[, j] else values)
    check_gaps(missing, names[[j]], size, row, call)
    gapped[[j]] <- any(missing)
    rows <- rows | missing[seq_len(size)]
  }
  list(rows = rows, columns = unique(names[gapped]))
}

check_gaps <- function(missing, name, size, row, call) {
  problem <- if (all(missing[seq_len(size)])) {
    c(
      "Column {.var {name}} has no values: all {size} are missing.",
      i = "Leave it out of the model."
    )
  } else if (any(missing[row])) {
    "{.arg row} must be a complete row, but row {row} has a missing value in
     {.var {name}}."
  } else if (any(missing[-seq_len(size)])) {
    "{.arg replacement} has a missing value in {.var {name}}."
  }
  if (!is.null(problem)) {
    stop_sgd("data", problem, call = call)
  }
}

code_columns <- function(frame, call) {
  overridden <- names(Filter(function(x) !is.null(attr(x, "contrasts")), frame))
  if (length(overridden)) {
    inform_sgd(
      "data",
      "The contrasts set on {.var {overridden}} are not used: a factor always
       becomes 0/1 columns against its first level."
    )
  }
  frame[] <- Map(code_column, frame, names(frame), list(call))
  frame
}

# A plain factor with no unused level, or plain finite numbers.
code_column <- function(column, name, call) {
  if (is.complex(column) || (is.character(column) && NCOL(column) > 1)) {
    stop_sgd(
      "data",
      "Column {.var {name}} must hold real numbers or one label a row, not
       {describe_value(column)}.",
      call = call
    )
  }
  if (is.factor(column)) {
    return(factor(column, ordered = FALSE, exclude = NULL))
  }
  if (is.character(column) || (is.logical(column) && NCOL(column) == 1)) {
    labels <- enc2utf8(as.character(column))
    distinct <- unique(labels)
    order <- order(fold_case(distinct), distinct, method = "radix")
    return(factor(labels, distinct[order]))
  }
  numbers <- as.double(column)
  check_finite_column(numbers, name, call)
  if (NCOL(column) > 1) {
    dim(numbers) <- dim(column)
    colnames(numbers) <- colnames(column)
  }
  numbers
}

# Unlike tolower(), the same in every locale.
fold_case <- function(labels) {
  chartr("A-Z", "a-z", labels)
}

check_finite_column <- function(values, name, call) {
  infinite <- values[is.infinite(values)]
  if (length(infinite)) {
    stop_sgd(
      "data",
      "Column {.var {name}} must be finite, but has {length(infinite)}
       infinite value{?s} ({unique(infinite)}).",
      call = call
    )
  }
}
