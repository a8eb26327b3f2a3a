# A function that trains with some arguments changed, on the first of a run's
# splits, and returns the last losses.
trial_runner <- function(problem, setting, run, is_default_step) {
  # Counted work, so that advice never depends on the clock.
  step_cost <- if (calls_r(problem$loss)) 100 else 1
  work <- setting$steps * setting$batch_rows * step_cost *
    (1 + count_weights(problem$loss, problem$geometry$d) / 10)
  affordable <- max(5e5 %/% work, ceiling(run$replicates / 50))
  run$replicates <- min(run$replicates, 200, affordable)
  run$progress <- identity
  references <- intercept_test_losses(problem, setting$n, run)
  probes <- table_examples(choose_probes(problem, run$seed), 1)
  function(change) {
    if (isTRUE(change$standardize)) {
      problem <- standardized_problem(problem)
    }
    changed <- change_setting(problem, setting, change, is_default_step)
    plan <- measures_plan(
      problem, changed, run$seed, c("train_loss", "test_loss"),
      probes = probes, positions = 1, pairing = "skip"
    )
    means <- simulate_moments(plan, run, derive_measures)$mean[, 1]
    reference <- matching_loss(references, changed)
    list(
      change = change, problem = problem, setting = changed,
      reference = reference,
      train_loss = means[["train_loss"]], test_loss = means[["test_loss"]],
      excess = excess_loss(means[["test_loss"]], reference),
      zero_excess = excess_loss(references[["zero"]], references[["whole"]])
    )
  }
}

change_setting <- function(problem, setting, change, is_default_step) {
  direct <- intersect(names(change), c("weight_decay", "radius"))
  setting[direct] <- change[direct]
  if (!is.null(change$epochs)) {
    setting$steps <- change$epochs * setting$epoch_steps
  }
  setting$record <- setting$steps
  if (!is.null(change$start)) {
    setting$initial_weights <- NULL
    setting$baseline <- intercept_fit(problem)
  }
  if (!is.null(change$step_size)) {
    setting$schedule <- new_schedule("constant", change$step_size)
  } else if (is_default_step) {
    setting$schedule <- default_schedule(problem, setting, NULL)
  }
  setting
}

is_unscaled <- function(problem) {
  table <- problem$source
  !is.null(table$scale) && all(table$scale == 1 & table$center == 0)
}

# The problem as `standardize = TRUE` would have made it.
standardized_problem <- function(problem) {
  table <- problem$source
  count <- length(table$y)
  center <- c(table_sums(table, rep(has_intercept(problem) / count, count)))
  scale <- sqrt(pmax(column_squares(table) - count * center^2, 0) / (count - 1))
  is_flat <- scale <= 1e-6 * abs(center)
  center[is_flat] <- 0
  scale[is_flat] <- 1
  if (is_sparse(table$x)) {
    table$x <- table$x / scale
    table$shift <- center / scale
  } else {
    table$x <- (table$x - center) / scale
  }
  squares <- row_squares(table)
  loss <- problem$loss
  problem$source <- table
  problem$geometry <- table_geometry(table, squares, loss, NULL)
  problem$constants <- table_constants(table, squares, loss, problem$geometry)
  problem
}
