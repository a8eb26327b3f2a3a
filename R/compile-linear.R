# Reads the coefficients off a rule of optimizer_custom() that is linear.
#
# A value in a rule either *differs* between twins, because it depends on the
# weights or on a gradient, or is *shared*. A shared value is *known* if it is
# one number for all the weights, and is not random. A rule is linear if it only
# adds up values that differ, and multiplies them by known ones.

# The `nodes` of a rule for `size` weights, with the `kinds` of their values.
# `inputs` and `ends` are the nodes of each state before and after an update,
# and `gradients` those that it takes. `fault` says why it is not linear, or is
# NULL.
trace_rule <- function(rule, size, steps) {
  graph <- new_graph()
  ends <- translate_rule(graph, rule, size, NULL, steps)
  nodes <- graph$nodes
  # The graph begins with the inputs.
  input_names <- unlist(lapply(nodes, `[[`, "name"))
  inputs <- stats::setNames(match(names(ends), input_names), names(ends))
  used <- inputs[["w"]]
  repeat {
    needed <- needed_nodes(nodes, c(used, ends[inputs %in% used]))
    if (identical(needed, used)) {
      break
    }
    used <- needed
  }
  trace <- list(
    nodes = nodes, used = used, inputs = inputs[inputs %in% used],
    ends = ends[inputs %in% used],
    gradients = Filter(function(id) is_gradient(nodes[[id]]), used)
  )
  trace$kinds <- value_kinds(trace)
  trace$fault <- unlist(lapply(nodes[used], linearity_fault, trace$kinds))[1]
  trace
}

is_gradient <- function(node) {
  node$operation == "gradient" || identical(node$name, "g")
}

# Each node takes the highest kind among its arguments, and each state that of
# its new value.
value_kind <- c(known = 1, shared = 2, differs = 3)

value_kinds <- function(trace) {
  kinds <- value_kind[vapply(trace$nodes, own_kind, "")]
  repeat {
    before <- kinds
    for (id in trace$used) {
      kinds[[id]] <- max(kinds[c(id, trace$nodes[[id]]$arguments)])
    }
    kinds[trace$inputs] <- pmax(kinds[trace$inputs], kinds[trace$ends])
    if (identical(kinds, before)) {
      return(names(value_kind)[kinds])
    }
  }
}

own_kind <- function(node) {
  if (is_gradient(node) || identical(node$name, "w")) {
    return("differs")
  }
  is_known <- switch(node$operation,
    input = node$name != "normal",
    constant = length(unique(c(node$value))) == 1,
    node$operation %in% names(known_functions) ||
      operation_table[[node$operation]]$in_r && node$operation != "sum"
  )
  if (is_known) "known" else "shared"
}

# The operations that keep a value known, beside R's own. On one element of it,
# each is this function.
known_functions <- list(
  copy = identity, slice = identity, square = function(x) x^2,
  pick = function(x, index) x, which_max = function(x) 1,
  # The test may be one number while the branches change with t.
  ifelse = function(test, yes, no) {
    ifelse(rep_len(test, max(length(test), length(yes), length(no))), yes, no)
  }
)

linearity_fault <- function(node, kinds) {
  kinds <- kinds[node$arguments]
  differs <- kinds == "differs"
  if (!any(differs) || node$operation %in% c("+", "-", "copy", "gradient")) {
    return(NULL)
  }
  factor <- switch(node$operation,
    "*" = kinds[[if (differs[[1]]) 2 else 1]],
    "/" = kinds[[2]],
    ifelse = kinds[[1]],
    "differs"
  )
  if (factor != "known") {
    sprintf(
      "the rule is not linear: it uses %s %s", name_operation(node$operation),
      if (factor == "shared") {
        "with a factor that is random, or not the same for every weight"
      } else {
        "on the weights or the gradient"
      }
    )
  }
}

