skip_if_not_installed("ggplot2")

small_table <- stability_table(
  n = c(5, 10), steps = c(20, 40), replicates = 50, seed = 1
)

test_that("the plot shows each claimed, fitted and limiting exponent", {
  points <- ggplot2::layer_data(ggplot2::autoplot(small_table), 2)
  columns <- grep("^(claimed|fitted|limit)_", names(small_table))
  expect_equal(sort(points$x), sort(unname(unlist(small_table[columns]))))
})

test_that("it draws without a warning, whole or in part", {
  withr::local_pdf(NULL)
  expect_silent(plot(small_table))
  expect_silent(plot(small_table[8:10, ]))
  expect_error(plot(small_table[1:3]), class = "sgdstability_error_result")
})
