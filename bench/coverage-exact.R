# How often the 95% interval for divergence covers its exact value, over 200
# seeds, with the default replicates, twins and recorded steps.
common <- new.env()
sys.source("bench/common.R", common)

# `truth` is over the recorded steps; by default it is the exact value.
study <- function(label, ..., truth = NULL) {
  arguments <- list(..., measures = "divergence")
  results <- do.call(rbind, lapply(1:200, function(seed) {
    do.call(sgdstability::sgd_stability, c(arguments, seed = seed))
  }))
  truth <- if (is.null(truth)) results$exact else rep(truth, 200)
  covers <- results$conf_low <= truth * (1 + 1e-9) &
    results$conf_high >= truth * (1 - 1e-9)
  coverage <- 100 * tapply(covers, results$step, mean)
  error <- 100 * tapply(results$std_error / results$estimate, results$step, max)
  data.frame(
    problem = label, n = results$n[[1]], sampling = results$sampling[[1]],
    coverage = coverage[[length(coverage)]], error = error[[length(error)]],
    mean_coverage = mean(coverage), worst_coverage = min(coverage),
    worst_error = max(error)
  )
}

problems <- list(
  convex = problem_convex(),
  strongly_convex = problem_strongly_convex(),
  "nonconvex(a = 0.05)" = problem_nonconvex(),
  "nonconvex(a = 0.5)" = problem_nonconvex(a = 0.5),
  linear = problem_linear(),
  worst_case = problem_worst_case()
)
samplings <- c("uniform", "reshuffle", "permutation")
grid <- expand.grid(
  sampling = samplings, n = c(100, 4000), name = names(problems),
  stringsAsFactors = FALSE
)
grid <- grid[grid$name != "worst_case" | grid$sampling == "permutation", ]

pima <- problem_data(type ~ ., MASS::Pima.tr)
decaying <- schedule_inverse(1)
long_run <- sgd_stability(
  pima,
  step_size = decaying, measures = "divergence", replicates = 2e5, seed = 0
)

studies <- do.call(rbind, c(
  Map(function(name, n, sampling) {
    study(name, problems[[name]], n = n, steps = 2 * n, sampling = sampling)
  }, grid$name, grid$n, grid$sampling),
  lapply(samplings, function(sampling) {
    study("exponential", "exponential", sampling = sampling)
  }),
  list(study(
    "Pima.tr, steps 1 / t", pima,
    step_size = decaying, truth = long_run$estimate
  ))
))
common$show_table(
  "Coverage and largest relative error (%): at the last step, then over all",
  studies
)
