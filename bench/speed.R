# Twin steps on one thread, through sgd_stability(), against the baselines and
# the core's peak.
common <- new.env()
baselines <- new.env()
sys.source("bench/common.R", common)
sys.source("bench/baselines.R", baselines)

measure_case <- function(loss, n, d) {
  data <- common$make_data(n * 1.25, d, loss)
  problem <- common$make_problem(data)
  case <- c(data, n = n, step_size = 0.1 / problem$constants$smoothness)
  # On a fixed pair no run is shared: the 32 lanes hold 16 pairs, not 31.
  pair <- common$make_problem(
    list(x = data$x[1:n, ], y = data$y[1:n], loss = loss),
    row = 1, replacement = list(x = data$x[n + 1, ], y = data$y[[n + 1]])
  )
  steps <- max(2e5, 10 * n)
  replicates <- 4e6 / steps
  runs <- lapply(
    list(problem, pair), common$stability_call,
    step_size = case$step_size, steps = steps, replicates = replicates
  )
  seconds <- common$best_seconds(c(runs, baselines$run_peak))
  ours <- 1e9 * seconds[1:2] / (steps * replicates * c(31, 16))
  data.frame(
    loss, n, d,
    ours = ours[[1]], unshared = ours[[2]],
    scalar_c = baselines$scalar_ns(case),
    sklearn = baselines$sklearn_ns(case),
    vectorised_r = baselines$vectorised_ns(case),
    shared_r = baselines$shared_stream_ns(case),
    cran_sgd = baselines$cran_sgd_ns(case),
    peak = baselines$run_peak() / seconds[[3]] / 1e9
  )
}

times <- do.call(rbind, Map(
  measure_case,
  loss = rep(c("logistic", "squared"), each = 4),
  n = c(1000, 1000, 1000, 1e5), d = c(5, 20, 100, 20)
))
peak <- max(times$peak)
others <- c("scalar_c", "sklearn", "vectorised_r", "shared_r", "cran_sgd")

common$show_table("Nanoseconds a twin step", times[names(times) != "peak"])
common$show_table(
  sprintf("Our lead, and our share of the %.1f GFLOP/s peak", peak),
  data.frame(
    times[1:3],
    million_steps_a_second = 1e3 / times$ours,
    times[others] / times$ours,
    from_shared_base = times$unshared / times$ours,
    percent_of_peak = 100 * 4 * times$d / times$ours / peak
  )
)
