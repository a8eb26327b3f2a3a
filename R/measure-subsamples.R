# Rows of a result share replicates: its steps come from the same runs, and its
# settings from the same seed. So their errors are correlated, and a fit across
# rows must know how. Replicates are dealt in turn into independent subsamples,
# and a result keeps each subsample's share of each row's error.
subsample_count <- 25

subsample_of <- function(replicates) {
  (replicates - 1) %% subsample_count + 1
}

# The sums for each subsample, as columns. The last index of `values` is over
# `replicates`, which are consecutive.
sum_by_subsample <- function(values, replicates) {
  size <- length(values) / length(replicates)
  before <- subsample_of(min(replicates)) - 1
  after <- subsample_count - subsample_of(max(replicates))
  rounds <- c(numeric(size * before), values, numeric(size * after))
  cells <- size * subsample_count
  matrix(.rowSums(rounds, cells, length(rounds) / cells), size)
}

# A matrix of estimate x subsample, whose tcrossprod() is an unbiased estimate
# of their covariance. Subsample `k` holds `sizes[k]` replicates.
error_shares <- function(sums, sizes) {
  shares <- sizes / sum(sizes)
  deviations <- sums / sum(sizes) - outer(rowSums(sums) / sum(sizes), shares)
  deviations / sqrt(1 - sum(shares^2))
}

# What a result keeps of one setting and measure: columns over the steps.
keep_error_shares <- function(measure, moments, sums) {
  rows <- measure_rows(moments, measure)
  cells <- rows + nrow(moments$mean) * (seq_along(rows) - 1)
  sizes <- tabulate(subsample_of(seq_len(moments$count)), subsample_count)
  shares <- error_shares(sums[cells, , drop = FALSE], sizes)
  estimates <- measure_moments(moments, measure)[c("estimate", "std_error")]
  stats::setNames(c(estimates, split(shares, col(shares))), share_names())
}

share_names <- function() {
  c("estimate", "std_error", paste0("s", seq_len(subsample_count)))
}
