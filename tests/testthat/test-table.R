test_that("a sparse table reads as its dense copy", {
  skip_if_not_installed("Matrix")
  stored <- rbind(1, c(0, 2, 0, 0, 5), 0, c(3, 0, 0, -1, 0))
  shift <- c(0, 0.5, -2, 0.25)
  w <- cbind(1:4, c(2, 0, -1, 3))
  v <- cbind(5:1, sin(1:5))
  sparse <- Matrix::Matrix(stored, sparse = TRUE)
  cases <- list(
    list(table = list(x = stored - shift), x = stored - shift),
    list(table = list(x = sparse, shift = shift), x = stored - shift),
    list(table = list(x = sparse), x = stored)
  )
  for (case in cases) {
    table <- case$table
    x <- case$x
    expect_equal(unname(dense_rows(table_rows(table, 5:2), 2:3)), x[, 4:3])
    expect_equal(row_squares(table), colSums(x^2))
    expect_equal(unname(table_products(table, w)), t(x) %*% w)
    expect_equal(unname(table_products(table, w[, 2])), t(x) %*% w[, 2])
    expect_equal(unname(table_sums(table, v)), x %*% v)
    expect_equal(unname(table_sums(table, v[, 2])), x %*% v[, 2])
  }
})

test_that("an example is a group, or else a row", {
  table <- list(x = rbind(1:6), y = 6:1, weights = c(1, 1, 2, 1, 1, 0.5))
  expect_identical(example_count(table), 6L)
  expect_equal(example_means(table, 1:6), table$weights * 1:6)

  table$group_ends <- c(2L, 3L, 6L)
  expect_identical(example_count(table), 3L)
  expect_identical(row_examples(table), c(1L, 1L, 2L, 3L, 3L, 3L))
  expect_equal(example_means(table, 1:6), c(1.5, 6, 4))
  expect_equal(sum(row_shares(table) * 1:6), mean(c(1.5, 6, 4)))
  part <- table_examples(table, c(3, 1))
  expect_identical(c(part$x), c(4:6, 1:2))
  expect_identical(part$group_ends, c(3L, 5L))
})

test_that("a dense matrix is summarised and encoded as R would", {
  withr::local_seed(1)
  rows <- sample(40, 30)
  doubles <- matrix(stats::rnorm(120, 1e6), 40)
  for (x in list(doubles, doubles > 1e6, matrix(sample(120), 40))) {
    design <- list(x = x, at = rows)
    features <- learn_features(design, NULL, TRUE, TRUE, NULL)
    expect_equal(unname(features$center), c(0, colMeans(x[rows, ])))
    expect_equal(unname(features$scale), c(1, apply(x[rows, ], 2, stats::sd)))
    table <- encode_design(
      c(features, intercept = TRUE), design, list(x = x, at = 1)
    )
    raw <- rbind(1, t(x[c(rows, 1), ]))
    expected <- (raw - features$center) / features$scale
    expect_identical(unname(table$x), expected)
    expect_equal(row_squares(table), colSums(expected^2))
    expect_equal(unname(column_squares(table)), rowSums(expected^2))
  }
  expect_error(summarise_columns(doubles, 41, TRUE), "invalid `rows`")
  expect_error(summarise_columns(matrix("a"), 1, TRUE), "invalid `x`")
})
