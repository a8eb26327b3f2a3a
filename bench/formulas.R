# Formulas against the built-in paths, and against a researcher's own R loop, on
# one thread. The option `bench.scale` shrinks the runs, to try this file out.
common <- new.env()
sys.source("bench/common.R", common)
scale <- getOption("bench.scale", 1)
rounds <- ceiling(10 * scale)

timed <- function(problem, steps, ...) {
  steps <- max(50, steps * scale)
  call <- common$stability_call(problem, steps = steps, ...)
  function() suppressWarnings(call(), classes = "sgdstability_warning")
}

logistic <- common$make_data(2000, 20, "logistic")
built_in <- timed(common$make_problem(logistic), 2e5, step_size = 0.01)
logistic$loss <- loss_custom(
  ~ log1p(exp(-y * margin)),
  lipschitz = 1, smoothness = 1 / 4, convex = TRUE
)
centre <- problem_custom(
  ~ sqrt(1 + sum((w - z)^2)),
  d = 20, rows = function(n) matrix(rnorm(20 * n), n),
  lipschitz = 1, smoothness = 1, convex = TRUE
)

adam <- optimizer_custom(
  m ~ 0.9 * m + 0.1 * g, v ~ 0.999 * v + 0.001 * g^2,
  w ~ w - a * m / (1 - 0.9^t) / (sqrt(v / (1 - 0.999^t)) + 1e-8),
  name = "Adam"
)
both_adams <- function(data, steps, ...) {
  lapply(list(adam, "adam"), function(optimizer) {
    timed(
      common$make_problem(data), steps, ...,
      step_size = 0.001, control = sgd_control(32, optimizer = optimizer)
    )
  })
}
network <- common$make_classes(2000, 100, 10)
network$loss <- loss_network(64)

pairs <- list(
  "logistic, d = 20" = list(
    timed(common$make_problem(logistic), 2e5, step_size = 0.01), built_in
  ),
  "sqrt(1 + sum((w - z)^2)), d = 20, against logistic" = list(
    timed(centre, 2e5, n = 1600, step_size = 0.01), built_in
  ),
  "Adam, batches of 32, d = 100" = both_adams(
    common$make_data(2000, 100, "logistic"), 2000
  ),
  "Adam, batches of 32, 100-64-10 network" = both_adams(
    network, 200,
    replicates = 4
  )
)
seconds <- vapply(pairs, common$best_seconds, c(1, 1), rounds = rounds)
common$show_table("Formulas against the built-in paths", data.frame(
  formula = names(pairs), seconds = seconds[1, ], built_in = seconds[2, ],
  ratio = seconds[1, ] / seconds[2, ], target = c(2, 6, 1.5, 1.5)
))

# The construction after Bassily et al. (2020), with as many weights as steps.
d <- max(20, 400 * scale)
a <- 0.1
nu <- a * seq_len(d) / (d * (d + 1))
kinked <- problem_custom(
  ~ ifelse(z == 1, -mean(w), max(0, w - nu)),
  d = d, pair = function(n) c(1, numeric(n)), lipschitz = 1, convex = TRUE
)

# Each row is a run less `nu`. The run without the odd row never moves, so this
# loop spares itself that one.
loop_error <- function(n, runs = 500) {
  set.seed(1)
  excess <- matrix(-nu, runs, d, byrow = TRUE)
  for (t in seq_len(d)) {
    is_hit <- runif(runs) < 1 / n
    top <- cbind(seq_len(runs), max.col(excess, "first"))
    excess[top] <- excess[top] - a * (!is_hit & excess[top] > 0)
    excess[is_hit, ] <- excess[is_hit, ] + a / d
  }
  sd(sqrt(colSums((t(excess) + nu)^2))) / sqrt(runs)
}

package_error <- function(n) {
  result <- sgd_stability(
    kinked,
    n = n, steps = d, step_size = a, measures = "divergence", seed = 1,
    threads = 1
  )
  result$std_error[result$step == d]
}

# The time to a given standard error is the time taken, times the error squared.
sooner <- lapply(c(10, 25, 100, 400, 4000), function(n) {
  ways <- list(function() package_error(n), function() loop_error(n))
  errors <- vapply(ways, function(way) way(), 1)
  seconds <- common$best_seconds(ways, ceiling(rounds / 4))
  costs <- seconds * errors^2
  data.frame(
    n = n, seconds = seconds[[1]], std_error = errors[[1]],
    loop_seconds = seconds[[2]], loop_std_error = errors[[2]],
    times_sooner = costs[[2]] / costs[[1]], target = 10
  )
})
common$show_table(
  "Bassily's construction against a vectorised R loop", do.call(rbind, sooner)
)

# A loss is checked when its problem is made, and not again by a study.
make_wide <- function() {
  problem_custom(
    ~ sum((w - z)^2) / 2,
    d = 1e5, rows = function(n) seq_len(n) / n, smoothness = 1, convex = TRUE
  )
}
wide <- make_wide()
seconds <- common$best_seconds(list(
  "problem_custom()" = make_wide,
  "one step of coupled_sgd()" = \() coupled_sgd(wide, steps = 1, seed = 1)
), rounds = 3)
common$show_table(
  "A loss of 100,000 weights",
  data.frame(call = names(seconds), seconds)
)
