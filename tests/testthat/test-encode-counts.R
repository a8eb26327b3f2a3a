counted_frame <- function(seed) {
  withr::local_seed(seed)
  data.frame(
    x = stats::rnorm(12), kind = factor(rep_len(c("a", "b", "c"), 12)),
    w = stats::runif(12), y = stats::rnorm(12), k = sample(rep_len(0:3, 12)),
    hits = stats::rpois(12, 2), misses = stats::rpois(12, 3)
  )
}

write_out <- function(frame, counts) {
  frame[rep(seq_len(nrow(frame)), counts), ]
}

write_outcomes <- function(frame) {
  long <- write_out(frame, frame$hits + frame$misses)
  long$y <- rep(rep(1:0, nrow(frame)), rbind(frame$hits, frame$misses))
  long
}

expect_same_examples <- function(table, expected) {
  fields <- c("x", "y", "weights", "offset", "shift")
  expect_identical(unname(table[fields]), unname(expected[fields]))
}

test_that("counts give the table that is written out, bit for bit", {
  skip_on_cran()
  formulas <- c(
    y ~ x * kind, y ~ poly(x, 2) + offset(w), y ~ I(x - mean(x)) + scale(w) - 1
  )
  for (seed in 1:3) {
    frame <- counted_frame(seed)
    long <- write_out(frame, frame$k)
    for (formula in formulas) {
      problem <- expect_silent(
        problem_data(formula, frame, counts = k, weights = w)
      )
      expected <- problem_data(formula, long, weights = w)
      expect_same_examples(problem$source, expected$source)
      fields <- c("geometry", "constants", "defaults", "features")
      expect_identical(problem[fields], expected[fields])
      expect_identical(problem$source$rows, rep(1:12, frame$k))
      expect_identical(problem$source$row_count, 12L)
    }
  }
  expect_identical(
    coef(quick_fit(y ~ x, frame, counts = k)), coef(quick_fit(y ~ x, long))
  )
  expect_identical(
    rayleigh_quotient(y ~ x, frame, counts = k), rayleigh_quotient(y ~ x, long)
  )
  expect_identical(
    unname(twin_datasets(y ~ x, frame, counts = k, seed = 1)$x),
    unname(twin_datasets(y ~ x, long, seed = 1)$x)
  )
})

test_that("variables outside the data are repeated, but not lookup tables", {
  frame <- transform(counted_frame(1), item = 12:1)
  loose <- frame$w
  price <- (1:12)^2
  long <- transform(write_out(frame, frame$k), cost = item^2)
  expect_identical(
    encoded(problem_data(
      y ~ poly(frame$x, 2) + loose + price[item], frame,
      counts = frame$k
    )),
    encoded(problem_data(y ~ poly(x, 2) + w + cost, long))
  )
})

test_that("cbind() is two classes with counts", {
  frame <- counted_frame(1)
  long <- write_outcomes(frame)
  expected <- problem_data(y ~ poly(x, 2) + kind, long)$source
  both <- cbind(frame$hits, frame$misses)
  for (response in expression(cbind(hits, misses), both)) {
    formula <- eval(bquote(.(response) ~ poly(x, 2) + kind))
    source <- problem_data(formula, frame)$source
    expect_same_examples(source, expected)
    expect_identical(source$outcomes, c("failure", "success")[long$y + 1])
  }
  dotted <- problem_data(cbind(hits, misses) ~ ., frame[-(2:4)], counts = k)
  expect_identical(feature_names(dotted), c("(Intercept)", "x"))
  expect_length(dotted$source$y, sum(both * frame$k))
  survival <- structure(both, class = "Surv")
  expect_refusal(suppressMessages(problem_data(survival ~ x, frame)), "one col")
})

test_that("a matrix takes counts, dense or sparse", {
  skip_on_cran()
  skip_if_not_installed("Matrix")
  frame <- counted_frame(2)
  long <- write_out(frame, frame$k)
  outcomes <- write_outcomes(frame)
  for (store in c(identity, as_compressed)) {
    x <- function(frame) store(cbind(x = frame$x, w = frame$w))
    problem <- problem_matrix(x(frame), frame$y, counts = frame$k)
    expect_same_examples(problem$source, problem_matrix(x(long), long$y)$source)
    test <- list(x = x(frame), y = frame$y, counts = frame$k)
    expect_same_examples(encode_newdata(problem, test, TRUE), problem$source)
    expect_same_examples(
      problem_matrix(x(frame), cbind(frame$hits, frame$misses))$source,
      problem_matrix(x(outcomes), outcomes$y)$source
    )
  }
})

