test_that("every column is that of a plain R loop", {
  rows <- fit_frame(40)
  model <- glm(sick ~ size, binomial, rows)
  result <- retrain(model, replicates = 35, threshold = 0.6, level = 0.8)
  own <- unname(fitted(model))
  chances <- plain_loop(40, replicates = 35, function(examples, seed) {
    predict(update(model, data = rows[examples, ]), rows, type = "response")
  })
  changes <- abs(chances - own)
  flips <- (chances > 0.6) != (own > 0.6)
  set <- data.frame(model = "fit", n = 40, vary = "data")
  expect_equal(plain_frame(result), tolerance = 1e-6, data.frame(
    set,
    row = 1:40, class = factor(own > 0.6, labels = c("no", "yes")),
    prediction = own, mean = rowMeans(chances), sd = apply(chances, 1, sd),
    low = apply(chances, 1, quantile, 0.1),
    high = apply(chances, 1, quantile, 0.9),
    mean_change = rowMeans(changes), flip_rate = rowMeans(flips)
  ))
  # A subset, in any order, has the errors and draws of its own rows.
  for (at in list(1:40, 40:1, c(9, 2, 30, 31))) {
    error <- function(values) sd(colMeans(values[at, ])) / sqrt(35)
    expect_equal(summary(result[at, ]), tolerance = 1e-6, data.frame(
      set,
      mean_change = mean(changes[at, ]), mean_change_std_error = error(changes),
      flip_rate = mean(flips[at, ]), flip_rate_std_error = error(flips)
    ))
    expect_equal(stability_draws(result[at, ]), tolerance = 1e-6, data.frame(
      set,
      replicate = rep(1:35, each = length(at)), row = at,
      prediction = c(chances[at, ])
    ))
  }
})

test_that("with three classes, a subset keeps the errors of its flips", {
  fit <- quick_fit(Species ~ Sepal.Width, iris)
  expect_equal(
    summary(retrain(fit, replicates = 8)[51:70, ]),
    summary(retrain(fit, iris[51:70, ], replicates = 8))
  )
})

test_that("the models of a list meet the same resamples", {
  rows <- fit_frame(50)
  rows$site <- rep(1:25, 2)
  models <- list(
    lm = lm(amount ~ size + exposure, rows),
    sgd = quick_fit(amount ~ size, rows, group = site),
    mean = function(data) function(newdata) rep(mean(data$amount), 50)
  )
  result <- retrain(models, replicates = 6)
  draws <- lapply(split(result, result$model)[names(models)], draws_of)
  expect_equal(draws$sgd, draws_of(retrain(models$sgd, replicates = 6)))
  looped <- plain_loop(25, replicates = 6, function(sites, seed) {
    sample <- take_sites(rows, sites)
    c(mean(sample$amount), predict(update(models$lm, data = sample), rows))
  })
  expect_equal(rbind(draws$mean[1, ], draws$lm), looped)

  changes <- colMeans(abs(array(do.call(cbind, draws), c(50, 6, 3)) -
    c(matrix(result$prediction, 50)[, rep(1:3, each = 6)])))
  differences <- changes - changes[, 1]
  means <- summary(result)
  expect_identical(means$model, names(models))
  expect_equal(means$difference, colMeans(differences))
  expect_equal(means$difference_std_error, apply(differences, 2, sd) / sqrt(6))
})

test_that("with more rows, the change falls even for a model that shrinks", {
  # It shrinks less on more rows, and so moves away from today's model.
  shrunk <- function(data) {
    mean <- sum(data$dist) / (nrow(data) + 25)
    function(newdata) rep(mean, nrow(newdata))
  }
  result <- retrain(shrunk, data = cars, n = c(50, 800), replicates = 200)
  expect_equal(unique(result$prediction[1:50]), sum(cars$dist) / 75)
  expect_equal(result$prediction[51:100], result$mean[51:100])
  spreads <- sd(cars$dist) * sqrt(c(50, 800)) / c(75, 825)
  expect_equal(
    summary(result)$mean_change / spreads, rep(sqrt(2 / pi), 2),
    tolerance = 0.15
  )
})

test_that("models of different rows are refused", {
  refuses <- function(other, ...) {
    models <- list(first = lm(mpg ~ wt, mtcars), other = other)
    expect_refusal(retrain(models, ...), "same rows", "argument")
  }
  refuses(lm(mpg ~ wt, mtcars[-1, ]))
  refuses(lm(mpg ~ wt, mtcars[32:1, ]))
  refuses(lm(mpg ~ wt, mtcars, subset = cyl > 4))
  refuses(glm(mpg ~ hp, data = mtcars), data = replace(mtcars, "hp", 32:1))
})

test_that("new rows keep their places, in however many pieces", {
  fit <- quick_fit(mpg ~ wt, mtcars)
  own <- retrain(fit, threshold = 20, replicates = 8)
  at <- c(NA, rep(32:1, 1100))
  new <- retrain(
    fit, data.frame(wt = mtcars$wt[at]),
    threshold = 20, replicates = 8
  )
  expect_equal(new$row, seq_along(at))
  for (name in prediction_names[-(1:5)]) {
    expect_true(isTRUE(all.equal(new[[name]], own[[name]][at])), label = name)
  }
  expect_equal(summary(new), summary(own))
  expect_gt(max(own$flip_rate), 0)
  unknown <- retrain(fit, data.frame(wt = NA_real_))
  expect_identical(unknown$mean_change, NA_real_)
})

