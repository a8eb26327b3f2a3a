# fit-v1.rds holds fits of format 1, each with rows and its predictions for
# them. Never rewrite it: a later format gets a file of its own.
saved <- readRDS(test_path("fixtures", "fit-v1.rds"))

test_that("fits of format 1 still work", {
  expect_named(saved, c("counts", "classes", "network"))
  for (case in saved) {
    expect_identical(case$fit$version, 1L)
    expect_equal(predict(case$fit, case$rows, "response"), case$predicted)
    expect_equal(coef(case$fit), case$coefficients)
    expect_output(print(case$fit), "held-out loss")
    expect_equal(
      best_setting(case$fit, rule = "min")[names(case$fit$setting)],
      case$fit$setting
    )
    expect_gt(min(row_influence(case$fit, replicates = 2)$divergence), 0)
  }
  skip_if_not_installed("ggplot2")
  for (type in c("loss", "tradeoff")) {
    plot <- ggplot2::autoplot(saved$counts$fit, type)
    expect_silent(ggplot2::ggplot_build(plot))
  }
})

test_that("a fit of a later format is refused", {
  fit <- saved$counts$fit
  fit$version <- fit_version + 1L
  expect_refusal(predict(fit), "later release", "result")
  expect_refusal(print(fit), "later release", "result")
  fit$version <- NULL
  expect_refusal(coef(fit), "not a fit", "result")
})

test_that("a saved fit predicts in a new process, and carries nothing else", {
  skip_unless_installed()
  frame <- fit_frame()
  degree <- 2
  halve <- rlang::set_env(function(x) x / 2, baseenv())
  bystander <- stats::runif(1e5)
  fit <- quick_fit(
    count ~ poly(size, degree) + kind + offset(halve(exposure)), frame,
    loss = "poisson", weights = weight, step_size = 0.001
  )
  path <- withr::local_tempfile(fileext = ".rds")
  saveRDS(list(fit = fit, rows = frame[3:1, ]), path)
  expect_lt(file.size(path), object.size(bystander) / 4)

  code <- "library(sgdstability)
    path <- commandArgs(TRUE)
    saved <- readRDS(path)
    saveRDS(predict(saved$fit, saved$rows), path)"
  rscript <- file.path(R.home("bin"), "Rscript")
  expect_identical(system2(rscript, shQuote(c("-e", code, path))), 0L)
  expect_equal(readRDS(path), predict(fit)[3:1])
})

test_that("a fit that was saved before a setting existed has its default", {
  fit <- older <- saved$counts$fit
  older$training$optimizer <- older$setting$optimizer <- NULL
  expect_identical(capture.output(older), capture.output(fit))
  expect_identical(
    row_influence(older, replicates = 2), row_influence(fit, replicates = 2)
  )
})
