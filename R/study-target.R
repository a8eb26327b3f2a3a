# The `target` of row_influence() as the engine takes it, with a `label`. A
# coefficient is a `direction` in the weights. A prediction is one `output` at a
# `row`, which encodes `newdata`; `base_outputs(table)` gives those of the model
# trained on all rows.
resolve_target <- function(target, problem, base_outputs, call) {
  if (is.null(target)) {
    return(NULL)
  }
  if (!model_of(problem$loss)$has_outputs) {
    stop_sgd(
      "argument",
      "{.arg target} needs a model that has coefficients and makes predictions,
       not {.val {problem$label}}.",
      call = call
    )
  }
  if (is.character(target) && length(target) == 1) {
    at <- check_coefficient_names(target, weight_names(problem), "target", call)
    check_unscaled(problem, at, call)
    return(list(
      direction = coefficient_direction(problem, at),
      label = paste("the coefficient of", target)
    ))
  }
  row <- target_row(target, problem, call)
  target <-
    list(row = row, newdata = target, output = 1, label = "the prediction")
  if (problem$loss$outputs > 1) {
    target$output <- followed_outputs(base_outputs(row))
    class <- problem$source$classes[[target$output]]
    target$label <- paste("the chance of", class)
  }
  target
}

# The output whose prediction stands for each row: with two classes the positive
# one's, and with more that of the class predicted.
followed_outputs <- function(outputs) {
  if (ncol(outputs) > 2) max.col(outputs, "first") else ncol(outputs)
}

# The positions of the `wanted` among the coefficients' `names`. A factor `q`
# with a level 2 and a column `q2` both make a coefficient called "q2".
check_coefficient_names <- function(wanted, names, arg, call) {
  at <- match(wanted, names)
  unclear <- intersect(wanted, names[duplicated(names)])
  if (length(unclear)) {
    stop_sgd(
      "argument",
      c(
        "{.arg {arg}} must name one coefficient, but several are called
         {.val {unclear}}.",
        i = "Rename a column, and fit again."
      ),
      call = call
    )
  }
  if (anyNA(at)) {
    stop_sgd(
      "argument",
      c(
        "{.arg {arg}} must name a coefficient that was estimated, not
         {.val {wanted[is.na(at)]}}.",
        i = "The coefficients are {.val {names}}."
      ),
      call = call
    )
  }
  at
}

# A fit multiplies a network's last layer by the spread of the response.
check_unscaled <- function(problem, at, call) {
  loss <- problem$loss
  from_end <- count_weights(loss, problem$geometry$d) - at
  if (!is.null(loss$output_scale) && from_end <= utils::tail(loss$hidden, 1)) {
    stop_sgd(
      "argument",
      c(
        "{.arg target} cannot be a weight of this network's last layer.",
        i = "Give a row of new data, to follow its prediction."
      ),
      call = call
    )
  }
}

# The weight `at`, in the data's units, as a weighted sum of all the weights.
# Only the first layer reads the standardized columns.
coefficient_direction <- function(problem, at) {
  d <- problem$geometry$d
  source <- problem$source
  direction <- replace(numeric(count_weights(problem$loss, d)), at, 1)
  units <- c(problem$loss$hidden, problem$loss$outputs)[[1]]
  if (at <= d * units && !is.null(source$scale)) {
    unit <- (at - 1) %/% d * d + seq_len(d)
    if (at == unit[[1]] && has_intercept(problem)) {
      direction[unit] <- direction[unit] - source$center
    }
    direction[unit] <- direction[unit] / source$scale
  }
  direction
}

target_row <- function(target, problem, call) {
  refuse <- function(what) {
    stop_sgd(
      "argument",
      c(
        "{.arg target} must be the name of one coefficient, or one complete row
         of new data, not {what}.",
        i = "The coefficients are {.val {weight_names(problem)}}."
      ),
      call = call
    )
  }
  has_formula <- !is.null(problem$encoding$terms)
  if (is.character(target) || (has_formula && is.vector(target, "numeric"))) {
    refuse(describe_value(target))
  }
  table <- encode_newdata(problem, target, arg = "target", call = call)
  if (table$row_count != 1) {
    refuse(paste(format_count(table$row_count), "rows"))
  }
  if (length(table$rows) == 0) {
    refuse("a row that cannot be predicted")
  }
  replace(table_rows(table, 1), "y", 0)
}
