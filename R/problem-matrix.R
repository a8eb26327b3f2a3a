#' @rdname problem_data
#' @param x A numeric or logical matrix with a row for each example. A sparse
#'   matrix is expanded, within the [sgdstability-limits].
#' @param y The response: a vector or factor, with a value for each row of `x`.
#' @param intercept Whether to add a column of ones.
#' @export
problem_matrix <- function(x, y, ..., loss = NULL, standardize = TRUE,
                           intercept = TRUE, row = NULL, replacement = NULL) {
  check_dots_empty()
  check_supplied(x)
  check_supplied(y)
  call <- current_env()
  standardize <- check_flag(standardize)
  intercept <- check_flag(intercept)
  x <- as_feature_matrix(x, intercept, call)
  y <- as_response_vector(y, nrow(x), call)
  row <- check_pair(row, replacement, nrow(x), call)
  twin <- if (!is.null(row)) as_matrix_row(replacement, x, y[row], call)
  rows <- usable_rows(list(y = y, x = x), nrow(x), row, call)

  y <- y[rows]
  if (!is.null(row)) {
    y <- append_value(y, twin$y, "y", call)
  }
  coded <- code_column(y, "y", call)
  warn_suspect_labels(coded, "y", is.character(y))
  response <- encode_response(coded, "y", loss, !is.null(row), call)
  features <- encode_features(
    x, rows, twin$x,
    intercept = intercept, standardize = standardize, call = call
  )
  new_table_problem(
    "matrix", format_parameters(list(d = ncol(x))), features, response,
    rows = rows, row_count = nrow(x), row_names = rownames(x), row = row,
    options = list(standardize = standardize, intercept = intercept),
    call = call
  )
}

# A base matrix is returned as it is, without a copy.
as_feature_matrix <- function(x, intercept, call) {
  refuse <- function() {
    stop_argument(
      "x", "a numeric matrix with at least one row and column", x, call,
      hint = "For factors or text, use `problem_data()`."
    )
  }
  is_vector <- is.numeric(x) && length(dim(x)) < 2
  if (!is_vector && length(dim(x)) != 2) {
    refuse()
  }
  check_table_size(NROW(x), NCOL(x) + intercept, call)
  dense <- as.matrix(x)
  if (!mode(dense) %in% c("numeric", "logical") || length(dense) == 0) {
    refuse()
  }
  dense
}

as_response_vector <- function(y, size, call) {
  if (is.data.frame(y) && ncol(y) == 1) {
    y <- y[[1]]
  }
  if (!is.atomic(y) || length(y) != size || NCOL(y) != 1) {
    rule <- sprintf("a vector of %d values, one for each row of `x`", size)
    stop_argument("y", rule, y, call)
  }
  tidy_column(drop(y), "y", call)
}

# `y` is the response of the row that is replaced.
as_matrix_row <- function(replacement, x, y, call) {
  arg <- "replacement"
  if (is.list(replacement) && "y" %in% names(replacement)) {
    y <- replacement[["y"]]
    if (!is.atomic(y) || length(y) != 1) {
      stop_argument("replacement$y", "one value", y, call)
    }
    replacement[["y"]] <- NULL
  }
  if (is.list(replacement) && identical(names(replacement), "x")) {
    replacement <- replacement[["x"]]
    arg <- "replacement$x"
  }
  list(x = as_row_values(replacement, x, arg, call), y = y)
}

# One row for `x`. If both have names, they are followed.
as_row_values <- function(values, x, arg, call) {
  if (length(dim(values)) == 2) {
    values <- drop(as.matrix(values))
  }
  if (is.logical(values)) {
    values <- values + 0
  }
  named <- names(values)
  if (length(named) && length(colnames(x)) && !identical(named, colnames(x))) {
    if (!setequal(named, colnames(x)) || anyDuplicated(named)) {
      stop_sgd(
        "argument",
        "{.arg {arg}} must have the names {.var {colnames(x)}}, or none, not
         {.var {named}}.",
        call = call
      )
    }
    values <- values[colnames(x)]
  }
  check_length(values, ncol(x), arg, call)
}
