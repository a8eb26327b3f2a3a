# Slopes of a loss of one margin. A kink is judged by the branch that holds just
# above the margin. All kinks then agree, so those that cancel in a smooth loss,
# as in pmax(0, -m) + log1p(exp(-abs(m))), leave its true slope.

# The node of the derivative of `order` 0, 1 or 2 in the node `margin`.
margin_derivative <- function(graph, id, margin, order) {
  repeatedly <- function(derive) {
    Reduce(function(id, i) derive(graph, id, margin), seq_len(order), id)
  }
  operations <- varying_operations(graph, id, margin)
  if (order == 0 || !any(operations %in% kinked_operations())) {
    return(repeatedly(differentiate))
  }
  above <- repeatedly(differentiate_above)
  if (!any(operations %in% c("/", "^", "sqrt", "log"))) {
    return(above)
  }
  # The branch above may have no slope at the kink itself, as in sqrt(abs(m)).
  emit(graph, "finite_or", c(above, repeatedly(differentiate)))
}

# The operations between `variable` and node `id`. Dividing by a number that
# does not vary is only a product.
varying_operations <- function(graph, id, variable) {
  varies <- varying_nodes(graph$nodes, variable)
  ids <- intersect(needed_nodes(graph$nodes, id), which(varies))
  vapply(graph$nodes[ids], function(node) {
    is_product <- node$operation == "/" && !varies[[node$arguments[[2]]]]
    if (is_product) "*" else node$operation
  }, "")
}

# An operation's value just above the margin, where that can differ from its
# value `out` at the margin. A tie between the arguments x and y is broken by
# their slopes, dx and dy. `ifelse(x, x, dx)` has the sign that x is about to
# have.
values_above <- alist(
  "<" = ifelse(x == y, dx < dy, out),
  "<=" = ifelse(x == y, dx <= dy, out),
  "==" = out & (dx == dy),
  "&" = ifelse(x, x, dx) & ifelse(y, y, dy),
  sign = sign(ifelse(x, x, dx)),
  floor = out - ((out == x) & (dx < 0)),
  "%%" = ifelse((out == 0) & (y * dx < x * dy), y, out),
  ifelse = ifelse(ifelse(x, x, dx), y, z),
  which_max = which_max(ifelse(x == pick(x, out), dx, -Inf))
)

# The same for its slope, where the operation table's would differ at a tie.
slopes_above <- alist(
  abs = dx * sign(ifelse(x, x, dx)),
  pmin = ifelse(x == y, pmin(dx, dy), ifelse(x < y, dx, dy)),
  pmax = ifelse(x == y, pmax(dx, dy), ifelse(x < y, dy, dx)),
  ifelse = ifelse(ifelse(x, x, dx), dy, dz)
)

kinked_operations <- function() {
  union(names(values_above), names(slopes_above))
}

# The node of the slope of `loss` just above `margin`, by the chain rule from
# the margin forwards. Each node is given its value there, and its slope.
differentiate_above <- function(graph, loss, margin) {
  zero <- constant_node(graph, 0)
  nodes <- graph$nodes
  varies <- varying_nodes(nodes, margin)
  values <- seq_along(nodes)
  slopes <- replace(rep(zero, length(nodes)), margin, constant_node(graph, 1))
  is_guarded <- logical(length(nodes))
  needed <- needed_nodes(nodes, loss)
  for (id in setdiff(needed[varies[needed]], margin)) {
    node <- nodes[[id]]
    from <- node$arguments
    scope <- argument_scope(values[from])
    scope$out <- node_like(graph, node, values[from])
    list2env(named_nodes(slopes[from], "d"), scope)
    rule <- values_above[[node$operation]]
    values[[id]] <- translate(graph, rule %||% quote(out), scope)

    link <- chain_link(graph, id)
    is_guarded[[id]] <- link$guards || any(is_guarded[from]) ||
      node$operation %in% kinked_operations()
    rule <- slopes_above[[node$operation]]
    slope <- if (is.null(rule)) {
      link$slopes[slopes[link$arguments] == zero] <- list(NULL)
      push_slope(graph, link, values, slopes, id, is_guarded[[id]]) %||% zero
    } else {
      translate(graph, rule, scope)
    }
    slopes[[id]] <- recycle_node(graph, slope, node$size)
  }
  slopes[[loss]]
}

# The slope of node `id` from those of its `link`'s arguments; NULL for none.
push_slope <- function(graph, link, values, slopes, id, guards) {
  from <- link$arguments
  has_slope <- lengths(link$slopes) > 0
  if (!any(has_slope)) {
    return(NULL)
  }
  if (link$kind != "elementwise") {
    # These are linear in every argument but an index.
    is_index <- lengths(operation_table[[link$operation]]$slopes) == 0
    sizes <- size_of(graph, from)
    moved <- unlist(Map(recycle_node, list(graph), slopes[from], sizes))
    arguments <- ifelse(is_index, values[from], moved)
    return(node_like(graph, graph$nodes[[id]], arguments))
  }
  emit_all(graph, "+", lapply(which(has_slope), function(i) {
    scope <- argument_scope(
      values[from],
      g = slopes[[from[[i]]]], out = values[[id]]
    )
    translate(graph, guard_products(link$slopes[[i]], guards), scope)
  }))
}
