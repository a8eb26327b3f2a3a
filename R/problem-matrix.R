#' @rdname problem_data
#' @param x A numeric or logical matrix, dense or sparse, with a row for each
#'   example.
#' @param y The response: a vector or factor, with a value for each row of `x`.
#'   Or a matrix of successes and failures: see Counts.
#' @param intercept Whether to add a column of ones.
#' @export
problem_matrix <- function(x, y, ..., loss = NULL, standardize = TRUE,
                           intercept = TRUE, row = NULL, replacement = NULL,
                           weights = NULL, group = NULL, counts = NULL) {
  check_dots_empty()
  check_supplied(x)
  check_supplied(y)
  new_matrix_problem(
    x, y, loss, list(weights = weights, group = group, counts = counts),
    standardize = check_flag(standardize), intercept = check_flag(intercept),
    row = row, replacement = replacement, call = current_env()
  )
}

# `roles` holds vectors.
new_matrix_problem <- function(x, y, loss, roles, ..., standardize = TRUE,
                               intercept = TRUE, row = NULL,
                               replacement = NULL, call) {
  x <- as_feature_matrix(x, intercept, call)
  pair <- check_pair(row, replacement, nrow(x), call)
  input <- new_input(
    list(y = as_response(y, nrow(x), call), x = x), roles, nrow(x), rownames(x),
    call
  )
  options <- list(standardize = standardize, intercept = intercept)
  names <- column_names(x)
  encoding <- c(options, list(
    names = names, named = !is.null(colnames(x)) && !anyDuplicated(names)
  ))
  loss <- if (!is.null(loss)) as_loss(loss, call)
  new_table_problem(
    "matrix", format_parameters(list(d = ncol(x))),
    encode_training(encoding, input, loss, pair, call),
    row_names = input$row_names, options = options,
    role_labels = lapply(Filter(Negate(is.null), roles), function(x) "given"),
    call = call
  )
}
