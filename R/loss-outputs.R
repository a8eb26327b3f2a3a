# The outputs of trained `weights` at the rows of a table, with its offset and
# any `baseline` added: a matrix with a row for each row.
model_outputs <- function(loss, weights, table, baseline = NULL) {
  layers <- split_layers(loss, weights, nrow(table$x))
  outputs <- if (length(layers) == 1) {
    table_products(table, layers[[1]])
  } else {
    network_outputs(layers, activations[[loss$activation]], table)
  }
  shifts <- rep(baseline %||% 0, each = nrow(outputs))
  unname(outputs + shifts + (table$offset %||% 0))
}

# A piece of rows at a time, since the hidden units can far outnumber outputs.
network_outputs <- function(layers, activation, table) {
  widths <- vapply(layers, ncol, 1)
  outputs <- matrix(0, ncol(table$x), widths[[length(widths)]])
  for (rows in row_pieces(ncol(table$x), sum(widths))) {
    values <- table_products(table_rows(table, rows), layers[[1]])
    for (layer in layers[-1]) {
      values <- cbind(activation(values), 1) %*% layer
    }
    outputs[rows, ] <- values
  }
  outputs
}

# A matrix for each layer, with a column for each unit. Layers after the first
# end with a row of biases. A linear model is one layer. A network's last layer
# includes any `output_scale`.
split_layers <- function(loss, weights, d) {
  inputs <- c(d, loss$hidden + 1)
  sizes <- inputs * c(loss$hidden, loss$outputs)
  parts <- split(unname(weights), rep(seq_along(sizes), sizes))
  last <- length(parts)
  parts[[last]] <- parts[[last]] * (loss$output_scale %||% 1)
  unname(Map(matrix, parts, inputs))
}
