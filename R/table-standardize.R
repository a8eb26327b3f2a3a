# A table as it would be if its columns were standardized on its own rows.
# Standardizing twice is the same as once, so the user's data is not needed.

# The `table`, and the `center` and `scale` that took its columns there. Only
# the `counted` rows decide them. A column that is constant on those rows has an
# infinite scale, and so becomes 0 for every row.
standardize_again <- function(table, intercept, counted = NULL) {
  x <- if (is.null(counted)) table$x else table$x[, counted, drop = FALSE]
  moments <- row_moments(x, table$shift %||% 0, intercept)
  center <- moments$center
  scale <- moments$spread
  scale[!scale > 1e-7 * moments$size] <- Inf
  if (intercept) {
    center[[1]] <- 0
    scale[[1]] <- 1
  }
  if (is_sparse(x)) {
    table$x@x <- table$x@x / scale[table$x@i + 1L]
    table$shift <- if (intercept) (table$shift + center) / scale
  } else {
    table$x <- (table$x - center) / scale
  }
  list(table = table, center = center, scale = scale)
}

# For each row of `x - shift`: its mean if it is to be `centered`, and otherwise
# 0; its `spread` about that; and the `size` beside which a spread is rounding.
row_moments <- function(x, shift, centered) {
  count <- ncol(x)
  if (is_sparse(x)) {
    means <- centered * Matrix::rowMeans(x)
    squares <- pmax(Matrix::rowSums(x^2) - count * means^2, 0)
    size <- abs(means)
  } else {
    means <- centered * .rowMeans(x, nrow(x), count)
    squares <- .rowSums((x - means)^2, nrow(x), count)
    size <- 1e-6 * abs(means)
  }
  list(
    center = unname(means - centered * shift), size = size,
    spread = unname(sqrt(squares / (count - 1)))
  )
}

# The weights `w` of a model of such a table, as they are for the columns from
# before. Only its first `units` read the columns. A matrix holds several
# models.
weights_before <- function(w, again, units) {
  d <- length(again$scale)
  is_first <- seq_len(NROW(w)) <= d * units
  first <- matrix(w[is_first], d) / again$scale
  first[1, ] <- first[1, ] - .colSums(first * again$center, d, ncol(first))
  replace(w, is_first, first)
}
