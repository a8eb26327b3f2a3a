test_that("a schedule that is not elementwise is refused", {
  schedules <- c(
    function(t) 0.1 * (1 - t / max(t)), function(t) 1 / seq_along(t),
    function(t) 1 / cumsum(t), function(t) stats::runif(length(t)),
    function(t) ifelse(t > 5 & t < max(t), 0.01, 0.1)
  )
  for (schedule in schedules) {
    expect_refusal(
      sgd_stability("linear", steps = 100, step_size = schedule),
      "each `t` alone.*t / T", "argument"
    )
  }
})

test_that("a function of the wrong variable is refused", {
  bounds <- function(...) stability_bounds("convex", steps = 10, ...)
  misnamed <- list(
    list(step_size = function(n) 1 / n),
    list(step_size = list(0.1, function(epoch) 0.9^epoch)),
    list(step_size = eval(str2lang("function(T) 1 / T"))),
    list(weight_decay = function(t) 1 / t)
  )
  for (arguments in misnamed) {
    expect_refusal(do.call(bounds, arguments), names(arguments), "argument")
  }
  expect_silent(bounds(step_size = c(function(i) 1 / i, sqrt)))
  expect_silent(bounds(weight_decay = function(n) 1 / n))
})
