# One column at a time: what it may hold, and what counts as missing.

# `columns` is a data frame or a named list.
tidy_columns <- function(columns, call) {
  Map(tidy_column, as.list(columns), names(columns), list(call))
}

# Trims labels and makes blank ones missing. Every value that enters the
# package as data passes through here.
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
  decode_integer64(column, as.double, name, call)
}

tidy_labels <- function(labels) {
  labels <- trimws(enc2utf8(labels), whitespace = "[\\h\\v]")
  replace(labels, labels == "", NA)
}

# The doubles that store 64-bit integers are not their values. Only bit64's
# methods read them, and data from readRDS() does not load those.
decode_integer64 <- function(column, convert, name, call) {
  if (!inherits(column, "integer64")) {
    return(column)
  }
  if (!requireNamespace("bit64", quietly = TRUE)) {
    stop_sgd(
      "data",
      "Column {.var {name}} has class {.cls integer64}, which needs the
       {.pkg bit64} package to be read.",
      call = call
    )
  }
  # The warning is of rounding past 2^53, as for any double.
  values <- suppressWarnings(convert(column))
  attributes(values) <- attributes(unclass(column))
  values
}

# A class may give numbers a meaning, such as codes for categories or a unit.
inform_number_classes <- function(columns) {
  known <- c("AsIs", "ts", "table", "array", "numeric", "integer")
  meant <- c("factor", time_classes, "matrix")
  for (name in names(Filter(is.object, columns))) {
    classes <- setdiff(class(columns[[name]]), known)
    is_number <- typeof(columns[[name]]) %in% c("double", "integer")
    if (is_number && length(classes) && !any(classes %in% meant)) {
      inform_sgd("data", c(
        "Column {.var {name}} has class {.cls {classes[[1]]}}, and is used as
         plain numbers.",
        i = "If they are codes for categories, make it a factor."
      ))
    }
  }
}

# New `values` from the argument `arg`, in the form of the training `column`:
# with its levels, its units and its order of columns.
conform_values <- function(values, column, name, arg, call) {
  values <- tidy_column(values, name, call)
  check_same_kind(column, values, name, arg, call)
  if (NCOL(column) > 1) {
    names <- column_names(column)
    is_named <- !is.null(colnames(column))
    return(if (is_named) align_columns(values, names, name, call) else values)
  }
  if (all(is.na(values))) {
    values <- rep(NA, length(values)) # blank text would make text of numbers
  }
  if (!identical(class(values), class(column))) {
    inform_number_classes(rlang::set_names(list(values), name))
  }
  is_plain <- is.vector(values, "numeric") && is.vector(column, "numeric")
  if (is_plain) values else append_values(column[0], values)
}

# `column`, followed by `values` of the same kind.
append_values <- function(column, values) {
  if (NCOL(column) > 1) {
    return(rbind(column, values, deparse.level = 0))
  }
  if (column_kind(column) == "labels") {
    values <- as.character(values)
  }
  if (is.factor(column)) {
    levels(column) <- union(levels(column), values[!is.na(values)])
  }
  if (stats::is.ts(column)) {
    column <- as.vector(column) # a series cannot grow
  }
  column[length(column) + seq_along(values)] <- values
  column
}

check_same_kind <- function(column, values, name, arg, call) {
  # NA alone is logical, and 6 may stand for the level "6".
  fits <- column_kind(values) == column_kind(column) ||
    (NCOL(column) == 1 && all(is.na(values) | values %in% levels(column)))
  if (!fits) {
    stop_sgd(
      "data",
      c(
        "{.var {name}} of {.arg {arg}} must hold {column_kind(column)}, as in
         the data, not {column_kind(values)}.",
        i = if (column_kind(values) == "labels") "{locate_text(values)}"
      ),
      call = call
    )
  }
}

# A sentence on the cell that most likely made a column be read as text.
locate_text <- function(column) {
  labels <- as.character(column)
  at <- which(!is.na(labels))
  if (length(at)) {
    at <- at[[which.min(reads_as_number(labels[at]))]]
    row <- (at - 1) %% NROW(column) + 1
    sprintf("Row %d holds the text %s.", row, describe_value(labels[[at]]))
  }
}

time_classes <- c("Date", "POSIXct", "difftime")

column_kind <- function(column) {
  if (NCOL(column) > 1) {
    sprintf("a matrix with %d columns", ncol(column))
  } else if (is.factor(column) || is.character(column)) {
    "labels"
  } else if (inherits(column, time_classes)) {
    sprintf("<%s> values", intersect(time_classes, class(column))[[1]])
  } else if (is.logical(column)) {
    "TRUE or FALSE"
  } else {
    "numbers"
  }
}

inform_contrasts <- function(frame) {
  overridden <- names(Filter(function(x) !is.null(attr(x, "contrasts")), frame))
  if (length(overridden)) {
    inform_sgd(
      "data",
      "The contrasts set on {.var {overridden}} are not used: a factor always
       becomes 0/1 columns against its first level."
    )
  }
}

holds_labels <- function(column) {
  is.factor(column) ||
    (NCOL(column) == 1 && (is.character(column) || is.logical(column)))
}

# The labels that occur, in a factor's order or else in alphabetical order.
label_levels <- function(column) {
  if (is.factor(column)) {
    return(levels(column)[tabulate(column, nlevels(column)) > 0])
  }
  distinct <- as.character(unique(column[!is.na(column)]))
  distinct[order(fold_case(distinct), distinct, method = "radix")]
}

# A plain factor with no unused level, or plain finite numbers.
code_column <- function(column, name, call) {
  if (holds_labels(column)) {
    factor(as.character(column), label_levels(column))
  } else {
    code_numbers(column, name, call)
  }
}

code_numbers <- function(column, name, call) {
  if (is.character(column)) {
    stop_sgd(
      "data",
      "Column {.var {name}} must hold real numbers or one label a row, not
       {describe_value(column)}.",
      call = call
    )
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

take_rows <- function(x, rows) {
  if (length(dim(x)) == 2) x[rows, , drop = FALSE] else x[rows]
}

# Arithmetic such as 0.07 * 100 misses a whole number in its last bits.
is_whole <- function(x) {
  abs(x - round(x)) <= 1e-9 * pmax(abs(x), 1)
}
