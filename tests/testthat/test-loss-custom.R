logistic_value <- function(margin, y) log1p(exp(-y * margin))
logistic_gradient <- function(margin, y) -y * plogis(-y * margin)

with_custom <- function(..., y = c(-1, 1)) {
  problem_matrix(1:6, rep_len(y, 6), loss = loss_custom(...))
}

test_that("a custom copy of the logistic loss gives the built-in result", {
  copy <- loss_custom(
    logistic_value, logistic_gradient,
    lipschitz = 1, smoothness = 1 / 4, convex = TRUE
  )
  data <- transform(mtcars, am = factor(am))
  run <- function(loss, radius) {
    sgd_stability(
      am ~ wt, data,
      loss = loss, epochs = 3, radius = radius, replicates = 20, seed = 1
    )[c("step_size", "estimate", "std_error", "upper_bound")]
  }
  for (radius in c(Inf, 1)) {
    own <- run(copy, radius)
    built <- run("logistic", radius)
    expect_equal(own[1:3], built[1:3], tolerance = 1e-10)
    # More is known of the built-in loss, so its bounds can be sharper.
    expect_identical(is.na(own$upper_bound), is.na(built$upper_bound))
    expect_true(all(own$upper_bound >= built$upper_bound, na.rm = TRUE))
  }
})

test_that("a failure inside a custom loss reaches the user", {
  has_started <- FALSE
  fragile <- function(failure) {
    has_started <<- FALSE
    problem <- problem_gaussian(2, loss = loss_custom(
      function(margin, y) (margin - y)^2 / 2,
      function(margin, y) if (has_started) failure() else margin - y
    ))
    has_started <<- TRUE
    sgd_stability(problem, seed = 1)
  }
  expect_error(
    fragile(function() stop("no {luck}")), "no [{]luck[}]",
    class = "sgdstability_error_loss"
  )
  expect_error(
    fragile(function() "text"), "one number for each margin",
    class = "sgdstability_error_loss"
  )
  expect_s3_class(sgd_stability(seed = 1), "sgd_stability")
})

test_that("right losses pass, with kinks, overflow or large responses", {
  large <- c(1e8, 3e8, -2e8)
  expect_silent(with_custom(
    function(m, y) pmax(0, 1 - y * m), function(m, y) -y * (y * m < 1),
    lipschitz = 1, convex = TRUE
  ))
  expect_silent(with_custom(
    function(m, y) abs(m - y), function(m, y) sign(m - y),
    lipschitz = 1, convex = TRUE, y = large
  ))
  expect_silent(with_custom(
    function(m, y) (m - y)^2 / 2, function(m, y) m - y,
    smoothness = 1, convex = TRUE, y = large
  ))
  expect_silent(with_custom(
    function(m, y) exp(m) - y * m, function(m, y) exp(m) - y,
    convex = TRUE, y = c(0, 3, 900)
  ))
  expect_silent(with_custom(
    function(m, y) log(cosh(m - y)), function(m, y) tanh(m - y),
    lipschitz = 1, smoothness = 1, y = c(3, 326, 700)
  ))
  expect_silent(with_custom(
    function(m, y) -log(ifelse(y > 0, plogis(m), 1 - plogis(m))),
    logistic_gradient
  ))
})

test_that("a wrong gradient is refused", {
  wrong <- list(
    function(m, y) -logistic_gradient(m, y),
    function(m, y) 1.01 * logistic_gradient(m, y),
    function(m, y) plogis(m) - y
  )
  for (gradient in wrong) {
    expect_refusal(with_custom(logistic_value, gradient), "derivative", "loss")
  }
  # Wrong only in the linear part of a Huber loss.
  huber <- function(m, y) {
    ifelse(abs(m - y) < 12, (m - y)^2 / 2, 12 * abs(m - y) - 72)
  }
  expect_refusal(
    with_custom(huber, function(m, y) m - y, y = 1:3), "derivative", "loss"
  )
})

test_that("contradicted constants are refused", {
  stated <- function(...) with_custom(logistic_value, logistic_gradient, ...)
  expect_refusal(stated(lipschitz = 0.9), "`lipschitz`", "loss")
  expect_refusal(stated(smoothness = 0.24), "`smoothness`", "loss")
  expect_refusal(
    with_custom(function(m, y) sin(m), function(m, y) cos(m), convex = TRUE),
    "not convex", "loss"
  )
  expect_refusal(stated(lipschitz = -1), "`lipschitz`", "argument")
  expect_refusal(loss_custom(logistic_value), "`gradient`", "argument")
})

test_that("functions that fail or are not elementwise are refused", {
  refused <- function(value, pattern) {
    expect_refusal(with_custom(value, logistic_gradient), pattern, "loss")
  }
  refused(function(m, y) stop("my {own} fault"), "`value` function failed")
  refused(function(m) m, "`value` function failed")
  refused(function(m, y) mean(m), "one number for each")
  refused(function(m, y) m / length(m), "each element's own")
  refused(function(m, y) m * NA, "finite")
})

test_that("two values become -1 and +1, and more classes are refused", {
  custom <- function(y) with_custom(logistic_value, logistic_gradient, y = y)
  expect_message(problem <- custom(c(0, 1)), "0 and 1 reach")
  expect_identical(problem$source$y, rep(c(-1, 1), 3))
  expect_refusal(custom(c("a", "b", "c")), "numbers or two classes")
})

test_that("with recode = FALSE, two numbers are passed as they are", {
  squared <- loss_custom(\(m, y) (m - y)^2 / 2, \(m, y) m - y, recode = FALSE)
  path <- function(loss) {
    coupled_sgd(I(3 * am) ~ wt, mtcars, loss = loss, steps = 20, seed = 1)$w
  }
  expect_equal(expect_silent(path(squared)), path("squared"))
  labels <- problem_matrix(1:4, c("a", "b", "a", "b"), loss = squared)
  expect_identical(labels$source$y, c(-1, 1, -1, 1))
  expect_refusal(loss_custom(c, c, recode = NA), "`recode`", "argument")
})

test_that("the check leaves the random stream alone", {
  set.seed(1)
  before <- .Random.seed
  with_custom(logistic_value, logistic_gradient)
  expect_identical(.Random.seed, before)
})

test_that("the gradient error reads well", {
  expect_snapshot(
    error_text(with_custom(logistic_value, function(m, y) plogis(m) - y))
  )
})
