# How sharp `linear_optimizer` and `any_row` are, and what they cost. Sonar and
# Ionosphere need the mlbench package.
common <- new.env()
sys.source("bench/common.R", common)
inside <- asNamespace("sgdstability")

# The class of convex losses with L = beta = 1. With full batches and so many
# rows, saturation is never the smaller bound.
convex <- problem_custom(
  ~ sqrt(1 + (w - z)^2),
  d = 1, rows = rnorm, lipschitz = 1, smoothness = 1, convex = TRUE
)
class_bounds <- function(optimizer, step_size, steps, momentum = 0.9) {
  bounds <- stability_bounds(
    convex,
    n = 1000, steps = steps, step_size = step_size, measures = "divergence",
    control = sgd_control(Inf, momentum, optimizer = optimizer)
  )
  last <- bounds[bounds$step == steps, ]
  stats::setNames(last$value * 1000 / 2, last$bound)
}
rules <- data.frame(
  optimizer = c("sgd", "sgd", "sgd", "sgd", "nesterov", "sgd"),
  step_size = c(0.001, 0.005, 0.01, 0.02, 0.01, 0.5), steps = c(rep(300, 5), 12)
)
values <- do.call(rbind, .mapply(class_bounds, rules, NULL))
common$show_table(
  "Bounds under momentum 0.9, in units of 2 L / n",
  cbind(rules, values[, c("linear_optimizer", "momentum_recursion")])
)

pima <- problem_data(type ~ ., MASS::Pima.tr)
heavy <- sgd_control(momentum = 0.9)
setting <- inside$resolve_one_setting(pima, control = heavy)
case <- inside$theory_case(pima, setting)
accelerated <- optimizer_custom(
  old ~ pace, pace ~ (1 + sqrt(1 + 4 * pace^2)) / 2,
  ahead ~ w + (old - 1) / pace * (w - last), last ~ w,
  w ~ ahead - a * gradient(ahead),
  init = list(pace = 1, last = ~w)
)
seconds <- common$best_seconds(rounds = 3, list(
  "default call with momentum" = function() {
    sgd_stability(pima, control = heavy, seed = 1, threads = 1)
  },
  "its linear_optimizer, 100 times" = function() {
    for (i in 1:100) inside$add_linear(case, pima, setting)
  },
  "100,000 steps of momentum" = \() class_bounds("sgd", 0.005, 1e5),
  "100,000 steps of FISTA" = \() class_bounds(accelerated, 1e-6, 1e5, 0)
))
common$show_table("Time", data.frame(call = names(seconds), seconds))

# The most that the logistic loss changes at any row as long as the data's. The
# row is found on half of the twins, and judged on the other half.
best_row <- function(problem, replicates = 400) {
  setting <- inside$resolve_one_setting(problem)
  setting$record <- setting$steps
  plan <- inside$new_plan(
    problem, setting, 2L, "weights",
    twins = 31, placing = "uniform"
  )
  values <- inside$run_chunk(
    plan, list(first = 1, count = replicates, threads = 1), NULL
  )
  models <- lapply(c("w", "w_twin"), function(slot) {
    matrix(inside$read_slots(values, slot), problem$geometry$d)
  })
  radius <- problem$geometry$row_norm
  half <- seq_len(ncol(models[[1]]) / 2)
  changes <- function(x, w) {
    loss <- function(w) -stats::plogis(c(x %*% w), log.p = TRUE)
    loss(w[[1]]) - loss(w[[2]])
  }
  # A step to the point of the sphere that the gradient points at.
  climb <- function(x, w) {
    for (i in 1:60) {
      signs <- sign(changes(x, w))
      slope <- function(w) w %*% (signs * stats::plogis(-c(x %*% w)))
      x <- c(slope(w[[2]]) - slope(w[[1]]))
      x <- radius * x / sqrt(sum(x^2))
    }
    x
  }
  fitting <- lapply(models, function(w) w[, half])
  starts <- svd(fitting[[1]] - fitting[[2]], nu = 3, nv = 0)$u * radius
  rows <- apply(cbind(starts, -starts), 2, climb, fitting)
  scores <- apply(rows, 2, function(x) mean(abs(changes(x, fitting))))
  judging <- lapply(models, function(w) w[, -half])
  mean(abs(changes(rows[, which.max(scores)], judging)))
}

tables <- new.env()
utils::data("Sonar", "Ionosphere", package = "mlbench", envir = tables)
problems <- list(
  Pima.tr = pima, birthwt = problem_data(low ~ . - bwt, MASS::birthwt),
  Sonar = problem_data(Class ~ ., tables$Sonar),
  Ionosphere = problem_data(Class ~ ., tables$Ionosphere[-2])
)
rows <- lapply(problems, function(problem) {
  result <- suppressWarnings(sgd_stability(problem, seed = 1, threads = 1))
  last <- utils::tail(as.data.frame(result)[result$measure == "stability", ], 1)
  best <- best_row(problem)
  data.frame(
    estimate = last$estimate, best_row = best, any_row = last$measured_bound,
    std_error = last$measured_bound_std_error,
    ratio = last$measured_bound / best
  )
})
common$show_table(
  "The change in loss at any row",
  data.frame(data = names(rows), do.call(rbind, rows))
)
