skip_on_cran()

review_of <- function(result) attr(result, "sgdstability")$review

quiet_study <- function(...) {
  suppressWarnings(sgd_stability(..., seed = 1))
}

# Runs the call again with the last arguments that the advice gives.
follow_advice <- function(advice, ...) {
  code <- sub(".*`(.*)`[^`]*$", "list(\\1)", advice)
  changes <- eval(str2lang(code))
  kept <- list(...)
  replaced <- c(names(changes), if (!is.null(changes$epochs)) "steps")
  do.call(quiet_study, c(kept[!rlang::names2(kept) %in% replaced], changes))
}

expect_cured <- function(cause, ..., not = "no signal") {
  review <- review_of(quiet_study(...))
  testthat::expect_true(review$loses)
  testthat::expect_match(review$advice, cause)
  testthat::expect_no_match(review$advice, not)
  testthat::expect_false(review_of(follow_advice(review$advice, ...))$loses)
}

noise <- withr::with_seed(1, {
  data.frame(y = rnorm(100), matrix(rnorm(300), 100))
})

test_that("the intercept-only loss is that of the replicates' own splits", {
  reference <- function(formula, score, ...) {
    problem <- problem_data(formula, mtcars, ...)
    y <- problem$source$y
    expected <- mean(vapply(1:5, function(replicate) {
      order <- draw_dataset(engine_source(problem, 20), 1, replicate)$order
      score(y[order[1:20]], y[order[-(1:20)]])
    }, 1))
    result <- quiet_study(problem, n = 20, replicates = 5)
    expect_equal(review_of(result)$intercept_loss, expected, tolerance = 1e-6)
  }
  reference(mpg ~ wt, \(train, test) mean((test - mean(train))^2) / 2)
  shares <- \(train, test) mean(-log(vapply(test, \(y) mean(train == y), 1)))
  reference(am ~ wt, shares)
  reference(factor(cyl) ~ wt, shares)
  reference(carb ~ wt, loss = "poisson", function(train, test) {
    mean(stats::poisson()$dev.resids(test, mean(train), 1)) / 2
  })
  reference(am ~ wt, loss = "sigmoid", \(train, test) mean(test > 0))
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
    expect_output(print(result), "against [0-9.]+ for an intercept-only")
    expect_output(print(summary(result)), "intercept-only")
  }
})

test_that("losing is a warning only if the package chose the step", {
  expect_warning(
    sgd_stability(len ~ supp, ToothGrowth, seed = 1), "step is too large",
    class = "sgdstability_warning_poor_fit"
  )
  result <- expect_silent(
    sgd_stability(len ~ supp, ToothGrowth, step_size = 0.5, seed = 1)
  )
  expect_output(print(result), "worse\\s+than\\s+none.*step is too large")
  good <- expect_silent(sgd_stability(mpg ~ wt + hp, mtcars, seed = 1))
  expect_no_match(capture.output(print(good)), "worse|falling")
})

test_that("the true cause is named, and following the advice cures it", {
  expect_cured("^The step is too large", len ~ supp, ToothGrowth)
  expect_cured("^The step is too large", am ~ vs, mtcars, not = "few steps")
  expect_cured("^There are too few steps", mpg ~ wt, mtcars, steps = 3)
  expect_cured("^The step is too small", mpg ~ wt, mtcars, step_size = 1e-7)
  far <- "^The response is far from zero"
  expect_cured(far, I(mpg + 1000) ~ wt, mtcars, loss = "huber")
  expect_cured(far, I(mpg + 1000) ~ wt, mtcars, weight_decay = 0.05)
  expect_cured("^The given start", am ~ wt, mtcars,
    epochs = 3, control = sgd_control(start = c(40, 3))
  )
  expect_cured("no signal", y ~ ., noise, not = "few steps|far from")
  expect_cured("^The predictors show no", y ~ ., noise, step_size = 0.002,
    not = "step is"
  )
  wide <- withr::with_seed(2, data.frame(matrix(rnorm(2400), 60)))
  wide$y <- 0.7 * wide$X1 + noise$y[1:60]
  expect_cured("^The model overfits", y ~ ., wide, epochs = 200)
  expect_cured("^Weight decay", am ~ wt, mtcars,
    weight_decay = 5, control = sgd_control(start = c(0, 0)), loss = "hinge"
  )
  expect_cured("^The step is too small", len ~ supp, ToothGrowth,
    step_size = schedule_inverse(0.01), not = "too large"
  )
})

test_that("unscaled predictors are not taken for ones without signal", {
  skip_if_not_installed("Matrix")
  x <- as.matrix(mtcars[c("disp", "hp")])
  for (x in list(x, Matrix::Matrix(x, sparse = TRUE))) {
    study <- function(standardize) {
      quiet_study(problem_matrix(x, mtcars$mpg, standardize = standardize))
    }
    cured <- study(TRUE)
    expect_false(review_of(cured)$loses)
    loss <- cured$estimate[cured$measure == "test_loss" & cured$step == 500]
    expect_match(
      review_of(study(FALSE))$advice,
      sprintf("^The predictors are on scales.*standardize = TRUE.*%.2f", loss)
    )
  }
})

test_that("a grid says which settings lose, and advises on the first three", {
  result <- quiet_study(
    len ~ supp, ToothGrowth,
    step_size = c(0.005, 2:5 / 10), replicates = 50
  )
  expect_identical(review_of(result)$loses, c(FALSE, rep(TRUE, 4)))
  expect_identical(which(!is.na(review_of(result)$advice)), 2:4)
  expect_output(print(result), "4\\s+of\\s+5\\s+settings.*step_size = 0.2: The")
})

test_that("an overflow from the data's scale is not blamed on the step", {
  warning <- expect_warning(
    sgd_stability(I(mpg * 1e160) ~ wt, mtcars, replicates = 5, seed = 1),
    "scale of the data",
    class = "sgdstability_warning_diverged"
  )
  expect_no_match(conditionMessage(warning), "safe step")
})

test_that("a signal that a gross row hides is not called absent", {
  noise$y <- replace(noise$y + noise$X1 / 2, 7, 1000)
  advice <- review_of(quiet_study(y ~ X1, noise))$advice
  expect_match(advice, "Row \"7\" dwarfs")
  expect_no_match(advice, "no signal")
})
