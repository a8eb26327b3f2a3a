# Nearly collinear columns, which only a preconditioned fit can finish.
collinear_rows <- function() {
  rows <- fit_frame(260)
  rows$near <- rows$size + sin(1:260) / 20
  rows$site <- rep(1:130, each = 2)
  rows
}

# Rows without a twin must have nearly what a twin would give them.
expect_estimates_twins <- function(fit, ...) {
  testthat::expect_true(is_preconditioned(fit$training))
  study <- function(method) {
    row_influence(fit, ..., method = method, replicates = 1, bounds = "none")
  }
  estimates <- study("auto")
  twins <- study("twins")
  left <- !estimates$confirmed
  testthat::expect_gt(sum(left), 0)
  names <- grep("^divergence$|^loss$|change$", names(twins), value = TRUE)
  for (name in names) {
    testthat::expect_equal(
      estimates[[name]][left], twins[[name]][left],
      tolerance = 0.1, label = name
    )
  }
  top <- order(twins$rank)[1:20]
  testthat::expect_identical(order(estimates$rank)[1:20], top)
}

exact_fit <- function(...) {
  sgd_fit(..., weight_decay = 1e-6, replicates = 2, seed = 1, threads = 1)
}

test_that("a preconditioned fit's estimates are its twins', in any model", {
  rows <- collinear_rows()
  expect_estimates_twins(
    exact_fit(amount ~ size + near, rows, weights = weight),
    target = "near", test = rows[1:40, ]
  )
  expect_estimates_twins(
    exact_fit(grade ~ size + near, rows),
    target = rows[1, ], test = rows[1:40, ]
  )
  expect_estimates_twins(
    exact_fit(count ~ size + near + offset(log(exposure)), rows),
    target = "(Intercept)"
  )
  expect_estimates_twins(
    exact_fit(sick ~ size + kind, rows, group = site),
    target = rows[1, ]
  )
})

test_that("so they are for sparse rows", {
  skip_if_not_installed("Matrix")
  rows <- collinear_rows()
  x <- as_compressed(as.matrix(rows[c("size", "near")]) * (rows$weight > 2))
  expect_estimates_twins(
    exact_fit(x, rows$sick),
    target = x[3, , drop = FALSE],
    test = list(x = x[1:40, ], y = rows$sick[1:40])
  )
})