test_that("a result too large to keep its draws says so when asked", {
  new <- data.frame(wt = seq(2, 5, length.out = most_kept_draws / 100 + 1))
  result <- retrain(lm(mpg ~ wt, mtcars), new, replicates = 100)
  expect_refusal(stability_draws(result), "fewer rows", "result")
  expect_gt(summary(result)$mean_change_std_error, 0)
  expect_identical(summary(result[1:5, ])$mean_change_std_error, NA_real_)
})

test_that("a seed gives the same bits here, on forks and on workers", {
  # A user's helper lives in the workspace, which a worker does not have.
  helper <- rlang::set_env(function(x) x^2, globalenv())
  rlang::local_bindings(helper_of_test = helper, .env = globalenv())
  formula <- mpg ~ splines::ns(wt, 2) + helper_of_test(qsec)
  environment(formula) <- globalenv()
  models <- list(
    exact = sgd_fit(formula, mtcars, seed = 7, threads = 1),
    folds = sgd_fit(mpg ~ wt, mtcars, epochs = 2, seed = 1, threads = 1),
    lm = lm(formula, mtcars)
  )
  mine <- rlang::set_env(env = globalenv(), function(data) {
    shift <- stats::rnorm(1) + mean(helper_of_test(data$wt))
    function(newdata) newdata$wt + shift
  })
  run <- function(models, ...) prediction_stability(models, replicates = 6, ...)
  alone <- run(models, threads = 1)
  expect_identical(run(models, threads = 2, seed = 7), alone)
  expect_false(identical(run(models["lm"], seed = 8)$sd, tail(alone$sd, 64)))
  skip_if_not_installed("future")
  skip_on_cran()
  models$mine <- mine
  alone <- run(models, threads = 2)
  before <- future::plan("multisession", workers = 2)
  on.exit(future::plan(before), add = TRUE)
  expect_identical(run(models), alone)
})

test_that("runs that blow up stay, and are counted", {
  fit <- quick_fit(mpg ~ wt + hp, mtcars)
  for (step in c(1.5, 1e6)) {
    fit$training$schedule$scale <- step
    expect_warning(
      result <- retrain(fit, vary = "seed", replicates = 5),
      "5 of 5 seeds.*blew up",
      class = "sgdstability_warning_diverged"
    )
    expect_false(any(result$mean_change < 100, na.rm = TRUE))
    expect_output(print(result), "blew up")
  }
})

test_that("a resample that gives no model is counted and named", {
  fussy <- gaussian()
  fussy$initialize <- expression(stopifnot(max(y) == 21), mustart <- y, n <- 1)
  fit <- glm(y ~ x, fussy, data.frame(x = sin(1:21), y = 1:21))
  lacks <- plain_loop(21, function(examples, seed) !21 %in% examples, 10)
  expect_warning(
    result <- retrain(fit, replicates = 10),
    sprintf("%d of 10 resamples.*max", sum(lacks))
  )
  expect_identical(unique(stability_draws(result)$replicate), which(!lacks))
})

test_that("on the colon trial, the spread is that of loops over sgd_fit()", {
  skip_if_not_installed("survival")
  colon <- transform(
    na.omit(subset(survival::colon, etype == 2)),
    differ = factor(differ), extent = factor(extent)
  )
  formula <- status ~ rx + sex + age + obstruct + perfor + adhere + nodes +
    differ + extent + surg
  fit_to <- function(rows, seed) sgd_fit(formula, rows, seed = seed)
  result <- retrain(fit_to(colon, 1), vary = c("data", "seed"))
  for (vary in c("data", "seed")) {
    looped <- plain_loop(nrow(colon), function(examples, seed) {
      rows <- if (vary == "data") colon[examples, ] else colon
      predict(fit_to(rows, seed), colon, type = "response")
    })
    expect_equal(draws_of(result[result$vary == vary, ]), looped)
  }
})

test_that("bad arguments are refused by name", {
  fit <- quick_fit(am ~ wt, mtcars)
  refuses <- function(pattern, ..., model = fit) {
    expect_refusal(retrain(model, ...), pattern, "argument")
  }
  refuses("vary", vary = "rows")
  refuses("replicates", replicates = 1)
  refuses("threshold", threshold = 50)
  refuses("level", level = 1)
  refuses("levels", levels = 0.9)
  refuses("newdata", mtcars[0, ])
  refuses("newdata", as.matrix(mtcars))
  refuses("`n`", n = 2)
  refuses("`n`", n = c(10, NA))
  refuses("`n`.*vary", n = 10, vary = "seed")
  refuses("five rows a weight", n = 64, model = lm(mpg ~ ., mtcars))
  refuses("own name", model = list(fit, fit))
  refuses("function\\(data\\)", model = loess(mpg ~ wt, mtcars))
  refuses("function\\(data\\)", model = mpg ~ wt)
  refuses("two classes", threshold = 0.5, model = quick_fit(Species ~ ., iris))
  expect_refusal(retrain(fit, replicates = 1e7), "replicates", "limit")
  curve <- lm(mpg ~ poly(wt, 2), mtcars)
  expect_refusal(
    retrain(curve, mtcars[rep(1:32, 10), ], replicates = 1e6), "model", "limit"
  )
  expect_refusal(retrain(fit, n = 1e9), "past the limit", "limit")
  expect_error(retrain(fit, iris), "wt", class = "sgdstability_error")
})
