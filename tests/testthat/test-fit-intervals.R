frame <- fit_frame(120)

# The jackknife's intervals, by leaving each of `groups` out of glm() in turn.
jackknife <- function(model, groups = seq_len(nobs(model)), level = 0.95,
                      freedom = df.residual(model)) {
  again <- vapply(unique(groups), function(group) {
    weights <- weights(model) * (groups != group)
    coef(suppressWarnings(glm.fit(
      model.matrix(model), model$y, weights,
      offset = model$offset, family = family(model)
    )))
  }, coef(model))
  count <- ncol(again)
  errors <- sqrt(rowSums((again - rowMeans(again))^2) * (count - 1) / count)
  coef(model) + outer(errors, qt((1 + c(-level, level)) / 2, freedom))
}

expect_same_ends <- function(ends, expected, tolerance) {
  widths <- expected[, 2] - expected[, 1]
  testthat::expect_lt(max(abs(ends - expected) / widths), tolerance)
}

test_that("intervals are the jackknife's, on the same loss with no decay", {
  fit <- function(...) quick_fit(..., weight_decay = 1, epochs = 1)
  expect_same_ends(
    confint(fit(amount ~ size + kind, frame, weights = weight), level = 0.8),
    jackknife(glm(amount ~ size + kind, gaussian, frame, weight), level = 0.8),
    1e-6
  )
  # One step of Newton's method is exact only for the squared loss.
  expect_same_ends(
    confint(fit(sick ~ size + kind, frame)),
    jackknife(glm(sick ~ size + kind, binomial, frame)), 0.02
  )
  rates <- count ~ size + offset(log(exposure))
  expect_same_ends(
    confint(fit(rates, frame)), jackknife(glm(rates, poisson, frame)), 0.02
  )
  frame$site <- rep(1:15, 8)
  expect_same_ends(
    confint(fit(amount ~ size + kind, frame, group = site)),
    jackknife(
      glm(amount ~ size + kind, data = frame), frame$site, freedom = 14
    ),
    1e-4
  )
})

test_that("counts, sparse rows and two-class softmax give the same intervals", {
  skip_if_not_installed("Matrix")
  long <- frame[rep(seq_len(120), frame$weight), ]
  expect_equal(
    confint(quick_fit(sick ~ size, frame, counts = weight)),
    confint(quick_fit(sick ~ size, long))
  )
  x <- cbind(size = frame$size, b = frame$kind == "b")
  dense <- confint(quick_fit(x, frame$sick))
  sparse <- Matrix::Matrix(x, sparse = TRUE)
  expect_equal(confint(quick_fit(sparse, frame$sick)), dense)
  halves <- confint(quick_fit(x, frame$sick, loss = "softmax"))
  expect_equal(unname(2 * halves[4:6, ]), unname(dense), tolerance = 1e-5)
})

test_that("intervals cover where a shrunk coefficient's would not", {
  # Of 100 true coverages of 95%, under 88 happens once in 700 times.
  covered <- vapply(1:100, function(seed) {
    withr::local_seed(seed)
    x <- sqrt(0.1) * matrix(rnorm(300 * 3), 300) + sqrt(0.9) * rnorm(300)
    problem <- problem_matrix(x, x[, 1] / 2 > rlogis(300))
    fit <- list(problem = problem, training = list(baseline = 0))
    ends <- coefficient_intervals(fit, 0.95, NULL)[2:3, ]
    ends$conf.low < c(0.5, 0) & c(0.5, 0) < ends$conf.high
  }, logical(2))
  expect_gte(min(rowSums(covered)), 88)
})

test_that("intervals are refused where they are not defined", {
  refuses <- function(pattern, ...) {
    expect_refusal(confint(quick_fit(...)), pattern, "result")
  }
  refuses("network", amount ~ size, frame, loss = loss_network(2))
  refuses("convex and smooth", sick ~ size, frame, loss = "hinge")
  refuses("no more rows", amount ~ poly(size, 4), frame[1:5, ])
  refuses("collinear", amount ~ size + I(2 * size), frame)
  refuses("separation", I(size > 50) ~ size, frame)
  frame$sick[frame$kind == "c"] <- "no"
  refuses("separation", sick ~ size + kind, frame)

  frame$alone <- seq_len(120) == 1
  ends <- confint(quick_fit(amount ~ size + alone, frame))
  expect_identical(unname(is.na(ends[, 1])), c(FALSE, FALSE, TRUE))
})

test_that("intervals are named as stats names them, and tidy() has them", {
  fit <- suppressMessages(quick_fit(grade ~ size + one, cbind(frame, one = 1)))
  ends <- confint(fit, level = 0.999)
  expect_identical(colnames(ends), c("0.05 %", "99.95 %"))
  expect_identical(rownames(ends)[3:4], c("low:one", "mid:(Intercept)"))
  expect_identical(is.na(unname(ends[, 1])), rep(c(FALSE, FALSE, TRUE), 3))
  for (parm in list(5, "mid:size")) {
    expect_identical(confint(fit, parm, 0.999), ends[5, , drop = FALSE])
  }
  expect_refusal(confint(fit, "size"), "mid:size", "argument")
  expect_refusal(confint(fit, 10), "parm", "argument")
  expect_refusal(confint(fit, level = 95), "level", "argument")

  skip_if_not_installed("generics")
  tidied <- generics::tidy(
    fit,
    conf.int = TRUE, conf.level = 0.999, exponentiate = TRUE
  )
  widths <- unname(ends[, 2] - ends[, 1])
  expect_equal(tidied$std.error, widths / 2 / qt(0.9995, 118))
  expect_equal(cbind(tidied$conf.low, tidied$conf.high), unname(exp(ends)))
  expect_equal(tidied[1:3], generics::tidy(fit, exponentiate = TRUE))
})

test_that("a coefficient that few of the rows touch has its interval", {
  for (formula in c(weight ~ feed, weight ~ 0 + feed)) {
    model <- glm(formula, data = chickwts)
    expect_same_ends(
      confint(quick_fit(formula, chickwts)), jackknife(model), 1e-6
    )
  }
})

test_that("Huber's intervals cover when few residuals are within delta", {
  # Of 100 true coverages of 95%, under 88 happens once in 700 times.
  covered <- vapply(1:100, function(seed) {
    withr::local_seed(seed)
    x <- matrix(rnorm(100 * 2), 100)
    y <- 250 * x[, 1] + 500 * exp(x[, 1] / 2) * rnorm(100)
    problem <- problem_matrix(x, y, loss = "huber")
    fit <- list(problem = problem, training = list(baseline = 0))
    ends <- coefficient_intervals(fit, 0.95, NULL)[2:3, ]
    ends$conf.low < c(250, 0) & c(250, 0) < ends$conf.high
  }, logical(2))
  expect_gte(min(rowSums(covered)), 88)
})
