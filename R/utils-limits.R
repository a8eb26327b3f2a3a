#' Size limits
#'
#' A call past one of these sizes is refused before anything large is
#' allocated, with an error of class `sgdstability_error_limit`.
#'
#' | what | limit |
#' |---|---|
#' | rows, `n` | 10,000,000 |
#' | weights in the model: `d` for a linear one | 100,000 |
#' | cells in a dataset, `n * d` | 250,000,000 |
#' | `steps`, times the batch size | 1e12 |
#' | terms of a formula, with `.` expanded | 5,000 |
#' | recorded steps; in [hitting_times()], times those in `by` | 10,000 |
#' | `replicates` | 1,000,000 |
#' | `twins` | 10,000 |
#' | settings in a grid | 10,000 |
#' | settings times recorded steps | 500,000 |
#' | that, times the measures, in [stability_bounds()] | 400,000 |
#' | `twins` times recorded steps, in [hitting_times()] | 500,000 |
#' | `replicates` times the grid's cells, in [stability_table()] | 10,000,000 |
#' | numbers in a path or in the indices of [coupled_sgd()] | 50,000,000 |
#' | the smaller side of a matrix in [rayleigh_quotient()], or of `A` | 1,000 |
#' | rows of the data when [row_influence()] is given no `rows` | 20,000 |
#'
#' @name sgdstability-limits
NULL

size_limits <- c(
  rows = 1e7,
  weights = 1e5,
  cells = 2.5e8,
  terms = 5e3,
  steps = 1e12,
  records = 1e4,
  replicates = 1e6,
  twins = 1e4,
  settings = 1e4,
  grid_records = 5e5,
  compared = 4e5,
  path = 5e7,
  eigenvalues = 1e3,
  influence = 2e4
)

# `what` is plain text that completes "... is 12, past the limit of 10".
check_limit <- function(size, limit, what, call, hint = NULL) {
  if (size > size_limits[[limit]]) {
    stop_sgd(
      "limit",
      c(
        "{what} is {format_count(size)}, past the limit of
         {format_count(size_limits[[limit]])}.",
        i = if (!is.null(hint)) "{hint}",
        i = "See {.code ?\"sgdstability-limits\"}."
      ),
      call = call
    )
  }
}
