# Release 0.3.0 saved an object of each of its classes, and some `answers` that
# it computed from them. test-result-kinds.R puts its results through the verbs.
saved <- readRDS(test_path("fixtures", "saved-0.3.0.rds"))

test_that("every class that release 0.3.0 saved prints", {
  skip_if_not_installed("Matrix")
  for (x in with(saved, c(inputs, fits, results, others))) {
    expect_output(print(x))
  }
  expect_output(print(saved$results$blown), "blew up")
  expect_output(print(saved$results$cars), "An intercept alone")
  expect_output(print(saved$results$draws), "bound on mean")
})

test_that("its problems, losses and controls run", {
  skip_if_not_installed("Matrix")
  classes <- c("sgd_problem", "sgd_loss", "sgd_control")
  for (x in Filter(\(x) inherits(x, classes), saved$inputs)) {
    expect_true(all(is.finite(run_with_object(x)$estimate)))
  }
})

test_that("its fits give the answers that they gave", {
  skip_if_not_installed("Matrix")
  predictions <- Map(predict, saved$fits, saved$new_rows)
  expect_equal(predictions, saved$answers$predictions)
  expect_equal(lapply(saved$fits, coef), saved$answers$coefficients)
  then <- saved$answers$prediction_summary
  expect_equal(summary(saved$results$predictions)[names(then)], then)
})

test_that("its results keep their bounds, bound together or filtered", {
  for (name in names(saved$answers$bounds)) {
    then <- saved$answers$bounds[[name]]
    now <- plain_frame(stability_bounds(saved$results[[name]]))
    now <- now[now$status == "proved" & now$applies, names(then)]
    claim <- function(rows) paste(rows$bound, rows$measure)
    expect_equal(now[claim(now) %in% claim(then), ], then, ignore_attr = TRUE)
  }
  formulas <- readRDS(test_path("fixtures", "formulas-0.3.0.rds"))
  expect_identical(unique(stability_bounds(formulas$optimizers)$horizon), Inf)
})

test_that("its results keep the correlations that rates need", {
  now <- plain_frame(stability_rates(saved$results$sizes))
  then <- plain_frame(saved$results$rates)
  expect_equal(now[names(then)], then)
})
