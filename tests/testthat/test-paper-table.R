table_1 <- stability_table(replicates = 200, seed = 1)

test_that("the convex columns have the claimed exponents", {
  convex <- table_1[1:4, ]
  expect_equal(convex$loss_class, rep(c("strongly_convex", "convex"), each = 2))
  expect_lt(max(abs(convex$fitted_t - c(0, 0, 1, 1))), 0.05)
  expect_lt(max(abs(convex$fitted_n + 1)), 0.05)
})

test_that("the non-convex exponents are the exact slopes", {
  rows <- table_1[table_1$loss_class == "nonconvex", ]
  expect_lt(max(abs(rows$fitted_t - rows$exact_t)), 0.05)
  expect_lt(max(abs(rows$fitted_n - rows$exact_n)), 0.05)

  grid <- expand.grid(t = 100 * 2^(0:4), n = 10 * 2^(0:3))
  products <- cumprod(1 + 0.5 / 0.99 / 1:1600)
  slopes <- coef(lm(log((products[t] - 1) / n) ~ log(t) + log(n), grid))[-1]
  expect_equal(c(rows$exact_t[[3]], rows$exact_n[[3]]), unname(slopes))
})

test_that("Theorem 9's growth rate is log(1 + a / 0.99)", {
  for (a in c(0.5, 1)) {
    result <- sgd_stability(
      problem_exponential(a),
      steps = 100, record = 50, measures = "stability", seed = 1
    )
    expect_equal(diff(log(result$estimate)) / 50, log1p(a / 0.99))
  }
})

test_that("there are ten entries, with the expected verdicts", {
  expect_equal(table_1$verdict, c(
    rep("matches", 5), "violated", "slack", "slack", "not_testable", "open"
  ))
  expect_true(all(vapply(table_1, is.atomic, NA)))
})

test_that("the limits are the slopes of exact values at large sizes", {
  studies <- table_studies(a = 1)
  for (study in studies[names(studies) != "sigmoid"]) {
    exact <- function(n, steps) {
      setting <- resolve_one_setting(
        study$problem,
        n = n, steps = steps, record = steps, sampling = study$sampling
      )
      theory_case(study$problem, setting)$exact_stability
    }
    slopes <- log2(c(exact(1e5, 8e5), exact(2e5, 4e5)) / exact(1e5, 4e5))
    expect_lt(max(abs(slopes - study$limit)), 0.02)
  }
})

test_that("standard errors match the spread of slopes between seeds", {
  study <- table_studies(0.5)$nonconvex
  fits <- vapply(1:60, function(seed) {
    fit <- fit_study(study, c(10, 20), c(20, 40, 80), new_run(30, 1, seed))
    unlist(fit[c("fitted_t", "fitted_n", "std_error_t", "std_error_n")])
  }, numeric(4))
  ratios <- apply(fits[1:2, ], 1, sd) / sqrt(rowMeans(fits[3:4, ]^2))
  # The standard deviation of 60 draws has a relative error of 0.09.
  expect_lt(max(abs(ratios - 1)), 0.3)
})

test_that("a verdict follows the numbers", {
  verdict <- function(row, ...) {
    rate_verdict(utils::modifyList(as.list(table_1[row, ]), list(...)))
  }
  expect_equal(verdict(3, claimed_t = 0.9), "violated")
  expect_equal(verdict(3, claimed_n = -0.9), "slack")
  expect_equal(verdict(4, claimed_t = 0.9), "slack")
  expect_equal(verdict(4, claimed_n = -0.9), "violated")
  expect_equal(verdict(4, fitted_t = 0.8), "not_testable")
  expect_equal(verdict(8, fitted_t = 1 / 3, fitted_n = -1), "not_testable")
  expect_equal(verdict(8, fitted_t = NA, std_error_t = NA), "not_testable")
})

test_that("it prints in the paper's layout, whole or in part", {
  lines <- capture.output(print(table_1))
  expect_lte(max(nchar(lines)), 80)
  expect_equal(
    strsplit(trimws(grep("verdict", lines, value = TRUE)), " +"),
    list(
      c("verdict", "matches", "matches", "matches", "slack"),
      c("verdict", "violated", "not_testable"),
      c("verdict", "matches", "matches", "slack", "open")
    )
  )
  expect_output(print(table_1[6, ]), "violated")
  expect_output(print(table_1["verdict"]), "10 +open")
})

test_that("bad input is refused", {
  expect_snapshot(error = TRUE, {
    stability_table(n = 10)
    stability_table(steps = c(50, 100))
    stability_table(a = 2)
  })
})
