small_result <- function(n = c(10, 20), steps = 30, ...) {
  sgd_stability("convex", n = n, steps = steps, seed = 1, ...)
}

test_that("any rows of a result, in any order, give their own bounds", {
  result <- small_result()
  rows <- result[rev(which(result$n == 20 & result$step > 20)), ]
  bounds <- stability_bounds(rows)
  repair <- bounds[bounds$bound == "zhang2021_theorem_1_repaired", ]
  key <- function(x) paste(x$step, x$measure)
  at <- match(key(rows), key(repair))
  expect_equal(nrow(repair), nrow(rows))
  expect_equal(repair$estimate[at], rows$estimate)
  expect_equal(repair$value[at], rows$lower_bound)
})

test_that("subset() and summary() keep the constants", {
  result <- small_result()
  last <- stability_bounds(result[result$step == 30, ])
  expect_identical(stability_bounds(subset(result, step == 30)), last)
  expect_identical(stability_bounds(summary(result)), last)
  expect_identical(result[, "step"], result$step)
})

test_that("columns that became factors or integers still match", {
  result <- small_result()
  edited <- result
  edited$measure <- factor(edited$measure)
  edited$sampling <- factor(edited$sampling)
  edited$n <- as.integer(edited$n)
  expect_equal(stability_bounds(edited), stability_bounds(result))
})

test_that("rows that the attribute does not cover are refused", {
  result <- small_result()
  refused <- function(x) {
    expect_error(stability_bounds(x), class = "sgdstability_error_result")
  }
  refused(rbind(result, small_result(n = 30)))
  refused(rbind(result, small_result(steps = 31, record = 31)))
  refused(rbind(result, result))
  refused(rbind(
    small_result(measures = "divergence"), small_result(measures = "stability")
  ))
  cars <- function(data) sgd_stability(mpg ~ wt, data, epochs = 1, seed = 1)
  refused(rbind(cars(mtcars)[1, ], cars(transform(mtcars, mpg = 9 * mpg))[2, ]))
  refused(result[0, ])
  refused(mtcars)
  result$std_error <- NULL
  refused(result)
})

test_that("refusals say what to do", {
  result <- small_result(record = 30)
  said <- function(...) {
    cnd <- expect_error(stability_bounds(...), class = "sgdstability_error")
    writeLines(gsub("\\s+", " ", c(cnd$message, cnd$body)))
  }
  expect_snapshot({
    said(rbind(result, result))
    said(rbind(result, small_result(n = 30)))
    said(result, n = 10)
  })
})
