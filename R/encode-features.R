# Builds the engine's d x N table from the `rows` of a numeric matrix, and then
# from `extra`, the replacement's row, if there is one. Returns `x`, `center`,
# `scale` and `geometry`. The table is the only large allocation: `x` is read a
# column at a time, and then a block of rows at a time.
encode_features <- function(x, rows, extra, ..., intercept, standardize, call) {
  names <- column_names(x)
  moments <- vapply(
    seq_len(ncol(x)),
    function(j) {
      column_moments(x[rows, j], extra[j], names[[j]], intercept, call)
    },
    c(center = 0, scale = 0, constant = 0, zero = 0)
  )
  columns <- informative_columns(moments, names, intercept, call)
  names <- c(if (intercept) "(Intercept)", names[columns])
  center <- rlang::rep_named(names, 0)
  scale <- rlang::rep_named(names, 1)
  if (standardize) {
    center[intercept + seq_along(columns)] <- moments["center", columns]
    scale[intercept + seq_along(columns)] <- moments["scale", columns]
  }
  encode <- function(block) {
    examples <- rbind(if (intercept) 1, t(block[, columns, drop = FALSE]))
    (examples - center) / scale
  }

  size <- length(rows) + !is.null(extra)
  table <- matrix(0, length(names), size, dimnames = list(names, NULL))
  squares <- numeric(size)
  block_size <- ceiling(2^16 / max(ncol(x), 1))
  for (first in seq(1, length(rows), by = block_size)) {
    at <- first:min(first + block_size - 1, length(rows))
    block <- encode(x[rows[at], , drop = FALSE])
    table[, at] <- block
    squares[at] <- colSums(block^2)
  }
  if (!is.null(extra)) {
    table[, size] <- encode(t(extra))
    squares[[size]] <- sum(table[, size]^2)
  }
  list(
    x = table, center = center, scale = scale,
    geometry = table_geometry(squares, length(names), call)
  )
}

column_names <- function(x) {
  names <- colnames(x) %||% character(ncol(x))
  blank <- is.na(names) | names == ""
  replace(names, blank, paste0("x", which(blank)))
}

# The centre and scale that scale() would use, and whether the column is
# constant, or all zero, with the replacement's `extra` value included.
column_moments <- function(values, extra, name, intercept, call) {
  ends <- as.double(c(min(values), max(values)))
  size <- max(abs(ends))
  if (!is.finite(size)) {
    check_finite_column(values, name, call)
  }
  # Standardizing would blow a difference in the last bits up to a feature.
  is_flat <- function(ends) max(ends) - min(ends) <= 1e-14 * size
  center <- if (intercept) mean(values) else 0
  scale <- if (!is_flat(ends)) {
    # In units of `size`, so that the squares neither overflow nor vanish.
    size * sqrt(sum((values / size - center / size)^2) / (length(values) - 1))
  } else if (intercept || size == 0) {
    1
  } else {
    size
  }
  c(center, scale, is_flat(c(ends, extra)), all(c(ends, extra) == 0))
}

informative_columns <- function(moments, names, intercept, call) {
  constant <- moments["constant", ] == 1
  if (!intercept) {
    # The user's own column of ones is the model's intercept.
    constant[utils::head(which(constant & !moments["zero", ]), 1)] <- FALSE
  }
  if (all(constant) && !intercept) {
    stop_sgd(
      "data", "The model must have an intercept or a column that is not zero.",
      call = call
    )
  }
  if (any(constant)) {
    inform_sgd(
      "data", "Dropped the constant column{?s} {.var {names[constant]}}."
    )
  }
  which(!constant)
}

# `squares` holds the squared norm of each example.
table_geometry <- function(squares, d, call) {
  row_norm <- sqrt(max(squares))
  if (!isTRUE(row_norm > 1e-100 && row_norm < 1e100)) {
    stop_sgd(
      "data",
      c(
        "The largest norm of a row must be between 1e-100 and 1e100, not
         {signif(row_norm, 3)}.",
        i = "Rescale the columns, or use {.code standardize = TRUE}."
      ),
      call = call
    )
  }
  list(d = as.double(d), row_norm = row_norm, mean_square = mean(squares) / d)
}

check_table_size <- function(rows, columns, call, hint = NULL) {
  check_limit(rows, "rows", "The number of rows", call)
  check_limit(columns, "weights", "The number of columns", call, hint)
  check_limit(
    as.double(rows) * columns, "cells", "Rows times columns", call, hint
  )
}
