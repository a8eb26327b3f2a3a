test_that("a fixed dataset knows whether its twins are equal", {
  has_equal <- function(problem) {
    has_equal_twins(fix_dataset(problem, NULL, new_run(1, 1, 1)))
  }
  cars <- function(...) problem_data(mpg ~ wt, mtcars, ...)
  expect_true(has_equal(cars(row = 3, replacement = mtcars[3, ])))
  expect_false(has_equal(cars(row = 3, replacement = mtcars[4, ])))
  expect_false(has_equal(cars()))
  expect_false(has_equal(problem_gaussian(2)))
  expect_false(has_equal(problem_convex()))
})

test_that("a construction becomes a pair that differs where it says", {
  problem <- fix_dataset(problem_convex(), 7, new_run(1, 1, 1))
  expect_equal(twin_rows(problem$source), list(1, 8))
  problem$source$x[, 8] <- problem$source$x[, 1]
  expect_true(has_equal_twins(problem))
})
