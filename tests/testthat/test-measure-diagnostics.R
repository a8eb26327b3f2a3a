steep_line <- function() {
  problem_data(
    y ~ x, data.frame(x = 1e4 * (1:4), y = c(1, 3, 2, 5)),
    standardize = FALSE
  )
}

test_that("an overflow is counted, dated, and given a safe step", {
  warning <- expect_warning(
    result <- sgd_stability(steep_line(), step_size = 0.1, seed = 1),
    class = "sgdstability_warning_diverged"
  )
  message <- gsub("\\s+", " ", conditionMessage(warning))
  expect_match(message, "overflowed, the first between steps [12][0-9] and")
  expect_match(message, "safe step size is 6.25e-10", fixed = TRUE)

  last <- at_last_step(result)
  expect_equal(unique(last$diverged), 200)
  expect_false(any(is.finite(last$estimate)))
  expect_equal(unique(result$diverged[result$step == 1]), 0)
  expect_silent(sgd_stability(steep_line(), step_size = 6.25e-10, seed = 1))
})

test_that("one non-finite replicate is never averaged away", {
  result <- suppressWarnings(
    sgd_stability("exponential", steps = 1745, record = 1730:1745, seed = 1)
  )
  partly <- result[result$diverged > 0 & result$diverged < 200, ]
  expect_gt(nrow(partly), 0)
  expect_true(all(partly$estimate == Inf & is.na(partly$std_error)))
})

test_that("runs that explode but stay finite are a warning on data only", {
  expect_warning(
    result <- sgd_stability(mpg ~ wt + hp, mtcars, step_size = 0.8, seed = 1),
    "times its initial value",
    class = "sgdstability_warning_diverged"
  )
  expect_true(all(is.finite(result$estimate)))
  expect_silent(sgd_stability("exponential", steps = 500, seed = 1))
})

test_that("twins that were never hit do not give 0 with no error", {
  skip_on_cran()
  run <- function(seed, ...) {
    sgd_stability(n = 1000, steps = 5, replicates = 2, seed = seed, ...)
  }
  results <- lapply(1:40, function(seed) {
    expect_warning(
      result <- run(seed, twins = 1),
      class = "sgdstability_warning_few_twins"
    )
    result
  })
  results <- do.call(rbind, results)
  is_zero <- results$estimate == 0
  expect_true(any(is_zero))
  expect_true(all(is.na(results$std_error[is_zero])))
  # With the default twins, the rows that were drawn are always found.
  expect_true(all(without_few_twins_warning(run(1))$estimate > 0))
})

test_that("a replacement equal to its row gives exactly 0, silently", {
  problem <- problem_data(mpg ~ ., mtcars, row = 3, replacement = mtcars[3, ])
  result <- expect_silent(sgd_stability(problem, seed = 1))
  expect_identical(unique(c(result$estimate, result$std_error)), 0)
})

test_that("one replicate has no standard error", {
  result <- sgd_stability(mpg ~ wt, mtcars, replicates = 1, seed = 1)
  expect_true(all(is.na(result[c("std_error", "conf_low", "conf_high")])))
  expect_true(all(is.finite(result$estimate)))
})

test_that("a grid's doubts make one warning, in which names stay text", {
  steps <- list(0.01, `{large}` = function(t) 0 * t + 5, 7)
  warning <- expect_warning(
    sgd_stability(mpg ~ wt, mtcars, step_size = steps, seed = 1),
    class = "sgdstability_warning_diverged"
  )
  expect_match(conditionMessage(warning), "{large}", fixed = TRUE)
  expect_match(conditionMessage(warning), "step_size = 7")
  expect_false(grepl("step_size = 0.01", conditionMessage(warning)))
})

test_that("a custom loss that starts below 0 can blow up, with no safe step", {
  lowered <- loss_custom(
    function(m, y) (m - y)^2 / 2 - 1000, function(m, y) m - y
  )
  expect_warning(
    sgd_stability(
      mpg ~ wt, mtcars,
      loss = lowered, step_size = 1, replicates = 20, seed = 1
    ),
    "initial\\s+value.*no\\s+known\\s+safe\\s+step",
    class = "sgdstability_warning_diverged"
  )
})

test_that("default steps allow for momentum and for a network's response", {
  heavy <- sgd_stability(
    mpg ~ ., mtcars,
    control = sgd_control(momentum = 0.9), seed = 1
  )
  expect_false(any(heavy$blew_up))
  # Chaotic twins would part as far as runs with different seeds do.
  network <- at_last_step(sgd_stability(
    Ozone ~ ., na.omit(airquality),
    loss = loss_network(), measures = c("divergence", "seed_divergence"),
    replicates = 40, seed = 1
  ))
  expect_lt(network$estimate[[1]], network$estimate[[2]] / 3)
})

test_that("with few twins, the mean is at least the lower limit", {
  results <- do.call(rbind, lapply(1:40, function(seed) {
    without_few_twins_warning(sgd_stability(
      n = 1000, steps = 3, replicates = 3, twins = 2, measures = "divergence",
      seed = seed
    ))
  }))
  open <- results[results$conf_high %in% Inf, ]
  expect_gt(nrow(open), 100)
  expect_lte(mean(open$conf_low > open$exact), 0.025)
  expect_true(all(open$conf_low > 0))
})
