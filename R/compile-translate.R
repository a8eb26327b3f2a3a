# From an expression to its node. `scope` is an environment with the node of
# each name. A user's expression is `checked` for lengths that R would recycle
# or cut; in a derivative, one number may stand for a vector of them.
translate <- function(graph, part, scope, checked = FALSE) {
  fold_tree(
    part,
    open = function(part) {
      if (is.call(part)) as.list(part)[if (part[[1]] == "<-") 3 else -1]
    },
    close = function(part, ids) {
      translate_part(graph, part, unlist(ids), scope, checked)
    }
  )
}

# `ids` are the nodes of the part's arguments.
translate_part <- function(graph, part, ids, scope, checked) {
  if (is.symbol(part)) {
    return(scope[[as.character(part)]])
  }
  if (!is.call(part)) {
    return(constant_node(graph, part))
  }
  name <- as.character(part[[1]])
  if (name == "<-") {
    return(assign(as.character(part[[2]]), ids, scope))
  }
  if (name %in% c("{", "(")) {
    return(ids[[length(ids)]])
  }
  if (checked) {
    check_arguments(graph, name, ids, part)
  }
  apply_function(graph, name, ids, part)
}

apply_function <- function(graph, name, ids, part) {
  if (name %in% names(vector_functions)) {
    vector_functions[[name]](graph, ids, part)
  } else if (name %in% names(rewritten_functions)) {
    translate(graph, rewritten_functions[[name]], argument_scope(ids))
  } else if (name == "-" && length(ids) == 1) {
    negate(graph, ids)
  } else if (name %in% c("+", "pmin", "pmax")) {
    emit_all(graph, name, ids)
  } else if (name == "gradient") {
    emit_gradient(graph, ids)
  } else {
    emit(graph, name, ids)
  }
}

argument_scope <- function(ids, ...) {
  list2env(c(named_nodes(ids), list(...)), parent = emptyenv())
}

named_nodes <- function(ids, prefix = "") {
  names(ids) <- paste0(prefix, c("x", "y", "z"))[seq_along(ids)]
  as.list(ids)
}

negate <- function(graph, id) {
  emit(graph, "*", c(id, constant_node(graph, -1)))
}

emit_all <- function(graph, operation, ids) {
  Reduce(function(x, y) emit(graph, operation, c(x, y)), ids)
}

check_arguments <- function(graph, name, ids, part) {
  # The arguments of a long c() or sum() are an operation each.
  graph$count <- (graph$count %||% 0) + max(1, length(ids) - 1)
  what <- "The formula's count of operations"
  check_limit(graph$count, "operations", what, graph$call)
  for (node in graph$nodes[if (name == "[") ids[[1]] else ids]) {
    if (is.character(node$value)) {
      stop_formula(graph, part, "Text can only pick columns by name.")
    }
    if (sum(dim(node$value) > 1) > 1 && name != "%*%") {
      stop_formula(graph, part, "A matrix can only be used with {.code %*%}.")
    }
  }
  if (!name %in% names(vector_functions)) {
    check_lengths(graph, name, size_of(graph, ids), part)
  }
}

check_lengths <- function(graph, name, sizes, part) {
  if (length(unique(sizes[sizes > 1])) > 1) {
    stop_formula(
      graph, part,
      "Its arguments have lengths {sizes}, and only length 1 is recycled."
    )
  }
  if (name == "ifelse" && sizes[[1]] < max(sizes)) {
    stop_formula(
      graph, part,
      "Its test has length 1, so R would keep only a branch's first element.",
      hint = "Multiply the branches by the test and its negation instead."
    )
  }
  if (name == "gradient" && sizes != graph$weights) {
    stop_formula(
      graph, part, "The point must be as long as {.var w}."
    )
  }
}

# Each is a function(graph, ids, part) of its arguments' nodes.
vector_functions <- list(
  sum = function(graph, ids, part) {
    emit_all(graph, "+", lapply(ids, emit, graph = graph, operation = "sum"))
  },
  length = function(graph, ids, part) {
    constant_node(graph, as.double(size_of(graph, ids)))
  },
  mean = function(graph, ids, part) {
    count <- constant_node(graph, as.double(size_of(graph, ids)))
    emit(graph, "/", c(emit(graph, "sum", ids), count))
  },
  max = function(graph, ids, part) {
    emit_all(graph, "pmax", lapply(ids, function(x) pick_top(graph, x, x)))
  },
  min = function(graph, ids, part) {
    emit_all(graph, "pmin", lapply(ids, function(x) {
      pick_top(graph, x, negate(graph, x))
    }))
  },
  c = function(graph, ids, part) {
    sizes <- size_of(graph, ids)
    size <- check_vector_size(graph, sum(as.double(sizes)))
    starts <- cumsum(sizes) - sizes
    Reduce(function(so_far, i) {
      at <- seq_len(sizes[[i]])
      emit_terms(graph, ids[[i]], starts[[i]] + at, at, 1, size, so_far)
    }, seq_along(ids), constant_node(graph, 0))
  },
  "[" = function(graph, ids, part) {
    at <- chosen_elements(graph, ids, part)
    size <- check_vector_size(graph, length(at))
    if (any(diff(at) != 1)) {
      return(emit_terms(graph, ids[[1]], seq_along(at), at, 1, size))
    }
    add_node(graph, "slice", ids[[1]], size, offset = at[[1]] - 1L)
  },
  "%*%" = function(graph, ids, part) {
    values <- lapply(graph$nodes[ids], `[[`, "value")
    side <- match(TRUE, lengths(values) > 0)
    if (is.na(side)) {
      stop_formula(
        graph, part, "One side must be a constant.",
        hint = "An inner product is {.code sum(x * y)}."
      )
    }
    map <- values[[side]]
    map <- if (side == 2) t(map) else rbind(map)
    x <- ids[[3 - side]]
    if (ncol(map) != size_of(graph, x)) {
      stop_formula(
        graph, part,
        "The matrix needs a vector of length {ncol(map)}, not
         {size_of(graph, x)}."
      )
    }
    size <- check_vector_size(graph, nrow(map))
    emit_terms(graph, x, c(row(map)), c(col(map)), as.double(map), size)
  }
)

# The element of `x` at which `score` is largest.
pick_top <- function(graph, x, score) {
  emit(graph, "pick", c(x, emit(graph, "which_max", score)))
}

check_vector_size <- function(graph, size) {
  what <- "The length of a vector in the formula"
  check_limit(size, "sparse_weights", what, graph$call)
  size
}

chosen_elements <- function(graph, ids, part) {
  x <- graph$nodes[[ids[[1]]]]
  index <- graph$nodes[[ids[[2]]]]$value
  if (is.null(index)) {
    stop_formula(graph, part, "An index must be a constant.")
  }
  elements <- stats::setNames(seq_len(x$size), x$columns)
  at <- tryCatch(unname(elements[index]), error = function(cause) NA)
  if (length(at) == 0 || anyNA(at)) {
    stop_formula(
      graph, part,
      "The index must pick some of the vector's {x$size} element{?s}.",
      hint = if (length(x$columns)) "They are {.val {x$columns}}."
    )
  }
  at
}
