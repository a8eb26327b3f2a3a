# Sparse matrices. Centring would fill them in, so a sparse table stores its
# entries scaled, and each row is the stored one minus `shift`.

# Any sparse storage, or a base matrix, as a dgCMatrix.
as_compressed <- function(x) {
  loadNamespace("Matrix")
  Reduce(methods::as, c("CsparseMatrix", "generalMatrix", "dMatrix"), x)
}

# summarise_columns(), from the stored values alone.
summarise_sparse <- function(x, rows, centered) {
  x <- x[rows, , drop = FALSE]
  stored <- diff(x@p)
  column <- rep(seq_along(stored), stored)
  zeros <- length(rows) - stored
  last_of <- function(order) {
    replace(numeric(ncol(x)), column[order], x@x[order])
  }
  rising <- order(x@x)
  low <- pmin(last_of(rev(rising)), ifelse(zeros > 0, 0, Inf))
  high <- pmax(last_of(rising), ifelse(zeros > 0, 0, -Inf))
  size <- ifelse(low == 0 & high == 0, 1, pmax(-low, high))
  x@x <- x@x / size[column]
  middle <- centered * unname(Matrix::colMeans(x))
  x@x <- (x@x - middle[column])^2
  list(
    low = low, high = high, center = size * middle,
    squares = unname(Matrix::colSums(x)) + zeros * middle^2
  )
}

# encode_design() for a sparse table.
encode_sparse <- function(x, rows, extra, encoding) {
  x <- as_compressed(x)[rows, encoding$columns, drop = FALSE]
  if (!is.null(extra)) {
    x <- rbind(x, extra[encoding$columns])
  }
  if (encoding$intercept) {
    x <- cbind(matrix(1, nrow(x), 1), x)
  }
  center <- unname(encoding$center)
  scale <- unname(encoding$scale)
  # A large shift would cancel the stored value's digits. Only a column that is
  # over half full has one, so it costs little to centre that column outright.
  full <- which(abs(center) > scale)
  if (length(full)) {
    x <- x - Matrix::sparseMatrix(
      rep(seq_len(nrow(x)), length(full)), rep(full, each = nrow(x)),
      x = rep(center[full], each = nrow(x)), dims = dim(x)
    )
    center[full] <- 0
  }
  x <- Matrix::t(x)
  x@x <- x@x / scale[x@i + 1L]
  dimnames(x) <- list(names(encoding$center), NULL)
  c(list(x = x), if (any(center != 0)) list(shift = center / scale))
}
