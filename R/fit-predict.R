#' Coefficients and predictions of a fit
#'
#' These work as they do for [glm()]; [sgd_fit-methods] lists what differs.
#' Coefficients are in the units of your data, and the intercept includes the
#' baseline. New data is encoded as the training data was, and a row with a
#' missing value is predicted as `NA`. A matrix's columns are matched by name,
#' if both it and the training matrix have names.
#'
#' A row has one prediction, whatever rows come with it. Summaries in the
#' formula, as in `I(x - mean(x))`, keep their values from training, and so does
#' whatever its functions read. A term that cannot be computed for a row alone,
#' such as `rank(x)`, refuses new rows.
#'
#' The training data cannot determine the prediction for a row that varies in a
#' column that was constant, or that breaks a linear relation among the columns.
#' It is `NA`, with a message. With more columns than rows that would be every
#' row, so there the weight decay decides, and the prediction is given.
#'
#' @param object A fit from [sgd_fit()].
#' @param newdata A data frame or, for a fit to a matrix, a matrix.
#'   `NULL` means the rows that were trained on.
#' @param type `"link"` for the model's outputs, offset included. `"response"`
#'   for probabilities under the logistic, sigmoid and softmax losses, means
#'   under the Poisson loss, and otherwise the outputs again. `"class"` for the
#'   predicted class.
#' @param se.fit,interval Only `FALSE` and `"none"`, which other packages pass.
#'   For a prediction's spread, use [prediction_stability()].
#' @param level Not used, since there is no interval.
#' @param complete Whether to keep the coefficients that are `NA`.
#' @param ... Must be empty.
#' @return `coef()` returns a named vector, with `NA` for a column that was
#'   constant. For softmax it is a matrix with a column for each class. For a
#'   network it holds every weight, with the first layer in the data's units.
#'
#'   `predict()` returns a vector, a factor of classes or, for the outputs of a
#'   model with several, a matrix with a column for each class.
#'
#'   `fitted()` is the `"response"` prediction for the rows that were trained
#'   on: one for each, whatever its count.
#' @export
#' @examples
#' fit <- sgd_fit(Species ~ ., iris, epochs = 50, replicates = 10, seed = 1)
#' coef(fit)
#' predict(fit, iris[c(1, 51, 101), ], type = "response")
#' table(predict(fit, type = "class"), iris$Species)
predict.sgd_fit <- function(object, newdata = NULL, type = "link", ...,
                            se.fit = FALSE, # nolint: object_name_linter.
                            interval = "none", level = 0.95) {
  check_dots_empty()
  call <- current_env()
  fit <- check_fit(object, call)
  if (!isFALSE(se.fit) || !identical(interval, "none")) {
    stop_sgd(
      "argument",
      c(
        "{.arg se.fit} must be FALSE, and {.arg interval} {.val none}.",
        i = "{.fn prediction_stability} says how far each prediction moves.",
        i = "In {.fn geom_smooth}, write {.code se = FALSE}."
      ),
      call = call
    )
  }
  type <- check_prediction_type(type, fit$problem$loss, "type", call)
  if (is.null(newdata)) {
    table <- training_table(fit)
    predicted <- predict_table(fit, table, type)
    return(take_rows(predicted, sort(unique(table$rows))))
  }
  predict_piece <- function(table) place_predictions(fit, table, type)
  pieces <- map_new_rows(fit, newdata, predict_piece, call)
  name_predictions(join_pieces(pieces), new_row_names(newdata))
}

#' @rdname predict.sgd_fit
#' @export
coef.sgd_fit <- function(object, complete = TRUE, ...) {
  check_dots_empty()
  fit <- check_fit(object, current_env())
  estimates <-
    model_coefficients(fit$problem, fit$w, fit$training$baseline %||% 0)
  if (check_flag(complete)) {
    return(estimates)
  }
  take_rows(estimates, stats::complete.cases(estimates))
}

#' @rdname predict.sgd_fit
#' @export
fitted.sgd_fit <- function(object, ...) {
  check_dots_empty()
  stats::predict(object, type = "response")
}

# Without this method geom_smooth() would draw log odds among the 0s and 1s.
#' @exportS3Method ggplot2::predictdf
# nolint start: object_name_linter.
predictdf.sgd_fit <- function(model, xseq, se, level) {
  rows <- data.frame(x = xseq)
  rows$y <- unname(stats::predict(model, rows, "response", se.fit = se))
  rows
}
# nolint end

