test_that("summary() compares the last step with theory", {
  summary <- summary(made_result(
    sizes = c(100, 200), estimate = sqrt(step), std_error = 2, exact = 125,
    upper_bound = 1280
  ))
  expect_identical(summary$step, rep(4^7, 4))
  expect_identical(summary$n, c(100, 100, 200, 200))
  expect_equal(summary$z, rep(1.5, 4))
  expect_equal(summary$bound_ratio, rep(10, 4))
  expect_equal(summary$growth, rep(0.5, 4))
  expect_snapshot(summary)
})

test_that("summary() gives NA where a comparison means nothing", {
  results <- list(
    made_result(steps = 5, std_error = NA),
    made_result(estimate = 0, std_error = 0, exact = 0, upper_bound = 1),
    made_result(estimate = Inf, std_error = NA, diverged = 1L),
    made_result(measures = "generalization_gap")
  )
  for (result in results) {
    expect_true(all(is.na(summary(result)[summary_names])))
    expect_output(print(summary(result)), "estimate")
  }
  expect_s3_class(summary(made_result()["estimate"]), "table")
})
