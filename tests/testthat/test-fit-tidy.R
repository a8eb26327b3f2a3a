skip_if_not_installed("generics")

frame <- fit_frame()

test_that("tidy() lists the coefficients", {
  fit <- quick_fit(amount ~ size + kind, frame)
  terms <- generics::tidy(fit)
  expect_identical(stats::setNames(terms$estimate, terms$term), coef(fit))
  fit <- quick_fit(grade ~ size, frame)
  terms <- generics::tidy(fit)
  expect_identical(terms$estimate, coef(fit)[cbind(terms$term, terms$class)])
  expect_identical(nrow(terms), 6L)
})

test_that("glance() is one row about the choice", {
  fit <- quick_fit(
    sick ~ size, frame,
    epochs = c(1, 10), step_size = c(0.001, 0.01)
  )
  glanced <- generics::glance(fit)
  shared <- c("loss", "step_size", "weight_decay", "test_loss", "stability")
  expect_equal(glanced[shared], fit$setting[shared])
  expect_identical(glanced$epochs, 10)
  expect_identical(glanced$nobs, 80L)
  expect_lt(glanced$test_error, glanced$baseline_error)
})

test_that("augment() keeps every row, and scores those with a response", {
  frame$size[[2]] <- frame$count[[3]] <- NA
  fit <- suppressMessages(quick_fit(count ~ size, frame, loss = "poisson"))
  own <- generics::augment(fit, type.predict = "response")
  expect_identical(own[names(frame)], frame)
  expect_identical(which(is.na(own$.fitted)), 2:3)
  expect_equal(own$.resid, frame$count - own$.fitted)
  kept <- own[-(2:3), ]
  expect_equal(
    kept$.loss, poisson()$dev.resids(kept$count, kept$.fitted, 1) / 2
  )

  new <- expect_silent(generics::augment(fit, newdata = frame))
  expect_identical(which(is.na(new$.fitted)), 2L)
  expect_equal(new$.loss, own$.loss)
  for (unknown in list(frame["size"], transform(frame, count = NA))) {
    expect_named(
      generics::augment(fit, newdata = unknown), c(names(unknown), ".fitted")
    )
  }
  expect_refusal(generics::augment(fit, frame[1:5, ]), "newdata", "argument")
})

test_that("augment() gives classes, for groups and matrices too", {
  frame$site <- rep_len(1:20, nrow(frame))
  fits <- list(
    quick_fit(grade ~ size, frame, group = site),
    quick_fit(problem_matrix(cbind(size = frame$size), frame$grade))
  )
  for (fit in fits) {
    rows <- generics::augment(fit, type.predict = "response")
    chances <- as.matrix(rows[paste0(".fitted_", levels(frame$grade))])
    expect_equal(rows$.loss, -log(chances[cbind(1:80, frame$grade)]))
    expect_identical(as.integer(rows$.class), max.col(chances))
  }
})