# As the user may have written it.
name_operation <- function(operation) {
  switch(operation,
    square = "a square",
    "<" = ,
    "<=" = ,
    "==" = "a comparison",
    sum = "sum() or mean()",
    which_max = ,
    pick = "max() or min()",
    slice = "`[`",
    add_terms = "`%*%`, `[` or c()",
    sprintf(if (grepl("^[a-z]", operation)) "%s()" else "`%s`", operation)
  )
}

# One update of a linear rule, at the updates `t` with step sizes `a`: its new
# `states`, of which `w` is the first, and the `points` of its gradients. Each
# is a *form*: a list with a coefficient for each old state, and then for each
# gradient. A coefficient is one number, or has one for each of `t`.
linear_update <- function(trace, t, a, decay) {
  known <- known_values(
    trace, list(t = as.double(t), a = a, "a * weight_decay" = a * decay)
  )
  differs <- trace$kinds == "differs"
  is_state <- differs[trace$inputs]
  sources <- c(trace$inputs[is_state], trace$gradients)
  forms <- rep(list(as.list(0 * sources)), length(differs))
  for (id in trace$used[differs[trace$used]]) {
    forms[[id]] <- if (id %in% sources) {
      as.list(as.double(sources == id))
    } else {
      node_form(trace$nodes[[id]], forms, known, differs)
    }
  }
  points <- vapply(trace$nodes[trace$gradients], function(node) {
    c(node$arguments, trace$inputs[["w"]])[[1]]
  }, 1L)
  list(states = forms[trace$ends[is_state]], points = forms[points])
}

# The operation acts on each coefficient as it would on the value. A shared term
# has the form 0, since it cancels between twins.
node_form <- function(node, forms, known, differs) {
  ids <- node$arguments
  is_factor <- switch(node$operation,
    "*" = ,
    "/" = !differs[ids],
    ifelse = c(TRUE, FALSE, FALSE),
    FALSE
  )
  arguments <- forms[ids]
  arguments[is_factor] <- lapply(known[ids[is_factor]], list)
  .mapply(known_function(node$operation), arguments, NULL)
}

known_function <- function(operation) {
  known_functions[[operation]] %||% get(operation, asNamespace("stats"))
}

# The value of each known node, given the rule's `inputs` over the updates.
known_values <- function(trace, inputs) {
  ids <- trace$used[trace$kinds[trace$used] == "known"]
  name_of <- function(ids) sprintf("<%d>", ids)
  values <- list2env(inputs, parent = baseenv())
  lines <- lapply(ids, function(id) {
    node <- trace$nodes[[id]]
    value <- switch(node$operation,
      input = as.name(node$name),
      constant = as.double(node$value[[1]]),
      as.call(c(
        known_function(node$operation), rlang::syms(name_of(node$arguments))
      ))
    )
    call("<-", as.name(name_of(id)), value)
  })
  update <- as.call(c(as.name("{"), lines))
  is_known <- trace$inputs %in% ids
  ends <- stats::setNames(name_of(trace$ends), names(trace$ends))[is_known]
  # A branch that is not taken may be NaN.
  suppressWarnings({
    list2env(follow_known_states(update, ends, inputs), values)
    eval(update, values)
  })
  mget(name_of(seq_along(trace$nodes)), values, ifnotfound = list(NULL))
}

# A state can be known too, as a rising momentum is. This gives each one's value
# before every update. `ends` names the variable that `update` sets it to.
follow_known_states <- function(update, ends, inputs) {
  if (length(ends) == 0) {
    return(list())
  }
  path <- matrix(0, length(inputs$t) + 1, length(ends))
  new_states <- as.call(c(c, rlang::syms(unname(ends))))
  inputs <- do.call(cbind, inputs)
  names <- c(colnames(inputs), names(ends))
  step <- rlang::new_function(
    stats::setNames(vector("list", length(names)), names),
    call("{", update, new_states), baseenv()
  )
  for (t in seq_len(nrow(inputs))) {
    path[t + 1, ] <- do.call(step, as.list(c(inputs[t, ], path[t, ])))
  }
  stats::setNames(asplit(path[-nrow(path), , drop = FALSE], 2), names(ends))
}
