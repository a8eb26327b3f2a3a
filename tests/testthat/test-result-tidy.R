test_that("tidy() gives a plain data frame with broom's names", {
  skip_if_not_installed("generics")
  result <- sgd_stability("convex", steps = 20, seed = 1) |>
    without_few_twins_warning()
  tidied <- generics::tidy(result, conf.int = TRUE)
  expect_identical(tidied$std.error, result$std_error)
  expect_identical(tidied$conf.low, result$conf_low)
  expect_identical(tidied$conf.high, result$conf_high)

  frames <- list(
    result, result[0, ], summary(result), stability_bounds(result),
    made_influence(), hitting_times("convex", sampling = "reshuffle", seed = 1)
  )
  for (frame in frames) {
    tidied <- generics::tidy(frame)
    expect_identical(class(tidied), "data.frame")
    expect_named(attributes(tidied), c("names", "row.names", "class"))
    expect_equal(tidied, as.data.frame(frame), ignore_attr = TRUE)
  }
})
