as_function <- function(formula, family = gaussian) {
  function(data) {
    model <- glm(formula, family, data)
    function(newdata) predict(model, newdata, type = "response")
  }
}

test_that("a function gives what the model that it wraps gives", {
  rows <- fit_frame(50)
  new <- rows[1:5, ]
  new$size[[2]] <- NA
  wrapped <- retrain(as_function(sick ~ size, binomial), new, data = rows)
  direct <- retrain(glm(sick ~ size, binomial, rows), new)
  numbers <- setdiff(prediction_names, "class")
  expect_equal(
    plain_frame(wrapped)[numbers], plain_frame(direct)[numbers],
    tolerance = 1e-6
  )
  numeric <- retrain(as_function(mpg ~ wt), data = mtcars)
  expect_true(all(is.na(numeric$flip_rate)))
})

test_that("a column of chances for each class is read as softmax is", {
  skip_if_not_installed("MASS")
  discriminant <- function(data) {
    model <- MASS::lda(Species ~ Sepal.Width, data)
    function(newdata) predict(model, newdata)$posterior
  }
  result <- retrain(discriminant, data = iris)
  classes_from <- function(rows) max.col(discriminant(rows)(iris), "first")
  own <- classes_from(iris)
  looped <- plain_loop(150, \(examples, seed) classes_from(iris[examples, ]))
  expect_identical(paste(result$class), levels(iris$Species)[own])
  expect_equal(result$flip_rate, rowMeans(looped != own))
})

test_that("a function's random numbers follow the seed alone", {
  noisy <- function(data) {
    shift <- rnorm(1)
    function(newdata) rep(shift, nrow(newdata))
  }
  withr::local_seed(5)
  before <- .Random.seed
  alone <- retrain(noisy, data = cars, vary = "seed", replicates = 200)
  expect_identical(.Random.seed, before)
  expect_equal(alone$sd[[1]], 1, tolerance = 3 / sqrt(400))
  both <- retrain(
    list(a = noisy, b = noisy),
    data = cars, vary = "seed", replicates = 200
  )
  expect_identical(both$sd, rep(alone$sd, 2))
})

test_that("a function that fails says on which resample", {
  lacks <- plain_loop(50, function(examples, seed) !50 %in% examples, 10)
  needs_last <- function(signal) {
    function(data) {
      if (max(data$speed) < 25) signal("no {fast} car")
      function(newdata) newdata$speed
    }
  }
  expect_refusal(
    retrain(list(mine = needs_last(stop)), data = cars, replicates = 10),
    sprintf("`mine` failed on resample %d.*no \\{fast\\}", which(lacks)[[1]]),
    "argument"
  )
  expect_warning(
    retrain(needs_last(warning), data = cars, replicates = 10),
    sprintf("%d of 10 resamples.*no \\{fast\\} car", sum(lacks))
  )
})

test_that("a function that breaks the contract is refused", {
  refuses <- function(fn, pattern, data = cars) {
    expect_refusal(retrain(fn, data = data), pattern, "argument")
  }
  predicting <- function(value) function(data) function(newdata) value
  refuses(predicting(1:50), "needs `data`", NULL)
  refuses(predicting(1:50), "data frame", 1:50)
  refuses(function(data) lm(dist ~ speed, data), "function\\(newdata\\)")
  refuses(predicting(1:3), "each of 50 rows")
  refuses(predicting(factor(1:50)), "give the chance")
})
