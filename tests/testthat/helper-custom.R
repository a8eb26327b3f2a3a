# Least squares as a custom problem, whose rows hold x and then y.
custom_squares <- function(..., d = 2, vectorized = TRUE) {
  residual <- function(w, z) c(z[1:d] %*% w) - z[[d + 1]]
  problem_custom(
    value = function(w, z) residual(w, z)^2 / 2,
    gradient = function(w, z) drop(outer(z[1:d], residual(w, z))),
    d = d, ..., vectorized = vectorized
  )
}

uniform_rows <- function(n) matrix(stats::runif(3 * n, -1, 1), n)

# The convex, non-smooth construction after Bassily et al. (2020), for `steps`
# steps of size `a`, with L = 1. A row is 1 for the twin that lifts the weights.
nonsmooth_problem <- function(steps, a) {
  nu <- a * seq_len(steps) / (steps * (steps + 1))
  problem_custom(
    value = function(w, z) {
      if (z == 1) -colMeans(w) else pmax(0, apply(w - nu, 2, max))
    },
    gradient = function(w, z) {
      if (z == 1) {
        return(0 * w - 1 / steps)
      }
      top <- cbind(max.col(t(w - nu), "first"), seq_len(ncol(w)))
      replace(0 * w, top, (w - nu)[top] > 0)
    },
    d = steps, pair = function(n) c(1, numeric(n)),
    lipschitz = 1, convex = TRUE, vectorized = TRUE
  )
}

# Its mean divergence, over the first hit `s` and the number of hits `h`.
nonsmooth_divergence <- function(n, steps, a) {
  sum(vapply(seq_len(steps), function(s) {
    h <- seq_len(steps - s + 1)
    k <- steps - s + 1 - h
    distance <- a * sqrt(k - 2 * k * h / steps + h^2 / steps)
    stats::dgeom(s - 1, 1 / n) *
      sum(stats::dbinom(h - 1, steps - s, 1 / n) * distance)
  }, 1))
}
