skip_if_not_installed("withr")

test_that("no iterate leaves the region, whatever the start and the update", {
  skip_on_cran()
  withr::local_seed(1)
  tightness <- vapply(1:120, FUN.VALUE = 1, function(trial) {
    arguments <- random_arguments()
    problem <- arguments[[1]]
    arguments[c("radius", "steps")] <- list(Inf, 12)
    path <- quietly(do.call(coupled_sgd, c(arguments, seed = trial)))
    farthest <- sqrt(max(rowSums(path$w^2)[-1], rowSums(path$w_twin^2)[-1]))
    if (!is.finite(farthest) || farthest == 0 || arguments$control$average) {
      return(0)
    }
    # A radius that an iterate passes cannot count as absent.
    projects <- function(radius) {
      arguments$radius <- radius
      any(do.call(case_for, arguments)$projects)
    }
    expect_true(projects(0.999 * farthest))
    !projects(2 * farthest)
  })
  expect_gt(sum(tightness), 5)
})

test_that("a given start moves the ball on which L is taken", {
  l_from <- function(start, ...) {
    control <- sgd_control(start = start)
    max(case_for("strongly_convex", ..., control = control)$lipschitz)
  }
  expect_equal(l_from(c(0, 3, 4)), 0.5 + 2 * (5 + 0.5))
  # The first gradient is taken before any projection.
  expect_equal(l_from(c(0, 3, 4), radius = 1), 0.5 + 2 * 5)
})

test_that("from a given start a quadratic's divergence is exact, and no more", {
  control <- sgd_control(start = c(2, -1, 1))
  case <- case_for("strongly_convex", n = 3, steps = 4, control = control)
  truth <- enumerate_quadratic(
    c(1, 2, 2), rep(0.25, 4), "uniform",
    start = c(2, -1, 1)
  )
  expect_each_close(case$exact_divergence, truth[1, ])
  expect_true(all(is.na(case$exact_stability)))
  worst <- case_for(
    "worst_case",
    sampling = "permutation", control = sgd_control(start = 1)
  )
  expect_setequal(worst$exact_reason, "it does not cover a given start")
})

test_that("full batches have the exact values of gradient descent", {
  for (sampling in samplings) {
    result <- sgd_stability(
      "nonconvex",
      n = 7, steps = 30, sampling = sampling, replicates = 2, seed = 1,
      control = sgd_control(batch_size = Inf, momentum = c(0, 0.5))
    )
    expect_each_close(result$estimate, result$exact)
  }
})

test_that("from the baseline, only measured bounds apply", {
  bounds <- function(formula, ...) {
    rows <- stability_bounds(sgd_stability(
      formula, mtcars, ...,
      record = 50, weight_decay = 0.01, replicates = 20, seed = 1,
      control = sgd_control(start = "baseline")
    ))
    rows[rows$applies, ]
  }
  near <- bounds(mpg ~ wt + hp)
  expect_setequal(near$bound, "gradient_norms")
  expect_each_close(bounds(I(mpg + 1000) ~ wt + hp)$value, near$value)
  expect_setequal(bounds(mpg ~ wt, loss = "huber")$bound, "any_row")
})

test_that("away from zero, zeta does not count on a flat sigmoid", {
  problem <- problem_data(am ~ wt, mtcars, loss = "sigmoid")
  first_zeta <- function(start) {
    case_symbols(case_for(
      problem,
      step_size = schedule_inverse(0.01), sampling = "reshuffle",
      control = sgd_control(start = start)
    ))$zeta[[1]]
  }
  constants <- problem$constants
  expect_identical(first_zeta("zero"), 0)
  expect_equal(first_zeta(c(0, 0.01)), constants$hessian_lipschitz * 0.01)
})
