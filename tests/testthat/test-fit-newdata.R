short_fit <- function(...) {
  suppressMessages(quick_fit(..., epochs = 2, step_size = 0.001))
}

test_that("a training row predicts its fitted value, whatever comes with it", {
  withr::local_seed(1)
  limit <- 150
  centre <- function(x, by) x - by
  terms <- expression(
    I(wt - mean(wt)), I(wt > mean(wt)), I(hp / max(hp)), scale(qsec)[, 1],
    pmin(wt, quantile(wt, 0.9)), I(am > median(am)), ecdf(drat)(drat),
    cut(wt, quantile(wt), include.lowest = TRUE), poly(log(disp / sd(disp)), 2),
    poly(wt, hp, degree = 2), base::scale(drat, FALSE), splines::ns(hp, 2),
    as.integer(factor(carb)), relevel(factor(gear), "4"), I(hp > limit),
    factor(cyl, labels = c("s", "m", "l")), centre(qsec, mean(qsec)),
    I(disp - disp[[1]]), offset(hp / sum(hp)), match(carb, sort(unique(carb)))
  )
  for (term in terms) {
    formula <- eval(bquote(mpg ~ .(term) + .(sample(terms, 1)[[1]])))
    roles <- alist(weights = hp / mean(hp), counts = carb, group = cyl)
    roles <- sample(roles, 1)
    fit <- do.call(short_fit, c(list(formula, mtcars), roles))
    if (is.null(roles$counts)) {
      expected <- model.matrix(formula, mtcars)
      expect_equal(c(model.matrix(fit)), c(expected), info = deparse1(formula))
    }
    for (size in c(1, 5, 40)) {
      rows <- sample(32, size, replace = TRUE)
      expect_equal(
        unname(expect_silent(predict(fit, mtcars[rows, ]))),
        unname(fitted(fit)[rows]),
        info = deparse1(formula)
      )
    }
  }
})

test_that("a term that cannot be frozen trains, but refuses new rows", {
  centre <- function(x) x - mean(x)
  formulas <- c(
    mpg ~ rank(wt), mpg ~ ave(wt, cyl), mpg ~ cumsum(am), mpg ~ centre(wt),
    mpg ~ seq_along(wt), mpg ~ c(0, diff(wt)), mpg ~ cut(wt, 3),
    mpg ~ resid(lm(wt ~ hp))
  )
  for (formula in formulas) {
    fit <- short_fit(formula, mtcars)
    expect_equal(c(model.matrix(fit)), c(model.matrix(formula, mtcars)))
    expect_refusal(predict(fit, mtcars[1:5, ]), "other rows")
  }
  expect_silent(predict(short_fit(rank(mpg) ~ wt, mtcars), mtcars[1:5, ]))
})

test_that("a fit keeps what its formula's functions read", {
  shift <- 1
  settings <- rlang::env(power = 2)
  inner <- function(x, times) if (times == 0) x else inner(x + shift, times - 1)
  outer <- function(x) {
    shift <- shift + 1
    inner(x, 2)^settings$power * shift
  }
  fit <- short_fit(mpg ~ outer(wt), mtcars)
  shift <- settings$power <- 10
  inner <- NULL
  expect_equal(expect_silent(predict(fit, mtcars)), fitted(fit))

  withr::local_options(sgdstability.test = 1)
  fit <- short_fit(mpg ~ I(wt * getOption("sgdstability.test")), mtcars)
  withr::local_options(sgdstability.test = 2)
  expect_refusal(predict(fit, mtcars), "no longer has the value")
})

test_that("columns go by name, or are refused", {
  x <- as.matrix(mtcars[c("wt", "hp", "qsec")])
  twice <- structure(x, dimnames = list(NULL, c("a", "a", "c")))
  fit <- short_fit(twice, mtcars$mpg)
  expect_equal(predict(fit, twice), fitted(fit))
  expect_refusal(predict(fit, twice[, 3:1]), "in that order")
  fit <- short_fit(x, mtcars$mpg)
  expect_refusal(predict(fit, cbind(wt = 0, x)), "name of its own")

  data <- data.frame(y = mtcars$mpg, m = I(x), a = mtcars$am)
  fit <- short_fit(y ~ m + a, data)
  expect_refusal(predict(fit, cbind(a = 1, data)), "name of its own")
  data$m <- x[, 3:1]
  expect_equal(predict(fit, data), fitted(fit))
})

