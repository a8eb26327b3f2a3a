# Rows of a result share replicates: its steps come from the same runs, and its
# settings from the same seed. So their errors are correlated, and a fit across
# rows must know how. Replicates are dealt in turn into batches, which are
# independent, and a result keeps each batch's share of each row's error.
batch_count <- 25

batch_of <- function(replicates) {
  (replicates - 1) %% batch_count + 1
}

# `values` has a column for each of `replicates`; the sums, one for each batch.
sum_by_batch <- function(values, replicates) {
  sums <- matrix(0, nrow(values), batch_count)
  batches <- batch_of(replicates)
  for (i in seq_along(batches)) {
    sums[, batches[[i]]] <- sums[, batches[[i]]] + values[, i]
  }
  sums
}

# A matrix of estimate x batch, whose tcrossprod() is an unbiased estimate of
# their covariance. Batch `k` holds `sizes[k]` replicates.
error_shares <- function(sums, sizes) {
  shares <- sizes / sum(sizes)
  deviations <- sums / sum(sizes) - outer(rowSums(sums) / sum(sizes), shares)
  deviations / sqrt(1 - sum(shares^2))
}

# What a result keeps of one setting and measure: columns over the steps.
keep_error_shares <- function(moments, measure) {
  rows <- measure_rows(moments, measure)
  cells <- rows + nrow(moments$mean) * (seq_along(rows) - 1)
  sizes <- tabulate(batch_of(seq_len(moments$count)), batch_count)
  shares <- error_shares(moments$batch_sums[cells, , drop = FALSE], sizes)
  c(
    measure_moments(moments, measure)[c("estimate", "std_error")],
    stats::setNames(split(shares, col(shares)), batch_names())
  )
}

batch_names <- function() {
  paste0("batch_", seq_len(batch_count))
}

# The error shares of each row of `x`, found by its numbers, so in any order.
# They are NA for a row that was edited, or that `record` is not about.
stored_error_shares <- function(x, record) {
  parts <- record$error_shares
  if (length(parts) == 0) {
    return(matrix(NA_real_, nrow(x), batch_count))
  }
  stored <- bind_parts(parts, names(parts[[1]]))
  key <- function(rows) complex(0, rows$estimate, rows$std_error)
  as.matrix(stored[batch_names()])[match(key(x), key(stored)), , drop = FALSE]
}
