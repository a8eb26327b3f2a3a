skip_on_cran()
skip_if_not_installed("withr")

# The bound of the box needs more rows and columns than the sweep ever draws.
rare_results <- function() {
  list(
    sgd_stability(
      problem_box(100),
      n = 300, steps = 40, replicates = 50, seed = 1
    ),
    sgd_stability(
      problem_gaussian(20, loss = "sigmoid"),
      n = 10, steps = 10, control = sgd_control(Inf, gradient_noise = 0.3),
      seed = 1
    )
  )
}

# Simulated once, by the first test that reads it.
delayedAssign("comparisons", {
  seeds <- seq_len(sweep_size(sample = 250, full = 2000))
  results <- c(sweep_results(seeds), rare_results())
  unlist(lapply(results, result_comparisons, call = NULL), recursive = FALSE)
})

test_that("no proved bound that applies is violated in a random sweep", {
  bounds <- new_bounds(comparisons)
  sure <- bounds[bounds$status == "proved" & bounds$applies, ]
  expect_identical(sure$bound[sure$verdict %in% "violated"], character())

  proved <- Filter(function(bound) bound$status == "proved", bound_table())
  expect_setequal(sure$bound[sure$verdict %in% "consistent"], names(proved))
})

test_that("nor is a measured one", {
  bounds <- new_bounds(comparisons, measured_bounds)
  expect_false("violated" %in% bounds$verdict)
  judged <- bounds$bound[bounds$verdict %in% "consistent"]
  expect_setequal(judged, names(measured_bounds))
})

test_that("the sweep judges a proved bound under every feature but Adam", {
  judged <- lapply(comparisons, function(comparison) {
    rows <- comparison$rows
    case <- comparison$case
    is_judged <- any(is.finite(rows$std_error[rows$measure == "divergence"])) &&
      any(is.finite(theory_columns(case, "divergence")$upper_bound))
    features <- c(case$columns$loss, names(acting_features(case)))
    stats::setNames(rep(is_judged, length(features)), features)
  })
  judged <- unlist(unname(judged))
  counts <- tapply(judged, names(judged), sum)
  covered <- c(recursion_features, momentum_features, "poisson")
  expect_gte(min(counts[covered]), 2)
  expect_identical(counts[["Adam"]], 0L)
})

test_that("the sweep catches a bound that is shrunk", {
  shrunk <- bound_table()["recursion"]
  shrunk$recursion$divergence <- function(x) {
    0.8 * bound_table()$recursion$divergence(x)
  }
  bounds <- new_bounds(comparisons, shrunk)
  violated <- bounds[bounds$verdict %in% "violated", ]
  # It is caught both by exact values and by estimates alone.
  expect_setequal(is.na(violated$exact), c(TRUE, FALSE))
})
