# The two ways to find each row's influence. A `study` is list(problem, setting,
# test, target, bounds), and both give a data frame with a row for each of
# `positions`. Its attribute "bounds" is from row_upper_bounds().

# The base runs of the twins also bound the rows at the positions `bounded`.
twin_influence <- function(study, positions, run, bounded = positions) {
  rows <- simulate_influence(study, positions, run, "twins", bounded)
  rows$confirmed <- TRUE
  rows
}

# First-order estimates from the backward pass (see adjoint_state.h), with real
# twins in their place for the rows that R/run-confirm.R picks.
linear_influence <- function(study, positions, run) {
  if (length(positions) <= fewest_confirmed()) {
    return(twin_influence(study, positions, run))
  }
  # On many rows, one sweep for curvature costs more than all the rest.
  if (study$bounds == "auto" && length(positions) > 2000) {
    study$bounds <- "gradient"
  }
  halves <- split_run(run, 2)
  estimates <- if (is_preconditioned(study$setting)) {
    influence_at_optimum(study, positions)
  } else {
    simulate_influence(study, positions, halves[[1]], "linear")
  }
  spread <- leverage_spread(study$problem$loss)
  rows <- add_second_order(estimates, spread, study$setting)
  rows$confirmed <- FALSE
  rows$leverage <- estimates$leverage <-
    estimates$leverage / min(spread, most_leverage_spread)
  chosen <- rows_to_confirm(estimates, study$setting$n)
  twins <- twin_influence(study, positions[chosen], halves[[2]], positions)
  rows[chosen, names(twins)] <- twins
  noise <- direction_noise(study$problem, run$replicates)
  close <- runners_up(estimates, rows, study$setting$n, noise)
  if (length(close)) {
    more <- twin_influence(study, positions[close], unwatched(run), NULL)
    rows[close, names(more)] <- more
  }
  structure(rows, bounds = attr(twins, "bounds"))
}

# At an optimum, skipping a row of leverage h has 1 / (1 - h) times its
# first-order effect. A run that stops short of one has less, and 1 + h is near
# to both. The difference comes from the row's other visits, so one epoch
# without replacement has none.
add_second_order <- function(estimates, spread, setting) {
  epochs <- max(1, setting$steps / setting$epoch_steps)
  is_uniform <- setting$sampling == "uniform" && is.finite(setting$batch_size)
  others <- if (is_uniform) 1 else 1 - 1 / epochs
  changes <- grep("divergence|change", names(estimates))
  estimates[changes] <-
    estimates[changes] * (1 + others * estimates$leverage / spread)
  estimates
}

# What the backward pass does not cover in a study, as a phrase, or NULL.
linear_obstacle <- function(study, call) {
  if (is_preconditioned(study$setting)) {
    return(NULL)
  }
  problem <- study$problem
  plan <- new_plan(problem, study$setting, 0L, "linear", lanes = "alone")
  obstacle <- backward_obstacle(plan, call)
  if (identical(obstacle, "loss")) {
    obstacle <- paste("the", problem$loss$label, "loss")
  }
  obstacle
}

simulate_influence <- function(study, positions, run, report, bounded = NULL) {
  # The backward pass has one lane to spare, for the test rows or the target.
  if (report == "linear" && length(study$test) && length(study$target)) {
    parts <- map_settings(list("target", "test"), run, function(left_out, run) {
      simulate_influence(replace(study, left_out, NULL), positions, run, report)
    })
    return(replace(parts[[1]], names(parts[[2]]), parts[[2]]))
  }
  slots <- c(
    "first_hit", "divergence", "loss_change", "loss",
    if (!is.null(study$test)) "test_loss_change",
    if (!is.null(study$target)) "target_change",
    if (report == "linear") c("leverage", "reach")
  )
  count <- length(positions)
  # One slot after another, with `first_hit` turned into `is_hit`.
  derive <- function(values) {
    values <- read_slots(values, slots)
    values[seq_len(count), , ] <- is.finite(values[seq_len(count), , ])
    values
  }
  job <- new_row_bounds_job(study, bounded, count, run)
  plan <- new_plan(
    study$problem, replace(study$setting, "record", study$setting$steps),
    run$seed, report,
    lanes = "skip", positions = positions, test = study$test,
    target = study$target, bounds = job$engine
  )
  collected <- collect_replicates(
    plan, run, list(moments = collect_moments, bounds = collect_bounds), derive,
    derived_size = length(bounded)
  )
  names <- c("is_hit", slots[-1])
  numbers <- c(collected$moments$mean, standard_errors(collected$moments))
  rows <- as.data.frame(matrix(numbers, count))
  names(rows) <- c(names, paste0(names, "_std_error"))
  structure(rows, bounds = row_upper_bounds(job, collected$bounds))
}
