test_that("quadratic constructions equal enumeration, in every variant", {
  variants <- list(sgd_control(), sgd_control(batch_size = 2, average = TRUE))
  problems <- list(problem_strongly_convex(), problem_nonconvex(0.5, 2))
  for (problem in problems) {
    for (sampling in samplings) {
      for (control in variants) {
        steps <- if (sampling == "uniform") 4 / control$batch_size else 5
        case <- case_for(
          problem,
          n = 3, steps = steps, record = 1:steps, sampling = sampling,
          step_size = schedule_inverse(1.5), weight_decay = 0.2,
          control = control
        )
        truth <- enumerate_quadratic(
          problem$loss$eigenvalues, 1.5 / 1:steps, sampling,
          decay = 0.2, control = control
        )
        expect_each_close(case$exact_divergence, truth[1, ])
        expect_each_close(case$exact_stability, truth[2, ])
      }
    }
  }
})

test_that("an overshooting step is exact only while there is one hit", {
  for (sampling in samplings) {
    exact <- case_for(
      "strongly_convex",
      n = 3, steps = 4, step_size = 1.6, sampling = sampling
    )$exact_divergence
    known <- if (sampling == "uniform") 1L else 1:3
    truth <- enumerate_quadratic(c(1, 2, 2), rep(1.6, 4), sampling)
    expect_identical(which(!is.na(exact)), known)
    expect_each_close(exact[known], truth[1, known])
  }
})

test_that("the constructions have their closed forms", {
  t <- c(1, 50, 1e8)
  exact <- function(problem, t) {
    case_for(problem, n = 10, steps = max(t), record = t)$exact_stability
  }
  expect_each_close(exact("convex", t), t / 2 / 20)
  expect_each_close(exact(problem_linear(3), t), 2 * 9 * t / 2 / 10)
  expect_each_close(exact("strongly_convex", t), (1 - 0.75^t) / 20)
  t <- c(1, 868, 1730)
  expect_each_close(exact("exponential", t), ((1 + 0.5 / 0.99)^t - 1) / 20)
})

test_that("clipping or projection that can act gives NA", {
  known <- function(...) {
    case <- case_for("convex", steps = 10, record = c(2, 10), ...)
    !is.na(case$exact_divergence)
  }
  expect_equal(known(control = sgd_control(clip = 1)), c(FALSE, FALSE))
  expect_equal(known(control = sgd_control(clip = 3)), c(TRUE, TRUE))
  expect_equal(known(radius = 2), c(TRUE, FALSE))
})

test_that("a user's quadratic is exact only along an eigenvector", {
  case <- function(replacement) {
    x <- rbind(c(1, 1), c(0, 1), c(3, 1))
    form <- rbind(c(2, 1), c(1, 2))
    case_for(
      problem_quadratic(form, x, rep(1, 3), 1, replacement),
      steps = 4, step_size = 0.1
    )
  }
  along <- case(c(0, 0))
  expect_each_close(along$exact_divergence, sqrt(2) * (1 - 0.7^(1:4)) / 9)
  expect_true(all(is.na(along$exact_stability)))
  expect_true(all(is.na(case(c(0, 1))$exact_divergence)))
})

test_that("the worst-case problem equals enumeration", {
  gradient <- function(w, row, sign) {
    if (row == 1) -2 * sign else -max(min(3 * w, 2), -2)
  }
  for (a in c(0.1, 0.5, 2)) {
    case <- case_for(
      problem_worst_case(a, lipschitz = 2, beta = 3),
      n = 3, steps = 40, record = 1:40, sampling = "permutation"
    )
    truth <- enumerate_twins(
      gradient, function(w) -2 * w, a / 3 / 1:40, "permutation",
      d = 1
    )
    expect_each_close(case$exact_divergence, truth[1, ])
    expect_each_close(case$exact_stability, truth[2, ])
  }
})

test_that("the worst-case problem has its known values", {
  exact <- function(n, steps) {
    case <- case_for(
      "worst_case",
      n = n, steps = steps, sampling = "permutation"
    )
    utils::tail(case$exact_stability, 1)
  }
  expect_each_close(
    c(exact(3, 4), exact(100, 200), exact(1000, 2000)),
    c(0.913194, 0.238204, 0.060424), 1e-5
  )
})

test_that("the worst-case problem is NA where it is unknown or costly", {
  known <- function(...) {
    case <- case_for("worst_case", ...)
    case$record[!is.na(case$exact_divergence)]
  }
  expect_length(known(), 0)
  expect_length(known(sampling = "permutation", weight_decay = 0.1), 0)
  expect_equal(known(sampling = "reshuffle", record = 100:101), 100)
  expect_equal(
    known(sampling = "permutation", n = 2, steps = 1e12, record = 2000:2001),
    2000
  )
})
