# The training that takes SGD to a known optimum. Distances are in standard
# errors, as in ridge-newton.R.

# A fit has converged within the first of these, and aims at the second.
converged_distance <- 0.25
aimed_distance <- 0.1

# Trains until the model is near the `optimum`. `setting` has the decay and the
# start, and is for all examples. Returns train_on_all()'s model, which
# `is_settled` if it got there.
train_to_optimum <- function(problem, setting, ridge, optimum, run) {
  for (attempt in trainings_to(problem, setting, ridge, optimum)) {
    model <- train_on_all(problem, attempt(), run)
    point <- ridge_point(ridge, model$w, optimum$decay)
    distance <- distance_from(ridge, point, optimum)
    if (distance <= 1.5 * aimed_distance) break
  }
  c(model, is_settled = distance <= converged_distance)
}

# Functions that give ever more careful trainings. The first usually arrives.
trainings_to <- function(problem, setting, ridge, optimum) {
  curvatures <- curvatures_on_way(ridge, optimum)
  needs <- plain_needs(ridge, optimum, curvatures$steepest)
  plain <- function(epochs) {
    step <- min(needs$limit, 3.3 * needs$step_sum / (epochs * setting$n))
    setting$schedule <- falling_schedule(signif(step, 2), 1)
    set_epochs(problem, setting, epochs, NULL)
  }
  preconditioned <- function(caution) {
    bound <- curvatures$mean + optimum$curvature$curvatures +
      caution * output_curvatures(ridge, ridge$start)
    hessian <- ridge_hessian(ridge, bound)
    preconditioned_training(problem, setting, ridge, optimum, hessian, caution)
  }
  later <- function(value, make) function() make(value)
  lengths <- signif(needs$epochs * c(1, 2.5), 2)
  c(
    lapply(lengths[lengths <= most_plain_epochs], later, plain),
    lapply(c(0, 0.1, 1), later, preconditioned)
  )
}

most_plain_epochs <- 200

# Each row's curvature on the line from the start to the optimum: its `mean`,
# and the `steepest` in any direction. Near the start it can be hundreds of
# times that at the optimum, so the line is sampled closely there.
curvatures_on_way <- function(ridge, optimum) {
  shares <- c(0, 1 / 300, 1 / 50, 1 / 10, 1 / 3, 1)
  found <- list(mean = 0, steepest = 0)
  for (i in seq_along(shares)) {
    outputs <- ridge$start + shares[[i]] * (optimum$outputs - ridge$start)
    curvatures <- output_curvatures(ridge, outputs)
    found$mean <- found$mean + c(diff(shares), 0)[[i]] * curvatures
    found$steepest <- pmax.int(found$steepest, curvature_traces(curvatures))
  }
  found
}

# What reshuffled SGD with falling steps needs: a `limit` on the step, at which
# no row overshoots; a `step_sum`, over which the start's error dies away along
# each eigenvector; and the `epochs` to fit that in, and to let noise die too.
plain_needs <- function(ridge, optimum, steepest) {
  table <- ridge$table
  # A visit to a group draws one of its rows, and that noise dies too slowly.
  if (!is.null(table$group_ends)) {
    return(list(epochs = Inf))
  }
  spectrum <- eigen(crossprod(optimum$root), symmetric = TRUE)
  values <- pmax(spectrum$values, 1e-300)
  squares <- values * c(crossprod(spectrum$vectors, c(optimum$w)))^2
  unit <- in_standard_errors(1, ridge, optimum) / aimed_distance
  excess <- log(unit * sqrt(squares * length(values))) + 0.5
  step_sum <- max(excess / values, 1 / values[[1]])
  rows <- (table$weights %||% 1) * steepest * row_squares(table)
  limit <- 1 / (max(rows) + optimum$decay)
  # Falling steps sum to a third of the first one's for each update.
  epochs <- max(
    3.3 * step_sum / (limit * length(rows)),
    7 * (step_sum * sum(values))^(1 / 3)
  )
  list(limit = limit, step_sum = step_sum, epochs = ceiling(epochs))
}

# Full batches, preconditioned by a `hessian` that is steep enough for the whole
# way. Momentum makes up for the gentler curvature near the optimum.
preconditioned_training <- function(problem, setting, ridge, optimum, hessian,
                                    caution) {
  root <- penalised_root(hessian, optimum$decay)
  ratio <- backsolve(root, t(optimum$root), transpose = TRUE)
  rates <- eigen(tcrossprod(ratio), TRUE, only.values = TRUE)$values
  # This step is as safe on a split, which has 80% of the rows.
  step <- 0.8
  pace <- sqrt(step * clamp(min(rates), 1e-7, 1))
  square <- sum((optimum$root %*% c(optimum$w))^2)
  start <- in_standard_errors(square, ridge, optimum)
  epochs <- (1 + caution) * (log(max(start, 1) / aimed_distance) + 1.5) / pace
  setting$batch_size <- Inf
  setting$momentum <- 1 - signif(2 * pace / (1 + pace), 2)
  setting$schedule <- new_schedule("constant", step)
  # Constant steps would jump to and fro across a zone that few rows are in.
  if (has_few_curved(ridge, optimum)) {
    setting$schedule <- falling_schedule(step, 1)
    epochs <- 5 * epochs
  }
  setting <- precondition(setting, hessian)
  set_epochs(problem, setting, min(ceiling(signif(epochs, 2)), 2e4), NULL)
}

# The larger of two ways to measure it, which agree near the optimum: by the
# weights, and by the gradient, as Newton's decrement. Where few rows have any
# curvature the gradient all but jumps, and says nothing of the distance.
distance_from <- function(ridge, point, optimum, roots = list(optimum$root)) {
  squares <- sum((optimum$root %*% c(point$w - optimum$w))^2)
  for (root in if (!has_few_curved(ridge, optimum)) roots) {
    squares <- c(squares, sum(whitened_gradient(point, root)^2))
  }
  in_standard_errors(max(squares), ridge, optimum)
}
