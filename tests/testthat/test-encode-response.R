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

test_that("a class that only the replacement has cannot pick the loss", {
  new <- data.frame(size = 1, y = "maybe")
  pair <- function(...) {
    with_response(c("no", "yes"), row = 1, replacement = new, ...)
  }
  expect_refusal(pair(), "maybe")
  expect_identical(pair(loss = "softmax")$loss$outputs, 3)
})

test_that("print() says why the loss was chosen, with the classes' counts", {
  notes <- function(...) utils::tail(capture.output(problem_data(...)), -3)
  expect_identical(notes(am ~ wt, mtcars), c(
    "The loss is logistic because am has two values.",
    "The positive class of am is 1 (13), against 0 (19)."
  ))
  expect_identical(notes(kind ~ size, clean_frame()), c(
    "The loss is softmax because kind has more than two labels.",
    "kind has 3 classes: \"a\" (4), \"b\" (2), \"c\" (2)."
  ))
  expect_match(notes(cyl ~ wt, mtcars), "squared.*4 .11., 6 .7., 8 .14.")
  expect_match(notes(mpg ~ wt, mtcars), "squared.*25 different numbers")
  expect_length(notes(mpg ~ wt, mtcars, loss = "huber"), 0)
})

test_that("Poisson counts are checked as glm() checks them", {
  counts <- function(y) with_response(y, loss = "poisson")
  expect_identical(expect_silent(counts(0:1))$source$y, rep(c(0, 1), 4))
  expect_refusal(counts(c(-2, 1:7)), "`y` must hold counts.*not -2")
  expect_refusal(counts(c("a", "b")), "not labels")
  expect_warning(
    counts(c(0.5, 1:7)), "1 value is not whole.*0.5",
    class = "sgdstability_warning_data"
  )
})

test_that("the default step fits Poisson models, and a large one is reported", {
  skip_if_not_installed("MASS")
  models <- list(
    list(breaks ~ wool + tension, warpbreaks), list(Days ~ ., MASS::quine),
    list(Claims ~ District + Age + offset(log(Holders)), MASS::Insurance)
  )
  for (model in models) {
    result <- sgd_stability(
      model[[1]], model[[2]],
      loss = "poisson", measures = "train_loss", replicates = 40, seed = 1
    )
    fit <- glm(model[[1]], poisson, model[[2]])
    best <- deviance(fit) / 2 / nobs(fit)
    expect_false(any(result$blew_up))
    expect_lt(result$estimate[[nrow(result)]], 1.4 * best)
  }
  expect_warning(
    sgd_stability(Days ~ ., MASS::quine, loss = "poisson", step_size = 5),
    class = "sgdstability_warning_diverged"
  )
})

test_that("a response of one class is refused without naming a loss", {
  data <- data.frame(x = sin(1:9), y = "no")
  expect_refusal(problem_data(y ~ x, data), "The model needs .* two classes")
})
