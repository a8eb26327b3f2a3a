looped_vcov <- function(count, coefficients) {
  cov(t(plain_loop(count, coefficients, replicates = 5)))
}

our_vcov <- function(fit, ...) vcov(fit, replicates = 5, seed = 1, ...)

test_that("vcov() is the covariance of a plain loop's coefficients", {
  rows <- fit_frame(60)
  calls <- list(
    function(rows, seed) sgd_fit(sick ~ size + kind, rows, seed = seed),
    function(rows, seed) {
      quick_fit(grade ~ size, rows, weights = weight, seed = seed)
    }
  )
  for (fit_to in calls) {
    fit <- fit_to(rows, 1)
    looped <- looped_vcov(60, \(at, seed) c(coef(fit_to(rows[at, ], seed))))
    names <- names(flat_coefficients(coef(fit)))
    expect_equal(our_vcov(fit), `dimnames<-`(looped, list(names, names)))
  }
})

test_that("terms keep the fit's bases", {
  rows <- fit_frame(60)
  basis <- splines::ns(rows$size, 3)[, 1:3]
  looped <- looped_vcov(60, function(at, seed) {
    coef(quick_fit(basis[at, ], rows$amount[at], seed = seed))
  })
  fit <- quick_fit(amount ~ splines::ns(size, 3), rows)
  expect_equal(unname(our_vcov(fit)), looped)
})

test_that("a converged fit's covariance is the sandwich, by group", {
  rows <- fit_frame(150)[rep(1:150, 3), ]
  rows$site <- rep(1:150, 3)
  model <- lm(count ~ size, rows)
  bread <- summary(model)$cov.unscaled
  scores <- rowsum(model.matrix(model) * residuals(model), rows$site)
  expected <- bread %*% crossprod(scores) %*% bread
  fit <- quick_fit(
    count ~ size, rows,
    loss = "squared", group = site, epochs = 10, step_size = 1,
    control = sgd_control(Inf)
  )
  # A standard error from 800 models is uncertain by 1 / sqrt(1600) = 2.5%.
  found <- vcov(fit, replicates = 800)
  expect_lt(max(abs(sqrt(diag(found) / diag(expected)) - 1)), 0.1)
})

test_that("a constant column has NA, or is left out", {
  rows <- cbind(fit_frame(), one = 1)
  fit <- suppressMessages(quick_fit(amount ~ one + size, rows))
  whole <- our_vcov(fit)
  expect_identical(is.na(unname(diag(whole))), c(FALSE, TRUE, FALSE))
  expect_identical(our_vcov(fit, complete = FALSE), whole[-2, -2])
  expect_refusal(vcov(fit, replicates = 1), "replicates", "argument")
})

test_that("a matrix that would take gigabytes is refused at once", {
  skip_if_not_installed("Matrix")
  x <- Matrix::sparseMatrix(1:40, rep(1:4, 10), x = 1, dims = c(40, 20000))
  fit <- suppressMessages(quick_fit(x, sin(1:40)))
  expect_refusal(vcov(fit), "20,001.*complete = FALSE", "limit")
  expect_identical(dim(our_vcov(fit, complete = FALSE)), c(5L, 5L))
})
