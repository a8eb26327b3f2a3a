# Running means and spreads across replicates, entry by entry. `spread` is the
# root of the summed squared deviations; the squares themselves would overflow
# under Theorem 9. `nonfinite` counts the replicates that are not finite.

# `values` has a column for each replicate.
new_moments <- function(values) {
  mean <- rowMeans(values)
  spread <- sqrt(rowSums((values - mean)^2))
  # Squares that may have left the range of a double are scaled first.
  far <- which(!(spread > 1e-140 & spread < 1e140))
  deviations <- values[far, , drop = FALSE] - mean[far]
  scale <- pmax(rowMeans(abs(deviations)), .Machine$double.xmin)
  spread[far] <- scale * sqrt(rowSums((deviations / scale)^2))
  nonfinite <- numeric(nrow(values))
  suspect <- !is.finite(mean)
  nonfinite[suspect] <- rowSums(!is.finite(values[suspect, , drop = FALSE]))
  list(
    count = ncol(values), mean = mean, spread = spread, nonfinite = nonfinite
  )
}

# The same for an array of number x recorded step x replicate, in its shape.
array_moments <- function(values) {
  shape <- dim(values)[1:2]
  moments <- new_moments(matrix(values, nrow = prod(shape)))
  entries <- setdiff(names(moments), "count")
  moments[entries] <- lapply(
    moments[entries], array,
    dim = shape, dimnames = list(rownames(values), NULL)
  )
  moments
}

# The pairwise update of Chan, Golub and LeVeque (1983).
merge_moments <- function(a, b) {
  if (is.null(a)) {
    return(b)
  }
  count <- a$count + b$count
  gap <- b$mean - a$mean
  list(
    count = count,
    mean = a$mean + gap * (b$count / count),
    spread = hypot(
      hypot(a$spread, b$spread), gap * sqrt(a$count / count * b$count)
    ),
    nonfinite = a$nonfinite + b$nonfinite
  )
}

# One replicate, or a non-finite one, says nothing about the error.
standard_errors <- function(moments) {
  errors <- moments$spread / sqrt(moments$count * (moments$count - 1))
  errors[moments$count == 1 | moments$nonfinite > 0] <- NA
  errors
}
