retrain <- function(...) prediction_stability(..., threads = 1)

# The models of a plain R loop, given the rows and order that the engine drew.
plain_refits <- function(fit, x, y, vary, count) {
  problem <- fix_dataset(fit$problem, NULL, list(seed = fit$seed))
  plan <- new_plan(problem, fit$training, fit$seed, "weights", lanes = "alone")
  resampled <- replace(plan$source, "ordering", "resampled")
  sapply(seq_len(count) + 1, function(replicate) {
    rows <- seq_along(y)
    if (vary == "data") {
      rows <- draw_dataset(resampled, fit$seed, replicate)$order
    }
    w <- c(stats::qlogis(mean(y[rows])), numeric(ncol(x) - 1))
    for (i in rows[draw_indices(plan, NULL, replicate)]) {
      w <- w - 0.1 * (stats::plogis(sum(w * x[i, ])) - y[[i]]) * x[i, ]
    }
    w
  })
}

test_that("every column is that of a plain R loop of refits", {
  rows <- fit_frame(40)
  fit <- quick_fit(
    sick ~ size, rows,
    epochs = 3, step_size = 0.1, control = sgd_control(start = "baseline")
  )
  x <- cbind(1, scale(rows$size))
  own <- unname(fitted(fit))
  result <- retrain(fit, replicates = 35, threshold = 0.6, level = 0.8)
  expect_named(result, c(
    "row", "vary", "class", "prediction", "mean", "sd", "low", "high",
    "mean_change", "flip_rate"
  ))
  for (vary in c("data", "seed")) {
    chances <- plogis(x %*% plain_refits(fit, x, rows$sick == "yes", vary, 35))
    changes <- abs(chances - own)
    flips <- (chances > 0.6) != (own > 0.6)
    part <- result[result$vary == vary, ]
    expect_equal(as.list(part)[names(part)], list(
      row = 1:40, vary = rep(vary, 40),
      class = factor(own > 0.6, labels = c("no", "yes")), prediction = own,
      mean = rowMeans(chances), sd = apply(chances, 1, sd),
      low = apply(chances, 1, quantile, 0.1),
      high = apply(chances, 1, quantile, 0.9),
      mean_change = rowMeans(changes), flip_rate = rowMeans(flips)
    ))
    error <- function(values) sd(colMeans(values)) / sqrt(35)
    expect_equal(summary(part[40:1, ]), data.frame(
      vary,
      mean_change = mean(changes), mean_change_std_error = error(changes),
      flip_rate = mean(flips), flip_rate_std_error = error(flips)
    ))
  }
  some <- summary(result[1:5, ])
  expect_equal(some$mean_change, mean(result$mean_change[1:5]))
  expect_identical(some$mean_change_std_error, NA_real_)
})

test_that("any model's spread is that of its runs, trained one at a time", {
  skip_if_not_installed("Matrix")
  rows <- fit_frame(60)
  rows$size[[3]] <- NA
  rows$site <- rep_len(1:25, 60)
  x <- Matrix::Matrix(cbind(rows$kind == "a", rows$weight - 1), sparse = TRUE)
  adam <- sgd_control(4, optimizer = "adam", clip = 1, gradient_noise = 0.1)
  fits <- suppressMessages(list(
    quick_fit(grade ~ size, rows, weights = weight),
    quick_fit(grade ~ size, rows, loss = loss_network(3), control = adam),
    quick_fit(sick ~ size, rows, loss = "softmax"),
    quick_fit(sick ~ size, rows, loss = "hinge", counts = weight),
    quick_fit(cbind(count, weight) ~ size, rows, epochs = 2),
    quick_fit(
      count ~ size + offset(log(exposure)), rows,
      loss = "poisson", group = site, step_size = 0.002
    ),
    quick_fit(
      amount ~ size, rows,
      loss = loss_custom(\(m, y) (m - y)^2 / 2, \(m, y) m - y), epochs = 1
    ),
    quick_fit(x, rows$sick, control = sgd_control(momentum = 0.5))
  ))
  for (fit in fits) {
    problem <- fix_dataset(fit$problem, NULL, list(seed = 1L))
    plan <- new_plan(problem, fit$training, 1L, "weights", lanes = "alone")
    plan$source$ordering <- "resampled"
    result <- suppressWarnings(retrain(fit, vary = "data", replicates = 3))
    followed <- function(model) {
      chances <- as.matrix(fitted(model))
      column <- if (ncol(chances) > 2) result$class else ncol(chances)
      chances[cbind(seq_len(nrow(chances)), column)]
    }
    models <- lapply(2:4, function(replicate) {
      report <- run_once(plan, list(), replicate)
      fit$w <- c(read_slots(report, "w"))
      if (!is.null(fit$training$baseline)) {
        fit$training$baseline <- c(read_slots(report, "baseline"))
      }
      fit
    })
    expect_equal(result$row, as.integer(names(as.matrix(fitted(fit))[, 1])))
    expect_equal(result$prediction, followed(fit))
    expect_equal(result$mean, rowMeans(sapply(models, followed)))
    if (has_classes(fit$problem$loss)) {
      expect_identical(result$class, unname(predict(fit, type = "class")))
      flips <- sapply(models, \(m) predict(m, type = "class") != result$class)
      expect_equal(result$flip_rate, unname(rowMeans(flips)))
    } else {
      expect_true(all(is.na(result$class), is.na(result$flip_rate)))
    }
  }
})

