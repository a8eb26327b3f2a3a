# From a numeric matrix, dense or sparse, to the engine's table.

# How the columns of a design (see design_rows()) become features, going by its
# rows and by `extra`, the replacement's row if there is one. `columns` numbers
# those of `names` that are kept; `center` and `scale` have an entry for each
# feature, and `dropped_values` for each column that is left out as constant.
learn_features <- function(design, extra, intercept, standardize, call) {
  x <- design$x
  names <- column_names(x)
  moments <- column_moments(x, design$at, extra, intercept, call)
  constant <- moments$constant
  if (!intercept) {
    # The user's own column of ones is the model's intercept.
    constant[utils::head(which(constant & !moments$zero), 1)] <- FALSE
  }
  columns <- which(!constant)
  kept <- c(if (intercept) "(Intercept)", names[columns])
  center <- rlang::rep_named(kept, 0)
  scale <- rlang::rep_named(kept, 1)
  if (standardize) {
    center[intercept + seq_along(columns)] <- moments$center[columns]
    scale[intercept + seq_along(columns)] <- moments$scale[columns]
  }
  list(
    names = names, columns = unname(columns), center = center, scale = scale,
    sparse = is_sparse(x), dropped_values = moments$low[constant]
  )
}

review_features <- function(features, call) {
  if (length(features$center) == 0) {
    stop_sgd(
      "data", "The model must have an intercept or a column that is not zero.",
      call = call
    )
  }
  dropped <- features$names[dropped_columns(features)]
  if (length(dropped)) {
    inform_sgd("data", "Dropped the constant column{?s} {.var {dropped}}.")
  }
}

dropped_columns <- function(encoding) {
  setdiff(seq_along(encoding$names), encoding$columns)
}

# The table, without a response, of a design's rows and then of the one row of
# the design `extra`. It is the only large allocation.
encode_design <- function(encoding, design, extra = NULL) {
  last <- if (!is.null(extra)) as.double(extra$x[extra$at, ])
  table <- if (encoding$sparse) {
    encode_sparse(design$x, design$at, last, encoding)
  } else {
    x <- .Call(ffi_encode, list(
      x = as.matrix(design$x), rows = as.integer(design$at),
      columns = encoding$columns, extra = last[encoding$columns],
      intercept = encoding$intercept, center = encoding$center,
      scale = encoding$scale
    ))
    dimnames(x) <- list(names(encoding$center), NULL)
    list(x = x)
  }
  table$offset <- c(design$offset, extra$offset)
  table
}

column_names <- function(x) {
  names <- colnames(x) %||% character(ncol(x))
  blank <- is.na(names) | names == ""
  replace(names, blank, paste0("x", which(blank)))
}

# For each column, the `center` and `scale` that scale() would use; and whether
# it is `constant`, or all `zero`, with the replacement's `extra` included.
column_moments <- function(x, rows, extra, centered, call) {
  sums <- summarise_columns(x, rows, centered)
  size <- pmax(-sums$low, sums$high)
  for (j in which(is.infinite(size))) {
    check_finite_column(x[rows, j], column_names(x)[[j]], call)
  }
  # Standardizing would blow a difference in the last bits up to a feature.
  is_flat <- function(low, high) high - low <= 1e-14 * size
  scale <- ifelse(
    is_flat(sums$low, sums$high), ifelse(centered | size == 0, 1, size),
    size * sqrt(sums$squares / (length(rows) - 1))
  )
  low <- pmin(sums$low, extra %||% Inf)
  high <- pmax(sums$high, extra %||% -Inf)
  list(
    center = sums$center, scale = scale, constant = is_flat(low, high),
    zero = low == 0 & high == 0, low = low
  )
}

# For each column, its ends, its centre, and the sum of squares about that. The
# last is in units of the larger end, so that it neither overflows nor vanishes.
summarise_columns <- function(x, rows, centered) {
  if (is_sparse(x)) {
    return(summarise_sparse(x, rows, centered))
  }
  sums <- .Call(
    ffi_summarise, list(x = x, rows = as.integer(rows), centered = centered)
  )
  list(
    low = sums[1, ], high = sums[2, ], center = sums[3, ], squares = sums[4, ]
  )
}

check_table_size <- function(rows, columns, call, hint = NULL, sparse = FALSE) {
  check_limit(rows, "rows", "The number of rows", call)
  check_limit(
    columns, weights_limit(sparse), "The number of columns", call, hint
  )
  if (!sparse) {
    check_limit(
      as.double(rows) * columns, "cells", "Rows times columns", call, hint
    )
  }
}
