test_that("a 64-bit integer is the plain number, wherever data enters", {
  skip_if_not_installed("bit64")
  plain <- mtcars[c("mpg", "hp", "carb", "gear")]
  long <- plain
  long[-1] <- lapply(plain[-1], bit64::as.integer64)
  build <- function(data, new) {
    model <- problem_data(
      hp ~ mpg + I(carb * 0.3), data,
      weights = gear / 7, row = 2, replacement = new[5, ]
    )
    list(
      model$source, encode_newdata(model, new, response = TRUE),
      problem_data(data$hp ~ data$carb, data, group = gear)$source,
      problem_matrix(
        data[-2], data$hp,
        row = 2, replacement = new[5, -2], weights = data$gear
      )$source,
      problem_matrix(
        data$carb, data$mpg,
        row = 2, replacement = list(x = new$carb[[5]], y = new$hp[[5]])
      )$source,
      rayleigh_quotient(data)
    )
  }
  expected <- build(plain, plain)
  expect_equal(expect_silent(build(long, long)), expected)
  expect_equal(build(plain, long), expected)
  expect_equal(build(long, plain), expected)

  ids <- bit64::as.integer64("9007199254740992") + rep(0:7, 4)
  expect_length(problem_data(mpg ~ hp, plain, group = ids)$source$rows, 8)
})

test_that("numbers of an unknown class are used with a message", {
  coded <- clean_frame()
  coded$size <- structure(coded$size, class = "labelled")
  plain <- clean_frame()
  told <- function(expr) {
    expect_message(
      expr, "`size` has class <labelled>",
      class = "sgdstability_message_data"
    )
  }
  told(problem <- problem_data(y ~ ., coded))
  expect_same_table(problem, problem_data(y ~ ., plain))
  told(problem_matrix(coded[c("size", "flag")], plain$y))
  new <- plain[2, ]
  class(new$size) <- "labelled"
  told(problem_data(y ~ ., plain, row = 1, replacement = new))
  plain$size <- ts(plain$size)
  expect_silent(problem_data(y ~ ., plain, row = 1, replacement = plain[2, ]))
})

test_that("labels are cleaned however the response is written", {
  data <- data.frame(a = sin(1:12), c = c("no", "yes", "yes ", " no"))
  outside <- data$c
  expected <- problem_data(c ~ a, data)
  expect_identical(expected$loss$name, "logistic")
  formulas <- c(data$c ~ a, data[[2]] ~ a, factor(data$c) ~ a, outside ~ a)
  for (formula in formulas) {
    expect_same_table(expect_silent(problem_data(formula, data)), expected)
  }
})
