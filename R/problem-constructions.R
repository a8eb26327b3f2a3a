#' The constructions of Zhang et al. (2021)
#'
#' Fixed pairs of twin datasets on which the stability of SGD is known exactly.
#'
#' The first five use the loss `w'Aw / 2 - y x'w` (the paper's equation 1) in
#' three dimensions. The twin rows are `x = e1` and `x = -e1`, in position 1.
#' The shared rows are unit vectors in the other two coordinates.
#'
#' | problem | shows | diagonal of `A` | default step |
#' |---|---|---|---|
#' | `convex` | Theorem 1 | `0, 2, 1` | `1 / 2` |
#' | `strongly_convex` | Theorem 2 | `gamma, beta, beta` | `1 / (2 beta)` |
#' | `nonconvex` | Theorem 4 | `-beta, beta, beta` | `a / (0.99 beta t)` |
#' | `exponential` | Theorem 9 | `-beta, beta, beta` | `a / (0.99 beta)` |
#' | `linear` | the convex upper bound, attained | `0, 0, 0` | `1 / 2` |
#'
#' The published version of 2022 has the same numbers, except that Theorem 9 is
#' its Theorem 7.
#'
#' `problem_convex()` continues `w'Aw / 2` linearly beyond `w'Aw = 1`, as the
#' paper does, which makes it Lipschitz with `L = 1 + sqrt(2)`. It has the rate
#' of Theorem 1, and `problem_linear()` has its constant too.
#'
#' `problem_worst_case()` is not in the paper. It has one dimension. Its shared
#' rows (`y = 0`) have minus a Huber function, with curvature `-beta` and slope
#' capped at `lipschitz`; its twin rows (`y = 1` and `y = -1`) have the loss
#' `-y * lipschitz * w`. No loss with the same two constants parts faster on any
#' sequence of rows, so its stability is the uniform stability of SGD over that
#' whole class. Its default step is `a / (beta t)`. It has an `exact` value only
#' for plain SGD with `sampling = "permutation"`.
#'
#' The defaults are `n = 100` and 1,000 steps, or `n = 20` and 50 steps for
#' `problem_exponential()`.
#'
#' @param gamma The strong convexity, at most `beta`.
#' @param beta The smoothness: the largest curvature, in absolute value.
#' @param a The scale of the default step, relative to `1 / beta`.
#' @param lipschitz The largest norm of a gradient.
#' @param ... Must be empty.
#' @return An object of class `sgd_problem`, for [sgd_stability()].
#' @family problems
#' @name constructions
#' @examples
#' sgd_stability(problem_convex(), seed = 1)
#' sgd_stability(problem_nonconvex(a = 0.5), n = c(50, 100), seed = 1)
#' sgd_stability("worst_case", steps = 200, sampling = "permutation", seed = 1)
NULL

#' @rdname constructions
#' @export
problem_convex <- function(...) {
  check_dots_empty()
  new_construction(
    "convex", list(),
    eigenvalues = c(0, 2, 1), shared_y = 1, trim = 1,
    step_size = new_schedule("constant", 1 / 2)
  )
}

#' @rdname constructions
#' @export
problem_strongly_convex <- function(gamma = 1, beta = 2 * gamma, ...) {
  check_dots_empty()
  gamma <- check_number(gamma, above = 0)
  beta <- check_number(beta, min = gamma)
  new_construction(
    "strongly_convex", list(gamma = gamma, beta = beta),
    eigenvalues = c(gamma, beta, beta),
    step_size = new_schedule("constant", 1 / (2 * beta)),
    implied = list(beta = 2 * gamma)
  )
}

#' @rdname constructions
#' @export
problem_nonconvex <- function(a = 0.05, beta = a / 0.99, ...) {
  check_dots_empty()
  a <- check_number(a, above = 0)
  beta <- check_number(beta, above = 0)
  new_construction(
    "nonconvex", list(a = a, beta = beta),
    eigenvalues = c(-beta, beta, beta),
    step_size = new_schedule("inverse", a / 0.99 / beta),
    implied = list(beta = a / 0.99)
  )
}

#' @rdname constructions
#' @export
problem_exponential <- function(a = 0.5, beta = 1, ...) {
  check_dots_empty()
  a <- check_number(a, above = 0)
  beta <- check_number(beta, above = 0)
  new_construction(
    "exponential", list(a = a, beta = beta),
    eigenvalues = c(-beta, beta, beta),
    step_size = new_schedule("constant", a / 0.99 / beta),
    implied = list(beta = 1), n = 20, steps = 50
  )
}

#' @rdname constructions
#' @export
problem_linear <- function(lipschitz = 1, ...) {
  check_dots_empty()
  lipschitz <- check_number(lipschitz, above = 0)
  new_construction(
    "linear", list(lipschitz = lipschitz),
    eigenvalues = c(0, 0, 0), twin_y = lipschitz, shared_y = lipschitz,
    step_size = new_schedule("constant", 1 / 2)
  )
}

#' @rdname constructions
#' @export
problem_worst_case <- function(a = 0.5, lipschitz = 1, beta = 1, ...) {
  check_dots_empty()
  parameters <- list(
    a = check_number(a, above = 0),
    lipschitz = check_number(lipschitz, above = 0),
    beta = check_number(beta, above = 0)
  )
  loss <- new_loss(
    "worst_case", "numeric",
    parameters = parameters[c("lipschitz", "beta")],
    margin = margin_constants(parameters$lipschitz, parameters$beta)
  )
  loss$label <- loss$name
  new_problem(
    "worst_case", parameters, loss,
    source = list(kind = "construction", generator = "worst_case"),
    geometry = list(d = 1, row_norm = 1, response_bound = 1),
    defaults = list(
      n = 100, steps = 1000,
      step_size = new_schedule("inverse", parameters$a / parameters$beta)
    ),
    label = label_without(
      "worst_case", parameters, list(lipschitz = 1, beta = 1)
    ),
    solver = "worst_case"
  )
}

# The paper's pair for equation 1, with a diagonal A.
new_construction <- function(name, parameters, ..., eigenvalues, step_size,
                             twin_y = 1 / 2, shared_y = 1 / 2, trim = Inf,
                             implied = list(), n = 100, steps = 1000) {
  largest_y <- max(twin_y, shared_y)
  new_problem(
    name, parameters,
    loss = quadratic_loss(eigenvalues, trim),
    source = list(
      kind = "construction", generator = "circle",
      parameters = c(twin_y, shared_y)
    ),
    geometry = list(
      d = 3, row_norm = 1, response_bound = largest_y,
      gap_norm = 2 * twin_y, gap_eigenvalue = eigenvalues[[1]]
    ),
    defaults = list(n = n, steps = steps, step_size = step_size),
    label = label_without(name, parameters, implied),
    constants = quadratic_constants(eigenvalues, largest_y, trim),
    solver = "quadratic"
  )
}

# The counterexample to Theorems 7 and 8: independent signs z, and the loss
# -z w + beta e^2 (1 - cos(w / e)) with e = 0.01 / beta. Steps are b / t.
problem_cosine <- function(beta, b) {
  ripple <- 0.01 / beta
  loss <- new_loss(
    "cosine", "binary",
    parameters = list(beta = beta, ripple = ripple),
    margin = margin_constants(1.01, beta, third_derivative = beta / ripple)
  )
  new_problem(
    "cosine", list(beta = beta, b = b), loss,
    source = list(kind = "generated", generator = "signs"),
    geometry = list(d = 1, row_norm = 1, response_bound = 1, mean_square = 1),
    defaults = list(
      n = 100, steps = 1000, step_size = new_schedule("inverse", b)
    )
  )
}
