# The problems among which worst_loss() searches. The loss has one weight, and a
# row is one number z from -1 to 1, whose loss is
#
#   (1 - |z|) shared(w) + z lipschitz w.
#
# All rows but the first have z = 0. The shared loss is straight but for some
# *bends*, which are stretches of constant curvature that do not overlap. It is
# in the class if no bend is sharper than the smoothness, and none takes the
# slope past the Lipschitz constant. Every row's loss is then in the class too,
# since it is an average of two that are.
#
# `class` is list(lipschitz, smoothness, convex). `shape` has the two `rows`
# that the datasets have first, the `slope` of the shared loss where the runs
# start, and its `bends`. Each runs `from` a point, for a `width`, in the
# `direction` (1 or -1) that leads away from the start.
bent_problem <- function(class, shape, n, name = "linear losses") {
  constants <- c(shape$bends, shape["slope"], class["lipschitz"])
  home <- list2env(constants, parent = baseenv())
  sides <- if (nrow(shape$bends) == 0) straight_loss else bent_loss
  given <- lapply(sides, \(side) rlang::new_formula(NULL, side, home))
  pair <- call("c", shape$rows[[1]], quote(numeric(n - 1)), shape$rows[[2]])
  pair <- rlang::new_function(formals(\(n) NULL), pair, baseenv())
  parts <- check_loss_parts(given$value, given$gradient, c("w", "z"), NULL)
  loss <- new_custom_loss(parts, 1, class)
  # It needs no check, and a bend can be too narrow for finite differences.
  loss$longest_checked <- Inf
  source <- custom_source(NULL, pair, NULL)
  problem <- new_custom_problem(loss, source, 1, typical_turn = 0, name)
  problem$defaults$n <- n
  problem
}

straight_loss <- alist(
  value = ((1 - abs(z)) * slope + z * lipschitz) * w,
  gradient = (1 - abs(z)) * slope + z * lipschitz
)

# The gradient is written out, since that runs much faster.
bent_loss <- alist(
  value = {
    past <- pmax(direction * (w - from), 0)
    inside <- pmin(past, width)
    shared <- slope * w + sum(curvature * inside * (past - inside / 2))
    (1 - abs(z)) * shared + z * lipschitz * w
  },
  gradient = {
    inside <- pmin(pmax(direction * (w - from), 0), width)
    shared <- slope + sum(direction * curvature * inside)
    (1 - abs(z)) * shared + z * lipschitz
  }
)

# By default, the linear losses. `bends` has a column for each, as the engine
# gives them, and `range` is that of the weights along the runs.
new_shape <- function(rows = c(-1, 1), slope = 0, bends = matrix(0, 4, 0),
                      range = NULL) {
  rownames(bends) <- c("direction", "from", "width", "curvature")
  bends <- as.data.frame(t(bends))
  list(rows = rows, slope = slope, bends = bends, range = range)
}

# The slope of the shared loss, at the ends of its bends and of its range.
shape_slopes <- function(shape) {
  bends <- shape$bends
  bends$to <- bends$from + bends$direction * bends$width
  bends <- bends[order(bends$from + bends$to), ]
  rises <- bends$curvature * bends$width
  slopes <- shape$slope - sum(rises[bends$direction < 0]) + cumsum(c(0, rises))
  ends <- sort(c(bends$from, bends$to))
  range <- range(ends, shape$range)
  points <- data.frame(
    w = c(range[[1]], ends, range[[2]]), slope = rep(slopes, each = 2)
  )
  data.frame(unique(points), row.names = NULL)
}
