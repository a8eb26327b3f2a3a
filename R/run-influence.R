# The two ways to find each row's influence. A `study` is list(problem, setting,
# test, bounds), and both give a data frame with a row for each of `positions`.
# Its attribute "bounds" is from row_upper_bounds().

# The base runs of the twins also bound the rows at the positions `bounded`.
twin_influence <- function(study, positions, run, bounded = positions) {
  rows <- simulate_influence(study, positions, run, "twins", bounded)
  rows$confirmed <- TRUE
  rows
}

# First-order estimates from the backward pass (src/engine/adjoint.h), with real
# twins in their place for the rows that a user will read.
linear_influence <- function(study, positions, run) {
  if (length(positions) <= confirmed_counts[["divergence"]]) {
    return(twin_influence(study, positions, run))
  }
  rows <- simulate_influence(study, positions, run, "linear")
  rows$confirmed <- FALSE
  chosen <- rows_to_confirm(rows)
  confirmed <- twin_influence(study, positions[chosen], run, positions)
  rows[chosen, ] <- confirmed
  structure(rows, bounds = attr(confirmed, "bounds"))
}

# Whole blocks of the engine's 31 twins.
confirmed_counts <- c(divergence = 62, test_loss_change = 31)

rows_to_confirm <- function(rows) {
  largest <- order(-rows$divergence, na.last = FALSE)
  chosen <- utils::head(largest, confirmed_counts[["divergence"]])
  harmful <- setdiff(order(rows$test_loss_change %||% numeric()), chosen)
  c(chosen, utils::head(harmful, confirmed_counts[["test_loss_change"]]))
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
    "divergence", "loss_change", "loss",
    if (!is.null(study$test)) "test_loss_change"
  )
  derive <- function(values) {
    parts <- lapply(rlang::set_names(slots), twin_slot, values = values)
    is_hit <- is.finite(twin_slot(values, "first_hit"))
    rlang::inject(stack_rows(!!!parts, is_hit = is_hit))
  }
  job <- new_row_bounds_job(study, bounded, length(positions), run)
  moments <- map_settings(list(study$setting), run, function(setting, run) {
    setting$record <- setting$steps
    plan <- new_plan(
      study$problem, setting, run$seed, report,
      positions = positions, pairing = "skip", probes = study$test,
      bounds = job$engine
    )
    simulate_moments(plan, run, derive, derived_size = length(bounded))
  })[[1]]
  as_columns <- function(values, names) {
    as.data.frame(matrix(values, length(positions), dimnames = list(NULL, names)))
  }
  names <- c(slots, "is_hit")
  rows <- cbind(
    as_columns(moments$mean, names),
    as_columns(standard_errors(moments), paste0(names, "_std_error"))
  )
  structure(rows, bounds = row_upper_bounds(job, moments))
}
