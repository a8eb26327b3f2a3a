# The outputs of trained `weights` at the rows of a table, with its offset and
# any `baseline` added: a matrix with a row for each row.
model_outputs <- function(loss, weights, table, baseline = NULL) {
  layers <- split_layers(loss, weights, nrow(table$x))
  outputs <- table_products(table, layers[[1]])
  for (layer in layers[-1]) {
    units <- activations[[loss$activation]](outputs)
    outputs <- cbind(units, rep(1, nrow(units))) %*% layer
  }
  shifts <- rep(baseline %||% 0, each = nrow(outputs))
  unname(outputs + shifts + (table$offset %||% 0))
}

# A matrix for each layer, with a column for each unit. Layers after the first
# end with a row of biases. A linear model is one layer.
split_layers <- function(loss, weights, d) {
  inputs <- c(d, loss$hidden + 1)
  sizes <- inputs * c(loss$hidden, loss$outputs)
  parts <- split(unname(weights), rep(seq_along(sizes), sizes))
  unname(Map(matrix, parts, inputs))
}