test_that("long training with no decay agrees with the bootstrap of glm()", {
  skip_if_not_installed("MASS")
  fit <- quick_fit(
    type ~ ., MASS::Pima.tr,
    epochs = 200, step_size = 0.02, control = sgd_control(average = TRUE)
  )
  means <- summary(retrain(fit))
  expect_equal(means$mean_change[[1]] / 0.062, 1, tolerance = 0.1)
  expect_equal(means$flip_rate[[1]] / 0.066, 1, tolerance = 0.1)
})

test_that("a default fit's seed matters far less than its data", {
  for (model in list(list(mpg ~ ., mtcars), list(Species ~ ., iris))) {
    fit <- sgd_fit(model[[1]], model[[2]], seed = 1, threads = 1)
    result <- retrain(fit, replicates = 64)
    spreads <- tapply(result$sd, result$vary, mean)
    expect_lt(spreads[["seed"]], spreads[["data"]] / 4)
  }
})

test_that("new rows keep their places, in however many pieces", {
  fit <- quick_fit(mpg ~ wt, mtcars)
  own <- retrain(fit, threshold = 20, vary = "data", replicates = 8)
  at <- c(NA, rep(32:1, 5500))
  new <- retrain(
    fit, data.frame(wt = mtcars$wt[at]),
    threshold = 20, vary = "data", replicates = 8
  )
  expect_equal(new$row, seq_along(at))
  for (name in prediction_names[-(1:4)]) {
    expect_true(isTRUE(all.equal(new[[name]], own[[name]][at])), label = name)
  }
  expect_equal(summary(new), summary(own))
  expect_gt(max(own$flip_rate), 0)
  expect_identical(nrow(retrain(fit, mtcars[0, ], replicates = 2)), 0L)
})

test_that("the fit's seed gives the same bits on any threads or workers", {
  fit <- quick_fit(Species ~ ., iris, epochs = 2, seed = 7)
  run <- function(...) prediction_stability(fit, replicates = 70, ...)
  alone <- run(threads = 1)
  expect_identical(run(threads = 2, seed = 7), alone)
  expect_false(identical(run(seed = 8)$sd, alone$sd))
  skip_if_not_installed("future")
  skip_on_cran()
  before <- future::plan("multisession", workers = 2)
  on.exit(future::plan(before))
  expect_identical(run(threads = 1), alone)
})

test_that("resamples that lack a class or a level count, and are counted", {
  rows <- fit_frame(60)
  rows$rare <- ifelse(seq_len(60) == 5, "a", "b")
  for (formula in c(amount ~ rare, rare ~ size)) {
    fit <- suppressWarnings(quick_fit(formula, rows))
    source <- replace(engine_source(fit$problem, 60), "ordering", "resampled")
    lacks <- sapply(2:41, \(i) !5 %in% draw_dataset(source, 1L, i)$order)
    expect_warning(
      result <- retrain(fit, replicates = 40), paste(sum(lacks), "of 40"),
      class = "sgdstability_warning_data"
    )
    expect_true(all(is.finite(result$sd)))
    expect_no_warning(retrain(fit, vary = "seed", replicates = 2))
  }
})

test_that("runs that blow up count, and are counted", {
  fit <- quick_fit(mpg ~ wt + hp, mtcars)
  for (step in c(1.5, 1e6)) {
    fit$training$schedule$scale <- step
    expect_warning(
      result <- retrain(fit, vary = "seed", replicates = 5), "5 of 5",
      class = "sgdstability_warning_diverged"
    )
    expect_false(any(result$mean_change < 100, na.rm = TRUE))
    expect_output(print(result), "move most")
  }
  expect_true(all(is.na(result$low)))
})

test_that("fits that earlier releases saved can be retrained", {
  skip_if_not_installed("Matrix")
  saved <- function(name) readRDS(test_path("fixtures", name))
  fits <- c(
    Filter(\(x) inherits(x, "sgd_fit"), saved("release-0.2.0.rds")$values),
    lapply(saved("fit-v1.rds"), `[[`, "fit")
  )
  expect_length(fits, 12)
  for (fit in fits) {
    result <- retrain(fit, replicates = 4)
    expect_true(all(result$prediction %in% fitted(fit), result$sd > 0))
    expect_true(all(diag(suppressMessages(vcov(fit, replicates = 4))) > 0))
    name <- names(flat_coefficients(coef(fit)))[[2]]
    moved <- row_influence(fit, rows = 1, target = name, replicates = 1)
    expect_gt(abs(moved$target_change), 0)
  }
})

test_that("bad arguments are refused by name", {
  fit <- quick_fit(am ~ wt, mtcars)
  refuses <- function(name, ...) {
    expect_refusal(retrain(fit, ...), name, "argument")
  }
  refuses("vary", vary = "rows")
  refuses("replicates", replicates = 1)
  refuses("threshold", threshold = 50)
  refuses("level", level = 1)
  refuses("levels", levels = 0.9)
  expect_refusal(retrain(fit, replicates = 1e7), "replicates", "limit")
  expect_error(retrain(fit, iris), "wt", class = "sgdstability_error")
  expect_refusal(retrain(lm(mpg ~ wt, mtcars)), "not a fit", "result")
  flowers <- quick_fit(Species ~ ., iris)
  expect_refusal(retrain(flowers, threshold = 0.5), "two classes", "argument")
})