test_that("a prediction that the data cannot determine is NA", {
  expect_unknown <- function(fit, new, unknown, pattern) {
    expect_message(predicted <- predict(fit, new), pattern)
    expect_identical(unname(which(is.na(predicted))), unknown)
  }
  fit <- short_fit(mpg ~ wt + am, subset(mtcars, am == 0))
  expect_unknown(fit, data.frame(wt = 9, am = 0:1), 2L, "`am`")
  expect_refusal(row_influence(fit, test = mtcars), "cannot determine")

  cars <- transform(mtcars, total = wt + hp)
  fit <- short_fit(mpg ~ wt + qsec + hp + total, cars)
  expect_silent(predict(fit, cars * 1e6))
  cars$hp[[4]] <- 1
  expect_unknown(fit, cars, 4L, "`wt`, `hp`, and `total`")

  # The last column varies only in a row that an even sample misses.
  x <- cbind(sin(1:500), 1, replace(numeric(500), 2, 1))
  fit <- short_fit(x, cos(1:500))
  expect_silent(predict(fit, x))
  expect_unknown(fit, c(0, 2, 0), 1L, "`x2`")

  withr::local_seed(1)
  for (width in c(3, 250, 600)) {
    x <- matrix(rnorm(800 * width) * rbinom(800 * width, 1, 0.3), 800)
    x[, 2] <- x[, 1]
    new <- x[1:3, ]
    new[2, 2] <- 5
    stores <- c(identity, if (rlang::is_installed("Matrix")) as_compressed)
    for (store in stores) {
      expect_unknown(short_fit(store(x), rnorm(800)), store(new), 2L, "`x2`")
    }
  }
  wide <- short_fit(cbind(x[1:50, ], 0), rnorm(50))
  expect_false(anyNA(expect_silent(predict(wide, cbind(new, 1)))))
})

test_that("nearly collinear columns still determine a prediction", {
  years <- data.frame(year = 1960:1997, y = sin(1:38))
  fit <- short_fit(y ~ year + I(year^2) + I(year^3), years)
  expect_false(anyNA(expect_silent(predict(fit, data.frame(year = 2050)))))
})

test_that("awkward rows are predicted, for every loss and type", {
  skip_on_cran()
  frame <- fit_frame()
  fits <- list(
    short_fit(amount ~ size + kind, frame), short_fit(sick ~ size, frame),
    short_fit(grade ~ poly(size, 2), frame),
    short_fit(sick ~ size, frame, loss = "sigmoid"),
    short_fit(sick ~ size, frame, loss = "hinge"),
    short_fit(amount ~ size, frame, loss = "huber"),
    short_fit(count ~ size, frame, loss = "poisson"),
    short_fit(grade ~ size, frame, loss = loss_network(2)),
    short_fit(cbind(count, weight) ~ size, frame),
    short_fit(frame[c("size", "exposure")], frame$sick)
  )
  frame$y <- frame$sick
  for (fit in fits) {
    for (missing in list(NA, NA_real_, numeric())) {
      new <- frame[seq_along(missing), ]
      new$size <- missing
      types <- c("link", "response", if (has_classes(fit$problem$loss)) "class")
      for (type in types) {
        predicted <- expect_silent(predict(fit, new, type))
        expect_identical(NROW(predicted), nrow(new))
        expect_true(all(is.na(predicted)))
      }
      added <- expect_silent(augment.sgd_fit(fit, newdata = new))
      expect_identical(nrow(added), nrow(new))
      expect_true(all(is.na(added[-seq_along(new)])))
    }
  }
  expect_identical(
    predict(fits[[1]], data.frame(size = "", kind = "a")), c(`1` = NA_real_)
  )
})

