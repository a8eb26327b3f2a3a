printed_lines <- function(x) utils::capture.output(print(x))

hasty_fit <- function(rows, seed = 1) {
  quick_fit(sick ~ size, rows, step_size = 0.5, epochs = 5, seed = seed)
}

test_that("the print answers the question", {
  rows <- fit_frame()
  both <- c("data", "seed")
  models <- list(
    sgd = quick_fit(amount ~ size, rows), lm = lm(amount ~ size + kind, rows)
  )
  expect_snapshot({
    retrain(quick_fit(sick ~ size, rows), vary = both, replicates = 32)
    print(retrain(hasty_fit(rows), vary = both, replicates = 32), max_rows = 1)
    retrain(models, n = c(80, 320), replicates = 32)
  })
})

test_that("one model's print has at most 15 lines", {
  rows <- fit_frame()
  models <- list(
    hasty_fit(rows), quick_fit(grade ~ size, rows), lm(amount ~ size, rows)
  )
  for (model in models) {
    lines <- printed_lines(retrain(model, vary = c("data", "seed")))
    expect_lte(length(lines), 15)
  }
})

# The variance between fits to fresh rows, each under a new seed.
true_variance <- function(predict_from, n) {
  population <- fit_frame(40 * n)
  predicted <- sapply(1:40, function(i) {
    predict_from(population[(i - 1) * n + 1:n, ], i)
  })
  mean(apply(predicted, 1, var))
}

test_that("where the print advises more rows, they help", {
  new <- fit_frame(30)
  fit_to <- function(rows, seed) quick_fit(sick ~ size, rows, seed = seed)
  result <-
    retrain(fit_to(fit_frame(), 1), vary = c("data", "seed"), replicates = 20)
  expect_output(print(result), "More rows")
  predict_from <- \(rows, seed) predict(fit_to(rows, seed), new, "response")
  # About a quarter is expected. Each variance is uncertain by a sixth.
  expect_lt(
    true_variance(predict_from, 320), true_variance(predict_from, 80) / 2
  )
})

test_that("where the print advises averaging seeds, that helps", {
  rows <- fit_frame()
  result <- retrain(hasty_fit(rows), vary = c("data", "seed"), replicates = 60)
  expect_output(print(result), "Averaging")
  averaging <- function(count) {
    function(sample, seed) {
      fit <- hasty_fit(sample, seed)
      seeds <- retrain(fit, rows, vary = "seed", replicates = 8, seed = seed)
      rowMeans(draws_of(seeds)[, seq_len(count), drop = FALSE])
    }
  }
  expect_lt(
    true_variance(averaging(8), 80), true_variance(averaging(1), 80) / 2
  )
})

test_that("a result that 0.3.0 saved says that its search was left out", {
  old <- readRDS(test_path("fixtures", "release-0.3.0.rds"))$values
  lines <- printed_lines(old$predictions)
  expect_match(lines, "earlier release", all = FALSE)
  expect_lte(length(lines), 15)
  means <- summary(old$predictions)
  expect_equal(means[names(old$predictions_summary)], old$predictions_summary)
  expect_refusal(stability_draws(old$predictions), "0.4.0", "result")
  skip_if_not_installed("ggplot2")
  plot <- ggplot2::autoplot(old$predictions, type = "change")
  expect_setequal(ggplot2::layer_data(plot, 2)$y, old$predictions$mean_change)
})
