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
#' Infinite values, a column with no values and terms such as `(1 | id)` are
#' refused. You get a warning about a predictor that is a row number or a copy
#' of the response; about numbers or dates read as text; about labels that
#' differ only in form, or seem to mean "missing"; and about a few stray values
#' in a response that is otherwise two classes. Numbers with an unknown class
#' are used as they are, with a message.
#'
#' @section Response:
#' A response with two distinct values is a classification: its second level, or
#' larger value, is the positive class. A loss for numbers takes a numeric
#' response as it is, and two labels as 0 and 1. The response is never
#' standardized.
#'
#' @section Weights, groups and offsets:
#' `weights` are scaled to mean 1, and multiply a row's loss and gradient. A row
#' of weight 0 is dropped, as is one whose weight or group is missing.
#'
#' With `group`, the example is a group of rows, such as one patient's visits,
#' and its loss is the mean over those rows. Splits, twins, influence and `n`
#' count groups. A step draws a group and then one of its rows; a full batch
#' weighs groups equally. An epoch is `n` draws, so the default number of epochs
#' is multiplied by the mean size of a group.
#'
#' A `replacement` takes the place of `row` in that row's group, so the twins
#' differ in one group. It has that row's weight, unless it has the columns from
#' which `weights` is computed.
#'
#' `offset()` in a formula is added to the margin, as in [glm()]. It is refused
#' for more than two classes. Standardizing ignores weights and groups.
#'
#' @section Sparse matrices:
#' A sparse `x` from the Matrix package stays sparse, even when it is
#' standardized, and gives the result of its dense copy. Memory for the data is
#' in proportion to its non-zeros. So is the time of a step for linear and
#' softmax models under plain SGD, with or without weight decay and minibatches.
#' Any other step (momentum, Adam, averaging, clipping, projection or a network)
#' takes time in proportion to the number of weights, as does each recorded
#' step. See [sgdstability-limits] for the largest sizes.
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
#' @param weights,group A weight for each row, and a label for its group. With
#'   a formula they are looked for in `data` first, as [glm()] looks for
#'   `weights`, and a column that is used so is left out of `.`. For
#'   `problem_matrix()` they are vectors.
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
#' # Each chick was weighed up to 12 times
#' problem_data(weight ~ Time + Diet, ChickWeight, group = Chick)
#'
#' problem_matrix(as.matrix(mtcars[c("wt", "hp")]), mtcars$am, loss = "hinge")
problem_data <- function(formula, data, ..., loss = NULL, standardize = TRUE,
                         row = NULL, replacement = NULL, weights = NULL,
                         group = NULL) {
  check_dots_empty()
  check_supplied(formula)
  check_supplied(data)
  new_data_problem(
    formula, data, loss, list(weights = enquo(weights), group = enquo(group)),
    standardize = standardize, row = row, replacement = replacement,
    call = current_env()
  )
}

# `roles` holds the quosures `weights` and `group`.
new_data_problem <- function(formula, data, loss, roles, ...,
                             standardize = TRUE, row = NULL,
                             replacement = NULL, call) {
  standardize <- check_flag(standardize, call = call)
  terms <- formula_terms(formula, data, role_columns(roles, data), call)
  size <- nrow(data)
  row <- check_pair(row, replacement, size, call)
  check_replacement_frame(replacement, call)
  found <- find_roles(roles, data, row, replacement, call)
  columns <- used_columns(terms, data, call)
  frame <- formula_frame(
    terms, columns, size, counted_rows(found, size), replacement, call
  )
  chosen <- choose_rows(frame, found, size, row, call)
  kept <- c(chosen$rows, if (!is.null(row)) size + 1)
  coded <- code_columns(frame[kept, , drop = FALSE], call)
  check_encoded_size(coded, call)
  rows <- seq_along(chosen$rows)
  warn_suspect_frame(frame, coded, length(rows), is.null(loss))
  response <- encode_response(
    coded[[1]], names(coded)[[1]], loss, !is.null(row), call
  )
  predictors <- coded[-c(1, attr(terms, "offset"))]
  warn_response_copies(predictors, rows, response$y)
  unseen <- if ("." %in% all.vars(formula)) names(predictors)
  warn_row_numbers(columns, intersect(unseen, names(data)), names(data)[[1]])

  x <- design_matrix(coded)
  extra <- if (!is.null(row)) x[nrow(x), ]
  features <- fit_features(
    x, rows, extra,
    intercept = attr(terms, "intercept") == 1, standardize = standardize,
    call = call
  )
  table <- encode_features(x, rows, extra, features)
  table$offset <- frame_offset(coded, call)
  new_table_problem(
    "data", abbreviate_code(formula), table, response, chosen,
    encoding = c(
      features, frame_encoding(frame, coded, columns, kept[[1]], size, roles)
    ),
    row_names = row.names(data), options = list(standardize = standardize),
    role_labels = lapply(roles, role_label), call = call
  )
}

warn_suspect_frame <- function(frame, coded, size, picks_loss) {
  variables <- term_variables(attr(frame, "terms"))
  for (j in seq_along(frame)) {
    is_column <- is.name(variables[[j]]) ||
      rlang::is_call(variables[[j]], c("$", "[[", "["))
    warn_suspect_column(
      coded[[j]], names(frame)[[j]], size,
      origin = if (is_column) label_origin(frame[[j]]) else "formula",
      picks_loss = picks_loss && j == 1
    )
  }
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

check_replacement_frame <- function(replacement, call) {
  is_frame <- is.data.frame(replacement)
  if (!is.null(replacement) && !(is_frame && nrow(replacement) == 1)) {
    stop_argument(
      "replacement", "a data frame with one row", replacement, call,
      hint = if (is_frame) sprintf("It has %d rows.", nrow(replacement))
    )
  }
}

role_label <- function(role) {
  code <- rlang::quo_get_expr(role)
  if (is.language(code)) abbreviate_code(code, width = 24) else "given"
}

# A hash keeps two long formulas with the same beginning apart.
abbreviate_code <- function(code, width = 48) {
  text <- paste(trimws(deparse(code, width.cutoff = 500)), collapse = " ")
  if (nchar(text) <= width) {
    return(text)
  }
  start <- sub(" [^ ]*$", "", substr(text, 1, width - 10))
  paste0(start, " ... #", short_hash(text))
}
