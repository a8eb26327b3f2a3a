# The points z over which `stability` takes its maximum, as a table. They depend
# on the problem and the seed alone, so all replicates and settings share them.
choose_probes <- function(problem, seed) {
  table <- source_of(problem$source)$probe_pool(problem, seed)
  ranked <- table$probe_rows %||% rank_probes(table)
  chosen <- unique(c(unlist(twin_rows(problem$source)), ranked))
  table_rows(table, utils::head(chosen, most_probes))
}

# The longest rows, the most extreme responses, and then an even spread.
rank_probes <- function(table) {
  count <- length(table$y)
  if (count <= most_probes) {
    return(seq_len(count))
  }
  lengths <- row_squares(table) * (table$weights %||% 1)
  c(
    order(lengths, decreasing = TRUE)[1:48],
    order(abs(table$y - mean(table$y)), decreasing = TRUE)[1:16],
    round(seq(1, count, length.out = 64)),
    seq_len(most_probes)
  )
}
