skip_if_not_installed("ggplot2")

drawn <- function(x, type, layer) {
  ggplot2::layer_data(ggplot2::autoplot(x, type = type), layer)
}

test_that("each row's interval, change and flip rate are drawn", {
  result <- retrain(quick_fit(sick ~ size, fit_frame()), replicates = 10)
  rows <- result[order(result$prediction), ]
  bars <- drawn(result, "prediction", 2)
  expect_equal(bars$x, rows$prediction)
  expect_equal(c(bars$ymin, bars$ymax), c(rows$low, rows$high))
  expect_equal(drawn(result, "change", 2)$y, rows$mean_change)
  expect_equal(drawn(result, "flips", 2)$y, rows$flip_rate)
})

test_that("calibration curves smooth the response on each model's chances", {
  rows <- fit_frame(50)
  models <- list(
    quick_fit(sick ~ size, rows), glm(sick ~ size, binomial, rows)
  )
  for (model in models) {
    for (new in list(NULL, rows)) {
      result <- retrain(model, new)
      curves <- drawn(result, "calibration", 1)
      expected <- lowess(draws_of(result)[, 2], rows$sick == "yes", iter = 0)
      expected$y <- pmin(pmax(expected$y, 0), 1)
      expect_equal(as.list(curves[curves$group == 2, c("x", "y")]), expected)
    }
  }
})

test_that("the size plot draws each model's mean change against `n`", {
  models <- list(a = lm(mpg ~ wt, mtcars), b = lm(mpg ~ hp, mtcars))
  result <- retrain(models, n = c(32, 64))
  built <- ggplot2::ggplot_build(ggplot2::autoplot(result, type = "size"))
  heights <- unlist(lapply(built$data, `[[`, "y"))
  expect_true(all(summary(result)$mean_change %in% heights))
})

test_that("of many rows, those that move most are all drawn", {
  withr::local_seed(1)
  new <- data.frame(wt = rnorm(5000, 3), hp = rnorm(5000, 150, 70))
  result <- retrain(lm(mpg ~ wt + hp, mtcars), new, replicates = 10)
  top <- result$prediction[order(-result$mean_change)[1:10]]
  for (type in c("prediction", "change")) {
    shown <- drawn(result, type, 2)$x
    expect_length(shown, 2000)
    expect_true(all(top %in% shown))
  }
})

test_that("a plot that cannot be drawn says what it needs", {
  result <- retrain(lm(mpg ~ wt, mtcars), mtcars["wt"])
  expect_refusal(plot(result, type = "flips"), "threshold", "result")
  expect_refusal(plot(result, type = "calibration"), "response", "result")
  expect_refusal(plot(result, type = "size"), "several `n`", "result")
  expect_refusal(plot(result[0, ]), "nothing finite", "result")
})
