last_row <- function(bounds, bound, measure = "stability") {
  rows <- bounds[bounds$bound == bound & bounds$measure == measure, ]
  rows[which.max(rows$step), ]
}

test_that("Theorem 5 is violated on the worst-case problem", {
  result <- sgd_stability(
    "worst_case",
    n = 100, steps = 200, sampling = "permutation", seed = 1
  )
  bounds <- stability_bounds(result)
  printed <- last_row(bounds, "zhang2021_theorem_5")
  expect_equal(round(c(printed$exact, printed$value), 4), c(0.2382, 0.0283))
  expect_identical(printed$status, "refuted")
  expect_identical(printed$verdict, "violated")
  repaired <- last_row(bounds, "zhang2021_theorem_5_repaired")
  expect_identical(repaired$verdict, "consistent")
})

test_that("Theorem 6 is violated under uniform sampling", {
  result <- sgd_stability(
    problem_worst_case(a = 1),
    n = 1000, steps = 1001, seed = 1
  )
  printed <- last_row(stability_bounds(result), "zhang2021_theorem_6")
  expect_equal(round(printed$value, 4), 0.1106)
  expect_lt(abs(printed$estimate - 0.23), 0.005 + 4 * printed$std_error)
  expect_identical(printed$verdict, "violated")
})

test_that("Theorems 7 and 8 are violated by the cosine loss", {
  skip_on_cran()
  verdict <- function(theorem, ...) {
    bounds <- stability_bounds(sgd_stability(..., replicates = 2000, seed = 1))
    last_row(bounds, theorem, "average_stability")$verdict
  }
  expect_identical("violated", verdict(
    "zhang2021_theorem_7", problem_cosine(0.01, 50),
    n = 10, steps = 11, sampling = "permutation"
  ))
  expect_identical("violated", verdict(
    "zhang2021_theorem_8", problem_cosine(80, 0.5),
    n = 200, steps = 201
  ))
})

test_that("a problem needs no simulation, and lists every bound", {
  bounds <- stability_bounds("convex", n = c(10, 20), steps = 1e12)
  expect_s3_class(bounds, "sgd_bounds")
  expect_named(bounds, c(
    setting_names, "step", "epoch", "measure", "bound", "side", "value",
    "value_std_error", "status", "applies", "reason", "L", "beta", "gamma",
    "rho", "R", "xi", "zeta", "estimate", "std_error", "exact", "exact_reason",
    "verdict"
  ))
  # The bound for noise is listed only for random datasets.
  expect_setequal(c(bounds$bound, "noisy_gradients"), names(bound_table()))
  expect_equal(anyDuplicated(bounds[c("n", "step", "measure", "bound")]), 0)
  expect_identical(bounds$applies, is.na(bounds$reason))
  expect_identical(bounds$applies, !is.na(bounds$verdict))
  expect_setequal(bounds$verdict, c("consistent", NA))
})

test_that("a bound that does not apply keeps a meaningful value only", {
  bounds <- stability_bounds(problem_nonconvex(beta = 1), n = 10, steps = 11)
  row <- last_row(bounds, "zhang2021_theorem_4")
  expect_equal(round(c(row$exact, row$value), 5), c(0.00813, 0.01675))
  expect_identical(row$verdict, NA_character_)
  expect_identical(last_row(bounds, "zhang2021_theorem_1")$value, NA_real_)
})

test_that("a result and its problem give the same bounds and columns", {
  arguments <- list(mpg ~ wt, mtcars, radius = 30, replicates = 9, seed = 3)
  result <- do.call(sgd_stability, arguments)
  bounds <- stability_bounds(result)
  alone <- do.call(stability_bounds, arguments)
  in_order <- function(x) {
    shared <- setdiff(names(x), c("estimate", "std_error", "verdict"))
    x <- x[x$status != "measured", ]
    lapply(x[shared], `[`, order(x$measure, x$bound, x$step))
  }
  expect_equal(in_order(bounds), in_order(alone))
  expect_false(any(alone$applies[alone$status == "measured"]))
  expect_true(last_row(bounds, "zhang2021_theorem_3_repaired")$applies)

  sure <- bounds[bounds$applies & bounds$status == "proved", ]
  tightest <- tapply(sure$value, paste(sure$measure, sure$step), min)
  expect_equal(
    result$upper_bound,
    as.vector(tightest[paste(result$measure, result$step)])
  )
})

test_that("a problem with classes has a bound on error_gap, when named", {
  noisy <- function(formula, ...) {
    control <- sgd_control(clip = 1, gradient_noise = 2)
    stability_bounds(formula, mtcars, n = 24, steps = 6, control = control, ...)
  }
  row <- last_row(
    noisy(am ~ wt, measures = "error_gap"), "noisy_gradients", "error_gap"
  )
  expect_equal(row$value, (1 + 1 / 8) * sqrt(6 / 24) / (2 * 2))
  expect_false("error_gap" %in% noisy(am ~ wt)$measure)
  expect_refusal(noisy(mpg ~ wt, measures = "error_gap"), "classes", "argument")
})

test_that("a verdict needs five standard errors, or an exact value", {
  rows <- list(
    side = c("upper", "upper", "lower", "lower", "upper", "upper", "upper"),
    value = 1, applies = TRUE,
    estimate = c(1.49, 1.51, 0.51, 0.49, 9, 9, Inf),
    std_error = c(0.1, 0.1, 0.1, 0.1, 0.1, NA, 0.1),
    exact = c(NA, NA, NA, NA, 1 + 1e-10, NA, NA)
  )
  expect_identical(bound_verdicts(rows), c(
    "consistent", "violated", "consistent", "violated", "consistent", NA, NA
  ))
})

test_that("bad arguments are refused", {
  refused <- function(...) {
    expect_error(stability_bounds(...), class = "sgdstability_error_argument")
  }
  refused()
  refused("concave")
  refused("convex", stepsize = 1)
  refused("convex", measures = "average_stability")
  refused("convex", replicates = 0)
})
