# The two ways to find each row's influence. A `study` is list(problem, setting,
# test, bounds), and both give a data frame with a row for each of `positions`.
# Its attribute "bounds" is from row_upper_bounds(), and "understated" counts
# the rows that needed a twin and had none.

# The base runs of the twins also bound the rows at the positions `bounded`.
twin_influence <- function(study, positions, run, bounded = positions) {
  rows <- simulate_influence(study, positions, run, "twins", bounded)
  rows$confirmed <- TRUE
  rows
}

# First-order estimates from the backward pass (src/engine/adjoint.h), with real
# twins in their place for the rows that R/run-confirm.R picks.
linear_influence <- function(study, positions, run) {
  if (length(positions) <= fewest_confirmed) {
    return(twin_influence(study, positions, run))
  }
  # On many rows, one sweep for curvature costs more than all the rest.
  if (study$bounds == "auto" && length(positions) > 2000) {
    study$bounds <- "gradient"
  }
  estimates <- simulate_influence(study, positions, run, "linear")
  rows <- cbind(estimates, confirmed = FALSE)
  chosen <- rows_to_confirm(estimates, study$setting$n)
  twins <- twin_influence(study, positions[chosen], run, positions)
  rows[chosen, names(twins)] <- twins
  noise <- direction_noise(study$problem, run$replicates)
  close <- runners_up(estimates, rows, study$setting$n, noise)
  if (length(close)) {
    more <- twin_influence(study, positions[close], run, bounded = NULL)
    rows[close, names(more)] <- more
  }
  understated <- sum(is_levered(rows) & !rows$confirmed)
  structure(rows, bounds = attr(twins, "bounds"), understated = understated)
}

# What the backward pass does not cover in a study, as a phrase, or NULL.
linear_obstacle <- function(study) {
  loss <- study$problem$loss
  has_hessian <- is.finite(loss$margin$smoothness) ||
    !is.null(head_of(loss)$curvature)
  if (!model_of(loss)$is_linear || calls_r(loss) || !has_hessian) {
    return(paste("the", loss$label, "loss"))
  }
  covered <- c(
    "weight decay", batch_features, "a baseline start", "a given start"
  )
  features <- setting_features(setting_columns(study$problem, study$setting))
  Find(function(feature) !feature %in% covered, features)
}

simulate_influence <- function(study, positions, run, report, bounded = NULL) {
  slots <- c(
    "first_hit", "divergence", "loss_change", "loss",
    if (!is.null(study$test)) "test_loss_change",
    if (report == "linear") c("leverage", "reach")
  )
  count <- length(positions)
  # One slot after another, with `first_hit` turned into `is_hit`.
  derive <- function(values) {
    names <- attr(values, "slots")
    at <- outer(length(names) * (seq_len(count) - 1), match(slots, names), "+")
    values <- values[c(at), , , drop = FALSE]
    values[seq_len(count), , ] <- is.finite(values[seq_len(count), , ])
    values
  }
  job <- new_row_bounds_job(study, bounded, count, run)
  moments <- map_settings(list(study$setting), run, function(setting, run) {
    setting$record <- setting$steps
    plan <- new_plan(
      study$problem, setting, run$seed, report,
      positions = positions, pairing = "skip", probes = study$test,
      bounds = job$engine
    )
    simulate_moments(plan, run, derive, derived_size = length(bounded))
  })[[1]]
  names <- c("is_hit", slots[-1])
  numbers <- c(moments$mean, standard_errors(moments))
  rows <- as.data.frame(matrix(numbers, count))
  names(rows) <- c(names, paste0(names, "_std_error"))
  structure(rows, bounds = row_upper_bounds(job, moments))
}
