retrain <- function(..., vary = "data", replicates = 3, seed = 1) {
  prediction_stability(
    ...,
    vary = vary, replicates = replicates, seed = seed, threads = 1
  )
}

# A plain loop over what `retrain()` draws from `count` examples. Its columns
# are the values of `f(examples, seed)`.
plain_loop <- function(count, f, replicates = 3, n = count) {
  seeds <- withr::with_seed(1, sample.int(2^31 - 1, replicates, replace = TRUE))
  unname(sapply(seeds, function(seed) {
    examples <- withr::with_seed(seed, sample.int(count, n, replace = TRUE))
    suppressMessages(suppressWarnings(f(examples, seed)))
  }))
}

# The rows of some groups, with each copy as a `site` of its own.
take_sites <- function(rows, sites) {
  copies <- split(rows, rows$site)[sites]
  do.call(rbind, Map(replace, copies, "site", seq_along(copies)))
}

# A result's draws, with a column for each model.
draws_of <- function(result) {
  draws <- stability_draws(result)
  matrix(draws$prediction, ncol = length(unique(draws$replicate)))
}
