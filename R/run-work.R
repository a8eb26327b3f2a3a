# The count of work, for every budget. Work is counted and never timed, so that
# a seed gives one result everywhere. The unit is a rough nanosecond.

# The work of one block of `plan` at one visited row. A stepper that does not
# keep to a sparse row's stored values touches every weight.
visit_work <- function(problem, plan) {
  loss <- problem$loss
  d <- problem$geometry$d
  per_weight <- switch(describe_plan(plan)$stepper,
    sparse = 20 * stored_per_row(problem$source) / d,
    layered = 3 + 20 / plan$batch_rows,
    4
  )
  units <- sum(loss$hidden, loss$outputs)
  count_weights(loss, d) * per_weight + 40 * units + 2000 * plan$calls_r
}

# The work of one block with no twins, in one epoch.
epoch_work <- function(problem, setting) {
  plan <- new_plan(problem, setting, 0L, "weights", lanes = "alone")
  setting$n * visit_work(problem, plan)
}

# What the search of a fit may spend.
search_work <- 1e9

# The `wanted` rows of most `priority`, for about as much work as twins for all
# of 5,000 rows, so that time stays linear.
affordable_twins <- function(wanted, priority, n) {
  most <- max(2 * fewest_confirmed(), 5000^2 %/% n)
  utils::head(wanted[order(-priority[wanted])], most)
}
