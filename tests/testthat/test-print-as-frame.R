test_that("a coupled pair becomes a row for each step", {
  pair <- coupled_sgd(mpg ~ wt, mtcars, n = 5, steps = 30, seed = 1)
  rows <- as.data.frame(pair)
  expect_named(rows, c(
    "step", "hit", "divergence", "w.(Intercept)", "w.wt",
    "w_twin.(Intercept)", "w_twin.wt"
  ), ignore.order = TRUE)
  expect_equal(rows$step, 0:30)
  expect_equal(rows$step[rows$hit], pair$hits)
  expect_equal(rows$w_twin.wt, pair$w_twin[, "wt"])
  expect_equal(rows$divergence, sqrt(rowSums((pair$w - pair$w_twin)^2)))
  expect_identical(data.frame(pair, check.names = FALSE), rows)
  pair$w <- NULL
  expect_refusal(as.data.frame(pair), "w_twin", "result")
})

test_that("a fit or a problem says what to use instead", {
  saved <- readRDS(test_path("fixtures", "saved-0.3.0.rds"))
  expect_refusal(as.data.frame(saved$fits$numbers), "augment", "result")
  expect_refusal(data.frame(problem_convex()), "twin_datasets", "result")
  expect_refusal(as.data.frame(saved$inputs$worst_of_box), "found", "result")
})
