test_that("parts are recycled, joined and given a common type", {
  parts <- list(
    list(flag = NA, count = 1:3, size = 1L, label = "a"),
    list(flag = c(TRUE, FALSE), count = 7L, size = c(0.5, NaN), label = NA),
    list(flag = TRUE, count = NA, size = Inf, label = letters[1:4])
  )
  written <- data.frame(
    flag = c(NA, NA, NA, TRUE, FALSE, rep(TRUE, 4)),
    count = c(1:3, 7L, 7L, rep(NA, 4)),
    size = c(1, 1, 1, 0.5, NaN, rep(Inf, 4)),
    label = c("a", "a", "a", NA, NA, letters[1:4])
  )
  expect_identical(bind_parts(parts, names(written)), written)
})