check_prediction_type <- function(type, loss, arg, call) {
  types <- c("link", "response", if (has_classes(loss)) "class")
  check_choice(complete_type(type, types), types, arg = arg, call = call)
}

# R's models take the beginning of a `type` for the whole.
complete_type <- function(type, types) {
  at <- if (rlang::is_string(type)) pmatch(type, types) else NA
  if (is.na(at)) type else types[[at]]
}

# The fit's own table, with the fields by which encode_newdata() places rows.
training_table <- function(fit) {
  table <- fit$problem$source
  if (is.null(table$group_ends)) {
    names <- rep(NA_character_, table$row_count)
    table$row_names <- replace(names, table$rows, table$row_names)
  } else {
    table$rows <- table$member_rows
    table$row_names <- rownames(fit$data)
  }
  table
}

fit_outputs <- function(fit, table) {
  model_outputs(fit$problem$loss, fit$w, table, fit$training$baseline)
}

table_row_names <- function(table) {
  table$row_names %||% as.character(seq_len(table$row_count))
}

new_row_names <- function(newdata) {
  rownames(if (rlang::is_bare_list(newdata)) newdata[["x"]] else newdata)
}

# A prediction for each row of the data behind `table`, or NA if it lacks one.
predict_table <- function(fit, table, type) {
  name_predictions(place_predictions(fit, table, type), table$row_names)
}

# The same, without names for the rows.
place_predictions <- function(fit, table, type) {
  classes <- fit$problem$source$classes
  outputs <- fit_outputs(fit, table)
  at <- match(seq_len(table$row_count), table$rows)
  if (type == "class") {
    return(factor(classes, classes)[predicted_classes(outputs)[at]])
  }
  if (type == "response") {
    outputs[] <- head_of(fit$problem$loss)$mean(outputs)
  }
  if (ncol(outputs) == 1) {
    return(outputs[at])
  }
  structure(outputs[at, , drop = FALSE], dimnames = list(NULL, classes))
}

# Joins vectors, factors or matrices, each with a value or a row for each row.
join_pieces <- function(pieces) {
  if (is.matrix(pieces[[1]])) do.call(rbind, pieces) else unlist(pieces)
}

name_predictions <- function(predicted, names) {
  names <- names %||% as.character(seq_len(NROW(predicted)))
  if (is.matrix(predicted)) {
    rownames(predicted) <- names
  } else {
    names(predicted) <- names
  }
  predicted
}

# The mean of `values` for each of the distinct `rows`, in order.
row_means <- function(values, rows) {
  c(rowsum(values, rows) / rowsum(rep(1, length(rows)), rows))
}

# Numbers in the classes, from 1.
predicted_classes <- function(outputs) {
  if (ncol(outputs) == 1) 1 + (outputs[, 1] > 0) else max.col(outputs, "first")
}

model_coefficients <- function(problem, w, baseline) {
  layers <- split_layers(problem$loss, w, problem$geometry$d)
  layers[[1]] <- in_data_units(problem, layers[[1]])
  express <- if (length(layers) == 1) linear_weights else network_weights
  express(problem, layers, baseline)
}

# The weights of units that read standardized rows, one unit in each column, as
# they would be for the columns of the user's data.
in_data_units <- function(problem, weights) {
  source <- problem$source
  weights <- weights / source$scale
  if (has_intercept(problem)) {
    weights[1, ] <- weights[1, ] - colSums(weights * source$center)
  }
  weights
}

linear_weights <- function(problem, layers, baseline) {
  weights <- layers[[1]]
  weights[1, ] <- weights[1, ] + baseline
  encoding <- problem$encoding
  names <- feature_names(problem)
  if (!is.null(encoding)) {
    intercept <- seq_len(encoding$intercept)
    names <- c(names[intercept], encoding$names)
    kept <- c(intercept, encoding$columns + length(intercept))
    weights <- weights[match(seq_along(names), kept), , drop = FALSE]
  }
  if (ncol(weights) == 1) {
    return(stats::setNames(c(weights), names))
  }
  structure(weights, dimnames = list(names, problem$source$classes))
}

network_weights <- function(problem, layers, baseline) {
  last <- length(layers)
  bias <- nrow(layers[[last]])
  layers[[last]][bias, ] <- layers[[last]][bias, ] + baseline
  stats::setNames(unlist(layers), weight_names(problem))
}
