# The `excess` of a head, for `predicted_gradient_norms`: an upper bound on
#
#   the supremum over u of  k |l'(u)| - 2 l'(u) (u - m) + c l'(u)^2,
#
# where l is the loss at the response y, and c is at most 1 / max(l'').
squared_excess <- function(k, c, m, y) {
  (k + 2 * abs(m - y))^2 / (4 * (2 - c))
}

# In p = |l'(u)| it is f(p) = p (k - 2 y m - 2 logit(p) + c p), whose second
# derivative is at most 2 c - 27 / 2. So whatever p Newton's method finds, the
# parabola that touches f there lies above it.
logistic_excess <- function(k, c, m, y) {
  level <- k / 2 - y * m
  guess <- level - 1 + c / 3
  logit <- pmin.int(guess, log1p(abs(guess)))
  for (i in 0:3) {
    odds <- exp(logit)
    p <- odds / (1 + odds)
    half_slope <- level + c * p - logit - 1 - odds
    if (i < 3) {
      logit <- logit + half_slope / (1 + odds - c * p * (1 - p))
    }
  }
  bend <- 27 / 4 - c
  move <- pmin.int(pmax.int(half_slope / bend, -p), 1 - p)
  p * (2 * (level - logit) + c * p) + move * (2 * half_slope - bend * move)
}

has_excess <- function(loss) {
  model_of(loss)$is_linear && !is.null(head_of(loss)$excess)
}
