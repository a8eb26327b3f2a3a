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
    rep("matches", 5), "violated", "slack", "slack", "violated", "matches"
  ))
  expect_equal(table_1$rests_on[c(1:7, 9:10)], c(
    rep("fit", 4), "limit", "limit", "fit", "limit", "limit"
  ))
  # The paper's own upper bounds have the standing that the audit gives them.
  expect_identical(
    statement_standing(paste("Theorem", c(5, 8))) == "fails in its rate",
    table_1$verdict[c(6, 9)] == "violated"
  )
  expect_true(all(vapply(table_1, is.atomic, NA)))
})

test_that("the open entry has the rate of the box, which depends on a", {
  open <- table_1[10, ]
  expect_identical(open$source, "sgdstability")
  expect_equal(c(open$claimed_t, open$claimed_n), c(0.25, -1))
  expect_lt(max(abs(open$fitted_t - 0.25), abs(open$fitted_n + 1)), 0.05)

  fit <- function(a, replicates = 20) {
    fit_study(box_study(a), new_run(replicates, 1, 1))
  }
  steep <- fit(1, replicates = 200)
  error <- sqrt(steep$columns$std_error_t^2 + open$std_error_t^2)
  expect_gt(steep$columns$fitted_t, open$fitted_t + 4 * error)
  expect_lt(abs(steep$columns$fitted_t - 1 / 3), 0.05)
  expect_equal(steep$cells$d, ceiling(steep$cells$step^(2 / 3)))
  expect_true(all(steep$cells$d <= steep$cells$n))

  # At a small a the box still grows as a logarithm, which shows no rate.
  flat <- c(table_entries(0.01)[[10]], fit(0.01)$columns)
  expect_identical(rate_verdict(flat)$verdict, "not_testable")
})

test_that("the cells are the simulations that were fitted", {
  cells <- attr(table_1, "cells")
  for (i in 1:10) {
    own <- cells[cells$problem == table_1$problem[[i]], ]
    expect_equal(
      unname(coef(lm(log(estimate) ~ log(step) + log(n), own))[-1]),
      c(table_1$fitted_t[[i]], table_1$fitted_n[[i]])
    )
  }
  alone <- sgd_stability(
    problem_box(20),
    n = 400, steps = 400, record = 400, measures = "average_stability", seed = 1
  )
  cell <- subset(cells, d == 20 & n == 400)
  expect_equal(cell$estimate, alone$estimate)
  expect_equal(cell$std_error, alone$std_error)
  expect_identical(attr(subset(table_1, side == "lower"), "cells"), cells)
})

test_that("the limits are the slopes of exact values at large sizes", {
  studies <- table_studies(a = 1, n = 10, steps = 10)
  for (study in Filter(\(study) study$measure == "stability", studies)) {
    problem <- study$runs[[1]]$problem
    exact <- function(n, steps) {
      setting <- resolve_one_setting(
        problem,
        n = n, steps = steps, record = steps, sampling = study$sampling
      )
      theory_case(problem, setting)$exact_stability
    }
    slopes <- log2(c(exact(1e5, 8e5), exact(2e5, 4e5)) / exact(1e5, 4e5))
    expect_lt(max(abs(slopes - study$limit)), 0.02)
  }
})

test_that("standard errors match the spread of slopes between seeds", {
  skip_on_cran()
  study <- table_studies(0.5, c(10, 20), c(20, 40, 80))$nonconvex
  fits <- vapply(1:60, function(seed) {
    fit <- fit_study(study, new_run(30, 1, seed))$columns
    unlist(fit[c("fitted_t", "fitted_n", "std_error_t", "std_error_n")])
  }, numeric(4))
  ratios <- apply(fits[1:2, ], 1, sd) / sqrt(rowMeans(fits[3:4, ]^2))
  # The standard deviation of 60 draws has a relative error of 0.09.
  expect_lt(max(abs(ratios - 1)), 0.3)
})

