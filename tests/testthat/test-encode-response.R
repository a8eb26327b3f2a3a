with_response <- function(y, ...) {
  problem_data(y ~ size, data.frame(size = clean_frame()$size, y = y), ...)
}

test_that("every spelling of two classes gives the same response", {
  positive <- clean_frame()$y == 1
  spellings <- list(
    "1" = positive + 0, "1" = 2L * positive - 1L, "TRUE" = positive,
    "2" = positive + 1, "Yes" = ifelse(positive, "Yes", "no"),
    "yes" = paste0(ifelse(positive, "yes", "no"), c("", " ", "  ", "")),
    "a" = factor(ifelse(positive, "a", "b"), c("b", "unused", "a"))
  )
  for (i in seq_along(spellings)) {
    problem <- expect_silent(with_response(spellings[[i]]))
    expect_identical(problem$source$y, 2 * positive - 1)
    expect_identical(problem$loss$name, "logistic")
    expect_output(
      print(problem),
      paste0("positive class of y is \"?", names(spellings)[[i]])
    )
  }
})

test_that("the response is coded as its loss needs", {
  data <- clean_frame()
  coded <- function(...) with_response(...)$source$y
  expect_identical(coded(data$size), data$size)
  expect_identical(coded(data$y + 5, loss = "squared"), data$y + 5)
  expect_identical(coded(c("n", "p")[data$y + 1], loss = "huber"), data$y)
  expect_identical(coded(data$y + 5, loss = "softmax"), data$y)
  classes <- as.integer(data$kind) - 1
  expect_identical(coded(data$kind), classes)
  expect_identical(coded(10 * classes, loss = "softmax"), classes)
  expect_identical(with_response(data$kind)$loss$outputs, 3)
  expect_identical(with_response(data$kind)$source$classes, c("a", "b", "c"))
})

test_that("a response that does not suit the loss is refused", {
  data <- clean_frame()
  expect_refusal(with_response("a"), "at least two classes")
  expect_refusal(with_response(1, loss = "logistic"), "at least two classes")
  expect_refusal(with_response(data$kind, loss = "hinge"), "3 distinct")
  expect_refusal(with_response(data$kind, loss = "squared"), "numbers or two")
  expect_refusal(with_response(data$size, loss = "softmax"), "whole numbers")
})

test_that("a class that only the replacement has is announced", {
  new <- data.frame(size = 1, y = "maybe")
  expect_message(
    with_response(c("no", "yes"), row = 1, replacement = new), "maybe.*softmax"
  )
})
