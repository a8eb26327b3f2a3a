#' Size limits
#'
#' A call past one of these sizes is refused before anything large is
#' allocated, with an error of class `sgdstability_error_limit`. The `curvature`
#' bound is just left out, unless you asked for it by name.
#'
#' @eval document_limits()
#' @name sgdstability-limits
NULL

# Each limit, and the sizes that are held to it, in the words of the help page.
size_limits <- list(
  rows = list(1e7, c(
    "rows, `n`", "the sum of `counts`",
    "`replicates` times the grid's cells, in [stability_table()]"
  )),
  weights = list(1e5, "weights in the model: `d` for a linear one"),
  sparse_weights = list(1e6, c(
    "weights in a model of a sparse matrix, at about 1 kB each a thread",
    "the length of a vector that a compiled formula builds"
  )),
  cells = list(2.5e8, c(
    "cells, `n * d`, in a dense dataset, or in any for [rayleigh_quotient()]",
    "stored entries of a sparse matrix, with one a row for the intercept",
    "`replicates` times the weights or predictions of a retrained model",
    "examples times weights, in [confint()][vcov.sgd_fit]",
    "numbers in a compiled formula's working memory"
  )),
  covariance = list(5e3, "coefficients in [vcov()][vcov.sgd_fit]"),
  steps = list(1e12, "`steps`, times the batch size"),
  searched_steps = list(1e5, "`steps`, in [worst_loss()]"),
  terms = list(5e3, "terms of a formula, with `.` expanded"),
  operations = list(2e3, "operations in a formula that is compiled"),
  draws = list(2e7, "lines of [stability_draws()]"),
  records = list(
    1e4, "recorded steps; in [hitting_times()], times those in `by`"
  ),
  replicates = list(1e6, "`replicates`"),
  twins = list(1e4, "`twins`"),
  settings = list(1e4, "settings in a grid"),
  grid_records = list(5e5, c(
    "settings times recorded steps",
    "`twins` times recorded steps, in [hitting_times()]",
    "there too, settings times recorded steps times those in `by`"
  )),
  compared = list(
    4e5, "settings times recorded steps times measures, in [stability_bounds()]"
  ),
  path = list(5e7, "numbers in a path or in the indices of [coupled_sgd()]"),
  swept_steps = list(
    2e6, "`steps` of the `curvature` bound, which stores 100 bytes for each"
  ),
  swept_weights = list(500, "weights in the model, for the `curvature` bound"),
  eigenvalues = list(
    1e3, "the smaller side of a matrix in [rayleigh_quotient()], or of `A`"
  ),
  influence = list(
    2e4, "rows that each get a twin, when [row_influence()] is given no `rows`"
  )
)

limit_of <- function(name) {
  size_limits[[name]][[1]]
}

weights_limit <- function(sparse) {
  if (sparse) "sparse_weights" else "weights"
}

document_limits <- function() {
  rows <- lapply(size_limits, function(limit) {
    sprintf("| %s | %s |", limit[[2]], format_count(limit[[1]]))
  })
  c("@details", "| what | limit |", "|---|---|", unlist(rows))
}

# `what` is plain text that completes "... is 12, past the limit of 10".
check_limit <- function(size, limit, what, call, hint = NULL) {
  if (size > limit_of(limit)) {
    stop_sgd(
      "limit",
      c(
        "{what} is {format_count(size)}, past the limit of
         {format_count(limit_of(limit))}.",
        i = if (!is.null(hint)) "{hint}",
        i = "See {.code ?\"sgdstability-limits\"}."
      ),
      call = call
    )
  }
}
