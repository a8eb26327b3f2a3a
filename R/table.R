# Reading a table, whatever its storage. Nothing here copies all of a dense
# table or expands a sparse one. docs/architecture.md describes the fields.
#
# A *row* of the data is a column of `x`. An *example* is a group of rows or,
# in a table without groups, one row.

is_sparse <- function(x) {
  isS4(x) && inherits(load_class(x), "sparseMatrix")
}

# readRDS() does not load the package of an S4 class, and until something does,
# even nrow() is wrong for it.
load_class <- function(x) {
  if (isS4(x)) {
    requireNamespace(attr(class(x), "package") %||% "methods", quietly = TRUE)
  }
  invisible(x)
}

# The table of some rows, without groups.
table_rows <- function(table, rows) {
  part <- list(x = table$x[, rows, drop = FALSE])
  part$y <- table$y[rows]
  part$shift <- table$shift
  part$weights <- table$weights[rows]
  part$offset <- table$offset[rows]
  part
}

# The table of some examples.
table_examples <- function(table, examples) {
  part <- table_rows(table, example_rows(table, examples))
  if (!is.null(table$group_ends)) {
    part$group_ends <- cumsum(example_sizes(table)[examples])
  }
  part
}

# Some rows, as the columns of a base matrix.
dense_rows <- function(table, rows) {
  if (is.matrix(table$x) && identical(rows, seq_len(ncol(table$x)))) {
    return(table$x)
  }
  as.matrix(table$x[, rows, drop = FALSE]) - (table$shift %||% 0)
}

stored_per_row <- function(table) {
  length(table$x@x) / ncol(table$x)
}

example_count <- function(table) {
  length(table$group_ends %||% table$y)
}

example_sizes <- function(table) {
  if (is.null(table$group_ends)) {
    return(rep.int(1L, length(table$y)))
  }
  diff(c(0L, table$group_ends))
}

example_rows <- function(table, examples) {
  if (is.null(table$group_ends)) {
    return(examples)
  }
  sizes <- example_sizes(table)[examples]
  sequence(sizes, from = table$group_ends[examples] - sizes + 1L)
}

# The example to which each row belongs.
row_examples <- function(table) {
  rep(seq_len(example_count(table)), example_sizes(table))
}

# What each row's own loss counts for in the mean loss of the table.
row_shares <- function(table) {
  if (is.null(table$group_ends)) {
    count <- length(table$y)
    return(rep_len((table$weights %||% 1) / count, count))
  }
  sizes <- example_sizes(table)
  (table$weights %||% 1) / rep(sizes, sizes) / length(sizes)
}

# For each example, the weighted mean of `values`, which has one for each row,
# or a row for each.
example_means <- function(table, values) {
  if (is.null(table$group_ends)) {
    return(values * (table$weights %||% 1))
  }
  values <- values * row_shares(table) * example_count(table)
  means <- unname(rowsum(values, row_examples(table), reorder = FALSE))
  if (is.matrix(values)) means else c(means)
}

# x_i'w for each row i and each column of `w`, as a matrix. The offset is not
# added.
table_products <- function(table, w) {
  if (!is_sparse(table$x)) {
    return(crossprod(table$x, w))
  }
  products <- as.matrix(Matrix::crossprod(table$x, w))
  shifts <- colSums(as.matrix(w) * (table$shift %||% 0))
  products - rep(shifts, each = nrow(products))
}

# The sum of v_i x_i over the rows, for each column of `v`, as a matrix.
table_sums <- function(table, v) {
  sums <- as.matrix(table$x %*% v)
  if (is.null(table$shift)) {
    return(sums)
  }
  sums - outer(table$shift, colSums(as.matrix(v)))
}

# The sum of v_i x_i x_i' over the rows. No v_i may be negative, but by
# rounding.
table_gram <- function(table, v) {
  d <- nrow(table$x)
  roots <- sqrt(abs(v))
  if (is_sparse(table$x)) {
    shift <- table$shift %||% numeric(d)
    scaled <- table$x %*% Matrix::Diagonal(x = roots)
    sums <- as.vector(scaled %*% roots)
    cross <- outer(shift, sums - shift * sum(roots^2) / 2)
    return(unname(as.matrix(Matrix::tcrossprod(scaled)) - cross - t(cross)))
  }
  gram <- 0
  for (rows in row_pieces(length(v), d, 2^18)) {
    gram <- gram +
      tcrossprod(dense_rows(table, rows) * rep(roots[rows], each = d))
  }
  gram
}

# The squared norm of each row.
row_squares <- function(table) {
  x <- table$x
  if (is_sparse(x)) {
    shift <- unname(table$shift) %||% numeric(nrow(x))
    x@x <- x@x * (x@x - 2 * shift[x@i + 1L])
    # Rounded, so that rows which tie in the dense copy tie here too.
    return(signif(pmax(unname(Matrix::colSums(x)) + sum(shift^2), 0), 13))
  }
  .Call(ffi_squares, x)
}

# The sum of squares of each column of the data.
column_squares <- function(table) {
  if (!is_sparse(table$x)) {
    x <- table$x
    pieces <- lapply(row_pieces(ncol(x), nrow(x)), function(rows) {
      rowSums(x[, rows, drop = FALSE]^2)
    })
    return(Reduce(`+`, pieces))
  }
  shift <- table$shift %||% 0
  Matrix::rowSums(table$x^2) +
    shift * (ncol(table$x) * shift - 2 * Matrix::rowSums(table$x))
}

# 1 to `count`, cut into runs of rows that are cheap to copy.
row_pieces <- function(count, width, cells = 2^16) {
  size <- ceiling(cells / max(width, 1))
  lapply(seq_len(ceiling(count / size)) - 1, function(before) {
    (before * size + 1):min((before + 1) * size, count)
  })
}

# The mean size of the user's groups, which is 1 without any.
rows_per_example <- function(source) {
  if (is.null(source$member_rows)) {
    return(1)
  }
  length(source$member_rows) / length(source$rows)
}

# The example that holds each of the user's `rows`, or NA if it was dropped.
example_positions <- function(source, rows) {
  row_examples(source)[match(rows, source$member_rows %||% source$rows)]
}

example_unit <- function(table) {
  if (is.null(table$group_ends)) "row" else "group"
}

# Whether some row of the user's stands for several examples.
has_counts <- function(table) anyDuplicated(table[["rows"]]) > 0

# At `most` of the rows 1 to `count`, evenly spaced.
spread_rows <- function(count, most) {
  round(seq(1, count, length.out = min(count, most)))
}