test_that("an exposure of 0 predicts no events", {
  frame <- fit_frame()
  formula <- count ~ size + offset(log(exposure))
  fit <- short_fit(formula, frame, loss = "poisson")
  new <- data.frame(size = 50, exposure = 0, count = 0)
  expect_identical(predict(fit, new, "response"), c(`1` = 0))
  added <- augment.sgd_fit(fit, newdata = new)
  expect_identical(c(added$.fitted, added$.loss, added$.resid), c(-Inf, 0, 0))
})

test_that("two classes of one kind stand for each other", {
  skip_if_not_installed("data.table")
  days <- data.frame(day = .Date(18000 + 1:20 * 7), y = sin(1:20))
  read <- transform(days, day = data.table::as.IDate(day))
  for (pair in list(list(days, read), list(read, days))) {
    fit <- short_fit(y ~ day, pair[[1]])
    expect_equal(expect_silent(predict(fit, pair[[2]])), fitted(fit))
  }
  expect_refusal(predict(fit, data.frame(day = Sys.time())), "<Date> values")
})

test_that("test rows keep weights that use constants, or a message says not", {
  k <- 2
  train <- mtcars[1:22, ]
  test <- mtcars[23:32, ]
  problem <- problem_data(mpg ~ wt, train, weights = carb^k, group = cyl + k)
  rm(k)
  table <- expect_silent(encode_newdata(problem, test, TRUE))
  expect_equal(table$weights, (test$carb^2 / mean(test$carb^2))[table$rows])
  expect_length(table$group_ends, 3)

  problem <- problem_data(mpg ~ wt, train, weights = train$carb)
  expect_message(encode_newdata(problem, test, TRUE), "`weights` cannot be")
  problem <- problem_matrix(train$wt, train$mpg, weights = train$carb)
  test <- list(x = test$wt, y = test$mpg, weights = test$carb)
  expect_message(encode_newdata(problem, test[1:2], TRUE), "`weights` cannot")
  expect_equal(
    encode_newdata(problem, test, TRUE)$weights,
    test$weights / mean(test$weights)
  )
})

test_that("a refusal of text names the cell", {
  new <- data.frame(wt = c("2.5", NA, "n/a"), hp = 100)
  fit <- short_fit(mpg ~ wt + hp, mtcars)
  expect_refusal(predict(fit, new), "`wt`.*Row 3 holds the text \"n/a\"")
  fit <- short_fit(mtcars[c("wt", "hp")], mtcars$mpg)
  expect_refusal(predict(fit, new), "`wt`.*Row 3.*\"n/a\"", "argument")
})

test_that("many rows are predicted in pieces, as few are", {
  skip_on_cran()
  frame <- transform(fit_frame(), ones = 1)
  fit <- short_fit(grade ~ size + kind + ones, frame, loss = loss_network(3))
  rows <- rep_len(1:80, 50000)
  many <- list2DF(lapply(frame, `[`, rows))
  for (type in c("response", "class")) {
    expected <- take_rows(predict(fit, type = type), rows)
    expect_equal(predict(fit, many, type), name_predictions(expected, NULL))
  }
  expect_equal(
    augment.sgd_fit(fit, newdata = many)$.loss, augment.sgd_fit(fit)$.loss[rows]
  )
  many$ones <- 2
  expect_length(capture_messages(predict(fit, many)), 1)
  many$size[[49999]] <- "n/a"
  expect_refusal(predict(fit, many), "Row 49999")
})

test_that("nothing done to a data.table changes a fit", {
  skip_if_not_installed("data.table")
  table <- data.table::as.data.table(mtcars)
  fit <- short_fit(mpg ~ wt + offset(am), table, weights = carb)
  before <- rlang::duplicate(fit[c("data", "problem")])
  data.table::set(augment.sgd_fit(fit), 1L, "wt", 0)
  data.table::setkey(table, qsec)
  data.table::setnames(table, "wt", "mass")
  expect_identical(fit[c("data", "problem")], before)
  expect_identical(augment.sgd_fit(fit)$wt, mtcars$wt)
})
