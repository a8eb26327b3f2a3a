# A graph holds a formula's values as nodes, each after its arguments, and each
# only once. A node is known by its number. It has an `operation`, `arguments`
# and a `size`; an "input" has a `name`, and a "constant" a `value`.
new_graph <- function(arg = NULL, call = NULL) {
  rlang::env(nodes = list(), numbers = new.env(), arg = arg, call = call)
}

add_node <- function(graph, operation, arguments, size, ...) {
  node <- list(
    operation = operation, arguments = as.integer(arguments),
    size = as.integer(size), ...
  )
  key <- rlang::hash(node)
  if (is.null(graph$numbers[[key]])) {
    # Held in one place only, the list grows without being copied.
    nodes <- graph$nodes
    graph$nodes <- NULL
    nodes[[length(nodes) + 1]] <- node
    graph$nodes <- nodes
    graph$numbers[[key]] <- length(nodes)
  }
  graph$numbers[[key]]
}

# The same operation as `node`, on other `arguments`.
node_like <- function(graph, node, arguments) {
  node$arguments <- arguments
  do.call(add_node, c(list(graph), node))
}

input_node <- function(graph, name, size, columns = NULL) {
  add_node(graph, "input", NULL, size, name = name, columns = columns)
}

constant_node <- function(graph, value) {
  add_node(graph, "constant", NULL, length(value), value = value)
}

size_of <- function(graph, ids) {
  force(ids) # It may add to the graph.
  vapply(graph$nodes[ids], `[[`, 1L, "size")
}

# The node's value if it is one constant number, and otherwise NA.
number_of <- function(graph, ids) {
  force(ids)
  vapply(graph$nodes[ids], function(node) {
    if (length(node$value) == 1) as.double(node$value) else NA_real_
  }, 1)
}

# The node of an operation, or a simpler one with the same value.
emit <- function(graph, operation, arguments, size = NULL) {
  entry <- operation_table[[operation]]
  sizes <- size_of(graph, arguments)
  if (entry$kind == "reduction" && sizes[[1]] == 1) {
    return(if (entry$jumps) constant_node(graph, 0) else arguments[[1]])
  }
  size <- size %||% if (entry$kind == "reduction") 1 else max(sizes)
  values <- lapply(graph$nodes[arguments], `[[`, "value")
  if (entry$in_r && all(lengths(values) > 0)) {
    values <- lapply(values, function(x) rep_len(as.double(x), max(sizes)))
    fold <- get(operation, asNamespace("stats"))
    value <- suppressWarnings(do.call(fold, values))
    return(constant_node(graph, as.double(value)))
  }
  simplify <- simplifications[[operation]]
  simpler <- if (!is.null(simplify)) {
    simplify(graph, arguments, number_of(graph, arguments))
  }
  simpler %||% add_node(graph, operation, arguments, size)
}

# Each gives a node, or NULL. `numbers` are the arguments that are constant.
simplifications <- list(
  "*" = function(graph, arguments, numbers) {
    if (1 %in% numbers) {
      arguments[[3 - match(1, numbers)]]
    } else if (arguments[[1]] == arguments[[2]]) {
      emit(graph, "square", arguments[[1]])
    }
  },
  # Written as abs(), its kink can be seen.
  sqrt = function(graph, arguments, numbers) {
    inner <- graph$nodes[[arguments]]
    if (inner$operation == "square") emit(graph, "abs", inner$arguments)
  },
  guarded_product = function(graph, arguments, numbers) {
    if (any(is.finite(numbers) & numbers != 0)) emit(graph, "*", arguments)
  },
  "^" = function(graph, arguments, numbers) {
    x <- arguments[[1]]
    switch(match(numbers[[2]], c(0.5, 1:4), nomatch = 6),
      emit(graph, "sqrt", x),
      x,
      emit(graph, "square", x),
      emit(graph, "*", c(x, emit(graph, "square", x))),
      emit(graph, "square", emit(graph, "square", x))
    )
  },
  "+" = function(graph, arguments, numbers) add_in_place(graph, arguments)
)

# A few terms are added to a vector in place, and not to zeros first.
add_in_place <- function(graph, arguments) {
  for (i in 2:1) {
    node <- graph$nodes[[arguments[[i]]]]
    other <- arguments[[3 - i]]
    if (node$operation %in% c("add_at", "add_terms") &&
      number_of(graph, node$arguments[[1]]) %in% 0 &&
      node$size >= size_of(graph, other)) {
      return(node_like(graph, node, replace(node$arguments, 1, other)))
    }
  }
}

# A vector of `size` elements: `base`, with `by` times the elements `from` of
# `x` added to the elements `to`.
emit_terms <- function(graph, x, to, from, by, size,
                       base = constant_node(graph, 0)) {
  force(base)
  order <- order(to)
  terms <- list(
    to = to[order], from = from[order], by = rep_len(by, length(to))[order]
  )
  add_node(graph, "add_terms", c(base, x), size, terms = terms)
}

recycle_node <- function(graph, id, size) {
  if (size_of(graph, id) == size) id else emit(graph, "copy", id, size)
}

# The nodes that `ids` need, in order.
needed_nodes <- function(nodes, ids) {
  is_needed <- seq_along(nodes) %in% ids
  for (id in rev(seq_along(nodes))) {
    if (is_needed[[id]]) {
      is_needed[nodes[[id]]$arguments] <- TRUE
    }
  }
  which(is_needed)
}
