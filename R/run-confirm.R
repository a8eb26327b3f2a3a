# Which rows of the linear method get a real twin. `estimates` are the backward
# pass's, whose `leverage` and `reach` adjoint_state.h describes. Twins are
# trained a block at a time, so they are chosen in whole blocks.

fewest_confirmed <- function() 2 * block_twins

# Rows above this leverage need a twin. A first-order estimate is too low by a
# share of about the row's leverage. That can be put right while it is small,
# but near leverage 1 the estimate is useless. For example, the only row with
# some level of a factor is fitted exactly whatever its weight, so first order
# sees no effect of skipping it.
most_leverage <- 0.5

# A softmax row's leverage is summed over the classes' K - 1 directions, and its
# gradient lies along one. So the leverage that matters is between 1 / (K - 1)
# of the sum and all of it, and in practice near their geometric mean. This is
# the number to divide the sum by.
leverage_spread <- function(loss) {
  sqrt(max(1, loss$outputs - 1))
}

# A sum near 1 may be one direction's alone, so in choosing twins it is divided
# by at most this, which leaves it above `most_leverage`.
most_leverage_spread <- 1.8

# The rows that first order cannot judge, the largest of the others, and then a
# block each of those that hurt most and that move the target most. `n` examples
# are trained on.
rows_to_confirm <- function(estimates, n) {
  levered <- which(is_levered(estimates))
  levered <- affordable_twins(levered, estimates$reach, n)
  others <- 1.5 * block_twins
  count <- block_twins * ceiling((length(levered) + others) / block_twins)
  largest <- order(-likely_divergence(estimates), na.last = FALSE)
  chosen <- utils::head(union(levered, largest), count)
  add_block <- function(chosen, key) {
    c(chosen, utils::head(setdiff(order(key), chosen), block_twins))
  }
  chosen <- add_block(chosen, estimates$test_loss_change %||% numeric())
  add_block(chosen, -abs(estimates$target_change %||% numeric()))
}

# The rows with no twin that could still be among the top 20, if they were as
# far underestimated as any row that had one, or as `noise` allows.
runners_up <- function(estimates, rows, n, noise) {
  likely <- likely_divergence(estimates)
  ratios <- (rows$divergence / likely)[rows$confirmed & !is_levered(rows)]
  likely <- likely * max(1 + 3 * noise, ratios[is.finite(ratios)])
  twentieth <- sort(rows$divergence[rows$confirmed], decreasing = TRUE)[20]
  affordable_twins(which(!rows$confirmed & likely > twentieth), likely, n)
}

# The relative error of a divergence that is measured along random directions.
direction_noise <- function(problem, replicates) {
  is_exact <- count_weights(problem$loss, problem$geometry$d) <= block_twins
  if (is_exact) 0 else 1 / sqrt(2 * block_twins * replicates)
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
