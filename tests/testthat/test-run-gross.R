normal_rows <- function(count = 1000, noise = rnorm) {
  withr::local_seed(2)
  rows <- data.frame(x1 = rnorm(count), x2 = rnorm(count))
  cbind(rows, y = rows$x1 + noise(count))
}

with_outlier <- function(rows = normal_rows(), column = "y") {
  rows[[column]][[1]] <- 100
  rows
}

# Those that a warning would name.
gross_rows <- function(problem, ...) {
  survey <- survey_rows(problem, NULL)
  chances <- gross_chances(survey, problem, resolve_one_setting(problem, ...))
  which(chances > max(0, chances) / 10)
}

test_that("outlying responses and predictors and rare levels are found", {
  find <- function(rows, ...) gross_rows(problem_data(y ~ ., rows, ...))
  expect_equal(find(with_outlier()), 1)
  expect_equal(find(with_outlier(column = "x1")), 1)
  expect_equal(find(cbind(normal_rows(), is_rare = 1:1000 %in% 7:8)), 7:8)
  # Its gradient is clipped, but its loss still decides the test loss.
  expect_equal(find(with_outlier(), loss = "huber"), 1)
  squared <- loss_custom(function(m, y) (m - y)^2 / 2, function(m, y) m - y)
  expect_equal(find(with_outlier(), loss = squared), 1)
  expect_equal(find(with_outlier(), loss = loss_network(2)), 1)
})

test_that("weights, groups, offsets and sparse storage are allowed for", {
  rows <- with_outlier()
  rows$origin <- c(100, numeric(999))
  expect_length(gross_rows(problem_data(y ~ x1 + offset(origin), rows)), 0)
  faint <- c(1e-4, rep(1, 999))
  expect_length(gross_rows(problem_data(y ~ x1, rows, weights = faint)), 0)
  heavy <- replace(rep(1, 1000), 5, 100)
  expect_equal(
    gross_rows(problem_data(y ~ x1, normal_rows(), weights = heavy)), 5
  )
  pairs <- rep(1:500, each = 2)
  sixth <- rows[c(2:6, 1, 7:1000), ]
  expect_equal(gross_rows(problem_data(y ~ x1, sixth, group = pairs)), 3)
  skip_if_not_installed("Matrix")
  x <- pmax(as.matrix(rows[1:2]), 0)
  expect_equal(
    survey_rows(problem_matrix(Matrix::Matrix(x, sparse = TRUE), rows$y), NULL),
    survey_rows(problem_matrix(x, rows$y), NULL)
  )
})

test_that("mild tails are gross only where a few rows decide", {
  problem <- problem_data(y ~ ., normal_rows(noise = function(n) rt(n, 3)))
  expect_gt(length(gross_rows(problem)), 5)
  expect_length(gross_rows(problem, step_size = 0.002), 0)
  expect_gt(length(gross_rows(problem, step_size = 0.002, n = 999)), 5)
  expect_length(gross_rows(problem_data(y ~ ., normal_rows()), n = 999), 0)
  expect_length(gross_rows(problem_data(y ~ ., normal_rows(2e4))), 0)
})

test_that("one gross response leaves no measure confidently wrong", {
  skip_on_cran()
  result <- expect_silent(sgd_stability(y ~ ., with_outlier(), seed = 44))
  # From 200,000 replicates without strata, at step 100, when the start is long
  # forgotten. With 200, this seed gives an average stability of 0.0034.
  truth <- c(
    divergence = 0.0035, average_stability = 0.0312, generalization_gap = 0.0312
  )
  last <- at_last_step(result)
  last <- last[match(names(truth), last$measure), ]
  expect_within_error(last, truth)
  expect_true(all(last$std_error < c(0.0003, 0.002, 0.4)))
  # The bound's plain runs seldom end on that row, and gave 0.014 +- 0.004.
  expect_true(all(is.na(last$measured_bound)))
})

test_that("a gross row is held out although only one row is", {
  rows <- with_outlier()
  result <- at_last_step(expect_silent(sgd_stability(
    y ~ ., rows,
    n = 999, step_size = 1e-9, steps = 1, measures = "test_loss", seed = 1
  )))
  # So small a step leaves the weights at zero.
  expect_within_error(result, mean(rows$y^2 / 2))
  expect_lt(result$std_error, 0.2)
})

test_that("the intercept-only loss of strata is the mean over all splits", {
  rows <- with_outlier()
  result <- sgd_stability(
    y ~ ., rows,
    n = 999, step_size = 0.001, steps = 1, measures = "test_loss", seed = 1
  )
  expect_equal(
    result_detail(result, "intercept_loss"),
    mean((rows$y - mean(rows$y))^2 / 2),
    tolerance = 0.01
  )
})

test_that("too few replicates for gross rows are a warning that names them", {
  rows <- with_outlier()
  rownames(rows)[[1]] <- "{odd}"
  warning <- expect_warning(
    sgd_stability(y ~ ., rows, epochs = 1, replicates = 30, seed = 1),
    class = "sgdstability_warning_heavy_tail"
  )
  expect_match(conditionMessage(warning), "Row \"{odd}\" dwarfs", fixed = TRUE)
  expect_warning(
    sgd_stability(
      y ~ ., rows,
      counts = rep(3, nrow(rows)), epochs = 1, replicates = 30, seed = 1
    ),
    "Row \"[{]odd[}]\" dwarfs"
  )
})

test_that("measured bounds come from plain runs, and move no estimate", {
  run <- function(bounds) {
    at_last_step(measure = "divergence", sgd_stability(
      y ~ ., with_outlier(normal_rows(200)),
      steps = 200, step_size = 0.003, replicates = 60, bounds = bounds, seed = 1
    ))
  }
  measured <- run("gradient")
  expect_identical(measured$estimate, run("none")$estimate)
  expect_gt(measured$measured_bound, measured$estimate)
})

test_that("a survey that overflows falls back on the start", {
  rows <- transform(normal_rows(), y = replace(abs(y), 1, 100))
  quartic <- loss_custom(function(m, y) (m - y)^4, function(m, y) 4 * (m - y)^3)
  expect_equal(gross_rows(problem_data(y ~ ., rows, loss = quartic)), 1)
})
