#' The Rayleigh quotient of a dataset
#'
#' The constant `xi_S` of Definition 8 in Zhang et al. (2021): the least value
#' of `mean((x %*% v)^2)` over unit vectors `v` in the span of the rows. It is
#' the least non-zero eigenvalue of `crossprod(x) / nrow(x)`, and it takes the
#' place of strong convexity in Theorem 3.
#'
#' Collinear columns, and more columns than rows, are allowed. An eigenvalue
#' counts as zero if it is at most `max(dim(x), 1000) * .Machine$double.eps`
#' times the largest. So for up to 1,000 rows and columns, a singular value
#' below about `5e-7` of the largest is passed over. Unless there are more
#' columns than rows, a warning says when a whole column is that small. A matrix
#' of zeros gives 0.
#'
#' The smaller side of the matrix can be at most 1,000.
#'
#' @param x A numeric matrix, sparse matrix or data frame, with a row for each
#'   example. It is used as given: not centred, and with no intercept. Or a
#'   problem, its name or a formula, as in [sgd_stability()], for the matrix
#'   that SGD sees: encoded, standardized and with its intercept.
#' @param data A data frame, if `x` is a formula.
#' @param ... Must be empty.
#' @param n The number of rows of a construction or Gaussian problem. Your own
#'   data is used whole.
#' @param seed For a Gaussian problem, which dataset to draw: the same one as
#'   [twin_datasets()].
#' @param weights,group,counts As in [problem_data()], if `x` is a formula. The
#'   mean over examples is then weighted, and counts groups equally.
#' @return One number.
#' @seealso [rayleigh_gaussian()] for a distribution's constant, and
#'   `vignette("rayleigh-quotient")`.
#' @export
#' @examples
#' rayleigh_quotient(scale(mtcars))
#' rayleigh_quotient(mpg ~ wt + hp, mtcars)
#' rayleigh_quotient(problem_gaussian(d = 20), n = 40, seed = 1)
rayleigh_quotient <- function(x, data = NULL, ..., n = NULL, seed = NULL,
                              weights = NULL, group = NULL, counts = NULL) {
  check_dots_empty()
  check_supplied(x)
  call <- current_env()
  load_class(x)
  is_problem <- inherits(x, c("sgd_problem", "formula")) || rlang::is_string(x)
  roles <- enquo_roles()
  source <- if (is_problem) {
    problem <- as_problem(x, data, NULL, roles)
    training_rows(problem, n, seed, call)
  } else {
    check_only_matrix(list(data = data, n = n, seed = seed), roles, call)
    given_rows(x, call)
  }
  check_gram_size(source$n, source$d, call)

  xi <- draw_spectrum(source, new_run(1, threads = 1, seed = 0))$xi
  if (!is.finite(xi)) {
    stop_sgd(
      "data",
      "The squares of {.arg x} overflow: its largest entry is
       {format(max(abs(range(source$x))), digits = 3)}. Rescale it.",
      call = call
    )
  }
  warn_if_negligible(source)
  xi
}

training_rows <- function(problem, n, seed, call) {
  # Fixed rows must not use up a draw of R's generator.
  if (!source_of(problem$source)$is_drawn) {
    seed <- seed %||% 0
  }
  run <- list(seed = resolve_seed(seed, call), call = call)
  problem <- fix_dataset(problem, n, run)
  source <- engine_source(problem, problem$defaults$n)
  # The engine's table for a quadratic holds y x, in another basis.
  source$x <- problem$given$x %||% source$x
  if (!is.null(source$group_ends)) {
    # Groups only change what each row counts for.
    table <- table_examples(source, seq_len(source$n))
    table$weights <- row_shares(table) * length(table$y)
    table$group_ends <- NULL
    source <- engine_table(table, length(table$y), shuffled = FALSE)
  }
  source
}

given_rows <- function(x, call) {
  text <- if (is.data.frame(x)) {
    names(x)[!vapply(x, function(x) is.numeric(x) || is.logical(x), NA)]
  }
  if (length(text)) {
    stop_sgd(
      "data",
      c(
        "Column{?s} {.field {text}} of {.arg x} must be numeric.",
        i = "To encode factors and text, give a formula and {.arg data}."
      ),
      call = call
    )
  }
  check_gram_size(NROW(x), NCOL(x), call)
  x <- as_feature_matrix(x, intercept = FALSE, call)
  if (!all(is.finite(range(x)))) {
    at <- missing_cells(x * 0)[1, ] # 0 * Inf is NaN
    entry <- as.matrix(x[at[[1]], at[[2]], drop = FALSE])
    colnames(entry) <- colnames(entry) %||% at[[2]]
    stop_sgd(
      "data",
      "{.arg x} must be finite, but column {.field {colnames(entry)}} has
       {entry} in row {at[[1]]}.",
      call = call
    )
  }
  examples <- if (is_sparse(x)) Matrix::t(x) else t(x) + 0
  engine_table(list(x = examples, y = numeric(nrow(x))), nrow(x), FALSE)
}

check_only_matrix <- function(options, roles, call) {
  stray <- given_arguments(options, roles)
  if (length(stray)) {
    stop_sgd(
      "argument",
      "{.arg {stray}} can only be used when {.arg x} is a problem or formula.",
      call = call
    )
  }
}

check_gram_size <- function(n, d, call) {
  check_limit(
    max(pmin(n, d)), "eigenvalues", "The smaller side of the matrix", call
  )
  # The Gram matrix reads every cell, stored or not.
  check_limit(as.double(n) * d, "cells", "Rows times columns", call)
}

# A column below the tolerance looks to the eigenvalues like a collinear one.
warn_if_negligible <- function(source) {
  squares <- column_squares(source)
  tolerance <- max(source$n, source$d, 1000) * .Machine$double.eps
  tiny <- which(squares > 0 & squares <= tolerance * max(squares))
  if (length(tiny) && source$d <= source$n) {
    tiny <- as.character(names(tiny) %||% tiny)
    warn_sgd("data", c(
      "Column{?s} {.field {tiny}} {?is/are} so much smaller than the largest
       that {?it counts/they count} as zero.",
      i = "Put the columns on one scale first."
    ))
  }
}
