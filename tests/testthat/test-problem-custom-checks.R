with_functions <- function(value = function(w, z) sum((w - z)^2) / 2,
                           gradient = function(w, z) w - z, ...,
                           rows = function(n) matrix(runif(3 * n), n)) {
  problem_custom(value, gradient, d = 3, rows = rows, ...)
}

test_that("a function that cannot be used is refused by name", {
  skip_on_cran()
  refused <- function(text, ...) {
    expect_refusal(with_functions(...), text, "loss")
  }
  refused("`value` function must return one number", value = \(w, z) w)
  refused("`value` function must return finite", value = \(w, z) NaN)
  refused("`value` function failed", value = \(w, z) stop("no"))
  refused("`value` function must depend only", value = \(w, z) runif(1))
  refused("`gradient` function must return a number", gradient = \(w, z) 1)
  refused("`gradient` function must return finite", gradient = \(w, z) w + NA)
  refused("`gradient` function failed", gradient = \(w, z) stop("no"))
  refused("`gradient` must be the", gradient = \(w, z) (w - z) * c(1, 1, 1.01))
  refused("`value` function must return a number for each", vectorized = TRUE)
  refused(
    "`gradient` function must return a matrix like",
    value = \(w, z) colSums((w - z)^2) / 2, gradient = \(w, z) t(w - z),
    vectorized = TRUE
  )
  refused("`rows` function failed", rows = \(n) stop("no"))
  refused("must return a numeric matrix", rows = \(n) letters)
  refused("must return finite numbers", rows = \(n) matrix(NaN, n, 3))
  expect_refusal(
    sgd_stability(with_functions(rows = \(n) diag(3)), n = 5),
    "must return a 5 x 3 matrix", "loss"
  )
  expect_refusal(with_functions(rows = NULL), "neither", "argument")
  expect_refusal(with_functions(pair = identity), "both", "argument")
  expect_refusal(with_functions(name = NA), "`name`", "argument")
})

test_that("a constant that does not hold is refused", {
  expect_silent(with_functions(smoothness = 1, convex = TRUE))
  expect_refusal(with_functions(smoothness = 0.9), "`smoothness`", "loss")
  expect_refusal(with_functions(lipschitz = 5), "`lipschitz`", "loss")
  expect_refusal(
    with_functions(\(w, z) -sum(w^2), \(w, z) -2 * w, convex = TRUE),
    "not convex", "loss"
  )
  growing <- with_functions(
    \(w, z) sum(w * z), \(w, z) z,
    rows = \(n) matrix(n / 100, n, 3), lipschitz = 1
  )
  expect_refusal(sgd_stability(growing, n = 100), "`lipschitz`", "loss")
})

test_that("what goes wrong only during a run is refused as well", {
  skip_on_cran()
  # Each step moves the weights by -10, to where no check has been.
  run <- function(value = \(w) sum(w), gradient = \(w) c(1, 1, 1), ...) {
    problem <- with_functions(
      function(w, z) if (w[[1]] < -100) value(w) else sum(w),
      function(w, z) if (w[[1]] < -100) gradient(w) else c(1, 1, 1), ...
    )
    sgd_stability(problem, step_size = 10, steps = 20, replicates = 2)
  }
  refused <- function(text, ...) expect_refusal(run(...), text, "loss")
  refused("`gradient` function must return a number", gradient = \(w) 1)
  refused("`gradient` function must return", gradient = \(w) quote(stop()))
  refused("`gradient` function returned NaN", gradient = \(w) w * NaN)
  refused("`gradient` function failed", gradient = \(w) stop("no"))
  refused("`value` function must return one", value = \(w) NULL)
  refused("`value` function returned NaN", value = \(w) NA_integer_)
  refused("`value` function failed", value = \(w) stop("no"))
  refused("`lipschitz` must bound", gradient = \(w) w, lipschitz = 2)
})

test_that("a step that is too large is not blamed on the functions", {
  problem <- with_functions(gradient = \(w, z) if (w[[1]] > 0) w - z else w - z)
  expect_warning(
    sgd_stability(problem, step_size = 1e3, steps = 200, replicates = 2),
    class = "sgdstability_warning_diverged"
  )
})

test_that("a loss is checked once, unless a study has far longer rows", {
  calls <- 0
  problem <- with_functions(function(w, z) {
    calls <<- calls + 1
    sum((w - z)^2) / 2
  })
  calls <- 0
  coupled_sgd(problem, steps = 2, seed = 1)
  expect_equal(calls, 0)
  growing <- with_functions(
    \(w, z) sum(z * w^2) / 2, \(w, z) z * w,
    rows = \(n) matrix(n / 50, n, 3), smoothness = 1
  )
  expect_refusal(sgd_stability(growing, n = 100), "`smoothness`", "loss")
})

test_that("a loss of many weights is still checked", {
  wide <- \(...) problem_custom(..., d = 5000, rows = \(n) seq_len(n) / n)
  expect_silent(wide(~ sum((w - z)^2) / 2, smoothness = 1, convex = TRUE))
  expect_refusal(wide(~ sum((w - z)^2), smoothness = 1), "smoothness", "loss")
  expect_refusal(wide(~ sum((w - z)^2), ~ w - z), "derivative", "loss")
})
