test_that("L is global where the loss has one", {
  expect_equal(unique(case_for("convex", radius = 0.1)$lipschitz), 1 + sqrt(2))
})

test_that("L is taken on the ball that holds the iterates", {
  last_l <- function(...) utils::tail(case_for(...)$lipschitz, 1)
  expect_equal(last_l("strongly_convex"), 0.5 + 2 * 0.5)
  expect_equal(last_l("exponential", radius = 3), 0.5 + 3)

  problem <- problem_gaussian(d = 2)
  r <- problem$geometry$row_norm
  y <- problem$geometry$response_bound
  squared <- function(...) last_l(problem, steps = 1e4, step_size = 0.01, ...)
  expect_equal(squared(radius = 2), r * (y + 2 * r))
  expect_equal(squared(), r * (y + y * sqrt(100) * r))
  expect_equal(squared(weight_decay = 4), r * (y + y * sqrt(1 / 4) * r))
  momentum <- sgd_control(momentum = 0.5)
  expect_equal(squared(control = momentum), Inf)
  expect_equal(squared(control = momentum, radius = 2), r * (y + 2 * r))
})

test_that("clipping costs convexity, except with a single margin", {
  expansion <- function(problem) {
    case_for(
      problem,
      steps = 5, step_size = 0.01, control = sgd_control(clip = 0.1)
    )$expansion
  }
  grows <- function(beta) stepwise_recursion(rep(0.01, 5), c(-beta, beta))
  softmax <- problem_gaussian(2, loss = "softmax")
  logistic <- problem_gaussian(2, loss = "logistic")
  expect_each_close(expansion(logistic), 1:5 / 100)
  expect_each_close(expansion(softmax), grows(softmax$constants$smoothness))
  expect_each_close(expansion("strongly_convex"), grows(2))
})
