# A problem is a plain list; docs/architecture.md describes its fields.
new_problem <- function(name, parameters, loss, source, geometry, defaults, ...,
                        label = format_label(name, parameters),
                        constants = linear_constants(loss, geometry),
                        solver = "none", call = caller_env()) {
  check_limit(
    count_weights(loss, geometry$d), weights_limit(is_sparse(source$x)),
    "The number of weights", call
  )
  structure(
    list(
      name = name, label = label, loss = loss, source = source,
      geometry = geometry, constants = constants, defaults = defaults,
      solver = solver, ...
    ),
    class = "sgd_problem"
  )
}

# Constants of the unpenalised loss as a function of the weights, over all rows
# and all of space; Inf where there is none.
new_constants <- function(lipschitz = Inf, smoothness = Inf,
                          curvature = -smoothness, gradient_at_zero = lipschitz,
                          hessian_lipschitz = Inf, hessian_at_zero = smoothness,
                          unit_range = FALSE) {
  list(
    lipschitz = lipschitz,
    smoothness = smoothness,
    curvature = curvature,
    gradient_at_zero = gradient_at_zero,
    hessian_lipschitz = hessian_lipschitz,
    hessian_at_zero = hessian_at_zero,
    unit_range = unit_range
  )
}

# Each derivative in the weights is one in the margin, times the row's norm.
linear_constants <- function(loss, geometry) {
  margin <- loss$margin
  norm <- geometry$row_norm
  slope_at_zero <- if (is_least_squares(loss)) {
    geometry$response_bound
  } else {
    margin$lipschitz
  }
  new_constants(
    lipschitz = margin$lipschitz * norm,
    smoothness = margin$smoothness * norm^2,
    curvature = if (margin$convex) 0 else -margin$smoothness * norm^2,
    gradient_at_zero = slope_at_zero * norm,
    hessian_lipschitz = margin$third_derivative * norm^3,
    hessian_at_zero = margin$curvature_at_zero * norm^2,
    unit_range = margin$unit_range
  )
}

# The columns that an exported function was given for the rows, as quosures.
# Call it directly from that function.
enquo_roles <- function(frame = caller_env()) {
  lapply(role_names, function(role) {
    eval(rlang::call2(rlang::enquo, as.name(role)), frame)
  })
}

# The arguments of an exported function that say what it trains on.
as_problem <- function(problem, data = NULL, loss = NULL, roles = list(),
                       call = caller_env()) {
  check_supplied(problem, call = call)
  load_class(problem)
  if (inherits(problem, "formula")) {
    return(new_data_problem(problem, data, loss, roles, call = call))
  }
  if (is_predictor_matrix(problem, data)) {
    return(as_matrix_problem(problem, data, loss, roles, call))
  }
  is_quoted_formula <- rlang::is_string(problem) && grepl("~", problem)
  if (is.data.frame(problem) || is_quoted_formula) {
    stop_argument(
      "problem", "a formula or a problem", problem, call,
      hint = "The formula comes first, without quotes: `y ~ ., data = frame`."
    )
  }
  if (inherits(problem, "sgd_fit")) {
    stop_argument(
      "problem", "a formula or a problem", problem, call,
      hint = "Give `fit$problem`, with the settings that the fit prints."
    )
  }
  stray <- given_arguments(list(data = data, loss = loss), roles)
  if (length(stray)) {
    stop_sgd(
      "argument",
      c(
        "{.arg {stray}} can only be used when {.arg problem} is a formula or a
         matrix.",
        i = "Give a problem's own options to its constructor, as in
             {.code problem_gaussian(d = 50, loss = \"logistic\")}."
      ),
      call = call
    )
  }
  if (inherits(problem, "sgd_problem")) {
    return(upgrade_problem(problem))
  }
  constructors <- list(
    convex = problem_convex,
    strongly_convex = problem_strongly_convex,
    nonconvex = problem_nonconvex,
    exponential = problem_exponential,
    linear = problem_linear,
    worst_case = problem_worst_case,
    gaussian = problem_gaussian,
    box = problem_box
  )
  name <- check_choice(
    problem, names(constructors),
    or = "a formula, or made by a problem_*() function", call = call
  )
  constructors[[name]]()
}

# A data frame stands for a matrix only if a response follows it.
is_predictor_matrix <- function(x, y) {
  has_response <- is.atomic(y) && length(y) > 1
  is_column <- is.numeric(x) && has_response
  is_column || length(dim(x)) == 2 && (has_response || !is.data.frame(x))
}

as_matrix_problem <- function(x, y, loss, roles, call) {
  if (is.null(y) || inherits(y, "formula")) {
    stop_argument(
      "data", "the response when `problem` is a matrix", y, call,
      hint = "Give the two by position, as in `sgd_fit(x, y)`."
    )
  }
  values <- Map(evaluate_role, roles, list(NULL), names(roles), list(call))
  new_matrix_problem(x, y, loss, values, call = call)
}

#' @export
print.sgd_problem <- function(x, ...) {
  check_print_dots()
  constants <- c(L = x$constants$lipschitz, beta = x$constants$smoothness)
  constants <- constants[is.finite(constants)]
  d <- x$loss$size %||% x$geometry$d
  writeLines(c(
    paste("<sgd_problem>", x$label),
    paste0("Loss: ", x$loss$label),
    format_parameters(c(n = x$defaults$n, d = d, constants), 4),
    x$notes
  ))
  invisible(x)
}

feature_names <- function(problem) {
  rownames((problem$given %||% problem$source)$x) %||%
    problem$loss$columns %||%
    paste0("x", seq_len(problem$geometry$d))
}

has_intercept <- function(problem) {
  feature_names(problem)[[1]] == "(Intercept)"
}

# On data, roughly the mean eigenvalue of the mean loss's Hessian.
typical_curvature <- function(problem) {
  smoothness <- problem$loss$margin$smoothness
  (if (is.finite(smoothness)) smoothness else 1) * problem$geometry$mean_square
}

weight_names <- function(problem) {
  loss <- problem$loss
  outputs <- if (loss$outputs == 1) {
    "output"
  } else {
    problem$source$classes %||% (seq_len(loss$outputs) - 1)
  }
  model_of(loss)$weight_names(loss, feature_names(problem), outputs)
}

upgrade_problem <- function(problem) {
  load_class(problem$source$x)
  problem$loss <- upgrade_loss(problem$loss)
  problem$encoding <- upgrade_encoding(problem)
  solvers <- c("quadratic", "worst_case", "none")
  fill_additions(problem, list(
    features = character(),
    solver = intersect(c(problem$loss$name, "none"), solvers)[[1]]
  ))
}
