# A linear model's *optimum* is the least of its mean loss plus
# decay / 2 * sum(w^2), which is where SGD heads. Newton's method finds it, to
# choose a decay, to say how near SGD came, and to give intervals.

# The loss of a problem's whole table, for weights that are added to `baseline`.
# `shares` are what each row counts for in the mean.
new_ridge <- function(problem, baseline = NULL) {
  table <- problem$source
  outputs <- problem$loss$outputs
  constants <- rep(baseline %||% numeric(outputs), each = length(table$y))
  start <- constants + (table$offset %||% 0)
  start <- matrix(start, ncol = outputs)
  list(
    table = table, loss = problem$loss, shares = row_shares(table),
    start = start,
    rounding = if (has_dispersion(problem$loss)) {
      slopes <- row_slopes(problem$loss, start, table$y)
      mean(1e-18 * slopes^2 + 1e-27 * start^2) + 1e-300
    },
    # A baseline is fitted with no decay, and moves when a row is left out.
    intercepts = if (!is.null(baseline)) {
      (seq_len(outputs) - 1) * nrow(table$x) + 1
    }
  )
}

# Whether Newton's method is sure to serve.
has_ridge <- function(problem) {
  loss <- problem$loss
  is_built_in <- !is.null(head_of(loss)$loss)
  is_built_in && is_smooth_convex(loss) && has_small_hessian(problem)
}

# Whether it is worth trying on a user's formula, whatever they have stated.
may_have_ridge <- function(problem) {
  loss <- problem$loss
  y <- problem$source$y
  is_formula_loss(loss) && has_small_hessian(problem) &&
    looks_convex(loss, y) && !has_slope_jump(loss, y)
}

has_small_hessian <- function(problem) {
  model_of(problem$loss)$is_linear &&
    count_weights(problem$loss, problem$geometry$d) <= most_ridge_weights
}

is_smooth_convex <- function(loss) {
  is_smooth <- is.finite(loss$margin$smoothness) || head_of(loss)$counts
  is_smooth && loss$margin$convex
}

most_ridge_weights <- 500

# The penalised loss and its derivatives at the weights `w`. Matrices have a
# column for each output.
ridge_point <- function(ridge, w, decay) {
  table <- ridge$table
  w <- matrix(w, nrow(table$x), ncol(ridge$start))
  outputs <- ridge$start + table_products(table, w)
  slopes <- row_slopes(ridge$loss, outputs, table$y)
  losses <- row_losses(ridge$loss, outputs, table$y)
  list(
    w = w, decay = decay, outputs = outputs, slopes = slopes,
    loss = sum(ridge$shares * losses),
    loss_gradient = c(table_sums(table, ridge$shares * slopes))
  )
}

penalised_loss <- function(point) {
  point$loss + point$decay / 2 * sum(point$w^2)
}

penalised_gradient <- function(point) {
  point$loss_gradient + point$decay * c(point$w)
}

# Each row's `curvatures` at a point, and the `hessian` of the mean loss.
ridge_curvature <- function(ridge, point, earlier = NULL) {
  curvatures <- output_curvatures(ridge, point$outputs)
  if (identical(curvatures, earlier$curvatures)) {
    return(earlier)
  }
  list(curvatures = curvatures, hessian = ridge_hessian(ridge, curvatures))
}

# An array of row x output x output.
output_curvatures <- function(ridge, outputs) {
  curvatures <- spread_curvatures(ridge, outputs) %||%
    row_curvatures(ridge$loss, outputs, ridge$table$y)
  dim(curvatures) <- c(dim(outputs), ncol(outputs))
  curvatures
}

ridge_hessian <- function(ridge, curvatures) {
  d <- nrow(ridge$table$x)
  count <- ncol(curvatures)
  hessian <- matrix(0, d * count, d * count)
  # Softmax ignores a shift of all its outputs, so no gradient points that way.
  # Curvature there changes no step, and keeps the Hessian invertible. This much
  # also leaves no entry negative.
  shift <- if (count > 1) curvature_traces(curvatures) / 2 else 0
  for (k in seq_len(count)) {
    for (l in seq_len(k)) {
      factors <- ridge$shares * (curvatures[, k, l] + shift)
      block <- table_gram(ridge$table, factors)
      hessian[(k - 1) * d + 1:d, (l - 1) * d + 1:d] <- block
      hessian[(l - 1) * d + 1:d, (k - 1) * d + 1:d] <- block
    }
  }
  hessian
}

curvature_traces <- function(curvatures) {
  traces <- 0
  for (k in seq_len(ncol(curvatures))) {
    traces <- traces + curvatures[, k, k]
  }
  traces
}

