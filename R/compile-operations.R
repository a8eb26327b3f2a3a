# The operations of a program. Each has a loop of the same name in the engine:
# see its kernel/formulas/operations.h.
#
#   ...         for each argument, the slope of the loss in it, or NULL if there
#               is none. It is written in the arguments x, y and z, the result
#               `out`, and the slope `g` in that; or is a function(graph, g,
#               node)
#   in_r        whether it is R's function of that name, which a user may call
#   kind        "elementwise"; "reduction", to one number; "addition", to its
#               first argument; "view"; or "pause"
#   guards      whether a slope of 0 may now meet one that is not finite
#   jumps       whether the last digit of an argument can change the result by
#               much: one flag for all the arguments, or one for each
#   log_slope   the slope of log(out), and of log(1 + out), where that is less
#   log1p_slope work and cannot overflow
new_operation <- function(..., in_r = TRUE, kind = "elementwise",
                          guards = FALSE, jumps = FALSE, log_slope = NULL,
                          log1p_slope = NULL) {
  list(
    slopes = lapply(eval(substitute(alist(...))), function(slope) {
      if (rlang::is_call(slope, "function")) eval(slope, topenv()) else slope
    }),
    in_r = in_r, kind = kind, guards = guards, jumps = jumps,
    log_slope = substitute(log_slope), log1p_slope = substitute(log1p_slope)
  )
}

operation_table <- list(
  "+" = new_operation(g, g),
  "-" = new_operation(g, -g),
  "*" = new_operation(g * y, g * x),
  "/" = new_operation(g * (1 / y), -g * (out / y)),
  "^" = new_operation(g * y * x^(y - 1), g * out * log(x), guards = TRUE),
  "%%" = new_operation(g, -g * ((x - out) / y), jumps = TRUE),
  "<" = new_operation(NULL, NULL, jumps = TRUE),
  "<=" = new_operation(NULL, NULL, jumps = TRUE),
  "==" = new_operation(NULL, NULL, jumps = TRUE),
  "&" = new_operation(NULL, NULL, jumps = TRUE),
  exp = new_operation(g * out, log1p_slope = g * plogis(x)),
  expm1 = new_operation(g * exp(x)),
  log = new_operation(g * (1 / x)),
  log1p = new_operation(g * (1 / (1 + x))),
  sqrt = new_operation(g * (0.5 / out), guards = TRUE),
  abs = new_operation(g * sign(x)),
  sign = new_operation(NULL, jumps = TRUE),
  floor = new_operation(NULL, jumps = TRUE),
  sin = new_operation(g * cos(x)),
  cos = new_operation(-g * sin(x)),
  tanh = new_operation(g * (1 - out^2)),
  cosh = new_operation(g * (out * tanh(x)), log_slope = g * tanh(x)),
  plogis = new_operation(g * (out * plogis(-x)), log_slope = g * plogis(-x)),
  pmin = new_operation(
    share_if_less(x, y, g), share_if_less(y, x, g),
    guards = TRUE
  ),
  pmax = new_operation(
    share_if_less(y, x, g), share_if_less(x, y, g),
    guards = TRUE
  ),
  ifelse = new_operation(
    NULL, ifelse(x, g, 0), ifelse(x, 0, g),
    guards = TRUE, jumps = c(TRUE, FALSE, FALSE)
  ),
  sum = new_operation(g, kind = "reduction"),
  copy = new_operation(g, in_r = FALSE),
  square = new_operation(g * 2 * x, in_r = FALSE),
  # x * y, but 0 if either is 0, even if the other is not a number.
  guarded_product = new_operation(g * y, g * x, in_r = FALSE, guards = TRUE),
  # z if x < y, half of z if they are equal, and otherwise 0.
  share_if_less = new_operation(
    NULL, NULL, share_if_less(x, y, g),
    in_r = FALSE, guards = TRUE, jumps = c(TRUE, TRUE, FALSE)
  ),
  # The index of the first largest element; each run's element at an index; and
  # x with z added at the index y.
  which_max = new_operation(
    NULL,
    in_r = FALSE, kind = "reduction", jumps = TRUE
  ),
  pick = new_operation(
    function(graph, g, node) {
      arguments <- c(constant_node(graph, 0), node$arguments[[2]], g)
      emit(graph, "add_at", arguments, size_of(graph, node$arguments[[1]]))
    },
    NULL,
    in_r = FALSE, kind = "reduction", guards = TRUE
  ),
  add_at = new_operation(
    g, NULL,
    function(graph, g, node) emit(graph, "pick", c(g, node$arguments[[2]])),
    in_r = FALSE, kind = "addition"
  ),
  # x plus a constant matrix times y. With `slice`, it makes c(), `[` and `%*%`.
  add_terms = new_operation(
    g,
    function(graph, g, node) {
      terms <- node$terms
      size <- size_of(graph, node$arguments[[2]])
      emit_terms(graph, g, terms$from, terms$to, terms$by, size)
    },
    in_r = FALSE, kind = "addition", guards = TRUE
  ),
  # Elements in a row, which are read where they are, and so need no loop.
  slice = new_operation(
    function(graph, g, node) {
      at <- seq_len(node$size)
      size <- size_of(graph, node$arguments)
      emit_terms(graph, g, node$offset + at, at, 1, size)
    },
    in_r = FALSE, kind = "view", guards = TRUE
  ),
  # The rest are never differentiated: fuse_graph() makes the first three.
  add_product = new_operation(NULL, NULL, NULL, in_r = FALSE),
  subtract_product = new_operation(NULL, NULL, NULL, in_r = FALSE),
  dot = new_operation(NULL, NULL, in_r = FALSE, kind = "reduction"),
  # x if it is finite, and otherwise y.
  finite_or = new_operation(NULL, NULL, in_r = FALSE),
  gradient = new_operation(NULL, in_r = FALSE, kind = "pause")
)

# Functions of x, or of x and y, that are written with the operations.
rewritten_functions <- alist(
  ">" = y < x, ">=" = y <= x, "!" = x == 0, "!=" = !(x == y),
  "|" = !((x == 0) & (y == 0)), ceiling = -floor(-x),
  "%/%" = floor((x - x %% y) / y + 0.5)
)

language_functions <- function() {
  in_r <- vapply(operation_table, `[[`, NA, "in_r")
  c(
    names(which(in_r)), names(rewritten_functions), names(vector_functions),
    "(", "{", "<-"
  )
}

# The least and the most.
argument_counts <- function(name) {
  switch(name,
    "+" = ,
    "-" = c(1, 2),
    "{" = ,
    c = ,
    sum = ,
    min = ,
    max = ,
    pmin = ,
    pmax = c(1, Inf),
    "(" = ,
    length = ,
    mean = c(1, 1),
    "[" = ,
    "%*%" = ,
    "<-" = c(2, 2),
    rep(max(
      length(operation_table[[name]]$slopes),
      length(all.vars(rewritten_functions[[name]]))
    ), 2)
  )
}
