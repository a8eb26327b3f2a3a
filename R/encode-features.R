# From a numeric matrix, dense or sparse, to the engine's table.

# How the columns of `x` become features, going by its `rows` and by `extra`,
# the replacement's row if there is one. `columns` numbers those of `names` that
# are kept; `center` and `scale` have an entry for each feature.
fit_features <- function(x, rows, extra, ..., intercept, standardize, call) {
  names <- column_names(x)
  read <- if (is_sparse(x)) stored_values(x, rows) else function(j) x[rows, j]
  moments <- vapply(
    seq_along(names),
    function(j) {
      column_moments(
        read(j), length(rows), extra[j], names[[j]], intercept, call
      )
    },
    c(center = 0, scale = 0, constant = 0, zero = 0)
  )
  columns <- informative_columns(moments, names, intercept, call)
  kept <- c(if (intercept) "(Intercept)", names[columns])
  center <- rlang::rep_named(kept, 0)
  scale <- rlang::rep_named(kept, 1)
  if (standardize) {
    center[intercept + seq_along(columns)] <- moments["center", columns]
    scale[intercept + seq_along(columns)] <- moments["scale", columns]
  }
  list(
    names = names, columns = unname(columns), intercept = intercept,
    center = center, scale = scale, sparse = is_sparse(x)
  )
}

# The table, without a response, of the `rows` of `x` and then of `extra`. It is
# the only large allocation: `x` is read a block of rows at a time.
encode_features <- function(x, rows, extra, encoding) {
  if (encoding$sparse) {
    return(encode_sparse(x, rows, extra, encoding))
  }
  encode <- function(block) {
    block <- t(as.matrix(block[, encoding$columns, drop = FALSE]))
    (rbind(if (encoding$intercept) 1, block) - encoding$center) / encoding$scale
  }
  names <- names(encoding$center)
  size <- length(rows) + !is.null(extra)
  table <- matrix(0, length(names), size, dimnames = list(names, NULL))
  for (at in row_blocks(length(rows), ncol(x))) {
    table[, at] <- encode(x[rows[at], , drop = FALSE])
  }
  if (!is.null(extra)) {
    table[, size] <- encode(t(extra))
  }
  list(x = table)
}

column_names <- function(x) {
  names <- colnames(x) %||% character(ncol(x))
  blank <- is.na(names) | names == ""
  replace(names, blank, paste0("x", which(blank)))
}

# The centre and scale that scale() would use for `values` and as many zeros as
# make up `count`; and whether the column is constant, or all zero, with the
# replacement's `extra` value included.
column_moments <- function(values, count, extra, name, intercept, call) {
  zeros <- count - length(values)
  unstored <- if (zeros > 0) 0
  ends <- as.double(c(min(values, unstored), max(values, unstored)))
  size <- max(abs(ends))
  if (!is.finite(size)) {
    check_finite_column(values, name, call)
  }
  # Standardizing would blow a difference in the last bits up to a feature.
  is_flat <- function(ends) max(ends) - min(ends) <= 1e-14 * size
  share <- length(values) / count
  center <- if (intercept && size > 0) mean(values) * share else 0
  scale <- if (!is_flat(ends)) {
    # In units of `size`, so that the squares neither overflow nor vanish.
    squares <- sum((values / size - center / size)^2, zeros * (center / size)^2)
    size * sqrt(squares / (count - 1))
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

check_table_size <- function(rows, columns, call, hint = NULL, sparse = FALSE) {
  check_limit(rows, "rows", "The number of rows", call)
  check_limit(columns, "weights", "The number of columns", call, hint)
  if (!sparse) {
    check_limit(
      as.double(rows) * columns, "cells", "Rows times columns", call, hint
    )
  }
}
