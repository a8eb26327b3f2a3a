sizes <- c(10, 20, 40)

rates_of <- function(problem, ..., n = sizes, seed = 1, replicates = 100) {
  stability_rates(sgd_stability(
    problem, ...,
    n = n, measures = "divergence", replicates = replicates, seed = seed
  ))
}

late <- c(100, 200, 400, 800, 1600)

test_that("known exponents are recovered within their errors", {
  expect_exponents <- function(rates, t, n) {
    expect_lt(abs(rates$fitted_t - t), 4 * rates$std_error_t)
    expect_lt(abs(rates$fitted_n - n), 4 * rates$std_error_n)
    expect_lt(max(rates$std_error_t, rates$std_error_n), 0.02)
    expect_true(rates$power_law)
  }
  expect_exponents(rates_of("convex"), 1, -1)
  expect_exponents(
    rates_of("strongly_convex", steps = 1600, record = late), 0, -1
  )
  # The steps add up to sqrt(T).
  root <- function(t) sqrt(t) - sqrt(t - 1)
  expect_exponents(rates_of("linear", step_size = root), 0.5, -1)
})

test_that("errors match the spread of the fit between seeds", {
  skip_on_cran()
  fits <- do.call(rbind, lapply(1:80, function(seed) {
    as.data.frame(rates_of(
      "convex",
      steps = 80, record = c(20, 30, 40, 60), replicates = 40, seed = seed
    ))
  }))
  z <- cbind(
    (fits$fitted_t - 1) / fits$std_error_t,
    (fits$fitted_n + 1) / fits$std_error_n
  )
  # Student's t on 24 degrees of freedom has a standard deviation of 1.04, and
  # that of 80 draws has a relative error of 0.09.
  expect_lt(max(abs(sqrt(colMeans(z^2)) / 1.04 - 1)), 0.3)
  expect_true(all(fits$power_law))
})

test_that("errors that two rows share cancel", {
  # Once the steps stop, each replicate's divergence is the same at every step.
  result <- sgd_stability(
    "linear",
    n = 2, steps = 40, record = c(10, 20), step_size = function(t) 1 * (t < 6),
    measures = "divergence", seed = 1
  )
  expect_gt(min(result$std_error), 1e-3)
  expect_lt(stability_rates(result)$std_error_t, 1e-12)
})

test_that("error shares give the covariance of the means", {
  values <- matrix(sin(1:60), 3)
  expect_equal(
    tcrossprod(error_shares(values, rep(1, 20))), cov(t(values)) / 20
  )
  expect_equal(sum_by_subsample(values, 11:30)[, 1], values[, 16])
})

test_that("a logarithm is flagged, alone or as a factor", {
  flagged <- function(step_size) {
    rates_of("linear", step_size = step_size, steps = 1600, record = late)
  }
  alone <- flagged(schedule_inverse(1))
  expect_false(alone$power_law)
  # The slope of the harmonic number is 1 / H_T.
  drift <- 1 / sum(1 / 1:1600) - 1 / sum(1 / 1:100)
  expect_equal(alone$drift_t, drift, tolerance = 0.15)
  expect_false(flagged(function(t) log(t) + 1)$power_law)

  in_n <- made_result(sizes = 10^(1:3), estimate = step * log(n) / n)
  in_n$std_error <- 0
  expect_identical(stability_rates(in_n)$power_law, c(FALSE, FALSE))
})

test_that("the fit is least squares, for each setting and measure", {
  result <- sgd_stability(
    "nonconvex",
    n = sizes, steps = 50, sampling = c("uniform", "reshuffle"), seed = 1
  )
  rates <- stability_rates(result)
  expect_identical(nrow(rates), 4L)
  expect_false("n" %in% names(rates))
  for (i in 1:4) {
    rows <- merge(result, rates[i, c("sampling", "measure")])
    slopes <- coef(lm(log(estimate) ~ log(step) + log(n), rows))[-1]
    expect_equal(c(rates$fitted_t[[i]], rates$fitted_n[[i]]), unname(slopes))
  }
  reversed <- stability_rates(result[rev(seq_len(nrow(result))), ])
  expect_equal(rev(reversed$std_error_t), rates$std_error_t)
})

test_that("rows with no batches get the worst correlation", {
  result <- sgd_stability(
    "convex",
    n = 10, steps = 40, record = 10, measures = "divergence", seed = 1,
    replicates = subsample_count # so that the correlation is the sample's own
  )
  rates <- stability_rates(result)
  result[c("estimate", "std_error")] <- 3 * result[c("estimate", "std_error")]
  edited <- stability_rates(result)
  expect_equal(edited$fitted_t, rates$fitted_t)
  expect_equal(
    edited$std_error_t, sum(result$std_error / result$estimate) / log(4)
  )
  expect_lt(rates$std_error_t, edited$std_error_t)

  saved <- readRDS(test_path("fixtures", "result-v1.rds"))$worst_case
  expect_true(all(stability_rates(saved)$std_error_t > 0))
})

test_that("an axis that is fixed, or follows n, has no exponent", {
  one_size <- rates_of("convex", n = 10, steps = 20, record = 10)
  expect_identical(is.na(one_size$fitted_n + one_size$std_error_n), TRUE)
  expect_identical(one_size$power_law, NA)

  result <- sgd_stability("convex", n = sizes, epochs = 2, seed = 1)
  along <- stability_rates(subset(result, epoch == 2))
  expect_true(all(is.na(along$fitted_t)))
  expect_lt(max(abs(along$fitted_n) / along$std_error_n), 4)

  decayed <- rates_of("convex", steps = 20, weight_decay = function(n) n^-4)
  expect_identical(decayed$weight_decay, NA_real_)
  expect_equal(decayed$fitted_n, -1, tolerance = 0.05)
})

test_that("estimates that are not clearly positive are left out", {
  some <- made_result(estimate = ifelse(step == 1, 0, step / n))
  expect_equal(stability_rates(some)$fitted_t, c(1, 1))
  expect_identical(stability_rates(some)$cells, c(7L, 7L))
  most <- stability_rates(made_result(std_error = 20))
  expect_identical(most$fitted_t, c(NA_real_, NA_real_))
  expect_output(print(most), "no fit")
})

test_that("an exponential is told from a logarithm", {
  rates <- rates_of("exponential")
  expect_gt(rates$drift_t, 10)
  lines <- paste(capture.output(print(rates)), collapse = " ")
  expect_match(lines, "FALSE (slope rises)", fixed = TRUE)
  expect_no_match(lines, "logarithm")
})

test_that("it says why settings with one step each have no fit", {
  results <- lapply(c(100, 400), function(steps) {
    sgd_stability(
      "convex",
      steps = steps, record = steps, step_size = 1 / sqrt(steps), seed = 1
    )
  })
  lines <- capture.output(print(stability_rates(do.call(rbind, results))))
  expect_match(
    squish(paste(lines, collapse = " ")),
    "no fit where only one step .* differ in step_size are fitted apart"
  )
})

test_that("it prints, and refuses what it cannot fit", {
  result <- made_result(sizes = sizes, estimate = log1p(step) / n)
  result$std_error <- 0
  expect_snapshot(stability_rates(result))
  expect_output(print(stability_rates(result)[c(1, NA), ]), "fitted_t")
  expect_refusal(stability_rates("convex"), "a result", "argument")
  expect_refusal(stability_rates(mtcars), "lacks", "result")
  expect_refusal(stability_rates(result[1, ]), "no rate", "result")
  result$n <- -result$n
  expect_refusal(stability_rates(result), "positive", "result")
})
