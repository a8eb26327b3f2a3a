# The engine's seed. R's generator is used only when the user gives none.
resolve_seed <- function(seed, call = caller_env()) {
  largest <- .Machine$integer.max
  if (is.null(seed)) {
    return(sample.int(largest, 1))
  }
  as.integer(check_count(seed, min = -largest, max = largest, call = call))
}
