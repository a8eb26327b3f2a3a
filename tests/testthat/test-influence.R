test_that("influence is that of skipping the row in plain R", {
  rows <- data.frame(x = c(-1, 0.5, 2), y = c(1, 3, -2))
  problem <- problem_data(y ~ x, rows)
  x <- t(problem$source$x)
  model <- reference_linear("squared")
  final <- function(indices, skipped = 0) {
    # A row of zeros has no gradient.
    kept <- x * (1:3 != skipped)
    reference_sgd(
      model, kept, rows$y, indices, function(t) 0.2,
      weight_decay = 0.5
    )[7, ]
  }
  truth <- sapply(1:3, function(i) {
    rowMeans(apply(all_sequences("reshuffle", 6), 1, function(indices) {
      w <- final(indices)
      w_twin <- final(indices, i)
      loss <- function(w) model$value(w, x[i, ], rows$y[[i]])
      c(sqrt(sum((w - w_twin)^2)), loss(w_twin) - loss(w))
    }))
  })
  # A radius that never binds takes the general step in place of the fast one.
  for (radius in c(Inf, 1e6)) {
    result <- row_influence(
      problem,
      epochs = 2, step_size = 0.2, weight_decay = 0.5, radius = radius,
      replicates = 2000, seed = 1
    )
    expect_within_error(
      list(
        estimate = c(result$divergence, result$loss_change),
        std_error = c(result$std_error, result$loss_change_std_error)
      ),
      c(t(truth))
    )
  }
})

test_that("an outlier of 10 standard deviations ranks first", {
  for (n in c(100, 150, 1000)) {
    clean <- twin_datasets(problem_gaussian(4), n = n, seed = n)
    data <- data.frame(clean$x, y = clean$y)
    data$y[[77]] <- data$y[[77]] + 10 * sd(data$y)
    result <- row_influence(y ~ ., data, seed = 1)
    expect_equal(result$row[result$rank == 1], 77)
  }
})

test_that("ranks follow Cook's distance", {
  skip_if_not_installed("MASS")
  result <- row_influence(medv ~ ., MASS::Boston, seed = 1)
  cook <- cooks.distance(lm(medv ~ ., MASS::Boston))
  expect_gt(cor(result$divergence, cook, method = "spearman"), 0.9)
})

test_that("rows are the user's own, whatever was dropped", {
  data <- mtcars
  data$wt[[2]] <- NA
  run <- function(...) {
    suppressMessages(row_influence(mpg ~ wt, data, seed = 1, ...))
  }
  all_rows <- run()
  expect_equal(all_rows$row, c(1, 3:32))
  expect_equal(all_rows$row_name, rownames(mtcars)[-2])

  some <- run(rows = c(5, 32))
  expect_equal(some$divergence, all_rows$divergence[c(4, 31)])
  expect_identical(run(rows = rownames(mtcars)[c(5, 32)]), some)
  expect_identical(run(rows = 1:32 %in% c(5, 32)), some)
  for (rows in list(2, 33, "Trabant", NA, TRUE, integer())) {
    expect_error(run(rows = rows), "rows", class = "sgdstability_error")
  }
  expect_error(run(n = 10), "`n`", class = "sgdstability_error_argument")
})

test_that("constructions and Gaussian problems give their one dataset", {
  # Each of a row's 10 visits moves the weights by the step, 1/2.
  expect_equal(row_influence("linear", n = 5, seed = 1)$divergence, rep(5, 5))
  expect_equal(row_influence("gaussian", n = 40, seed = 1)$row, 1:40)
})

test_that("large data takes the linear method, or must name its rows", {
  problem <- problem_matrix(cbind(sin(1:20001)), cos(1:20001))
  run <- function(...) {
    row_influence(problem, ..., epochs = 1, replicates = 2, seed = 1)
  }
  expect_equal(sum(run()$confirmed), 62)
  expect_true(all(run(rows = 1:70)$confirmed))
  expect_refusal(run(method = "twins"), "`rows`. Or use `method", "limit")
  expect_refusal(run(radius = 1), "`rows`.*not cover projection", "limit")
})

test_that("rows that were never drawn, and runs that explode, are warnings", {
  expect_warning(
    result <- row_influence(mpg ~ wt, mtcars, steps = 1, seed = 1),
    class = "sgdstability_warning_few_twins"
  )
  expect_identical(is.na(result$std_error), is.na(result$divergence))
  expect_gt(min(result$divergence, na.rm = TRUE), 0)
  expect_warning(
    row_influence(mpg ~ wt, mtcars, step_size = 3, seed = 1),
    class = "sgdstability_warning_diverged"
  )
})

test_that("a logical `rows` is over the user's data, gaps and all", {
  chosen <- function(rows) {
    suppressMessages(row_influence(Ozone ~ ., airquality, rows = rows))$row
  }
  is_high <- airquality$Ozone > 80
  expect_identical(chosen(is_high), which(is_high & complete.cases(airquality)))
  expect_refusal(chosen(rep(TRUE, 200)), "length 153", "argument")
  expect_refusal(chosen(is.na(airquality$Ozone)), "no complete row", "argument")
})
