# Which rows of the linear method get a real twin. `estimates` are the backward
# pass's, whose `leverage` and `reach` src/engine/adjoint.h describes. Twins are
# trained 31 at a time, so they are chosen in whole blocks.

block_twins <- 31
fewest_confirmed <- 2 * block_twins

# An estimate falls short by a share of about the row's leverage. Past this it
# can be short by any factor: a row that alone has some level of a factor is
# fitted whatever its weight, so that its derivative is 0.
most_leverage <- 0.5

# The rows that first order cannot judge, the largest of the others, and then a
# block of those that hurt most. `n` examples are trained on.
rows_to_confirm <- function(estimates, n) {
  levered <- which(is_levered(estimates))
  # As much work as twins for all of 5,000 rows, so that time stays linear.
  affordable <- max(2 * fewest_confirmed, 5000^2 %/% n)
  levered <- utils::head(levered[order(-estimates$reach[levered])], affordable)
  others <- 1.5 * block_twins
  count <- block_twins * ceiling((length(levered) + others) / block_twins)
  largest <- order(-likely_divergence(estimates), na.last = FALSE)
  chosen <- utils::head(union(levered, largest), count)
  harmful <- setdiff(order(estimates$test_loss_change %||% numeric()), chosen)
  c(chosen, utils::head(harmful, block_twins))
}

# The rows with no twin that could still be among the top 20, if they were as
# far underestimated as any row that had one.
runners_up <- function(estimates, rows) {
  likely <- likely_divergence(estimates)
  shortfalls <- (rows$divergence / likely)[rows$confirmed & !is_levered(rows)]
  likely <- likely * max(1, shortfalls[is.finite(shortfalls)])
  twentieth <- sort(rows$divergence[rows$confirmed], decreasing = TRUE)[20]
  close <- which(!rows$confirmed & likely > twentieth)
  utils::head(close[order(-likely[close])], fewest_confirmed)
}

is_levered <- function(estimates) {
  is.finite(estimates$reach) & (estimates$leverage > most_leverage) %in% TRUE
}

# The high end of what a row's twin is likely to show.
likely_divergence <- function(estimates) {
  ifelse(
    is_levered(estimates),
    estimates$reach, estimates$divergence / (1 - estimates$leverage)
  )
}
