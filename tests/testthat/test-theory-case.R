test_that("a case is small, plain and free of the problem's size", {
  case <- case_for("gaussian", n = 1e6, steps = 1e12, xi = rep(0.5, 200))
  fields <- c(case[names(case) != "columns"], case$columns)
  expect_true(all(vapply(fields, rlang::is_bare_atomic, NA)))
  expect_true(all(lengths(fields) %in% c(0, 1, length(case$record))))
})

test_that("xi is the best constant of Definition 8, not the mean", {
  xi <- c(0.01, 0.2, 1)
  case <- case_for("gaussian", weight_decay = 0.05, xi = xi)
  expect_equal(case$xi, 1 / mean(1 / (xi + 0.05)) - 0.05)
})

test_that("xi is asked for only when Theorem 3 lacks nothing else", {
  asks <- function(...) waits_for("known_xi", case_symbols(case_for(...)))
  logistic <- problem_gaussian(loss = "logistic")
  expect_true(asks(problem_gaussian()))
  expect_true(asks(logistic, radius = 1))
  expect_false(asks(logistic))
  expect_false(asks(problem_gaussian(), step_size = 1))
  expect_false(asks(problem_gaussian(), sampling = "reshuffle"))
  expect_false(asks(problem_convex()))
})

test_that("zeta starts from the Hessian at 0 and stops at beta", {
  problem <- problem_gaussian(2, loss = "sigmoid")
  r <- problem$geometry$row_norm
  zeta <- function(sampling) {
    case_symbols(case_for(
      problem,
      n = 10, steps = 1e6, record = c(1, 3), sampling = sampling,
      step_size = schedule_inverse(0.01)
    ))$zeta
  }
  expected <- c(0, r^3 / 8 * r / 4 * 0.01 * 1.5, r^2 / (6 * sqrt(3)))
  expect_equal(zeta("reshuffle"), expected)
  expect_equal(zeta("uniform"), 0.9 * expected)
})

test_that("Theorem 3 is withheld once an eigenvalue it missed could matter", {
  signs <- withr::with_seed(1, matrix(sample(c(-1, 1), 3000, TRUE), ncol = 3))
  applies <- function(scale) {
    problem <- problem_matrix(
      cbind(signs[, 1], scale * signs[, 2]), signs[, 3],
      loss = "squared", standardize = FALSE, intercept = FALSE
    )
    bounds <- stability_bounds(
      problem,
      radius = 1, steps = 1e9, record = 1000, measures = "divergence", seed = 1
    )
    bounds$applies[bounds$bound == "zhang2021_theorem_3_repaired"]
  }
  expect_identical(applies(1e-7), c(TRUE, FALSE))
  expect_identical(applies(0.1), c(TRUE, TRUE))
})
