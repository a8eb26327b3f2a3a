# What leaving out one example does to an optimum, by one step of Newton's
# method on the others (Rad and Maleki 2020). For squared loss it is exact.

# `outputs` has each row's outputs without its own example. If it is wanted,
# `changes` has each example's change in the weights, as a row. The intercepts
# are left free, since the baseline would be fitted again.
leave_each_out <- function(ridge, optimum, wants_changes = FALSE) {
  decays <- rep(optimum$decay, length(optimum$w))
  decays[ridge$intercepts] <- 0
  root <- penalised_root(optimum$curvature$hessian, decays) %||% optimum$root
  table <- ridge$table
  sizes <- example_sizes(table)
  is_simple <- ncol(optimum$w) == 1 && max(sizes) == 1
  inverse <- if (!is_simple || is_sparse(table$x)) chol2inv(root)
  slopes <- ridge$shares * as.matrix(optimum$slopes)
  curvatures <- ridge$shares * optimum$curvature$curvatures
  pieces <- row_pieces(length(sizes), max(sizes) * nrow(root), 2^18)
  parts <- lapply(pieces, function(examples) {
    rows <- example_rows(table, examples)
    x <- dense_rows(table, rows)
    if (is_simple) {
      reach <- if (is.null(inverse)) {
        colSums(backsolve(root, x, transpose = TRUE)^2)
      } else {
        rowSums(table_products(table_rows(table, rows), inverse) * t(x))
      }
      # For a row with one output there is a formula.
      factors <- slopes[rows] / pmax.int(1 - curvatures[rows] * reach, 1e-12)
      return(list(
        moves = cbind(factors * reach),
        changes = if (wants_changes) crossprod(x, chol2inv(root)) * factors
      ))
    }
    piece <- list(
      x = t(x), slopes = slopes[rows, , drop = FALSE],
      curvatures = curvatures[rows, , , drop = FALSE], sizes = sizes[examples]
    )
    solve_without(piece, inverse)[c("moves", if (wants_changes) "changes")]
  })
  joined <- function(name) do.call(rbind, lapply(parts, `[[`, name))
  list(outputs = optimum$outputs + joined("moves"), changes = joined("changes"))
}

# For each example of a piece, with gradient g and Hessian E of its own, solves
# (H - E) change = g, given the `inverse` of H. Conjugate gradients do it for
# all the examples at once, each in its row of a matrix. They are exact after as
# many rounds as the rank of E, and near enough after a few.
solve_without <- function(piece, inverse) {
  rank <- max(piece$sizes) * max(ncol(piece$slopes) - 1, 1)
  rounds <- min(rank, nrow(inverse), 6)
  ratio <- function(a, b) replace(a / b, !(a > 0 & b > 0), 0)
  residual <- example_gradients(piece, piece$slopes)
  found <- list(changes = 0, moves = 0)
  direction <- curved <- size <- 0 # `curved` is H times `direction`
  for (round in seq_len(rounds)) {
    solved <- residual %*% inverse
    before <- size
    size <- rowSums(residual * solved)
    kept <- ratio(size, before)
    direction <- solved + kept * direction
    curved <- residual + kept * curved
    moves <- own_moves(piece, direction)
    others <- curved - example_gradients(piece, slope_changes(piece, moves))
    step <- ratio(size, rowSums(direction * others))
    found$changes <- found$changes + step * direction
    found$moves <- found$moves + rep(step, piece$sizes) * moves
    residual <- residual - step * others
  }
  found
}

# Each example's gradient, as a row, if its rows have these `slopes`.
example_gradients <- function(piece, slopes) {
  gradients <- do.call(cbind, lapply(seq_len(ncol(slopes)), function(k) {
    piece$x * slopes[, k]
  }))
  if (length(piece$sizes) == nrow(gradients)) {
    return(gradients)
  }
  rowsum(gradients, rep(seq_along(piece$sizes), piece$sizes), reorder = FALSE)
}

# How each row's outputs move under its own example's row of `changes`.
own_moves <- function(piece, changes) {
  d <- ncol(piece$x)
  examples <- rep(seq_along(piece$sizes), piece$sizes)
  moves <- vapply(seq_len(ncol(piece$slopes)), function(k) {
    rowSums(piece$x * changes[examples, (k - 1) * d + 1:d, drop = FALSE])
  }, numeric(length(examples)))
  matrix(moves, length(examples))
}

slope_changes <- function(piece, moves) {
  changes <- 0
  for (k in seq_len(ncol(moves))) {
    changes <- changes + piece$curvatures[, , k] * moves[, k]
  }
  matrix(changes, nrow(moves))
}
