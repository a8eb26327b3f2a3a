# Predictors that are no predictors: the response itself, and row numbers.

# `encoded` is from encode_training().
warn_response_copies <- function(encoded) {
  distinct <- distinct_examples(encoded$chosen)
  rows <- encoded$chosen$rows[distinct]
  y <- encoded$response$y[distinct]
  predictors <- encoded$frame[-c(1, attr(encoded$encoding$terms, "offset"))]
  # In fewer rows, or with a rarer class, columns agree by chance.
  if (length(y) < 10) {
    return(invisible())
  }
  copies <- unlist(Map(function(x, name) {
    if (NCOL(x) == 1 && !is_sparse(x)) {
      x <- matrix(if (is.character(x)) match(x, x) else as.double(x))
      return(if (length(copied_columns(x, rows, y))) name)
    }
    column_names(x)[copied_columns(x, rows, y)]
  }, predictors, names(predictors)))
  if (length(copies) && sum(y != stats::median(y)) >= 3) {
    warn_sgd("data", c(
      "The predictor{?s} {.var {copies}} {?is a copy/are copies} of the
       response, apart from units or labels.",
      "!" = "A model that is given the answer looks perfectly stable.",
      i = "Leave {cli::qty(copies)}{?it/them} out."
    ))
  }
}

# A few rows rule out nearly all columns, so that the matrix is not read again.
copied_columns <- function(x, rows, y) {
  spread <- round(seq(1, length(y), length.out = 20))
  few <- c(which.min(y), which.max(y), spread)
  piece <- as.matrix(x[rows[few], , drop = FALSE])
  Filter(
    function(j) {
      is_response_copy(piece[, j], y[few]) && is_response_copy(x[rows, j], y)
    },
    which(piece[1, ] != piece[2, ])
  )
}

# Whether `x` is `y` in other units, or makes the same few classes of the rows.
is_response_copy <- function(x, y) {
  ends <- c(which.min(y), which.max(y))
  place <- function(v) (v - v[[ends[[1]]]]) / diff(as.double(v[ends]))
  first <- seq_len(min(length(y), 1000))
  isTRUE(max(abs(place(x) - place(y))) < 1e-6) || (
    length(unique(y[first])) <= length(first) / 3 &&
      identical(match(x[first], x[first]), match(y[first], y[first])) &&
      identical(match(x, x), match(y, y))
  )
}

# `names` are the `columns` that a formula's dot took in unseen, and `first` is
# the name of the data's first column.
warn_row_numbers <- function(columns, names, first) {
  for (name in names) {
    is_first <- name == first && length(names) > 1
    if (is_row_number(columns[[name]], name, is_first)) {
      warn_sgd("data", c(
        "Column {.var {name}} looks like an identifier or a row number, and is
         used as a predictor.",
        i = "Leave it out, as in {.code y ~ . - {name}}."
      ))
    }
  }
}

# Distinct whole numbers that count the rows or, as after write.csv() of some
# rows, have the name of an identifier. A short count may be a design, such as
# doses 1 to 10, unless it comes first.
is_row_number <- function(column, name, is_first) {
  values <- if (is.numeric(column) && NCOL(column) == 1) {
    stats::na.omit(as.double(column))
  }
  are_whole <- length(values) > 0 && all(values == round(values))
  if (!are_whole || anyDuplicated(values)) {
    return(FALSE)
  }
  pattern <- paste0(
    "^(X|[.]{3}1)$|[a-z](Id|ID)$|",
    "(?i)(^|[._ ])id$|^(index|row|row[._ ]?(id|names?|number))$"
  )
  counts <- min(values) %in% 0:1 && diff(range(values)) < length(column)
  is_long <- length(values) >= 30 && !is.unsorted(values)
  grepl(pattern, name, perl = TRUE) | counts & (is_first | is_long)
}
