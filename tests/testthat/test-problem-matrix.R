cars <- as.matrix(mtcars[c("wt", "hp")])

test_that("a matrix gives the result of the same data frame", {
  expected <- problem_data(am ~ wt + hp, mtcars)
  problem <- problem_matrix(cars, mtcars$am)
  expect_identical(problem$source, expected$source)
  expect_identical(problem$label, "matrix(d = 2)")
  frame <- mtcars[c("wt", "hp")]
  expect_same_table(problem_matrix(frame, mtcars["am"]), problem)
  expect_same_table(problem_matrix(cars, cbind(mtcars$am == 1)), problem)
  expect_same_table(
    problem_matrix(mtcars$wt, mtcars$mpg, intercept = FALSE),
    problem_data(mpg ~ wt - 1, mtcars)
  )
  expect_same_table(
    problem_matrix(cars > 100 | cars < 3, mtcars$mpg),
    problem_matrix((cars > 100 | cars < 3) + 0L, mtcars$mpg)
  )
})

test_that("a table filled in several blocks is that of scale()", {
  x <- matrix(sin(1:150000)^3, ncol = 30)
  x[c(7, 4000), 2] <- NA
  expect_message(problem <- problem_matrix(x, 1:5000), "2 of 5000.*`x2`")
  expected <- cbind(1, scale(x[-c(7, 4000), ]))
  expect_equal(encoded(problem), expected)
  expect_equal(problem$geometry$row_norm, sqrt(max(rowSums(expected^2))))
  expect_equal(problem$source$y, (1:5000)[-c(7, 4000)])
})

test_that("the user's own column of ones serves as the intercept", {
  problem <- problem_matrix(
    cbind(1, cars), mtcars$mpg,
    intercept = FALSE, standardize = FALSE
  )
  expect_identical(encoded(problem), unname(cbind(1, cars)))
  expect_identical(
    problem$label, "matrix(d = 3, standardize = FALSE, intercept = FALSE)"
  )
})

test_that("a replacement is a list, or a vector that keeps the response", {
  new <- data.frame(wt = 9, hp = 10, mpg = 18.7)
  expected <- problem_data(mpg ~ wt + hp, mtcars, row = 5, replacement = new)
  forms <- list(
    c(9, 10), c(hp = 10, wt = 9), list(x = cbind(9, 10), y = 18.7), new[1:2],
    data.frame(hp = 10, wt = 9, y = 18.7)
  )
  for (form in forms) {
    problem <- problem_matrix(cars, mtcars$mpg, row = 5, replacement = form)
    expect_identical(problem$source, expected$source)
  }
})

test_that("bad matrices are refused", {
  y <- mtcars$mpg
  expect_refusal(problem_matrix(iris, iris$Species), "problem_data", "argument")
  expect_refusal(problem_matrix(cars[, 0], y), "`x`", "argument")
  expect_refusal(problem_matrix(cars, y[-1]), "32 values", "argument")
  expect_refusal(problem_matrix(cbind(cars, no = NA), y), "`no` has no values")
  expect_refusal(problem_matrix(replace(cars, 40, Inf), y), "`hp` must be fin")
  expect_refusal(problem_matrix(0 * cars, y, intercept = FALSE), "not zero")
  expect_refusal(problem_matrix(1e200 * cars, y, standardize = FALSE), "norm")
  expect_refusal(problem_matrix(cars, y, row = 1, replacement = 1), "2 columns")
})

test_that("a replacement with other names is not filled in by position", {
  expect_refusal(
    problem_matrix(
      as.matrix(mtcars[c("wt", "hp")]), mtcars$mpg,
      row = 1, replacement = c(hp = 100, weight = 3)
    ),
    "lacks the column `wt`"
  )
})
