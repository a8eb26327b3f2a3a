test_that("a random call is refused, however it is reached", {
  jitter <- function() stats::runif(1) > 2
  counter <- local({
    count <- 0
    function() count <<- count + 1
  })
  for (noise in expression(
    rnorm(1), stats::rnorm(1), runif(1), sample(2, 1), rnorm(length(w)),
    stats::rnorm(1, sd = a), sample(g), jitter(), sapply(1, \(i) rexp(i)),
    counter(), (u <- rnorm(1))
  )) {
    rule <- stats::as.formula(bquote(w ~ w - a * g + 0.1 * .(noise)))
    expect_refusal(optimizer_custom(rule), "random.*`normal`", "argument")
  }
  expect_refusal(loss_custom(~ (margin - rnorm(1))^2), "random", "argument")
  expect_refusal(sgd_stability(step_size = ~ runif(1)), "random", "argument")
})

test_that("a draw that was made first is a constant", {
  shifted <- function(by) loss_custom(~ margin + 2 * by)
  set.seed(1)
  loss <- shifted(stats::rnorm(1))
  set.seed(1)
  expect_equal(evaluate_loss(loss, "value", 0, 0, NULL), 2 * stats::rnorm(1))
})

test_that("a function that is not R's own is refused", {
  sign <- function(x) x / (abs(x) + 1)
  expect_refusal(
    optimizer_custom(w ~ w - a * sign(g)), "base::sign", "argument"
  )
  expect_refusal(
    loss_custom(~ {
      tanh <- function(x) x
      tanh(margin)
    }),
    "not R's own", "argument"
  )
  exp <- 3
  loss <- loss_custom(~ base::sign(margin) + sign(1) + exp * exp(margin))
  expect_equal(evaluate_loss(loss, "value", -1, 0, NULL), -0.5 + 3 * exp(-1))
  skip_if_not_installed("Matrix")
  mean <- Matrix::mean
  expect_silent(loss_custom(~ mean(margin)))
})

test_that("a constant is its number, whatever stores it", {
  value_with <- function(k) {
    loss <- loss_custom(~ 0.5 * k * margin + margin * k)
    evaluate_loss(loss, "value", 1, 0, NULL)
  }
  expect_equal(value_with(3L), 4.5)
  expect_equal(value_with(TRUE), 1.5)
  expect_equal(value_with(I(3)), 4.5)
  expect_equal(value_with(table(rep("a", 3))), 4.5)
  minutes <- as.difftime(3, units = "mins")
  expect_refusal(value_with(minutes), "units", "argument")
  skip_if_not_installed("bit64")
  expect_equal(value_with(bit64::as.integer64(3)), 4.5)
  inline <- loss_custom(~ margin * bit64::as.integer64(3))
  expect_equal(evaluate_loss(inline, "value", 1, 0, NULL), 3)
  rows <- function(n) data.frame(z = bit64::as.integer64(seq_len(n)))
  expect_equal(c(call_rows(list(fn = rows), 2, NULL)), c(1, 2))
})
