# Checks a matrix and a response that are given without a formula.

# A dgCMatrix or a base matrix, which is not copied if it is one already.
as_feature_matrix <- function(x, intercept, call, arg = "x") {
  load_class(x)
  refuse <- function() {
    advice <- "For factors or text, use `problem_data()`."
    stop_argument(
      arg, "a numeric matrix with at least one row and column", x, call,
      hint = paste(c(locate_text_column(x), advice), collapse = " ")
    )
  }
  is_vector <- is.numeric(x) && length(dim(x)) < 2
  if (!(is_vector || length(dim(x)) == 2) || NROW(x) == 0 || NCOL(x) == 0) {
    refuse()
  }
  check_table_size(NROW(x), NCOL(x) + intercept, call, sparse = is_sparse(x))
  if (is_sparse(x)) {
    x <- as_compressed(x)
    check_limit(
      length(x@x) + nrow(x) * intercept, "cells",
      "The number of stored entries", call
    )
    return(x)
  }
  dense <- as.matrix(plain_numbers(x, arg, call))
  if (!mode(dense) %in% c("numeric", "logical")) {
    refuse()
  }
  dense
}

# A sentence on the first column of a matrix or data frame that is not numbers.
locate_text_column <- function(x) {
  for (j in seq_len(if (is.data.frame(x) || is.matrix(x)) ncol(x) else 0)) {
    column <- if (is.data.frame(x)) x[[j]] else x[, j]
    is_text <- is.character(column) || is.factor(column)
    if (is_text && !all(is.na(column) | reads_as_number(as.vector(column)))) {
      name <- column_names(x)[[j]]
      return(sprintf("Column `%s` is text. %s", name, locate_text(column)))
    }
  }
}

# The input (see new_input()) of new rows for a problem that was made from a
# matrix. Its columns are their frame. `use` is described at encode_newdata().
new_matrix_input <- function(encoding, newdata, use) {
  call <- use$call
  has_y <- is.list(newdata) && "y" %in% names(newdata)
  if (use$response && !has_y) {
    rule <- "`list(x = , y = )`, or a data frame with a column `y`"
    stop_argument(use$arg, rule, newdata, call)
  }
  y <- if (has_y) newdata[["y"]]
  roles <- NULL
  if (rlang::is_bare_list(newdata)) {
    roles <- newdata[intersect(wanted_roles(encoding, use), names(newdata))]
    newdata <- newdata[["x"]]
  } else if (has_y && !"y" %in% encoding$names) {
    newdata[["y"]] <- NULL
  }
  x <- match_columns(newdata, encoding, use$arg, call)
  check_finite_column(if (is_sparse(x)) x@x else x, use$arg, call)
  columns <- c(
    if (use$response) list(y = as_response(y, nrow(x), call)), list(x = x)
  )
  new_input(columns, roles, nrow(x), rownames(x), call)
}

# Columns go by name if both matrices have names, else by place.
match_columns <- function(x, encoding, arg, call) {
  load_class(x)
  names <- encoding$names
  is_vector <- is.atomic(x) && length(x) > 0 && is.null(dim(x))
  if (length(names) > 1 && is_vector) {
    x <- t(plain_numbers(x, arg, call)) # one row
  }
  if (encoding$named || anyDuplicated(names)) {
    x <- align_columns(x, names, arg, call)
  }
  is_empty <- length(dim(x)) == 2 && nrow(x) == 0
  x <- if (is_empty) {
    matrix(0, 0, ncol(x))
  } else {
    as_feature_matrix(x, FALSE, call, arg)
  }
  if (ncol(x) != length(names)) {
    stop_sgd(
      "data",
      "{.arg {arg}} must have {length(names)} column{?s}, not {ncol(x)}.",
      call = call
    )
  }
  x
}

# The columns of `x` that have these `names`, if it has any names. A name that
# is there twice can only go by place, so then all must be in their places.
align_columns <- function(x, names, arg, call) {
  if (is.null(colnames(x)) || identical(column_names(x), names)) {
    return(x)
  }
  if (anyDuplicated(names)) {
    stop_sgd(
      "data",
      c(
        "{.arg {arg}} must have the columns {.var {names}} in that order, not
         {.var {column_names(x)}}.",
        i = "They cannot be matched by name, since the training data repeats
             {.var {unique(names[duplicated(names)])}}."
      ),
      call = call
    )
  }
  check_has_columns(column_names(x), names, arg, call)
  x[, match(names, column_names(x)), drop = FALSE]
}

# A vector, or a matrix of successes and failures.
as_response <- function(y, size, call) {
  load_class(y)
  if (is_tallies(y) && nrow(y) == size) {
    return(y)
  }
  if (is.data.frame(y) && ncol(y) == 1) {
    y <- y[[1]]
  } else if (inherits(y, "Matrix") && ncol(y) == 1) {
    y <- as.vector(y) # as from `x %*% w`
  }
  check_one_a_row(y, size, "y", call)
  tidy_column(plain_numbers(drop(y), "y", call), "y", call)
}

# A vector, a matrix or a data frame, whose numbers as.matrix() can take.
plain_numbers <- function(x, name, call) {
  if (is.data.frame(x)) {
    x[] <- Map(plain_numbers, x, names(x), list(call))
    return(x)
  }
  x <- decode_integer64(x, as.double, name, call)
  inform_number_classes(rlang::set_names(list(x), name))
  x
}
