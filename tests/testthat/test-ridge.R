test_that("the optimum is that of plain Newton, whatever the features", {
  for (seed in 1:20) {
    problem <- random_fit_problem(seed)
    baseline <- intercept_fit(problem)
    ridge <- new_ridge(problem, baseline)
    optimum <- find_optimum(ridge, 0.05, ridge_point(ridge, 0, 0), 1e-6)
    gradient <- plain_ridge(problem, baseline, 0.05)$gradient(c(optimum$w))
    expect_lt(max(abs(gradient)), 1e-6)
  }
})

test_that("leaving an example out is one step of Newton's method without it", {
  for (seed in 1:20) {
    problem <- random_fit_problem(seed)
    table <- problem$source
    baseline <- intercept_fit(problem)
    ridge <- new_ridge(problem, baseline)
    optimum <- find_optimum(ridge, 0.05, ridge_point(ridge, 0, 0), 1e-8)
    left_out <- leave_each_out(ridge, optimum, wants_changes = TRUE)
    w <- c(optimum$w)
    rows <- example_rows(table, 7)
    shares <- replace(row_shares(table), rows, 0)
    without <- plain_ridge(problem, baseline, 0.05, shares)
    # The intercepts have no decay to hold them.
    free <- replace(numeric(length(w)), ridge$intercepts, 1e-9 - 0.05)
    change <- -solve(without$hessian(w) + diag(free), without$gradient(w))
    if (problem$loss$outputs > 1) {
      # Softmax does not see a shift of them all.
      at <- ridge$intercepts
      change[at] <- change[at] - mean(change[at])
    }
    expect_equal(unname(left_out$changes[7, ]), change, tolerance = 1e-3)
    expect_equal(
      c(left_out$outputs[rows, ]), c(without$outputs(w + change)[rows, ]),
      tolerance = 1e-4
    )
  }
})

test_that("with no decay, least squares has lm()'s leave-one-out residuals", {
  ridge <- new_ridge(problem_data(mpg ~ wt + hp, mtcars), mean(mtcars$mpg))
  optimum <- find_optimum(ridge, 0, ridge_point(ridge, 0, 0), 1e-8)
  expect_equal(
    mtcars$mpg - c(leave_each_out(ridge, optimum)$outputs),
    unname(rstandard(lm(mpg ~ wt + hp, mtcars), type = "predictive"))
  )
})