# The Cholesky factor of a Hessian with `decay` added to its diagonal, or NULL.
# A trace more lets it through where columns are collinear and there is none.
penalised_root <- function(hessian, decay) {
  diagonal <- seq.int(1, length(hessian), nrow(hessian) + 1)
  hessian[diagonal] <- hessian[diagonal] * (1 + 1e-13) + decay + 1e-300
  tryCatch(chol.default(hessian), error = function(cause) NULL)
}

# A point's gradient in coordinates in which the Hessian is the identity.
whitened_gradient <- function(point, root) {
  backsolve(root, cbind(penalised_gradient(point)), transpose = TRUE)
}

# Turns a squared length under the Hessian of the mean loss into standard
# errors. A likelihood fixes their scale, and otherwise the residuals do.
in_standard_errors <- function(square, ridge, point) {
  dispersion <- if (has_dispersion(ridge$loss)) {
    # An exact fit has no noise but rounding.
    noise <- max(sum(ridge$shares * point$slopes^2), ridge$rounding)
    if (head_of(ridge$loss)$residual) {
      noise
    } else {
      noise / sum(ridge$shares * output_curvatures(ridge, point$outputs))
    }
  }
  distance <- sqrt(square * length(ridge$shares) / (dispersion %||% 1))
  if (is.na(distance)) Inf else distance
}

has_dispersion <- function(loss) {
  !has_classes(loss) && !head_of(loss)$counts
}

# The optimum at `decay`, to `tolerance` standard errors, or NULL if it was not
# found. It is a point, with the `curvature` near it and the `root` of that.
# A start `from` another optimum borrows its curvature for the first step.
find_optimum <- function(ridge, decay, from, tolerance) {
  point <- replace(from, "decay", decay)
  curvature <- from$curvature
  for (round in 1:300) {
    is_fresh <- round > 1 || is.null(curvature)
    if (is_fresh) {
      curvature <- ridge_curvature(ridge, point, curvature)
    }
    root <- penalised_root(curvature$hessian, decay)
    if (is.null(root)) {
      return(NULL)
    }
    before <- newton_decrement(ridge, point, root)
    if (before > tolerance / 1000) {
      point <- newton_step(ridge, point, zone_step_root(ridge, point) %||% root)
    }
    # After a short step, the curvature from before it is still near enough.
    is_near <- is_fresh && before <= 5 * tolerance
    if (is_near && newton_decrement(ridge, point, root) <= tolerance) {
      return(replace(point, c("curvature", "root"), list(curvature, root)))
    }
  }
}

# The length of Newton's step, in standard errors.
newton_decrement <- function(ridge, point, root) {
  in_standard_errors(sum(whitened_gradient(point, root)^2), ridge, point)
}

# The step is halved until the loss does not rise.
newton_step <- function(ridge, point, root) {
  step <- backsolve(root, whitened_gradient(point, root))
  before <- penalised_loss(point)
  for (share in 2^-(0:40)) {
    moved <- ridge_point(ridge, c(point$w) - share * step, point$decay)
    if (isTRUE(penalised_loss(moved) <= before + 1e-13 * abs(before))) {
      return(moved)
    }
  }
  point
}

# Whether what find_optimum() gave is one.
is_optimum <- function(ridge, optimum) {
  may_fall <- !has_dispersion(ridge$loss) && isTRUE(optimum$decay == 0)
  !is.null(optimum) && !(may_fall && is_separated(ridge, optimum))
}

# Whether the loss falls for ever, as it does when no decay holds back a model
# that separates the classes. The decrement then shrinks, but the steps do not.
is_separated <- function(ridge, optimum) {
  optimum <- find_optimum(ridge, optimum$decay, optimum, 1e-5)
  if (is.null(optimum)) {
    return(TRUE)
  }
  step <- backsolve(optimum$root, whitened_gradient(optimum, optimum$root))
  moves <- table_products(ridge$table, matrix(step, nrow(optimum$w)))
  max(abs(moves)) > 0.1
}

# With more columns than rows, the optimum lies in the span of the rows. This is
# the `ridge` in coordinates of that span, and how to `widen` its weights again.
narrow_ridge <- function(ridge) {
  count <- length(ridge$shares)
  is_free <- seq_len(nrow(ridge$table$x)) %in% ridge$intercepts
  if (sum(!is_free) <= count) {
    return(list(ridge = ridge, widen = identity))
  }
  x <- dense_rows(ridge$table, seq_len(count))
  basis <- qr.Q(qr(x[!is_free, ], LAPACK = TRUE))
  if (any(is_free)) {
    basis <- cbind(is_free, rbind(0, basis))
    ridge$intercepts <- (seq_along(ridge$intercepts) - 1) * ncol(basis) + 1
  }
  ridge$table$x <- crossprod(basis, x)
  ridge$table$shift <- NULL
  list(ridge = ridge, widen = function(w) basis %*% w)
}
