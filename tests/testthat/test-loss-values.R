test_that("a head's values and derivatives are those of plain R", {
  withr::local_seed(1)
  heads <- c(reference_heads, list(poisson = list(
    value = function(m, y) poisson()$dev.resids(y, exp(m), 1) / 2,
    slope = function(m, y) exp(m) - y
  )))
  losses <- c(
    lapply(rlang::set_names(names(heads)), bind_loss, "classes", 35, NULL),
    logistic = list(loss_custom(~ log1p(exp(-y * margin))))
  )
  for (i in seq_along(losses)) {
    loss <- losses[[i]]
    head <- heads[[names(losses)[[i]]]]
    size <- loss$outputs
    outputs <- matrix(rnorm(37 * size, sd = 2), 37)
    is_signed <- loss$response %in% c("binary", "any")
    y <- sample(if (is_signed) c(-1, 1) else 0:34, 37, replace = TRUE)
    by_row <- function(f, m) t(sapply(1:37, \(row) f(m[row, ], y[[row]])))
    expect_equal(row_losses(loss, outputs, y), c(by_row(head$value, outputs)))
    slopes <- drop(by_row(head$slope, outputs))
    expect_equal(row_slopes(loss, outputs, y), slopes)
    if (loss$head == "hinge") {
      expect_null(row_curvatures(loss, outputs, y))
      next
    }
    differences <- vapply(seq_len(size), function(k) {
      step <- 1e-5 * (col(outputs) == k)
      c(by_row(head$slope, outputs + step) - by_row(head$slope, outputs - step))
    }, c(outputs)) / 2e-5
    curvatures <- row_curvatures(loss, outputs, y)
    expect_equal(c(curvatures), c(differences), tolerance = 1e-6)
  }
})

test_that("missing and extreme outputs keep their meaning", {
  logistic <- as_loss("logistic", NULL)
  losses <- row_losses(logistic, c(-1e300, -Inf, Inf, NA), rep(1, 4))
  expect_equal(losses[1:3], c(1e300, Inf, 0))
  expect_true(is.na(losses[[4]]))
  expect_identical(row_losses(logistic, numeric(), numeric()), numeric())
})
