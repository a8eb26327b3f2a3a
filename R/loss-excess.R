# The `excess` of a head, for `predicted_gradient_norms`: an upper bound on
#
#   the supremum over u of  k |l'(u)| - 2 l'(u) (u - m) + c l'(u)^2,
#
# where l is the loss at the response y, and c is at most 1 / max(l'').
squared_excess <- function(k, c, m, y) {
  (k + 2 * abs(m - y))^2 / (4 * (2 - c))
}

logistic_excess <- function(k, c, m, y) {
  level <- k / 2 - y * m
  c <- rep_len(as.double(c), length(level))
  .Call(ffi_logistic_excess, list(level = level, c = c))
}

has_excess <- function(loss) {
  model_of(loss)$is_linear && !is.null(head_of(loss)$excess)
}
