# Fits that release 0.3.0 made of `cars`, and the values that it had `fitted`.
saved <- readRDS(test_path("fixtures", "encodings-0.3.0.rds"))

test_that("an older fit predicts its fitted values, or refuses", {
  rows <- saved$cars[c(15, 3, 28), ]
  for (name in c("summary", "tallies", "matrix")) {
    fit <- saved$fits[[name]]
    expect_equal(
      predict(fit, rows, "response"), saved$fitted[[name]][c(15, 3, 28)]
    )
    expect_identical(colnames(model.matrix(fit)), names(coef(fit)))
  }
  fit <- saved$fits$tallies
  expect_equal(augment.sgd_fit(fit, newdata = saved$cars), augment.sgd_fit(fit))
  for (name in c("rank", "problem")) {
    expect_equal(fitted(saved$fits[[name]]), saved$fitted[[name]])
    expect_refusal(predict(saved$fits[[name]], rows), "other rows")
  }
  expect_refusal(model.frame(saved$fits$problem), "earlier release", "result")
})
