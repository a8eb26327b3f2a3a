# Trains one weight by the steps that the engine is handed.
replay_steps <- function(rule, gradient) {
  t <- seq_len(rule$setting$steps)
  update <- rule$update(t, schedule_values(rule$setting$schedule, t))
  if (rule$setting$average) {
    update <- add_running_sum(update)
  }
  k <- rule$states
  count <- rule$gradients * length(t)
  steps <- matrix(step_coefficients(update), k * (k + 2), count)
  s <- numeric(k)
  for (step in asplit(steps, 2)) {
    parts <- matrix(step, k)
    g <- gradient(sum(parts[, k + 2] * s))
    s <- c(s %*% parts[, 1:k, drop = FALSE]) + parts[, k + 1] * g
  }
  s[[1]] / if (rule$setting$average) length(t) else 1
}

test_that("the coefficients that are read train as the engine does", {
  set.seed(1)
  problem <- problem_custom(~ sin(w + 1), d = 1, pair = function(n) 0:n)
  for (trial in 1:50) {
    control <- if (trial %% 8 == 0) {
      list(momentum = 0.7, optimizer = pick("sgd", "nesterov"))
    } else {
      list(optimizer = random_linear_rule())
    }
    control$average <- pick(TRUE, FALSE)
    training <- list(
      steps = 10, step_size = pick(0.3, ~ 0.5 / t), weight_decay = pick(0, 0.2)
    )
    runs <- rlang::exec(
      coupled_sgd, problem, !!!training,
      control = do.call(sgd_control, control), seed = 1
    )
    rule <- do.call(linear_rule_for, c(control, training))
    expect_equal(replay_steps(rule, \(w) cos(w + 1)), runs$w[[11]])
  }
})

test_that("a rule that is not linear is declined, by its operation", {
  fault <- function(...) trace_rule(optimizer_custom(...)$rule, 2, 10)$fault
  expect_match(fault(w ~ w - a * sign(g)), "sign() on", fixed = TRUE)
  expect_match(fault(v ~ v + g^2, w ~ w - g / sqrt(v + 1)), "a square")
  expect_match(fault(w ~ w - a * (g - mean(g))), "mean()", fixed = TRUE)
  expect_match(fault(w ~ w - diag(2) %*% g), "%*%", fixed = TRUE)
  expect_match(fault(w ~ w - g[2:1]), "`[`", fixed = TRUE)
  expect_match(fault(w ~ w - g * w), "`*` on", fixed = TRUE)
  expect_match(fault(w ~ w - a / g), "`/` on", fixed = TRUE)
  expect_match(fault(w ~ pmax(w - g, 0)), "pmax()", fixed = TRUE)
  expect_match(fault(w ~ w - (g > 0)), "a comparison")
  expect_match(fault(w ~ w - c(1, 30) * g), "not the same for every weight")
  expect_match(fault(w ~ w - normal * g), "random")
  expect_match(fault(w ~ ifelse(normal > 0, w - g, w)), "ifelse.*random")
  # These factors become random, or come to differ, only at later updates.
  expect_match(fault(w ~ w - u * g, u ~ v, v ~ normal), "random")
  expect_match(fault(w ~ w - u * g, u ~ v, v ~ g), "`*` on", fixed = TRUE)
  expect_match(fault(w ~ w - u * g, u ~ u, init = list(u = 1:2)), "every")
  expect_match(fault(w ~ w - u * g, u ~ u, init = list(u = ~w)), "on the")

  expect_null(fault(w ~ w - c(3, 3) * g + c(1, 30) * sign(normal)))
  expect_null(fault(unused ~ unused + sign(g), w ~ w - g / length(w)))
  expect_null(fault(i ~ i + 1, w ~ ifelse(i %% 2 == 0, w - g, w)))
})
