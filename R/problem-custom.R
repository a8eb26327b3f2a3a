#' A problem of your own
#'
#' Any loss of the whole weight vector, on a distribution of rows or on one pair
#' of datasets, written as a formula in the weights `w` and a row `z`. It is
#' differentiated and compiled for you: see [sgdstability-formulas]. It works
#' with every optimizer, and with every measure that needs no predictions. The
#' bounds whose hypotheses follow from the constants that you state are applied.
#'
#' The defaults are `n = 50`, 250 steps, and a step of `1 / smoothness`, or of a
#' guess at that. `stability` is the largest over the twin rows and up to 24
#' others, the longest among them.
#'
#' For a loss that the language lacks, give two R functions. They run on one
#' thread, and much more slowly, so use `vectorized = TRUE` for speed, and
#' workers for more: see [sgdstability-parallel].
#'
#' @section Checks:
#' When the problem is made, a `gradient` is compared with finite differences of
#' `value`, along lines in the weights and at some of the rows. Kinks are
#' allowed, but where the loss is smooth at the start, its gradient there must
#' be right, whether you gave it or not. The constants are checked at the same
#' points, again if a study's rows are much longer, and `lipschitz` at every
#' gradient of the run. That can expose a wrong constant, but cannot prove a
#' right one: the bounds are only as true as your constants.
#'
#' @section Random rows:
#' `rows` and `pair` may use R's generator. The `seed` of the call that runs the
#' problem governs it, and your own stream is left as it was. Both are called
#' with the number of training rows, so they may depend on it: held-out rows
#' come from further calls of `rows`. `pair` is drawn once for all replicates.
#' `value` and `gradient` must not be random. If `rows` or `pair` captures an
#' argument that is random, [force()] it first, or it is drawn under the
#' package's seed and not yours.
#'
#' @param value,gradient The loss, and its gradient in `w`. Either one-sided
#'   formulas, and then `gradient` may be left out; or functions of `(w, z)`.
#'   `w` is a vector of `d` weights, and `z` is one row, with the names of the
#'   rows' columns, as in `z["y"]`.
#' @param d The number of weights.
#' @param ... Must be empty.
#' @param rows,pair Give one. `rows(n)` returns an `n` by `p` matrix of
#'   independent rows, and each replicate draws a dataset. `pair(n)` returns an
#'   `n + 1` by `p` matrix, whose last row replaces its first in the twin
#'   dataset. A vector stands for one column.
#' @param lipschitz A bound on the norm of the gradient, for all `w` and `z`, or
#'   `NULL`.
#' @param smoothness A Lipschitz constant of the gradient in `w`, or `NULL`.
#' @param convex Whether the loss is convex in `w`.
#' @param vectorized Whether the functions take a matrix `w`, with a column for
#'   each of several runs. `value` then returns a number for each column, and
#'   `gradient` a matrix like `w`. A formula is always for one run.
#' @param name The label of the problem in results.
#' @param strong_convexity A positive lower bound on the curvature in `w`, or
#'   `NULL`. It implies `convex`.
#' @inherit constructions return
#' @family problems
#' @seealso [stability_bounds()] to test a conjecture, [stability_rates()] to
#'   fit exponents, and `vignette("your-construction")`.
#' @export
#' @examples
#' # A robust mean of points in the plane
#' centre <- problem_custom(
#'   ~ sqrt(1 + sum((w - z)^2)),
#'   d = 2, rows = function(n) matrix(rnorm(2 * n), n),
#'   lipschitz = 1, smoothness = 1, convex = TRUE
#' )
#' sgd_stability(centre, step_size = 0.05, replicates = 20, seed = 1)
problem_custom <- function(value, gradient = NULL, d, ..., rows = NULL,
                           pair = NULL, lipschitz = NULL, smoothness = NULL,
                           convex = FALSE, vectorized = FALSE, name = "custom",
                           strong_convexity = NULL) {
  check_dots_empty()
  call <- current_env()
  parts <- check_loss_parts(value, gradient, c("w", "z"), call)
  stated <- check_stated(lipschitz, smoothness, convex)
  if (!is.null(strong_convexity)) {
    stated$strong_convexity <- check_number(
      strong_convexity,
      above = 0, max = stated$smoothness
    )
  }
  if (!rlang::is_string(name) || !nzchar(name)) {
    stop_argument("name", "one string", name, call)
  }
  size <- check_count(d, limit = "weights")
  vectorized <- check_flag(vectorized)
  loss <- new_custom_loss(parts, size, stated, vectorized)
  source <- custom_source(rows, pair, call)
  sample <- with_seed(1, call_rows(source, custom_defaults$n, call))
  loss$columns <- colnames(sample)
  points <- check_custom_problem(loss, t(sample), call)
  loss$longest_checked <- sqrt(max(rowSums(sample^2)))
  loss$steepest_turn <- max(1, points$turn, na.rm = TRUE)
  typical_turn <- stats::median(points$turn, na.rm = TRUE)
  new_custom_problem(loss, source, ncol(sample), typical_turn, name)
}

custom_defaults <- list(n = 50, steps = 250)

new_custom_loss <- function(parts, size, stated, vectorized = FALSE) {
  new_loss(
    "custom", "numeric",
    model = if (is.function(parts$value)) "custom" else "formula",
    head = "none", value = parts$value, gradient = parts$gradient,
    size = size, stated = stated, vectorized = vectorized
  )
}

# A row has `width` numbers.
new_custom_problem <- function(loss, source, width, typical_turn, name,
                               call = caller_env()) {
  stated <- loss$stated
  new_problem(
    "custom", list(), loss, source,
    geometry = list(
      d = width, row_norm = Inf, response_bound = Inf,
      # As on data, this stands for the typical curvature.
      mean_square = typical_turn
    ),
    defaults = custom_defaults, label = name, call = call,
    constants = new_constants(
      stated$lipschitz, stated$smoothness,
      curvature = stated$strong_convexity %||%
        if (stated$convex) 0 else -stated$smoothness
    )
  )
}
