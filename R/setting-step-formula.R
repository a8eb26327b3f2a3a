# A step size that is a formula in t, T and n. It becomes an ordinary schedule
# once T and n are known, and keeps its `formula` in case they change.

formula_schedule <- function(formula, name, call) {
  hint <- "Give {.arg step_size} as a {.code function(t)} to run any R."
  captured <- capture_formulas(
    list(formula), c("t", "T", "n"), "step_size", call, hint
  )
  captured$reads_horizon <- "T" %in% all.vars(captured$expressions[[1]])
  captured$own_horizon <- own_horizon(formula)
  schedule <- new_schedule("function", NA, name %||% label_formula(captured))
  schedule$formula <- captured
  schedule
}

# Numbers stand in place of their names, so that `~ rate / t` has another label
# for each `rate`.
label_formula <- function(captured) {
  numbers <- Filter(function(x) length(x) == 1, captured$constants)
  numbers$pi <- if (!identical(numbers$pi, pi)) numbers$pi
  shown <- do.call(substitute, list(captured$expressions[[1]], numbers))
  paste0("~", squish(deparse1(shown, backtick = FALSE, control = NULL)))
}

# The schedule for a run of `steps` updates on `n` examples. A formula that is a
# built-in kind of schedule becomes one, and so gets its theory and its speed.
bind_schedule <- function(schedule, steps, n, call) {
  if (!is.null(schedule$falls_over)) {
    return(falling_schedule(schedule$scale, steps))
  }
  formula <- schedule$formula
  if (is.null(formula)) {
    return(schedule)
  }
  check_own_horizon(formula$own_horizon, steps, call)
  # A frame would travel to workers with all its data; its call is enough.
  fn <- step_function(formula, steps, n, rlang::error_call(call))
  power <- -compile_steps(formula, steps, n, call)$power
  kind <- names(schedule_powers)[match(power, schedule_powers)]
  bound <- if (is.na(kind)) {
    new_schedule("function", fn(1), schedule$label, fn)
  } else {
    scale <- check_number(fn(1), above = 0, arg = "step_size", call = call)
    new_schedule(kind, scale, schedule$label)
  }
  bound$formula <- formula
  bound
}

step_function <- function(formula, steps, n, call) {
  force(list(formula, steps, n, call))
  function(t) {
    program <- compile_steps(formula, steps, n, call)$program
    sizes <- c(run_program(program, 1, list(matrix(c(1, t), 1)), call))
    # A step that falls to exactly 0 can round to just below it.
    sizes[which(sizes < 0 & sizes > -1e-14 * sizes[[1]])] <- 0
    check_step_sizes(sizes[-1], t, "formula", call)
  }
}

# The formula's `program` in t, and the `power` of t that it is a multiple of.
compile_steps <- function(formula, steps, n, call) {
  remember_program(list(formula, steps + 0, n + 0), {
    graph <- new_graph("step_size", call)
    scope <- formula_scope(graph, formula, c(
      t = input_node(graph, "t", 1), T = constant_node(graph, steps + 0),
      n = constant_node(graph, n + 0)
    ))
    id <- translate_result(
      graph, formula$expressions[[1]], scope, 1, "one number"
    )
    list(
      power = input_powers(graph)[[id]],
      program = new_program(graph, c(result = id), 1, "t")
    )
  })
}

# For each node, the power of the graph's one input to which it is in
# proportion, or NA.
input_powers <- function(graph) {
  powers <- numeric(length(graph$nodes))
  for (id in seq_along(powers)) {
    node <- graph$nodes[[id]]
    of <- powers[node$arguments]
    powers[[id]] <- switch(node$operation,
      input = 1,
      "*" = sum(of),
      "/" = of[[1]] - of[[2]],
      "^" = of[[1]] * number_of(graph, node$arguments[[2]]),
      sqrt = of / 2,
      square = 2 * of,
      if (all(of %in% 0)) 0 else NA
    )
  }
  powers
}