test_that("test rows have their counts", {
  frame <- counted_frame(1)
  test <- counted_frame(2)
  problem <- problem_data(y ~ x + kind, frame, counts = k, weights = w)
  table <- encode_newdata(problem, test, TRUE)
  long <- transform(write_out(test, test$k), k = 1)
  expect_same_examples(table, encode_newdata(problem, long, TRUE))
  expect_identical(table$rows, rep(1:12, test$k))
  expect_message(encode_newdata(problem, test[-5], TRUE), "`counts` cannot be")
  expect_identical(encode_newdata(problem, test)$rows, 1:12)

  expect_same_examples(
    encode_newdata(problem_data(cbind(hits, misses) ~ x, frame), test, TRUE),
    encode_newdata(
      problem_data(y ~ x, write_outcomes(frame)), write_outcomes(test), TRUE
    )
  )
})

test_that("a replacement takes the place of one example", {
  frame <- transform(counted_frame(1), k = rep_len(c(2, 0, 3), 12))
  pair <- function(data, row, ...) {
    problem_data(y ~ x, data, row = row, replacement = frame[2, ], ...)
  }
  problem <- pair(frame, 3, counts = k, weights = w)
  expected <- pair(write_out(frame, frame$k), 3, weights = w)
  expect_same_examples(problem$source, expected$source)
  expect_identical(pair(frame, 4, counts = k)$source$position, 6)
  expect_match(pair(frame, 4, counts = k)$label, "row = 4")
  expect_refusal(pair(frame, 2, counts = k), "count above 0")
})

test_that("bad counts are refused, and missing ones drop their row", {
  frame <- transform(counted_frame(1), k = 2)
  count <- function(...) problem_data(y ~ x, frame, ...)
  expect_refusal(count(counts = replace(k, 3, -1)), "not -1 in row 3")
  expect_refusal(count(counts = k / 4), "whole numbers")
  expect_refusal(count(counts = k / 0), "not Inf")
  expect_refusal(count(counts = k * 0), "above 0 in some row")
  expect_refusal(count(counts = k * 1e12), "sum of `counts`", "limit")
  expect_refusal(count(counts = k, group = kind), "with `group`", "argument")
  expect_refusal(count(counts = "k"), "without quotes", "argument")
  expect_refusal(count(counts = replace(k, 2, "n/a")), "Row 2", "argument")
  expect_refusal(problem_data(cbind(k, -k) ~ x, frame), "not -2 in row 1")
  expect_refusal(problem_data(cbind(k, w) ~ x, frame), "whole numbers")
  expect_refusal(problem_data(cbind(k, 0) ~ x, frame), "two classes")
  expect_length(count(counts = k * 0 + 0.07 * 100)$source$y, 84)
  expect_message(count(counts = replace(k, 1, NA)), "1 of 12 rows.*`counts`")
  frame$x[[1]] <- NA
  expect_message(count(counts = k), "1 of 12 rows.*`x`")
})

test_that("fits to tables of counts are close to glm()'s", {
  titanic <- as.data.frame(Titanic)
  fit <- quick_fit(
    Survived ~ ., titanic,
    counts = Freq, epochs = 100, step_size = 5e-4
  )
  exact <- glm(Survived ~ . - Freq, binomial, titanic, weights = Freq)
  expect_equal(coef(fit), coef(exact), tolerance = 0.02)
  expect_equal(fitted(fit), fitted(exact)[titanic$Freq > 0], tolerance = 0.02)

  formula <- cbind(ncases, ncontrols) ~ unclass(agegp) + unclass(alcgp)
  fit <- quick_fit(formula, esoph, epochs = 200, step_size = 0.001)
  expect_equal(coef(fit), coef(glm(formula, binomial, esoph)), tolerance = 0.02)
})

test_that("counts past the limit are refused before they are written out", {
  wide <- as.data.frame(matrix(sin(1:20100), 100))
  expect_refusal(
    problem_data(V1 ~ ., wide, counts = rep(5e4, 100)), "with counts", "limit"
  )
})

test_that("a row is named once, however many examples it has", {
  doses <- data.frame(dose = 1:6, ill = c(1, 0, 0, 0, 0, 3), well = 400)
  table <- problem_data(cbind(ill, well) ~ dose, doses)$source
  chances <- as.double(table$outcomes == "success")
  expect_match(name_gross_rows(table, chances), 'Rows "1", "6" dwarf')
})
