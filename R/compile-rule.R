# What a rule of optimizer_custom() may read beside `w` and its states, in the
# order of src/engine/formulas/rule.h. The last is the engine's own: the step
# size times the weight decay.
rule_inputs <- c("g", "normal", "a", "t", "a * weight_decay")

# This many weights keep a rule's registers in the nearest cache.
rule_piece <- 16

# The engine's optimizer for a `rule`: captured formulas, their `targets`, and
# any `init` of the same form. The engine's `size` weights are the user's,
# reordered and signed by `basis`. `steps` is the rule's `T`.
compile_rule <- function(rule, size, basis = NULL, call = NULL, steps = 1) {
  key <- list(rule, size + 0, basis, if (isTRUE(rule$reads_horizon)) steps + 0)
  remember_program(key, {
    graph <- new_graph(call = call)
    results <- translate_rule(graph, rule, size, basis, steps)
    program <- new_program(graph, results, size, rule_inputs, rule_piece)
    list(
      name = if (is.null(program$piece)) "whole_rule" else "rule_in_pieces",
      program = program, states = length(results) - 1, piece = program$piece,
      scalars = program$scalars, is_random = rule$is_random
    )
  })
}

# The nodes of the new weights, and of the states that the next update reads.
translate_rule <- function(graph, rule, size, basis, steps) {
  states <- setdiff(rule$targets, "w")
  names <- c("w", states, rule_inputs)
  sizes <- c(rep(size, length(states) + 3), 1, 1, 1)
  inputs <- unlist(Map(input_node, list(graph), names, sizes))
  names(inputs) <- names
  horizon <- c(T = constant_node(graph, as.double(steps)))
  scope <- formula_scope(graph, rule, c(horizon, inputs))
  graph$weights <- size
  graph$basis <- basis
  scope$w <- change_basis(graph, scope$w)
  scope$g <- change_basis(graph, scope$g)
  starts <- formula_scope(graph, rule$init, c(horizon, w = scope$w))
  for (i in seq_along(rule$init$targets)) {
    state <- rule$init$targets[[i]]
    start <- translate_vector(graph, rule$init$expressions[[i]], starts)
    is_first <- translate(graph, quote(t == 1), scope)
    scope[[state]] <- emit(graph, "ifelse", c(is_first, start, scope[[state]]))
  }
  for (i in seq_along(rule$targets)) {
    scope[[rule$targets[[i]]]] <-
      translate_vector(graph, rule$expressions[[i]], scope)
  }
  # An assignment inside braces may have changed a length since.
  ends <- vapply(c("w", states), function(name) {
    translate_vector(graph, as.name(name), scope)
  }, 1L)
  read <- c(ends, unlist(lapply(graph$nodes, `[[`, "arguments")))
  decay <- emit(graph, "*", inputs[c("a * weight_decay", "w")])
  moved <- change_basis(graph, ends[["w"]], back = TRUE)
  kept <- states[inputs[states] %in% read]
  c(w = emit(graph, "-", c(moved, decay)), ends[kept])
}

translate_vector <- function(graph, expression, scope) {
  id <- translate_result(
    graph, expression, scope, c(1, graph$weights),
    "one number, or as many as `w` has"
  )
  recycle_node(graph, id, graph$weights)
}

# From the engine's coordinates to the user's, or `back`.
change_basis <- function(graph, id, back = FALSE) {
  if (is.null(graph$basis)) {
    return(id)
  }
  map <- if (back) t(graph$basis) else graph$basis
  at <- which(map != 0, arr.ind = TRUE)
  emit_terms(graph, id, at[, 1], at[, 2], map[at], nrow(map))
}

emit_gradient <- function(graph, point) {
  point <- change_basis(graph, point, back = TRUE)
  change_basis(graph, emit(graph, "gradient", point))
}
