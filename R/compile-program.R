# A program is a graph as the engine runs it (src/engine/formulas/program.h): a
# list of `instructions`, its `constants`, and its number of `registers`.
#
# `results` are nodes, named by the spaces that get them, which have `size`
# elements. An input of the same name reads what was there. `inputs` name the
# spaces that follow. With a `piece`, a program that treats each element alone
# takes that many at a time, and its first instructions are its `scalars`.
new_program <- function(graph, results, size, inputs, piece = NULL) {
  spaces <- c("constants", "registers", names(results), inputs)
  own <- vapply(results, function(id) {
    node <- graph$nodes[[id]]
    if (has_loop(node) && node$size == size) {
      id
    } else {
      emit(graph, "copy", id, size)
    }
  }, 1L)
  fused <- fuse_graph(graph, own)
  nodes <- fused$graph$nodes
  order <- needed_nodes(nodes, fused$results)
  sizes <- size_of(fused$graph, seq_along(nodes))
  if (size == 1 || !all(vapply(nodes[order], treats_alone, NA))) {
    piece <- NULL
  }
  if (!is.null(piece)) {
    order <- order[order(sizes[order] > 1)]
    sizes[sizes > 1] <- piece
  }
  places <- place_nodes(nodes, order, sizes, fused$results, spaces, piece)
  check_limit(
    places$registers * 32, "cells", "The formula's memory, in numbers,",
    graph$call
  )
  steps <- order[vapply(nodes[order], has_loop, NA)]
  list(
    instructions = c(
      lapply(steps, function(id) new_instruction(nodes[[id]], id, places)),
      copy_results(fused$results, places)
    ),
    constants = places$constants, registers = places$registers,
    piece = piece, scalars = if (!is.null(piece)) sum(sizes[steps] == 1)
  )
}

has_loop <- function(node) {
  !node$operation %in% c("input", "constant", "slice")
}

treats_alone <- function(node) {
  switch(node$operation,
    input = TRUE,
    constant = node$size == 1,
    operation_table[[node$operation]]$kind == "elementwise"
  )
}

new_instruction <- function(node, id, places) {
  ids <- c(id, node$arguments)
  lengths <- as.integer(places$sizes[ids])
  instruction <- list(
    operation = node$operation,
    count = if (is.null(node$terms)) max(lengths) else lengths[[1]],
    spaces = places$spaces[ids] - 1L, offsets = as.integer(places$offsets[ids]),
    lengths = lengths
  )
  if (!is.null(node$terms)) {
    instruction$to <- as.integer(node$terms$to - 1)
    instruction$from <- as.integer(node$terms$from - 1)
    instruction$by <- node$terms$by
  }
  instruction
}

# Results that could not be made in their own spaces go there at the end.
copy_results <- function(results, places) {
  homes <- register_space + seq_along(results)
  lapply(which(places$spaces[results] != homes), function(i) {
    copy <- list(operation = "copy", arguments = results[[i]])
    instruction <- new_instruction(copy, results[[i]], places)
    instruction$spaces[[1]] <- homes[[i]] - 1L
    instruction$offsets[[1]] <- 0L
    instruction
  })
}

# A call makes many plans of one formula, and checks it many times.
recent_programs <- new.env(parent = emptyenv())

remember_program <- function(key, program) {
  key <- rlang::hash(key)
  if (is.null(recent_programs[[key]])) {
    force(program)
    if (length(recent_programs) >= 16) {
      rm(list = ls(recent_programs), envir = recent_programs)
    }
    recent_programs[[key]] <- program
  }
  recent_programs[[key]]
}

# The scope in which captured formulas start. A constant hides an input of the
# same name, since a rule saved by release 0.3.0 may have its own `T`.
formula_scope <- function(graph, captured, inputs) {
  constants <- lapply(captured$constants, constant_node, graph = graph)
  list2env(c(as.list(inputs), constants), parent = emptyenv())
}

# The node of a user's expression, whose length must be among `sizes`.
translate_result <- function(graph, expression, scope, sizes, rule) {
  id <- translate(graph, expression, scope, checked = TRUE)
  node <- graph$nodes[[id]]
  if (!node$size %in% sizes || is.character(node$value)) {
    stop_formula(
      graph, expression,
      "It must give {rule}, not {if (node$size %in% sizes) 'text' else
       node$size}."
    )
  }
  id
}

# A program's result of `size` numbers, as a matrix with a column for each
# point. So is each of `inputs`, unless it has one column for all the points.
run_program <- function(program, size, inputs, call = NULL) {
  inputs <- lapply(inputs, function(x) if (is.double(x)) x else x + 0)
  counts <- vapply(inputs, ncol, 1L)
  job <- list(
    kernel = choose_kernel(getOption("sgdstability.simd"), call),
    program = program, size = size, points = max(counts) * all(counts > 0)
  )
  .Call(ffi_evaluate, job, inputs)
}

usable_kernels <- function() {
  .Call(ffi_kernels)
}

# Chosen where the work runs, since a worker may have another CPU.
choose_kernel <- function(kernel, call) {
  usable <- usable_kernels()
  if (is.null(kernel)) {
    return(usable[[1]])
  }
  check_choice(kernel, usable, arg = "sgdstability.simd", call = call)
}
