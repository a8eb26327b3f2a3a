# Each row's loss and its derivatives in the outputs, before any row weight.
# `outputs` has a row for each of `y`, and a column for each of K outputs.
row_losses <- function(loss, outputs, y) {
  head_of(loss)$values(loss, outputs, y, order = 0)
}

# A vector if K is 1, and otherwise a matrix like `outputs`.
row_slopes <- function(loss, outputs, y) {
  head_of(loss)$values(loss, outputs, y, order = 1)
}

# A vector if K is 1, and otherwise an array of row x K x K. NULL for the hinge
# and for a loss that is an R function. A formula's has no term for its kinks.
row_curvatures <- function(loss, outputs, y) {
  head_of(loss)$values(loss, outputs, y, order = 2)
}

engine_values <- function(loss, outputs, y, order) {
  storage.mode(outputs) <- "double"
  job <- list(outputs = outputs, y = as.double(y), order = order)
  values <- .Call(ffi_head_values, c(job, engine_head(loss)))
  if (order > 0 && loss$outputs > 1) {
    dim(values) <- c(length(y), rep(loss$outputs, order))
  }
  values
}

user_values <- function(loss, outputs, y, order) {
  part <- c("value", "gradient", "curvature")[[order + 1]]
  if (part != "curvature" || is_formula_loss(loss)) {
    evaluate_loss(loss, part, c(outputs), y, NULL)
  }
}

# What the engine needs to call a loss's head, without its model.
engine_head <- function(loss) {
  head <- list(
    model = "linear", head = loss$head, response = loss$response,
    outputs = loss$outputs, parameters = as.double(unlist(loss$parameters)),
    value = loss$value, gradient = loss$gradient
  )
  if (is_formula_loss(loss)) {
    parts <- rlang::set_names(c("value", "gradient"))
    head$programs <- lapply(parts, loss_program, loss = loss)
  }
  kernel <- choose_kernel(getOption("sgdstability.simd"), NULL)
  list(kernel = kernel, loss = head)
}
