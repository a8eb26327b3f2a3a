# Every equally likely sequence of batches from three rows.
all_batch_sequences <- function(sampling, steps, batch_size) {
  sizes <- if (sampling == "uniform") batch_size else table(0:2 %/% batch_size)
  batch <- rep(seq_len(steps), rep_len(sizes, steps))
  draws <- all_sequences(sampling, length(batch))
  apply(draws, 1, split, batch, simplify = FALSE)
}

# The mean divergence and loss gap at each step. `gradient(w, row, sign)` is for
# the dataset with that `sign`, and `loss(w)` is at a twin row.
enumerate_twins <- function(gradient, loss, sizes, sampling, d, decay = 0,
                            control = sgd_control(), nesterov = FALSE,
                            start = numeric(d)) {
  m <- control$momentum
  path <- function(batches, sign) {
    w <- start
    total <- velocity <- numeric(d)
    lapply(seq_along(batches), function(t) {
      slopes <- lapply(batches[[t]], gradient, w = w, sign = sign)
      slope <- Reduce(`+`, slopes) / length(slopes)
      velocity <<- m * velocity + slope
      move <- if (nesterov) slope + m * velocity else velocity
      w <<- w - sizes[[t]] * (decay * w + move)
      total <<- total + w
      if (control$average) total / t else w
    })
  }
  gaps <- function(w, v) c(sqrt(sum((w - v)^2)), abs(loss(w) - loss(v)))
  sequences <- all_batch_sequences(sampling, length(sizes), control$batch_size)
  each <- lapply(sequences, function(batches) {
    mapply(gaps, path(batches, 1), path(batches, -1))
  })
  Reduce(`+`, each) / length(each)
}

enumerate_quadratic <- function(eigenvalues, ...) {
  pulls <- function(row, sign) diag(c(sign, 1, 1))[row, ] / 2
  enumerate_twins(
    function(w, row, sign) eigenvalues * w - pulls(row, sign),
    function(w) sum(eigenvalues * w^2) / 2 - w[[1]] / 2,
    d = 3, ...
  )
}