test_that("a verdict follows the numbers", {
  verdict <- function(row, ...) {
    rate_verdict(utils::modifyList(as.list(table_1[row, ]), list(...)))$verdict
  }
  expect_equal(verdict(3, claimed_t = 0.9), "violated")
  expect_equal(verdict(3, claimed_n = -0.9), "slack")
  expect_equal(verdict(4, claimed_t = 0.9), "slack")
  expect_equal(verdict(4, claimed_n = -0.9), "violated")
  expect_equal(verdict(4, fitted_t = 0.8), "not_testable")
  expect_equal(verdict(10, fitted_t = 0.1), "not_testable")
  expect_equal(verdict(10, claimed_t = 0.3), "violated")
  expect_equal(verdict(8, fitted_t = NA, std_error_t = NA), "not_testable")
})

test_that("it prints as one small table, which states a", {
  expect_snapshot(table_1)
  expect_lte(max(nchar(capture.output(print(table_1)))), 80)
})

test_that("a cell says so when its fit does not show its verdict", {
  gentle <- stability_table(
    n = c(10, 20), steps = c(20, 40), a = 0.25, replicates = 20, seed = 1
  )
  open <- gentle[10, ]
  expect_gt(open$fitted_t - open$claimed_t, 0.05)
  expect_identical(
    format(open)[[5]][4:5], c("matches in a limit", "beyond this grid")
  )
  expect_output(print(open), "a = 0.25")
  expect_match(attr(format(gentle), "caption"), "a = 0.25")

  open[c("fitted_t", "fitted_n")] <- open[c("claimed_t", "claimed_n")]
  expect_identical(format(open)[[5]][-(1:3)], "matches")
})

test_that("summary() has six lines for each entry, and the caveats", {
  lines <- capture.output(print(summary(table_1)))
  expect_lte(max(nchar(lines)), 80)
  expect_length(grep("^(claimed|fitted|[+]-|exact|limit|verdict) ", lines), 18)
  expect_equal(
    strsplit(trimws(grep("^verdict", lines, value = TRUE))[2:3], "  +"),
    list(
      c("verdict", "violated (limit)", "violated (limit)"),
      c("verdict", "matches", "matches", "slack", "matches (limit)")
    )
  )
  expect_match(lines, "Theorem 4 is not Lipschitz", all = FALSE)
  expect_identical(as.list(summary(table_1)), as.list(table_1))
  expect_s3_class(summary(table_1["fitted_t"]), "table")
})

test_that("a part of it prints too", {
  expect_output(print(table_1[6, ]), "violated")
  expect_output(print(table_1["verdict"]), "10 +matches")
  expect_output(print(table_1[c(1, NA), ]), "loss_class")
})

test_that("format() gives the paper's layout, with its formulas", {
  cells <- format(table_1)
  expect_identical(cells[[4]][c(1, 2, 3, 6, 8, 9)], c(
    "$a/(\\beta t)$", "$O(T^{a/(1+a)}/n)$ [H]", "$T^{0.38} n^{-0.91}$",
    "$O(T^a/n^{1+a})$ *", "violated", "$\\Omega(T^a/n^{1+a})$ *"
  ))
  expect_match(cells[[5]][[9]], "^Open")
  expect_match(attr(cells, "caption"), "$T \\le n^{1+1/(2a)}$", fixed = TRUE)
  # Nothing needs escaping, in LaTeX or in Markdown.
  expect_no_match(c(unlist(cells), attr(cells, "caption")), "[_%&#|]")
  expect_match(format(table_1, digits = 3)[[3]][[3]], "[.][0-9]{3}[}]")
  expect_identical(dim(format(table_1["verdict"])), c(10L, 1L))

  skip_if_not_installed("knitr")
  expect_match(knitr::kable(cells, "pipe")[[4]], "|$O(T/n)$ [H]", fixed = TRUE)
})

saved <- readRDS(test_path("fixtures", "release-0.1.0.rds"))$values$table

test_that("a table saved by release 0.1.0 prints, formats and binds", {
  expect_output(print(saved), "not testable")
  expect_identical(format(saved)[[5]][8:10], c("Open", "", "open"))
  expect_output(print(summary(saved)), "claimed")
  expect_identical(
    rbind(saved, table_1)$rests_on, c(rep(NA, 10), table_1$rests_on)
  )
})

test_that("bad input is refused", {
  expect_snapshot(error = TRUE, {
    stability_table(n = 10)
    stability_table(steps = c(50, 100))
    stability_table(a = 2)
  })
})
