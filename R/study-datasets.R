#' One pair of twin datasets
#'
#' The two datasets, as SGD sees them: encoded, standardized, and with the
#' response coded for the loss. They are the ones on which [coupled_sgd()]
#' trains with the same seed.
#'
#' @inheritParams sgd_stability
#' @param n The number of training rows, or `NULL` for the problem's default.
#' @return A list.
#'
#' * `x`, `y`: the `n` training rows.
#' * `x_twin`, `y_twin`: the same, with one row replaced.
#' * `row`: the number of that row. For your own data, this is its number there.
#' * `position`: its number in `x`.
#' * `rows`: for your own data, the number there of each row of `x`.
#' * `A`: for a quadratic loss, its matrix.
#' @export
#' @examples
#' twin_datasets("convex", n = 4)
#' str(twin_datasets(mpg ~ wt + hp, mtcars, seed = 1))
twin_datasets <- function(problem, data = NULL, ..., loss = NULL, n = NULL,
                          seed = NULL) {
  check_dots_empty()
  problem <- as_problem(problem, data, loss)
  n <- resolve_one_setting(problem, n = n)$n
  build_twin_datasets(problem, n, resolve_seed(seed))
}

build_twin_datasets <- function(problem, n, seed) {
  table <- engine_source(problem, n)
  drawn <- draw_dataset(table, seed)
  order <- drawn$order %||% seq_along(drawn$y)
  table <- problem$given %||% if (is.null(drawn$y)) table else drawn

  position <- as.integer(pair_position(problem))
  rows <- order[seq_len(n)]
  twin_rows <- replace(rows, position, order[[n + 1]])
  examples <- function(chosen) {
    x <- t(table$x[, chosen, drop = FALSE])
    dimnames(x) <- list(problem$source$row_names[rows], feature_names(problem))
    x
  }
  users_rows <- problem$source$rows[rows]
  Filter(Negate(is.null), list(
    x = examples(rows), y = table$y[rows],
    x_twin = examples(twin_rows), y_twin = table$y[twin_rows],
    row = users_rows[position] %||% position, position = position,
    rows = users_rows, A = model_of(problem$loss)$form(problem)
  ))
}
