least_singular_square <- function(x, rank = min(dim(x))) {
  svd(x)$d[[rank]]^2 / nrow(x)
}

normal_matrix <- function(n, d) {
  withr::with_seed(n + d, matrix(rnorm(n * d), n, d))
}

test_that("it agrees with svd() on tall, square and wide matrices", {
  shapes <- list(c(200, 5), c(40, 40), c(7, 150), c(130, 70), c(1, 4), c(4, 1))
  for (shape in shapes) {
    x <- normal_matrix(shape[[1]], shape[[2]])
    expect_equal(rayleigh_quotient(x), least_singular_square(x))
  }
})

test_that("it passes over the null space of rank-deficient data", {
  x <- normal_matrix(30, 3)
  collinear <- cbind(x, 2 * x[, 1], x[, 2] - x[, 3], 0)
  expect_equal(
    rayleigh_quotient(collinear), least_singular_square(collinear, 3)
  )
  repeated <- normal_matrix(3, 20)[c(1:3, 1:2), ]
  expect_equal(rayleigh_quotient(repeated), least_singular_square(repeated, 3))
  expect_identical(rayleigh_quotient(matrix(0, 3, 2)), 0)
})

test_that("columns that are orthogonal, or all but, agree with svd()", {
  for (overlap in c(0, 1e-160, 1e-29, 1e-8)) {
    x <- diag(c(3, 1, 2, 5))
    x[1:2, 4] <- overlap
    expect_equal(rayleigh_quotient(x), least_singular_square(x))
  }
})

test_that("the tolerance is the documented one", {
  expect_equal(rayleigh_quotient(diag(c(1, 6e-7))) / 6e-7^2, 1 / 2)
  x <- cbind(big = c(1, 0), small = c(0, 4e-7))
  expect_warning(
    xi <- rayleigh_quotient(x), "small",
    class = "sgdstability_warning_data"
  )
  expect_equal(xi, 1 / 2)
})

test_that("a matrix is used as given, however it is stored", {
  x <- cbind(a = 1:6, b = c(0L, 0L, 1L, 0L, 4L, 0L))
  expected <- least_singular_square(x)
  expect_equal(rayleigh_quotient(x), expected)
  expect_equal(rayleigh_quotient(as.data.frame(x)), expected)
  expect_equal(rayleigh_quotient(x > 0), least_singular_square((x > 0) + 0))
  expect_equal(rayleigh_quotient(1:6), mean((1:6)^2))
  skip_if_not_installed("Matrix")
  expect_equal(rayleigh_quotient(Matrix::Matrix(x, sparse = TRUE)), expected)
})

test_that("a problem gives the matrix that SGD sees", {
  own_rows <- cbind(c(1, 0, 0, 2), c(0, 1, -1, 1))
  problems <- list(
    problem_convex(), problem_gaussian(d = 4),
    problem_quadratic(diag(2) + 1, own_rows, 1:4, 1, c(5, 5)),
    problem_data(mpg ~ wt + hp, mtcars, row = 2, replacement = mtcars[20, ])
  )
  for (problem in problems) {
    expect_equal(
      rayleigh_quotient(problem, seed = 3),
      least_singular_square(twin_datasets(problem, seed = 3)$x)
    )
  }
  expect_equal(rayleigh_quotient("convex", n = 50), 1 / 50)
  expect_equal(
    rayleigh_quotient(mpg ~ wt + hp, mtcars),
    least_singular_square(cbind(1, scale(mtcars[c("wt", "hp")])))
  )
})

test_that("fixed rows leave R's generator alone", {
  withr::local_seed(1)
  before <- .Random.seed
  rayleigh_quotient(mpg ~ wt, mtcars)
  rayleigh_quotient(diag(2))
  expect_identical(.Random.seed, before)
})

test_that("bad input is refused", {
  expect_snapshot(error = TRUE, {
    rayleigh_quotient(iris)
    rayleigh_quotient(airquality)
    rayleigh_quotient(diag(2), n = 2)
    rayleigh_quotient(diag(2) * 1e200)
  })
  for (x in list(NULL, list(1), sum, matrix(0, 0, 2), array(1, c(2, 2, 2)))) {
    expect_error(rayleigh_quotient(x), class = "sgdstability_error_argument")
  }
  expect_error(
    rayleigh_quotient(problem_gaussian(d = 1001), n = 1001),
    class = "sgdstability_error_limit"
  )
})

test_that("a sparse matrix that is too large is refused unexpanded", {
  skip_if_not_installed("Matrix")
  for (dims in list(c(1e5, 1e5), c(1e7, 1e3))) {
    x <- Matrix::sparseMatrix(1, 1, x = 1, dims = dims)
    expect_error(rayleigh_quotient(x), class = "sgdstability_error_limit")
  }
})
