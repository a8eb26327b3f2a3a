# Slow, plain statements of what the engine should compute. A reference model is
# list(value, gradient), both functions of (w, x, y) for one row.

reference_sgd <- function(model, x, y, batches, step_size, w = 0 * x[1, ],
                          weight_decay = 0, radius = Inf,
                          control = sgd_control()) {
  shrink <- function(v, limit) v * min(1, limit / sqrt(sum(v^2)))
  path <- matrix(w, length(batches) + 1, length(w), byrow = TRUE)
  direction <- reference_optimizer(control)
  for (t in seq_along(batches)) {
    gradients <- lapply(batches[[t]], function(i) {
      shrink(model$gradient(w, x[i, ], y[[i]]), control$clip)
    })
    move <- direction(Reduce(`+`, gradients) / length(gradients), t)
    a <- step_size(t)
    w <- shrink((1 - a * weight_decay) * w - a * move, radius)
    share <- if (control$average) 1 / t else 1
    path[t + 1, ] <- (1 - share) * path[t, ] + share * w
  }
  path
}

# The direction of update t given its gradient, as a function that remembers.
reference_optimizer <- function(control) {
  optimizer <- control$optimizer[[1]]
  p <- optimizer$parameters
  v <- square <- 0
  function(g, t) {
    if (optimizer$name == "adam") {
      v <<- p$beta1 * v + (1 - p$beta1) * g
      square <<- p$beta2 * square + (1 - p$beta2) * g^2
      root <- sqrt(square / (1 - p$beta2^t))
      return(v / (1 - p$beta1^t) / (root + p$epsilon))
    }
    v <<- control$momentum * v + g
    if (optimizer$name == "nesterov") g + control$momentum * v else v
  }
}

# Heads are list(value, slope), both functions of (outputs, y).
reference_heads <- list(
  squared = list(
    value = function(m, y) (m - y)^2 / 2,
    slope = function(m, y) m - y
  ),
  huber = list(
    value = function(m, y) {
      if (abs(m - y) < 1) (m - y)^2 / 2 else abs(m - y) - 1 / 2
    },
    slope = function(m, y) max(-1, min(1, m - y))
  ),
  logistic = list(
    value = function(m, y) -plogis(y * m, log.p = TRUE),
    slope = function(m, y) -y * plogis(-y * m)
  ),
  sigmoid = list(
    value = function(m, y) plogis(-y * m),
    slope = function(m, y) -y * dlogis(m)
  ),
  hinge = list(
    value = function(m, y) max(0, 1 - y * m),
    slope = function(m, y) -y * (y * m < 1)
  ),
  softmax = list(
    value = function(m, y) log(sum(exp(m))) - m[[y + 1]],
    slope = function(m, y) exp(m) / sum(exp(m)) - (seq_along(m) == y + 1)
  )
)

reference_linear <- function(head) {
  head <- reference_heads[[head]]
  margins <- function(w, x) drop(x %*% matrix(w, length(x)))
  list(
    value = function(w, x, y) head$value(margins(w, x), y),
    gradient = function(w, x, y) c(outer(x, head$slope(margins(w, x), y)))
  )
}

reference_network <- function(head, hidden, activation = "tanh") {
  head <- reference_heads[[head]]
  is_relu <- activation == "relu"
  forward <- function(w, x) {
    inputs <- list(x)
    layers <- list()
    for (units in hidden) {
      input <- inputs[[1]]
      used <- seq_len(units * length(input))
      layers <- c(list(matrix(w[used], ncol = units)), layers)
      sums <- input %*% layers[[1]]
      outputs <- if (is_relu) pmax(sums, 0) else tanh(sums)
      inputs <- c(list(c(outputs, 1)), inputs)
      w <- w[-used]
    }
    layers <- c(list(matrix(w, length(inputs[[1]]))), layers)
    # From the output layer down.
    list(inputs = inputs, layers = layers, m = c(inputs[[1]] %*% layers[[1]]))
  }
  list(
    value = function(w, x, y) head$value(forward(w, x)$m, y),
    gradient = function(w, x, y) {
      pass <- forward(w, x)
      slope <- head$slope(pass$m, y)
      gradient <- NULL
      for (i in seq_along(pass$layers)) {
        input <- pass$inputs[[i]]
        gradient <- c(outer(input, slope), gradient)
        gain <- if (is_relu) input > 0 else 1 - input^2
        slope <- utils::head(c(pass$layers[[i]] %*% slope) * gain, -1)
      }
      gradient
    }
  )
}

reference_quadratic <- function(form, trim = Inf) {
  size <- function(w) sqrt(max(0, sum(w * form %*% w)))
  list(
    value = function(w, x, y) {
      sum(w * form %*% w) / 2 - max(0, size(w) - trim)^2 / 2 - y * sum(x * w)
    },
    gradient = function(w, x, y) {
      drop(form %*% w) * min(1, trim / size(w)) - y * x
    }
  )
}

reference_worst_case <- function(lipschitz = 1, beta = 1) {
  list(
    value = function(w, x, y) {
      slope <- min(abs(beta * w), lipschitz)
      if (y == 0) -slope * (abs(w) - slope / beta / 2) else -y * lipschitz * w
    },
    gradient = function(w, x, y) {
      if (y == 0) -sign(w) * min(abs(beta * w), lipschitz) else -y * lipschitz
    }
  )
}

