test_that("a term that means something elsewhere is refused", {
  formulas <- c(
    mpg ~ wt + (1 | cyl), mpg ~ wt | factor(cyl), mpg ~ (wt || cyl),
    mpg ~ wt + cluster(cyl), mpg ~ wt + Error(cyl), mpg | cyl ~ wt
  )
  for (formula in formulas) {
    expect_refusal(problem_data(formula, mtcars), "`group`", "argument")
  }
  expect_refusal(
    problem_data(mpg ~ stats::offset(wt), mtcars), "its package", "argument"
  )
  either <- problem_data(mpg ~ (wt > 3 | am == 1), mtcars, standardize = FALSE)
  expect_equal(encoded(either)[, 2], with(mtcars, wt > 3 | am == 1) + 0)
})

test_that("a lag that would move nothing is refused", {
  for (formula in c(mpg ~ lag(wt), mpg ~ stats::lag(wt, -1))) {
    expect_refusal(problem_data(formula, mtcars), "no value", "argument")
  }
  lag <- function(x) c(0, x[-length(x)])
  own <- problem_data(mpg ~ lag(wt), mtcars, standardize = FALSE)
  expect_equal(encoded(own)[, 2], lag(mtcars$wt))
})

test_that("an offset is added or refused", {
  formulas <- c(
    mpg ~ wt - offset(am), mpg ~ -offset(am), mpg ~ wt:offset(am),
    mpg ~ (wt + offset(am)) * hp
  )
  for (formula in formulas) {
    expect_refusal(problem_data(formula, mtcars), "only be added", "argument")
  }
  sum <- problem_data(mpg ~ offset(am) + (wt + offset(-vs)) - 1, mtcars)
  expect_identical(sum$source$offset, mtcars$am - mtcars$vs)
})

test_that("a power that the formula would ignore is refused", {
  for (formula in c(mpg ~ wt + wt^2, mpg ~ hp * log(wt)^2)) {
    expect_refusal(problem_data(formula, mtcars), "I\\(.*\\^2\\)", "argument")
  }
  for (formula in c(mpg ~ I(wt^2), mpg ~ (wt + hp)^2, mpg ~ .^2, mpg^2 ~ wt)) {
    expect_silent(problem_data(formula, mtcars[c("mpg", "wt", "hp")]))
  }
})
