# The node of the gradient of the number `loss` in the node `variable`, by the
# chain rule from the loss backwards.
#
# A slope is *guarded* if it may be 0 where the next factor is not finite, as in
# the branch of ifelse() that is not taken. Its products then keep a 0 at 0.
differentiate <- function(graph, loss, variable) {
  nodes <- graph$nodes
  varies <- varying_nodes(nodes, variable)
  slopes <- replace(integer(length(nodes)), loss, constant_node(graph, 1))
  is_guarded <- logical(length(nodes))
  for (id in rev(setdiff(which(varies), variable))) {
    if (slopes[[id]] == 0) {
      next
    }
    link <- chain_link(graph, id)
    guards <- is_guarded[[id]] | link$guards
    for (i in which(varies[link$arguments] & lengths(link$slopes) > 0)) {
      to <- link$arguments[[i]]
      term <- pass_slope(graph, link, i, id, slopes[[id]], guards)
      slopes[[to]] <- emit_all(graph, "+", c(slopes[to][slopes[to] > 0], term))
      is_guarded[[to]] <- is_guarded[[to]] | guards
    }
  }
  if (slopes[[variable]] > 0) slopes[[variable]] else constant_node(graph, 0)
}

varying_nodes <- function(nodes, variable) {
  varies <- logical(length(nodes))
  for (id in seq_along(nodes)) {
    varies[[id]] <- id == variable || any(varies[nodes[[id]]$arguments])
  }
  varies
}

# A node with its operation's entry. A logarithm may skip over its argument.
chain_link <- function(graph, id) {
  node <- graph$nodes[[id]]
  link <- c(node, operation_table[[node$operation]])
  if (!node$operation %in% c("log", "log1p")) {
    return(link)
  }
  rule <- paste0(node$operation, "_slope")
  inner <- graph$nodes[[node$arguments]]
  one <- match(1, number_of(graph, inner$arguments))
  if (rule == "log_slope" && inner$operation == "+" && !is.na(one)) {
    rule <- "log1p_slope"
    inner <- graph$nodes[[inner$arguments[[3 - one]]]]
  }
  slope <- operation_table[[inner$operation]][[rule]]
  if (!is.null(slope)) {
    link[c("arguments", "slopes")] <- list(inner$arguments, list(slope))
  }
  link
}

# What the slope `g` in node `id` adds to that in its argument `i`.
pass_slope <- function(graph, link, i, id, g, guards) {
  rule <- link$slopes[[i]]
  if (is.function(rule)) {
    return(rule(graph, g, link))
  }
  scope <- argument_scope(link$arguments, g = g, out = id)
  term <- translate(graph, guard_products(rule, guards), scope)
  if (size_of(graph, link$arguments[[i]]) >= link$size) {
    return(term)
  }
  # The argument was recycled, so it gets the sum over the elements.
  if (size_of(graph, term) > 1) {
    return(emit(graph, "sum", term))
  }
  emit(graph, "*", c(term, constant_node(graph, as.double(link$size))))
}

guard_products <- function(rule, guards) {
  if (!guards) {
    return(rule)
  }
  do.call(substitute, list(rule, list("*" = quote(guarded_product))))
}