reference_cosine <- function(beta) {
  e <- 0.01 / beta
  list(
    value = function(w, x, y) beta * e^2 * (1 - cos(w / e)) - y * w,
    gradient = function(w, x, y) beta * e * sin(w / e) - y
  )
}

# Every loss in the engine: a small problem, and its reference model.
loss_cases <- function() {
  flowers <- iris[seq(1, 150, by = 6), ]
  linear <- function(loss, formula, data) {
    list(
      problem = problem_data(formula, data, loss = loss),
      model = reference_linear(loss)
    )
  }
  network <- function(head, formula, data, hidden = 3, ...) {
    list(
      problem = problem_data(formula, data, loss = loss_network(hidden, ...)),
      model = reference_network(head, hidden, ...)
    )
  }
  form <- rbind(c(1, 0.5), c(0.5, -0.2))
  list(
    squared = linear("squared", drat ~ wt + hp, mtcars),
    huber = linear("huber", drat ~ wt + hp, mtcars),
    logistic = linear("logistic", am ~ wt + hp, mtcars),
    sigmoid = linear("sigmoid", am ~ wt + hp, mtcars),
    hinge = linear("hinge", am ~ wt + hp, mtcars),
    softmax = linear("softmax", Species ~ ., flowers),
    network_numeric = network("squared", drat ~ wt + hp, mtcars),
    network_binary = network("logistic", am ~ wt + hp, mtcars),
    network_classes = network("softmax", Species ~ ., flowers),
    deep = network("squared", drat ~ wt + hp, mtcars, c(3, 2, 2)),
    relu = network("softmax", Species ~ ., flowers, 4:3, activation = "relu"),
    trimmed = list(
      problem = problem_convex(),
      model = reference_quadratic(diag(c(0, 2, 1)), trim = 1)
    ),
    quadratic = list(
      problem = problem_quadratic(
        form, cbind(sin(1:9), cos(1:9)), 1:9 / 4, 3, list(x = c(2, 1), y = -1)
      ),
      model = reference_quadratic(form)
    ),
    worst_case = list(
      problem = problem_worst_case(lipschitz = 2, beta = 3),
      model = reference_worst_case(2, 3)
    ),
    cosine = list(
      problem = problem_cosine(beta = 0.05, b = 1),
      model = reference_cosine(0.05)
    )
  )
}

# Both reference paths for the datasets and indices of a coupled_sgd() result.
reference_pair <- function(model, pair, step_size, batches = pair$indices,
                           ...) {
  data <- pair$datasets
  run <- function(x, y) {
    reference_sgd(model, x, y, batches, step_size, w = pair$w[1, ], ...)
  }
  list(w = run(data$x, data$y), w_twin = run(data$x_twin, data$y_twin))
}

# The final weights for each row of `sequences`. Equal beginnings are run once.
reference_finals <- function(model, x, y, sequences, step_size, radius = Inf) {
  finals <- matrix(0, nrow(sequences), ncol(x))
  descend <- function(w, rows, t) {
    for (i in unique(sequences[rows, t])) {
      moved <- w - step_size(t) * model$gradient(w, x[i, ], y[[i]])
      moved <- moved * min(1, radius / sqrt(sum(moved^2)))
      these <- rows[sequences[rows, t] == i]
      finals[these, ] <<- rep(moved, each = length(these))
      if (t < ncol(sequences)) descend(moved, these, t + 1)
    }
  }
  descend(finals[1, ], seq_len(nrow(sequences)), 1)
  finals
}

# The mean divergence and the stability over the two twin rows, across the index
# sequences in the rows of `sequences`.
reference_expectations <- function(model, data, sequences, step_size,
                                   radius = Inf) {
  at <- data$position
  w <- reference_finals(model, data$x, data$y, sequences, step_size, radius)
  w_twin <- reference_finals(
    model, data$x_twin, data$y_twin, sequences, step_size, radius
  )
  mean_gap <- function(x, y) {
    losses <- function(w) apply(w, 1, model$value, x, y)
    mean(abs(losses(w) - losses(w_twin)))
  }
  means <- c(
    mean(sqrt(rowSums((w - w_twin)^2))),
    mapply(mean_gap, asplit(data$x, 1), data$y),
    mean_gap(data$x_twin[at, ], data$y_twin[[at]])
  )
  list(
    divergence = means[[1]],
    stability = max(means[c(1 + at, length(means))]),
    stability_at_all_rows = max(means[-1])
  )
}

# Every equally likely sequence of `steps` indices from 1 to 3.
all_sequences <- function(sampling, steps) {
  if (sampling == "uniform") {
    return(as.matrix(expand.grid(rep(list(1:3), steps))))
  }
  orders <- rbind(1:3, c(1, 3, 2), c(2, 1, 3), c(2, 3, 1), c(3, 1, 2), 3:1)
  epochs <- if (sampling == "reshuffle") ceiling(steps / 3) else 1
  choices <- as.matrix(expand.grid(rep(list(1:6), epochs)))
  t(apply(choices, 1, function(rows) rep_len(t(orders[rows, ]), steps)))
}
