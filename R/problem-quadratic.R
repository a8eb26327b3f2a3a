#' A quadratic problem of your own
#'
#' The loss `w'Aw / 2 - y x'w` (equation 1 of Zhang et al. 2021) on one fixed
#' pair of twin datasets.
#'
#' The divergence has an `exact` value when the difference of the twin rows,
#' `y x - y' x'`, is an eigenvector of `A` (Lemmas 1 and 2). SGD runs in the
#' eigenbasis of `A`, which changes no distance and keeps rounding errors out
#' of an unstable direction. The defaults are 1,000 steps of size
#' `1 / (2 beta)`, where `beta` is the largest absolute eigenvalue of `A`, or of
#' size 1/2 if `A` is zero.
#'
#' @param A A symmetric `d` by `d` matrix.
#' @param x A numeric matrix with `d` columns and a row for each example.
#' @param y A numeric vector, with a value for each row of `x`.
#' @param row The number of the row that is replaced.
#' @param replacement The row that takes its place: `list(x = , y = )`, or a
#'   vector of `d` numbers to replace `x` alone.
#' @param ... Must be empty.
#' @inherit constructions return
#' @family problems
#' @export
#' @examples
#' problem <- problem_quadratic(
#'   A = diag(c(0.5, 1)), x = cbind(c(1, 0, 0, 0), c(0, 1, -1, 1)),
#'   y = rep(1, 4), row = 1, replacement = list(x = c(-1, 0), y = 1)
#' )
#' sgd_stability(problem, steps = 20, seed = 1)
problem_quadratic <- function(A, # nolint: object_name_linter.
                              x, y, row, replacement, ...) {
  check_dots_empty()
  call <- current_env()
  check_quadratic_form(A, x, call)
  y <- check_length(y, nrow(x), "y", call)
  row <- check_count(row, max = nrow(x))
  twin <- as_quadratic_row(replacement, y[[row]], ncol(x), call)

  spectrum <- eigen(A, symmetric = TRUE)
  eigenvalues <- zap_rounding(spectrum$values, max(abs(spectrum$values)))
  given <- list(x = cbind(t(x), twin$x, deparse.level = 0), y = c(y, twin$y))
  check_linear_size(given, call)
  yx <- rotate_linear_terms(given, spectrum$vectors, row)
  gap <- yx[, row] - yx[, ncol(yx)]
  largest_yx <- sqrt(max(colSums(yx^2)))
  constants <- quadratic_constants(eigenvalues, largest_yx)
  beta <- if (constants$smoothness > 0) constants$smoothness else 1

  new_problem(
    "quadratic", list(d = ncol(x), row = row),
    loss = quadratic_loss(eigenvalues),
    source = list(
      kind = "pair", x = yx, y = rep(1, ncol(yx)), position = row
    ),
    geometry = list(
      d = ncol(x), row_norm = largest_yx, response_bound = 1,
      gap_norm = sqrt(sum(gap^2)),
      gap_eigenvalue = common_eigenvalue(eigenvalues, gap)
    ),
    defaults = list(
      n = nrow(x), steps = 1000,
      step_size = new_schedule("constant", 1 / (2 * beta))
    ),
    constants = constants, solver = "quadratic",
    given = c(given, list(A = A, basis = spectrum$vectors))
  )
}

# Beyond sqrt(w'Aw) = `trim` the quadratic term continues linearly.
quadratic_loss <- function(eigenvalues, trim = Inf) {
  new_loss(
    "quadratic", "numeric",
    model = "quadratic", head = "none", eigenvalues = eigenvalues, trim = trim
  )
}

# `largest_yx` is the largest norm of y x.
quadratic_constants <- function(eigenvalues, largest_yx, trim = Inf) {
  beta <- max(abs(eigenvalues))
  new_constants(
    lipschitz = largest_yx + if (beta > 0) trim * sqrt(beta) else 0,
    smoothness = beta,
    curvature = min(eigenvalues),
    gradient_at_zero = largest_yx,
    hessian_lipschitz = if (is.finite(trim)) Inf else 0
  )
}

# A row acts only through y x: these are its columns, in the eigenbasis. What
# the rotation's rounding adds is removed, or an unstable direction would grow.
rotate_linear_terms <- function(table, basis, row) {
  yx <- crossprod(basis, table$x * rep(table$y, each = nrow(basis)))
  norms <- sqrt(colSums(yx^2))
  yx <- zap_rounding(yx, rep(norms, each = nrow(basis)))
  twin <- ncol(yx)
  gap <- zap_rounding(yx[, row] - yx[, twin], max(norms[c(row, twin)]))
  yx[gap == 0, twin] <- yx[gap == 0, row]
  yx
}

zap_rounding <- function(x, scale) {
  x[abs(x) < 1e-13 * scale] <- 0
  x
}

# The eigenvalue to which `gap` belongs, or NA if it is not an eigenvector.
common_eigenvalue <- function(eigenvalues, gap) {
  involved <- if (any(gap != 0)) eigenvalues[gap != 0] else eigenvalues[[1]]
  spread <- zap_rounding(diff(range(involved)), max(abs(eigenvalues)))
  if (spread == 0) involved[[1]] else NA_real_
}

check_quadratic_form <- function(form, x, call) {
  check_finite_matrix(form, "A", call)
  check_finite_matrix(x, "x", call)
  check_limit(ncol(form), "eigenvalues", "The size of `A`", call)
  if (!isSymmetric(unname(form))) {
    stop_argument("A", "a symmetric matrix", form, call)
  }
  if (ncol(x) != ncol(form) || nrow(x) < 2) {
    rule <- sprintf("a matrix with %d columns and at least 2 rows", ncol(form))
    stop_argument("x", rule, x, call)
  }
}

# Past this range, squared norms overflow or vanish.
check_linear_size <- function(table, call) {
  is_zero <- all(t(table$x) == 0 | table$y == 0)
  largest <- max(abs(t(table$x) * table$y))
  if (!is_zero && !(largest > 1e-100 && largest < 1e100)) {
    stop_sgd(
      "data",
      "The largest entry of {.code y * x} must be between 1e-100 and 1e100, not
       {signif(largest, 3)}. Rescale it.",
      call = call
    )
  }
}

check_finite_matrix <- function(x, arg, call) {
  check_supplied(x, arg, call)
  if (!is.matrix(x) || !is.numeric(x)) {
    stop_argument(arg, "a numeric matrix", x, call)
  }
  check_number(x, several = TRUE, arg = arg, call = call)
}

as_quadratic_row <- function(replacement, y, d, call) {
  check_supplied(replacement, call = call)
  if (!is.list(replacement)) {
    return(list(x = check_length(replacement, d, "replacement", call), y = y))
  }
  list(
    x = check_length(replacement[["x"]], d, "replacement$x", call),
    y = check_length(replacement[["y"]], 1, "replacement$y", call)
  )
}
