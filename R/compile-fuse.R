# A graph that gives the `results` in fewer or cheaper passes, and their numbers
# in it. That changes the rounding, so what leads to a comparison is left alone:
# `w / max(w) == 1` must hold where it does in R.
fuse_graph <- function(graph, results) {
  nodes <- graph$nodes
  order <- needed_nodes(nodes, results)
  arguments <- lapply(nodes[order], `[[`, "arguments")
  uses <- tabulate(c(unlist(arguments), results), length(nodes))
  decided <- Map(function(node, ids) {
    ids[operation_table[[node$operation]]$jumps]
  }, nodes[order], arguments)
  is_exact <- seq_along(nodes) %in% needed_nodes(nodes, unlist(decided))

  fused <- new_graph(graph$arg, graph$call)
  moved <- integer(length(nodes))
  for (id in order) {
    node <- nodes[[id]]
    is_own <- uses[node$arguments] == 1
    node$arguments <- moved[node$arguments]
    fusion <- if (!is_exact[[id]]) fusions[[node$operation]]
    better <- if (!is.null(fusion)) fusion(fused, node, is_own)
    moved[[id]] <- better %||% node_like(fused, node, node$arguments)
  }
  list(graph = fused, results = moved[results])
}

# Each gives a node, or NULL. `is_own` says which arguments nothing else reads.
fusions <- list(
  "+" = function(graph, node, is_own) {
    fuse_product(graph, "add_product", node, is_own, 2) %||%
      fuse_product(graph, "add_product", node, is_own, 1)
  },
  "-" = function(graph, node, is_own) {
    fuse_product(graph, "subtract_product", node, is_own, 2)
  },
  sum = function(graph, node, is_own) fuse_product(graph, "dot", node, is_own),
  "/" = function(graph, node, is_own) {
    divisor <- node$arguments[[2]]
    if (size_of(graph, divisor) < node$size) {
      inverse <- emit(graph, "/", c(constant_node(graph, 1), divisor))
      add_node(graph, "*", c(node$arguments[[1]], inverse), node$size)
    }
  }
)

# `operation` on the node's other argument, and the factors of argument `i`.
fuse_product <- function(graph, operation, node, is_own, i = 1) {
  product <- graph$nodes[[node$arguments[[i]]]]
  is_product <- product$operation %in% c("*", "square")
  if (is_product && is_own[[i]] && product$size >= node$size) {
    factors <- rep_len(product$arguments, 2)
    add_node(graph, operation, c(node$arguments[-i], factors), node$size)
  }
}
