#' Your own data
#'
#' Turns a data frame, or a matrix and a response, into a problem for
#' [sgd_stability()] and [row_influence()]. Giving either of them a formula and
#' `data` calls `problem_data()` with its defaults.
#'
#' Each replicate splits the rows at random into `n` training rows, 80% by
#' default, and held-out rows, which give the replacements and the test loss.
#' With `row` and `replacement` it is that one fixed pair of twins, trained on
#' all rows. The default is 20 epochs.
#'
#' @section Columns:
#' The data is encoded once, for all runs, `replacement` included.
#'
#' | column | becomes |
#' |---|---|
#' | any factor, text, logical | 0/1 columns against the first level |
#' | date, time, time difference | a number |
#' | matrix, `poly()`, interaction | columns, as in [lm()] |
#' | constant, or with one level | nothing; a message names it |
#'
#' `options("contrasts")` has no effect, and unused levels are left out. Text is
#' put in alphabetical order, the same in every locale. Spaces around a label
#' are ignored, and a blank label is a missing value. Rows with a missing value
#' are dropped, with a message. Without an intercept, the first constant column
#' that is not zero is kept to serve as one.
#'
#' Infinite values, a column with no values and `offset()` are refused. You get
#' a warning about a column that looks like an identifier or like numbers read
#' as text, and about labels that differ only in case or that seem to mean
#' "missing".
#'
#' @section Response:
#' A response with two distinct values is a classification: its second level, or
#' larger value, is the positive class. A loss for numbers takes a numeric
#' response as it is, and two labels as 0 and 1. The response is never
#' standardized.
#'
#' @param formula A two-sided formula, as for [lm()]. The model has an intercept
#'   unless the formula drops it.
#' @param data A data frame.
#' @param ... Must be empty.
#' @param loss A loss: see [losses]. `NULL` picks one to suit the response.
#' @param standardize Whether to apply [scale()] to the encoded columns: centred
#'   and divided by the standard deviation or, without an intercept, only
#'   divided by the root mean square. The replacement does not count towards
#'   either. Weights and divergence are on this scale.
#' @param row The number of the row that is replaced, counted in your data
#'   before any row is dropped.
#' @param replacement The row that takes its place. For `problem_data()`, a data
#'   frame with one row. For `problem_matrix()`, `list(x = , y = )`; a one-row
#'   data frame with the columns of `x`, and `y`; or `ncol(x)` numbers, to
#'   replace `x` alone.
#' @inherit constructions return
#' @family problems
#' @export
#' @examples
#' problem_data(Species ~ ., iris)
#'
#' # What if the fifth car had been recorded as twice as heavy?
#' heavy <- transform(mtcars[5, ], wt = 2 * wt)
#' pair <- problem_data(mpg ~ wt + hp, mtcars, row = 5, replacement = heavy)
#' sgd_stability(pair, seed = 1)
#'
#' problem_matrix(as.matrix(mtcars[c("wt", "hp")]), mtcars$am, loss = "hinge")
problem_data <- function(formula, data, ..., loss = NULL, standardize = TRUE,
                         row = NULL, replacement = NULL) {
  check_dots_empty()
  check_supplied(formula)
  check_supplied(data)
  new_data_problem(
    formula, data, loss,
    standardize = standardize, row = row, replacement = replacement,
    call = current_env()
  )
}

new_data_problem <- function(formula, data, loss, ..., standardize = TRUE,
                             row = NULL, replacement = NULL, call) {
  standardize <- check_flag(standardize, call = call)
  terms <- formula_terms(formula, data, call)
  row <- check_pair(row, replacement, nrow(data), call)
  frame <- formula_frame(terms, data, replacement, call)
  rows <- usable_rows(frame, nrow(data), row, call)
  kept <- c(rows, if (!is.null(row)) nrow(frame))
  frame <- code_columns(frame[kept, , drop = FALSE], call)
  check_encoded_size(frame, call)
  warn_suspect_columns(frame, data, wildcard = "." %in% all.vars(formula))
  response <- encode_response(
    frame[[1]], names(frame)[[1]], loss, !is.null(row), call
  )
  x <- design_matrix(frame)
  features <- encode_features(
    x, seq_along(rows), if (!is.null(row)) x[nrow(x), ],
    intercept = attr(terms, "intercept") == 1, standardize = standardize,
    call = call
  )
  new_table_problem(
    "data", abbreviate_formula(formula), features, response,
    rows = rows, row_count = nrow(data), row_names = row.names(data), row = row,
    options = list(standardize = standardize), call = call
  )
}

# `rows` are the usable rows of the user's data, and `row` the replaced one or
# NULL. The label shows `subject`, and those `options` that are switched off.
new_table_problem <- function(name, subject, features, response, ..., rows,
                              row_count, row_names, row, options, call) {
  source <- list(
    kind = if (is.null(row)) "split" else "pair",
    x = features$x, y = response$y, rows = rows, row_count = row_count,
    row_names = if (is.null(row_names)) as.character(rows) else row_names[rows],
    center = features$center, scale = features$scale, classes = response$classes
  )
  source$position <- if (!is.null(row)) as.double(match(row, rows))
  replaced <- if (!is.null(row)) list(row = as.integer(row))
  shown <- c(Filter(isFALSE, options), replaced)
  label <- c(subject, if (length(shown)) format_parameters(shown))
  n <- if (is.null(row)) floor(0.8 * length(rows)) else length(rows)
  new_problem(
    name, c(options, replaced), response$loss, source,
    geometry = c(
      features$geometry,
      list(response_bound = max(abs(response$y)))
    ),
    defaults = list(n = as.double(n), epochs = 20),
    notes = response$notes,
    label = paste0(name, "(", toString(label), ")"), call = call
  )
}

# Returns `row`, which is NULL unless a fixed pair is asked for.
check_pair <- function(row, replacement, size, call) {
  given <- c(row = !is.null(row), replacement = !is.null(replacement))
  if (sum(given) == 1) {
    stop_sgd(
      "argument",
      "{.arg {names(which(given))}} needs {.arg {names(which(!given))}} too:
       together they make one fixed pair of datasets.",
      call = call
    )
  }
  if (all(given)) check_count(row, max = size, call = call)
}

# A hash keeps two long formulas with the same beginning apart.
abbreviate_formula <- function(formula, width = 48) {
  text <- paste(trimws(deparse(formula, width.cutoff = 500)), collapse = " ")
  if (nchar(text) <= width) {
    return(text)
  }
  start <- sub(" [^ ]*$", "", substr(text, 1, width - 10))
  paste0(start, " ... #", substr(rlang::hash(text), 1, 5))
}
