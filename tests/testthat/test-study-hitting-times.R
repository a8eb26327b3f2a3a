# `advance(gap, t, share)` is one update, given the twin's share of the batch.
enumerate_hits <- function(result, advance) {
  batch <- result$batch_size[[1]]
  sequences <- all_sequences(result$sampling[[1]], 6)
  ends <- seq(batch, 6, by = batch)
  if (batch == 2 && result$sampling[[1]] != "uniform") {
    ends <- c(2, 3, 5, 6)
  }
  step_of <- rep(seq_along(ends), diff(c(0, ends)))
  shares <- t(rowsum(t(sequences == 1) + 0, step_of) / tabulate(step_of))
  gaps <- Reduce(
    function(gap, t) advance(gap, t, shares[, t]), seq_along(ends), 0,
    accumulate = TRUE
  )[-1]
  t(mapply(function(step, by, condition) {
    is_hit <- rowSums(shares[, seq_len(by), drop = FALSE]) > 0
    meets <- is_hit == (condition == "hit")
    steps <- if (result$average[[1]]) seq_len(step) else step
    gap <- abs(Reduce(`+`, gaps[steps])) / length(steps)
    c(probability = mean(meets), mean = mean(gap[meets]))
  }, result$step, result$by, result$condition))
}

expect_enumerated <- function(result, advance, exact = TRUE) {
  truth <- enumerate_hits(result, advance)
  possible <- truth[, "probability"] > 0
  known <- ifelse(possible & exact, truth[, "mean"], NA_real_)
  testthat::expect_equal(result$probability, truth[, "probability"])
  testthat::expect_equal(is.na(result$estimate), !possible)
  testthat::expect_equal(result$exact, known)
  misses <- abs(result$estimate - truth[, "mean"]) - 4 * result$std_error
  testthat::expect_lt(max(misses[possible]), 1e-10)
}

test_that("a quadratic agrees with enumeration, in every variant", {
  controls <- list(
    sgd_control(), sgd_control(batch_size = 2), sgd_control(average = TRUE)
  )
  for (sampling in samplings) {
    for (control in controls) {
      steps <- 6 / control$batch_size
      result <- hitting_times(
        "strongly_convex",
        n = 3, steps = steps, by = 1:3, record = 1:steps, sampling = sampling,
        step_size = schedule_inverse(0.4), weight_decay = 0.5,
        control = control, replicates = 1000, seed = 1
      )
      expect_enumerated(result, function(gap, t, share) {
        (1 - 1.5 * 0.4 / t) * gap + 0.4 / t * share
      })
    }
  }
})

test_that("the worst-case problem agrees with enumeration", {
  for (sampling in c("uniform", "permutation")) {
    result <- hitting_times(
      problem_worst_case(a = 1, lipschitz = 3, beta = 2),
      n = 3, steps = 6, by = c(1, 2, 4), record = 1:6, sampling = sampling,
      replicates = 1000, seed = 1
    )
    expect_enumerated(
      result,
      function(gap, t, share) {
        gap + ifelse(share > 0, 6, pmin(2 * gap, 6)) / (2 * t)
      },
      exact = sampling == "permutation"
    )
  }
})

test_that("a rare early hit is estimated well, and intervals cover", {
  skip_on_cran()
  z <- vapply(1:40, function(seed) {
    result <- hitting_times(
      "convex",
      n = 200, steps = 400, by = 1, replicates = 100, seed = seed
    )
    with(result[1, ], c(estimate - exact, std_error) / exact)
  }, c(error = 1, std_error = 1))
  expect_lt(max(z["std_error", ]), 0.15)
  expect_gte(mean(abs(z["error", ]) < 2 * z["std_error", ]), 0.85)
})

test_that("on data the two conditions add up to the divergence", {
  given <- hitting_times(mpg ~ wt, mtcars, epochs = 2, seed = 1)
  whole <- sgd_stability(
    mpg ~ wt, mtcars,
    epochs = 2, measures = "divergence", seed = 2
  )
  whole <- whole[nrow(whole), ]
  expect_equal(given$by, given$n)
  expect_lt(
    abs(sum(given$probability * given$estimate) - whole$estimate),
    4 * (sum(given$probability * given$std_error) + whole$std_error)
  )
})

test_that("a setting is the same alone, in a grid and on two threads", {
  grid <- hitting_times("convex", n = c(5, 9), by = 3, seed = 1, threads = 2)
  alone <- hitting_times("convex", n = 9, by = 3, seed = 1, threads = 1)
  expect_identical(c(grid[3:4, ]), c(alone))
})

test_that("a condition that no twin met gives a warning and no estimate", {
  expect_warning(
    result <- hitting_times("convex", n = 5, by = 500, seed = 1),
    class = "sgdstability_warning_few_twins"
  )
  expect_equal(is.na(result$estimate), c(FALSE, TRUE))
  expect_equal(result$exact[[2]], 500 * 0.5 / 5)
})

test_that("overflow gives a warning and no finite estimate", {
  expect_warning(
    result <- hitting_times("exponential", steps = 3000, seed = 1),
    class = "sgdstability_warning_diverged"
  )
  expect_equal(result$estimate, c(Inf, Inf))
})

test_that("runs that explode but stay finite give a warning", {
  expect_warning(
    suppressWarnings(
      hitting_times(mpg ~ wt, mtcars, step_size = 1.5, epochs = 3, seed = 1),
      classes = "sgdstability_warning_few_twins"
    ),
    class = "sgdstability_warning_diverged"
  )
})

test_that("bad input is refused", {
  expect_snapshot(error = TRUE, {
    hitting_times("convex", steps = 10, by = 11)
    hitting_times("convex", by = 0.5)
  })
})

test_that("too few runs with a second hit are a warning", {
  run <- function(replicates) {
    hitting_times(
      "strongly_convex",
      n = 1000, steps = 100, by = 1, replicates = replicates, seed = 1
    )
  }
  expect_warning(run(50), class = "sgdstability_warning_few_twins")
  result <- expect_silent(run(5000))
  expect_within_error(result, result$exact)
})
