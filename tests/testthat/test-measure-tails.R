test_that("the shape of a Pareto sample is found", {
  withr::local_seed(1)
  shapes <- replicate(30, pareto_shape(sort(runif(500)^-0.8 - 1)))
  expect_lt(abs(mean(shapes) - 0.8), 4 * sd(shapes) / sqrt(30) + 0.02)
})

test_that("light tails, ties and few values are left alone", {
  withr::local_seed(1)
  draws <- list(\(n) abs(rnorm(n)), rexp, \(n) rpois(n, 0.7), \(n) numeric(n))
  for (draw in draws) {
    expect_lte(sum(replicate(200, length(describe_heavy_tail(draw(200))))), 4)
  }
  expect_null(describe_heavy_tail(runif(99)^-2))
})

test_that("a mean that rare runs decide has no upper limit, and no verdict", {
  # Each step multiplies the gap by 0.1 or by 2.
  problem <- problem_custom(
    ~ z[1] * w^2 / 2 - z[2] * w,
    d = 1,
    pair = function(n) {
      cbind(c(rep(c(0.9, -1), n / 2), 0.9), c(1, numeric(n - 1), -1))
    }
  )
  study <- function(seed) {
    sgd_stability(
      problem,
      n = 20, steps = 150, record = 150, step_size = 1,
      measures = "divergence", seed = seed
    )
  }
  results <- lapply(1:40, function(seed) quietly(study(seed)))
  fired <- which(vapply(results, function(result) {
    "heavy_tail" %in% result_diagnostics(result)$name
  }, NA))
  # 19 seeds in 20, less two standard errors.
  expect_gte(length(fired), 38 - 2 * sqrt(40 * 0.95 * 0.05))
  open <- do.call(rbind, results[fired])
  expect_true(all(open$conf_high == Inf))
  # The exact mean is 3,014.
  expect_true(all(open$conf_low > 0 & open$conf_low < 3014))

  expect_warning(
    result <- study(fired[[1]]),
    class = "sgdstability_warning_heavy_tail"
  )
  expect_output(print(result), "at least")
  bounds <- stability_bounds(result, conjectures = list(a = ~ divergence >= 99))
  expect_identical(bounds$verdict[bounds$bound == "a"], NA_character_)
})

test_that("an estimate far above its proved bound blames the constants", {
  # It is linear up to 50, and chaotic beyond.
  problem <- problem_custom(
    function(w, z) -z * w[1, ] + cos(50 * pmax(w[1, ] - 50, 0)) / 100,
    function(w, z) -z - sin(50 * pmax(w - 50, 0)) / 2,
    d = 1, vectorized = TRUE, lipschitz = 1.5, smoothness = 0, convex = TRUE,
    pair = function(n) cbind(c(rep(1, n), 0.7))
  )
  study <- function(steps) {
    sgd_stability(
      problem,
      n = 5000, steps = steps, record = steps, step_size = 1, replicates = 20,
      seed = 1
    )
  }
  expect_warning(study(1500), class = "sgdstability_warning_constants")
  expect_no_warning(study(40))
})
