skip_on_cran()

cause <- function(...) diagnostic_sentences(quiet_study(...))$poor_fit

quiet_study <- function(...) {
  suppressWarnings(sgd_stability(..., seed = 1))
}

noise <- withr::with_seed(1, {
  data.frame(y = rnorm(100), matrix(rnorm(300), 100))
})

test_that("the intercept-only loss is that of the replicates' own splits", {
  reference <- function(formula, score, ...) {
    problem <- problem_data(formula, mtcars, ...)
    y <- problem$source$y
    expected <- mean(vapply(1:5, function(replicate) {
      order <- draw_dataset(engine_source(problem, 21), 1, replicate)$order
      score(y[order[1:21]], y[order[-(1:21)]])
    }, 1))
    result <- quiet_study(problem, n = 21, replicates = 5)
    found <- result_detail(result, "intercept_loss")
    expect_equal(found, expected, tolerance = 1e-6)
  }
  reference(mpg ~ wt, \(train, test) mean((test - mean(train))^2) / 2)
  shares <- \(train, test) mean(-log(vapply(test, \(y) mean(train == y), 1)))
  reference(am ~ wt, shares)
  reference(factor(cyl) ~ wt, shares)
  reference(carb ~ wt, loss = "poisson", function(train, test) {
    mean(stats::poisson()$dev.resids(test, mean(train), 1)) / 2
  })
  reference(am ~ wt, loss = "sigmoid", function(train, test) {
    mean((test > 0) != (mean(train > 0) > 1 / 2))
  })
})

test_that("it is printed beside the test loss, for every loss", {
  cases <- list(
    list(mpg ~ wt, mtcars, loss = "huber"),
    list(am ~ wt, mtcars, loss = "hinge"),
    list(Species ~ ., iris, loss = loss_network(2)), list("gaussian", n = 50),
    list(mpg ~ wt, mtcars, step_size = 1:4 / 50)
  )
  for (case in cases) {
    result <- do.call(quiet_study, c(case, replicates = 5))
    expect_output(print(result), "intercept alone has a test_loss of [0-9]")
    expect_output(print(summary(result)), "intercept alone")
  }
})

test_that("losing is a warning only if the package chose the step", {
  expect_warning(
    sgd_stability(len ~ supp, ToothGrowth, seed = 1), "sgd_fit",
    class = "sgdstability_warning_poor_fit"
  )
  result <- expect_silent(
    sgd_stability(len ~ supp, ToothGrowth, step_size = 0.5, seed = 1)
  )
  expect_output(print(result), "worse than an intercept")
  good <- expect_silent(sgd_stability(mpg ~ wt + hp, mtcars, seed = 1))
  expect_no_match(capture.output(print(good)), "worse")
})

test_that("a cause is named where the run shows it", {
  far <- "The response is far from zero.*baseline"
  expect_match(cause(I(mpg + 1000) ~ wt, mtcars, loss = "huber"), far)
  expect_match(cause(I(mpg + 1000) ~ wt, mtcars, weight_decay = 0.05), far)
  expect_match(cause(mpg ~ wt - 1, mtcars, weight_decay = 9), "an intercept")
  wide <- withr::with_seed(2, data.frame(matrix(rnorm(2400), 60)))
  wide$y <- 0.7 * wide$X1 + noise$y[1:60]
  expect_match(cause(y ~ ., wide, epochs = 200), "overfits")
})

test_that("a grid says which settings lose", {
  result <- quiet_study(
    len ~ supp, ToothGrowth,
    step_size = c(0.005, 2:5 / 10), replicates = 50
  )
  expect_identical(result_diagnostics(result)$name, rep("poor_fit", 4))
  expect_output(print(result), "step_size = 0.2:\\s+The.*3\\s+more")
  expect_no_match(capture.output(subset(result, step_size < 0.1)), "worse")
})

test_that("an overflow from the data's scale is not blamed on the step", {
  warning <- expect_warning(
    sgd_stability(I(mpg * 1e160) ~ wt, mtcars, replicates = 5, seed = 1),
    "scale of the data",
    class = "sgdstability_warning_diverged"
  )
  expect_no_match(conditionMessage(warning), "safe step")
})
