# Huber's loss has curvature only in a *zone* about a residual of 0. If the
# response's units are large, hardly a row is in it. The Hessian then says
# little about errors, and gives Newton's method no step.

# Each row's curvature, spread over as many residuals as it takes to say how
# the loss bends on the scale of a standard error; NULL if the zone holds those.
# This is the density estimate that quantile regression needs for its errors.
spread_curvatures <- function(ridge, outputs) {
  zone <- head_of(ridge$loss)$zone(ridge$loss)
  if (is.null(zone)) {
    return(NULL)
  }
  sizes <- abs(c(outputs) - ridge$table$y)
  count <- length(sizes)
  d <- nrow(ridge$table$x)
  # An optimum fits d rows exactly, whatever their noise.
  least <- min(max(4 * d, count^(2 / 3)), max(count - d, 0) / 2) + d
  reach <- stats::quantile(sizes, min(least / count, 1), names = FALSE)
  if (isTRUE(reach > zone)) {
    stats::pcauchy(zone, sizes, reach / 2) -
      stats::pcauchy(-zone, sizes, reach / 2)
  }
}

has_few_curved <- function(ridge, point) {
  !is.null(spread_curvatures(ridge, point$outputs))
}

# The Cholesky factor for Newton's step, or NULL for a loss with no zone. Rows
# outside it get a little of the curvature that reweighted least squares would
# give them. With all of that, the steps would be sure but very short.
zone_step_root <- function(ridge, point) {
  zone <- head_of(ridge$loss)$zone(ridge$loss)
  if (!is.null(zone)) {
    sizes <- abs(point$outputs - ridge$table$y)
    curvatures <- ifelse(sizes <= zone, 1, zone / sizes / 100)
    hessian <- ridge_hessian(ridge, array(curvatures, c(length(sizes), 1, 1)))
    penalised_root(hessian, point$decay)
  }
}
