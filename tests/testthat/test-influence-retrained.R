outlying_cars <- function() replace(mtcars, "wt", list(c(2620, mtcars$wt[-1])))

test_that("an outlier that hides in its column's scale comes first", {
  cars <- outlying_cars()
  fit_to <- function(rows) sgd_fit(mpg ~ wt + hp, rows, seed = 1, threads = 1)
  fit <- suppressWarnings(fit_to(cars))
  result <- row_influence(fit, target = "wt", replicates = 4)
  change <- coef(fit_to(cars[-1, ]))[["wt"]] - coef(fit)[["wt"]]
  expect_lt(change, -3.5)
  expect_equal(result$target_change[[1]], change, tolerance = 0.02)
  expect_identical(which.max(abs(result$target_change)), 1L)
  expect_identical(result$rank[[1]], 1L)
  expect_identical(result$upper_bound[[1]], NA_real_)
})

test_that("with a setting and no fit, the columns are standardized again", {
  cars <- outlying_cars()
  new <- data.frame(wt = 2, hp = 100)
  change <- function(target) {
    row_influence(
      mpg ~ wt + hp, cars,
      rows = 1, target = target, test = mtcars, steps = 500, step_size = 0.5,
      control = sgd_control(Inf), replicates = 1, seed = 1
    )
  }
  with <- lm(mpg ~ wt + hp, cars)
  without <- lm(mpg ~ wt + hp, cars[-1, ])
  moved <- function(read) unname(read(without) - read(with))
  mean_loss <- function(rows) {
    function(model) mean((predict(model, rows) - rows$mpg)^2 / 2)
  }
  result <- change(new)
  expect_equal(result$target_change, moved(\(model) predict(model, new)))
  expect_equal(result$test_loss_change, moved(mean_loss(mtcars)))
  expect_equal(result$loss_change, moved(mean_loss(cars[1, ])))
  expect_equal(change("(Intercept)")$target_change, moved(coef)[[1]])
})

test_that("a gross response is measured by searching again without it", {
  rows <- fit_frame(60)
  rows$amount[[4]] <- 1100
  fit_to <- function(rows) sgd_fit(amount ~ size, rows, seed = 1, threads = 1)
  fit <- suppressWarnings(fit_to(rows))
  result <- row_influence(fit, target = "size", rows = 4, replicates = 4)
  change <- coef(fit_to(rows[-4, ]))[["size"]] - coef(fit)[["size"]]
  expect_equal(result$target_change, change, tolerance = 0.05)
})

test_that("so is a row whose weight dwarfs the rest", {
  for (weight in c(20.5, 1000.5)) {
    rows <- transform(mtcars, w = replace(rep(1, 32), 17, weight))
    fit_to <- function(rows) sgd_fit(mpg ~ wt, rows, weights = w, seed = 1)
    fit <- fit_to(rows)
    result <- row_influence(fit, target = "wt", rows = 17, replicates = 4)
    change <- coef(fit_to(rows[-17, ]))[["wt"]] - coef(fit)[["wt"]]
    expect_equal(result$target_change, change, tolerance = 0.05)
  }
  result$target_change_std_error <- NULL
  skip_if_not_installed("ggplot2")
  expect_refusal(ggplot2::autoplot(result), "target_change_std_error", "result")
})

test_that("terms learn again for a prediction, and not for a coefficient", {
  rows <- fit_frame(40)
  rows$size[[1]] <- 200
  new <- data.frame(size = 60)
  formula <- amount ~ splines::ns(size, 3)
  change <- function(target) {
    row_influence(
      formula, rows,
      rows = 1, target = target, steps = 20000, step_size = 0.5,
      control = sgd_control(Inf, momentum = 0.9), replicates = 1, seed = 1
    )$target_change
  }
  with <- lm(formula, rows)
  again <- predict(lm(formula, rows[-1, ]), new) - predict(with, new)
  expect_equal(change(new), unname(again), tolerance = 1e-6)
  kept <- -dfbeta(with)[1, ]
  expect_equal(change(names(kept)[[2]]), kept[[2]], tolerance = 1e-6)
})

test_that("an outlier is found with groups, weights, classes or sparse rows", {
  skip_if_not_installed("Matrix")
  rows <- fit_frame(60)
  rows$size[[1]] <- 5000
  rows$site <- rep(1:30, each = 2)
  x <- as_compressed(cbind(size = rows$size * (rows$weight < 4), rows$count))
  new <- data.frame(size = 65)
  cases <- list(
    list(\(at) sgd_fit(amount ~ size, rows[at, ], group = site), 1:2, new),
    list(\(at) sgd_fit(sick ~ size, rows[at, ], weights = weight), 1, new),
    list(\(at) sgd_fit(grade ~ size, rows[at, ]), 1, new),
    list(\(at) sgd_fit(x[at, ], rows$amount[at]), 1, x[2, , drop = FALSE])
  )
  withr::local_seed(1)
  for (case in cases) {
    fits <- suppressWarnings(lapply(list(1:60, -case[[2]]), case[[1]]))
    predicted <- sapply(fits, predict, case[[3]], type = "response")
    predicted <- matrix(predicted, ncol = 2)
    followed <- predicted[which.max(predicted[, 1]), ]
    result <-
      row_influence(fits[[1]], target = case[[3]], rows = 1, replicates = 2)
    expect_equal(result$target_change, diff(followed), tolerance = 0.1)
  }
})

test_that("many rare levels neither crowd out an outlier nor add to the work", {
  rows <- fit_frame(200)
  rows$level <- factor(pmin(200:1, 31), 31:1)
  rows$size[[1]] <- 5000
  problem <- suppressMessages(problem_data(amount ~ size + level, rows))
  expect_equal(find_outliers(problem, NULL, 1:200, count = 20), 1)
  expect_setequal(find_outliers(problem, NULL, 1:200, 31), c(1, 171:200))
})
