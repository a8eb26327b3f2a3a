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
held <- function() bind_parts(parts, names(written), most_written = 0)

test_that("columns held as pieces read as ordinary ones, in any order", {
  expect_identical(bind_parts(parts, names(written)), written)
  expect_identical(held(), written)
  rows <- c(9, 1, 4, 3, 6, 5, NA, 12)
  expect_identical(held()[rows, ], written[rows, ])
  expect_identical(held()$size * 2, written$size * 2)
  saved <- serialize(held(), NULL)
  expect_length(grepRaw("sgdstability", saved), 0)
  expect_identical(unserialize(saved), written)
})

test_that("changing such a column changes no copy of it, and no piece", {
  changed <- original <- held()
  expected <- written
  changed[4, ] <- expected[4, ] <- list(FALSE, 0L, -1, "z")
  expect_identical(changed, expected)
  expect_identical(original, written)

  label <- held()$label
  label[[2]] <- "b"
  expect_identical(label[1:3], c("a", "b", "a"))
  expect_identical(held(), written)
})

test_that("pieces that do not fit together are refused", {
  expect_error(.Call(ffi_column, list(1, "a"), c(1, 2)), "pieces")
  expect_error(.Call(ffi_column, list(numeric()), 1), "pieces")
  expect_error(.Call(ffi_column, list(list(1)), 1), "pieces")
  expect_error(.Call(ffi_column, list(1, 2), c(2, NaN)), "ends")
})
