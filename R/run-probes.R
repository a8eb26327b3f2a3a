most_probes <- 128

# The points z over which `stability` takes its maximum, as a table. They depend
# on the problem and the seed alone, so all replicates and settings share them.
choose_probes <- function(problem, seed) {
  table <- source_of(problem$source)$probe_pool(problem, seed)
  chosen <- unique(c(unlist(twin_rows(problem$source)), rank_probes(table)))
  table_rows(table, utils::head(chosen, most_probes))
}

# The longest rows, the most extreme responses, and then an even spread.
rank_probes <- function(table) {
  count <- length(table$y)
  if (count <= most_probes) {
    return(seq_len(count))
  }
  c(
    order(squared_norms(table$x), decreasing = TRUE)[1:48],
    order(abs(table$y - mean(table$y)), decreasing = TRUE)[1:16],
    round(seq(1, count, length.out = 64)),
    seq_len(most_probes)
  )
}

# In blocks of columns, so that no second copy of the data is made.
squared_norms <- function(x) {
  width <- ceiling(1e5 / nrow(x))
  unlist(lapply(seq(1, ncol(x), by = width), function(first) {
    colSums(x[, first:min(first + width - 1, ncol(x)), drop = FALSE]^2)
  }))
}
