# How near worst_loss() comes to answers that are known, and what it costs.
# `SEEDS` sets the number of searches in each case.
library(sgdstability)
common <- new.env()
sys.source("bench/common.R", common)

seeds <- seq_len(as.integer(Sys.getenv("SEEDS", "20")))

accelerated <- optimizer_custom(
  k ~ (t - 1) / (t + 2), v ~ k * v - a * gradient(w + k * v), w ~ w + v,
  name = "accelerated"
)
sign_descent <- optimizer_custom(w ~ w - a * sign(g), name = "sign")

# A target is a function of a case's arguments. It gives the `value` to set a
# result `against`, and `is_met()`, which judges what a search `found`.
proved_bound <- function(arguments) {
  value <- measure(linear, arguments, replicates = 2)$upper_bound
  is_met <- function(found) abs(found$estimate / value - 1) <= 0.03
  list(against = "the proved bound", value = value, is_met = is_met)
}

reaches <- function(value) {
  is_met <- function(found) found$estimate >= 0.95 * value
  function(arguments) {
    list(against = "a known loss", value = value, is_met = is_met)
  }
}

# Both sides are estimates, so "at least" allows three errors.
at_least <- function(name, problem) {
  function(arguments) {
    rival <- measure(problem, arguments, replicates = 1e5, precision = 0.002)
    is_met <- function(found) {
      error <- sqrt(found$std_error^2 + rival$std_error^2)
      found$estimate >= rival$estimate - 3 * error
    }
    list(against = name, value = rival$estimate, is_met = is_met)
  }
}

measure <- function(problem, arguments, ...) {
  suppressMessages(do.call(sgd_stability, c(
    list(problem, record = arguments$steps, measures = "divergence", ...),
    arguments[names(arguments) != "convex"],
    seed = 1, threads = 1
  )))
}

linear <- problem_custom(
  ~ z * w,
  d = 1, pair = function(n) c(-1, numeric(n - 1), 1),
  lipschitz = 1, smoothness = 1, convex = TRUE
)
linear_losses <- at_least("the linear losses", linear)
exact_worst <- at_least("`problem_worst_case()`", problem_worst_case())

new_case <- function(target, control = sgd_control(), n = 100, steps = 100,
                     step_size = 1, ...) {
  list(target = target, arguments = list(
    control = control, n = n, steps = steps, step_size = step_size, ...
  ))
}

heavy_ball <- function(batch_size) sgd_control(batch_size, momentum = 0.9)
cases <- list(
  "SGD" = new_case(proved_bound),
  "SGD, decay 0.1" = new_case(proved_bound, weight_decay = 0.1),
  "SGD, non-convex, steps 0.5 / t" =
    new_case(exact_worst, convex = FALSE, step_size = ~ 0.5 / t),
  "heavy ball, full batches, step 0.01, n = 400" =
    new_case(reaches(0.0455), heavy_ball(Inf), 400, step_size = 0.01),
  "heavy ball, full batches, n = 400" =
    new_case(reaches(11.18), heavy_ball(Inf), 400),
  "heavy ball, full batches, n = 10,000" =
    new_case(reaches(8.41), heavy_ball(Inf), 1e4),
  "accelerated, full batches, n = 10,000, T = 40" = new_case(
    reaches(1.33), sgd_control(Inf, optimizer = accelerated), 1e4, 40
  ),
  "sign descent, full batches, step 0.01" = new_case(
    reaches(2), sgd_control(Inf, optimizer = sign_descent),
    step_size = 0.01
  ),
  "heavy ball, single rows" = new_case(linear_losses, heavy_ball(1)),
  "heavy ball, batches of 100, n = 1,000" =
    new_case(linear_losses, heavy_ball(100), 1000),
  "Adam, single rows, step 0.01" =
    new_case(linear_losses, sgd_control(optimizer = "adam"), step_size = 0.01)
)

# Time is the processor's, on one thread.
search <- function(arguments, seed) {
  seconds <- system.time({
    worst <- do.call(worst_loss, c(arguments, seed = seed, threads = 1))
  })
  list(found = worst$found, seconds = sum(seconds[c("user.self", "sys.self")]))
}

judge <- function(name, case) {
  target <- case$target(case$arguments)
  runs <- lapply(seeds, search, arguments = case$arguments)
  found <- vapply(runs, function(run) run$found$estimate, 1)
  data.frame(
    case = name, against = target$against, value = target$value,
    median = median(found), least = min(found), most = max(found),
    met = sum(vapply(runs, function(run) target$is_met(run$found), NA)),
    `most seconds` = max(vapply(runs, `[[`, 1, "seconds")), check.names = FALSE
  )
}

common$show_table(
  sprintf("The worst loss, in %d seeds", length(seeds)),
  do.call(rbind, Map(judge, names(cases), cases))
)

lengthen <- function(name, case) {
  longer <- replace(case$arguments, "steps", 10 * case$arguments$steps)
  seconds <- c(search(case$arguments, 1)$seconds, search(longer, 1)$seconds)
  data.frame(
    case = name, seconds = seconds[[1]], `ten times the steps` = seconds[[2]],
    ratio = seconds[[2]] / seconds[[1]], `at most` = 30, check.names = FALSE
  )
}

common$show_table(
  "The worst loss, at ten times the steps",
  do.call(rbind, Map(lengthen, names(cases), cases))
)
