# Properties that hold on every path, over seeded random problems and settings.

random_scenario <- function(seed) {
  withr::local_seed(seed)
  n <- sample(3:12, 1)
  d <- sample(1:5, 1)
  loss <- sample(c("logistic", "sigmoid", "huber"), 1)
  rows <- data.frame(
    y = if (loss == "huber") rnorm(n + 1) else rep_len(0:1, n + 1),
    x = matrix(rnorm((n + 1) * d), ncol = d)
  )
  # Rows 1 and 2 are shared, and keep both classes in either dataset.
  row <- 2 + sample.int(n - 2, 1)
  settings <- list(
    steps = 60, step_size = schedule_inverse_sqrt(runif(1, 0.05, 2)),
    sampling = sample(samplings, 1), weight_decay = sample(c(0, 0.3), 1),
    radius = sample(c(Inf, 0.5), 1), seed = seed
  )
  run <- function(own, other) {
    problem <- problem_data(
      y ~ ., rows[replace(seq_len(n), row, own), ],
      loss = loss, standardize = FALSE, row = row, replacement = rows[other, ]
    )
    pair <- do.call(coupled_sgd, c(list(problem), settings))
    c(pair, problem$constants, list(
      distance = sqrt(rowSums((pair$w - pair$w_twin)^2)),
      is_hit = pair$indices == row
    ))
  }
  c(settings, list(run = run, row = row, spare = n + 1))
}

test_that("swapping the twins leaves the divergence unchanged", {
  skip_if_not_installed("withr")
  for (scenario in lapply(1:30, random_scenario)) {
    expect_equal(
      scenario$run(scenario$row, scenario$spare)$distance,
      scenario$run(scenario$spare, scenario$row)$distance,
      tolerance = 1e-10
    )
  }
})

test_that("equal twins never part", {
  skip_if_not_installed("withr")
  for (scenario in lapply(1:30, random_scenario)) {
    expect_identical(max(scenario$run(scenario$row, scenario$row)$distance), 0)
  }
})

test_that("twins part at the first hit, and obey the pathwise bound", {
  skip_if_not_installed("withr")
  for (scenario in lapply(1:60, random_scenario)) {
    pair <- scenario$run(scenario$row, scenario$spare)
    first_hit <- which(pair$is_hit)[[1]]
    expect_identical(max(pair$distance[seq_len(first_hit)]), 0)
    expect_gt(pair$distance[[first_hit + 1]], 0)

    a <- scenario$step_size$scale / sqrt(1:60)
    eta <- pmax(
      abs(1 - a * (pair$curvature + scenario$weight_decay)),
      abs(1 - a * (pair$smoothness + scenario$weight_decay))
    )
    bound <- eta * pair$distance[-61] + 2 * a * pair$lipschitz * pair$is_hit
    expect_lte(max(pair$distance[-1] - bound), 1e-12)
  }
})
