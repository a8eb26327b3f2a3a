test_that("merged blocks give the mean and error of the whole", {
  values <- rbind(sin(1:130), (1:130)^2)
  blocks <- lapply(split(1:130, 0:129 %/% 50), function(columns) {
    new_moments(values[, columns])
  })
  moments <- Reduce(merge_moments, blocks)
  expect_equal(moments$mean, rowMeans(values))
  expect_equal(standard_errors(moments), apply(values, 1, sd) / sqrt(130))
})

test_that("errors survive values whose squares overflow or underflow", {
  moments <- new_moments(outer(c(1e300, 1e-300), 1:3))
  expect_equal(standard_errors(moments) / c(1e300, 1e-300), rep(3^-0.5, 2))
})
