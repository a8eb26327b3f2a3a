constructions <- c(
  "convex", "strongly_convex", "nonconvex", "exponential", "linear",
  "worst_case"
)

test_that("estimates agree with the exact value wherever there is one", {
  skip_on_cran()
  for (name in constructions) {
    result <- sgd_stability(
      name,
      n = c(7, 40), steps = 90, sampling = samplings, weight_decay = c(0, 0.1),
      record = c(1, 5, 33), replicates = 400, seed = 1
    )
    known <- result[!is.na(result$exact), ]
    expect_within_error(known, known$exact, name)
  }
})

test_that("the worst case has a stability of 0.2382", {
  result <- at_last_step(measure = "stability", sgd_stability(
    "worst_case",
    n = 100, steps = 200, sampling = "permutation", seed = 1
  ))
  expect_equal(round(result$exact, 4), 0.2382)
  expect_within_error(result, result$exact)
  expect_gt(result$std_error, 0)
})

test_that("estimates and exact values agree with enumeration", {
  skip_on_cran()
  for (name in constructions) {
    problem <- as_problem(name)
    data <- twin_datasets(problem, n = 3)
    model <- if (name == "worst_case") {
      reference_worst_case()
    } else {
      reference_quadratic(data$A, problem$loss$trim)
    }
    step_size <- function(t) schedule_values(problem$defaults$step_size, t)
    for (sampling in samplings) {
      truth <- unlist(reference_expectations(
        model, data, all_sequences(sampling, 7), step_size
      )[1:2], use.names = FALSE)
      result <- at_last_step(sgd_stability(
        problem,
        n = 3, steps = 7, sampling = sampling, replicates = 1000, seed = 1
      ))
      expect_within_error(result, truth, paste(name, sampling))
      if (name != "worst_case" || sampling == "permutation") {
        expect_equal(result$exact, truth)
      }
    }
  }
})

test_that("a user's fixed pair agrees with enumeration", {
  rows <- data.frame(x = c(-1, 0.5, 2, -3), y = c(0, 1, 0, 1))
  problem <- problem_data(y ~ x, rows[1:3, ], row = 3, replacement = rows[4, ])
  for (sampling in samplings) {
    truth <- reference_expectations(
      reference_linear("logistic"), twin_datasets(problem),
      all_sequences(sampling, 6), function(t) 1.5,
      radius = 2
    )
    result <- at_last_step(sgd_stability(
      problem,
      steps = 6, step_size = 1.5, radius = 2, sampling = sampling,
      replicates = 4000, seed = 1
    ))
    expect_within_error(
      result, c(truth$divergence, truth$stability_at_all_rows)
    )
  }
})

test_that("every measure on random datasets agrees with enumeration", {
  skip_on_cran()
  problem <- five_rows()
  truth <- enumerate_splits(problem)
  for (twins in c(5, 40)) {
    result <- at_last_step(sgd_stability(
      problem,
      n = 3, steps = 3, step_size = 1, measures = rownames(measure_table),
      twins = twins, replicates = 4000, seed = 1
    ))
    expect_within_error(result, truth[result$measure])
  }
})

test_that("average stability is the generalization gap", {
  skip_on_cran()
  skip_if_not_installed("MASS")
  result <- at_last_step(sgd_stability(
    type ~ ., MASS::Pima.tr,
    measures = c("average_stability", "generalization_gap"), record = 3200,
    replicates = 3000, seed = 1
  ))
  error <- sqrt(sum(result$std_error^2))
  expect_lt(abs(diff(result$estimate)), 4 * error)
  expect_gt(min(result$estimate), 10 * error)
})

test_that("Theorem 9 is measured until its values overflow", {
  result <- sgd_stability("exponential", steps = 1700, seed = 1)
  expect_gt(max(result$estimate), 1e298)
  expect_within_error(result, result$exact)
})

test_that("a setting has the same result alone as in a grid", {
  skip_on_cran()
  run <- function(...) {
    sgd_stability(mpg ~ wt, mtcars, epochs = 2, seed = 4, ...)
  }
  grid <- run(
    n = c(10, 20), step_size = list(0.01, half = function(t) 0.05 / t),
    sampling = c("uniform", "reshuffle"), weight_decay = function(n) c(0, 1 / n)
  )
  expect_equal(nrow(unique(grid[setting_names])), 16)
  expect_equal(anyDuplicated(grid[c(setting_names, "step", "measure")]), 0)
  alone <- run(
    n = 20, step_size = list(half = function(t) 0.05 / t),
    sampling = "reshuffle", weight_decay = 1 / 20
  )
  matching <- grid$n == 20 & grid$schedule == "half" &
    grid$sampling == "reshuffle" & grid$weight_decay > 0
  expect_identical(c(grid[matching, ]), c(alone))
})

test_that("precision stops at the first block that reaches it", {
  skip_on_cran()
  run <- function(...) sgd_stability("strongly_convex", seed = 1, ...)
  expect_message(
    result <- run(precision = 0.02, replicates = 1e5), "was reached",
    class = "sgdstability_message"
  )
  error <- function(result) {
    with(at_last_step(result, "divergence"), std_error / estimate)
  }
  used <- result$replicates[[1]]
  expect_lte(error(result), 0.02)
  expect_gt(error(run(replicates = used - 50)), 0.02)
  expect_identical(plain_frame(result), plain_frame(run(replicates = used)))

  expect_warning(
    result <- run(precision = 0.001, replicates = 120), "After 120 replicates",
    class = "sgdstability_warning_precision"
  )
  expect_equal(unique(result$replicates), 120)
})
