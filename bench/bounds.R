# How near the bounds are to what they bound, and what the measured ones cost.
# Sonar needs the mlbench package.
common <- new.env()
sys.source("bench/common.R", common)

utils::data("Sonar", package = "mlbench", envir = environment())
problems <- list(
  Pima = problem_data(type ~ ., MASS::Pima.tr),
  Boston = problem_data(medv ~ ., MASS::Boston),
  biopsy = problem_data(class ~ ., stats::na.omit(MASS::biopsy[-1])),
  Sonar = problem_data(Class ~ ., Sonar) # nolint: object_usage_linter.
)
shown <- c(
  "recursion", "predicted_gradient_norms", "gradient_norms", "curvature"
)

# After 20 epochs at a `share` of the default step. Each cell is for divergence,
# then for the gap, which average_stability estimates best.
bound_ratios <- function(data, share, decay) {
  problem <- problems[[data]]
  result <- sgd_stability(
    problem,
    step_size = share / (problem$constants$smoothness + decay),
    weight_decay = decay, record = 20 * problem$defaults$n,
    measures = c("divergence", "average_stability"),
    replicates = 1000, seed = 1, bounds = "curvature"
  )
  bounds <- stability_bounds(result)
  cell <- function(values, digits) toString(signif(values, digits))
  ratios <- lapply(split(bounds, bounds$bound)[shown], function(rows) {
    cell(ifelse(rows$applies, rows$value / rows$estimate, NA), 2)
  })
  data.frame(
    data,
    step = share, decay, estimate = cell(result$estimate, 3), ratios,
    largest_error = max(bounds$value_std_error / bounds$value, na.rm = TRUE)
  )
}

grid <- expand.grid(
  decay = c(0, 0.01), share = c(1, 0.1), data = names(problems),
  stringsAsFactors = FALSE
)
common$show_table(
  "Bound over estimate, for divergence and for the gap",
  do.call(rbind, .mapply(bound_ratios, grid, NULL))
)

relative_times <- function(problem, ...) {
  choices <- c(none = "none", gradient = "gradient", auto = "auto")
  seconds <- common$best_seconds(lapply(choices, function(bounds) {
    common$stability_call(problem, ..., bounds = bounds)
  }))
  c(seconds_with_none = seconds[[1]], seconds[-1] / seconds[[1]])
}

defaults <- lapply(
  problems, relative_times,
  steps = NULL, record = NULL, replicates = 200
)
long <- Map(
  function(loss, d) {
    problem <- common$make_problem(common$make_data(1250, d, loss))
    relative_times(problem, step_size = 0.1 / problem$constants$smoothness)
  },
  c("squared", "logistic", "logistic"), c(5, 20, 100)
)
names(long) <- paste0(names(long), ", d = ", c(5, 20, 100), ", 200,000 steps")
times <- do.call(rbind, c(defaults, long))
common$show_table(
  "Time on one thread, relative to bounds = \"none\"",
  data.frame(call = rownames(times), times)
)
