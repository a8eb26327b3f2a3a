test_that("tidy() gives a plain data frame with broom's names", {
  skip_if_not_installed("generics")
  result <- sgd_stability("convex", steps = 20, seed = 1) |>
    without_few_twins_warning()
  tidied <- generics::tidy(result, conf.int = TRUE)
  expect_identical(tidied$std.error, result$std_error)
  expect_identical(tidied$conf.low, result$conf_low)
  expect_identical(tidied$conf.high, result$conf_high)
  expect_named(
    generics::tidy(result, conf.int = FALSE),
    setdiff(names(tidied), c("conf.low", "conf.high"))
  )
})
