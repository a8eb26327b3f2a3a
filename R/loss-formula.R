# Losses that are formulas, of loss_custom() and of problem_custom() alike.

# The `value` and `gradient` of such a loss: two functions, or captured formulas
# of `variables`, of which the second may be NULL.
check_loss_parts <- function(value, gradient, variables, call) {
  check_supplied(value, call = call)
  if (is.function(value)) {
    check_function(gradient, call = call)
    return(list(value = value, gradient = gradient))
  }
  capture <- function(formula, arg, rule) {
    if (!rlang::is_formula(formula, lhs = FALSE)) {
      stop_argument(arg, rule, formula, call)
    }
    hint <- "Give {.arg value} and {.arg gradient} as functions to run any R."
    capture_formulas(list(formula), variables, arg, call, hint)
  }
  list(
    value = capture(
      value, "value", "a function or a formula with no left side"
    ),
    gradient = if (!is.null(gradient)) {
      capture(gradient, "gradient", "a one-sided formula, as `value` is")
    }
  )
}

is_formula_loss <- function(loss) {
  "formula" %in% c(loss$head, loss$model)
}

# What the user gave, for messages.
loss_form <- function(loss) {
  if (is_formula_loss(loss)) "formula" else "function"
}

# The program of the loss's "value", "gradient" or "curvature". `d` is the
# length of a problem's row.
loss_program <- function(loss, part, d = 1, call = NULL) {
  fields <- c("value", "gradient", "model", "size", "columns")
  key <- list(unclass(loss)[fields], part, if (loss$model == "formula") d + 0)
  remember_program(key, compile_loss(loss, part, d, call))
}

compile_loss <- function(loss, part, d, call) {
  is_stated <- part != "value" && !is.null(loss$gradient)
  graph <- new_graph(if (is_stated) "gradient" else "value", call)
  size <- loss$size %||% 1
  inputs <- if (loss$model == "formula") {
    c(
      w = input_node(graph, "w", size),
      z = input_node(graph, "z", d, loss$columns)
    )
  } else {
    c(margin = input_node(graph, "margin", 1), y = input_node(graph, "y", 1))
  }
  captured <- loss[[graph$arg]]
  wanted <- if (is_stated) size else 1
  id <- translate_result(
    graph, captured$expressions[[1]], formula_scope(graph, captured, inputs),
    wanted, if (wanted == 1) "one number" else paste(wanted, "numbers")
  )
  order <- match(part, c("value", "gradient", "curvature")) - 1
  if (loss$model != "formula") {
    id <- margin_derivative(graph, id, inputs[["margin"]], order - is_stated)
  } else if (order > is_stated) {
    id <- differentiate(graph, id, inputs[["w"]])
  }
  new_program(graph, c(result = id), if (order) size else 1, names(inputs))
}

# What the engine needs for a problem whose loss is a formula. The backward pass
# is only given a curvature that tells the whole change in the slope.
loss_programs <- function(problem, wants_curvature) {
  loss <- problem$loss
  is_curved <- wants_curvature && loss$head == "formula" &&
    !has_slope_jump(loss, problem$source$y %||% c(-1, 1))
  parts <- c("value", "gradient", if (is_curved) "curvature")
  lapply(rlang::set_names(parts), function(part) {
    loss_program(loss, part, problem$geometry$d)
  })
}

# Whether the curvature is nowhere negative on a grid of margins.
looks_convex <- function(loss, y) {
  curvatures <- unlist(lapply(typical_responses(y), function(y) {
    margins <- trial_margins(y)
    evaluate_loss(loss, "curvature", margins, rep(y, length(margins)), NULL)
  }))
  !any(curvatures < -1e-9, na.rm = TRUE)
}

# Halves each gap of a grid of margins, keeping the half where the curvature
# explains less of the slope's change, until only a jump could be left.
has_slope_jump <- function(loss, y) {
  y <- typical_responses(y)
  grids <- lapply(y, trial_margins)
  y <- rep(y, lengths(grids) - 1)
  at <- function(margin) {
    cbind(
      margin,
      slope = evaluate_loss(loss, "gradient", margin, y, NULL),
      curvature = evaluate_loss(loss, "curvature", margin, y, NULL)
    )
  }
  unexplained <- function(low, high) {
    width <- high[, 1] - low[, 1]
    abs(high[, 2] - low[, 2] - width * (low[, 3] + high[, 3]) / 2)
  }
  low <- at(unlist(lapply(grids, utils::head, -1)))
  high <- at(unlist(lapply(grids, utils::tail, -1)))
  scale <- pmax(abs(low[, 2]), abs(high[, 2]))
  for (halving in 1:36) {
    middle <- at((low[, 1] + high[, 1]) / 2)
    is_left <- (unexplained(low, middle) > unexplained(middle, high)) %in% TRUE
    high[is_left, ] <- middle[is_left, ]
    low[!is_left, ] <- middle[!is_left, ]
  }
  typical <- stats::median(scale, na.rm = TRUE)
  any(unexplained(low, high) > 1e-4 * (scale + typical), na.rm = TRUE)
}
