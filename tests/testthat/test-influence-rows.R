tallies <- data.frame(
  dose = 1:4, dead = c(0, 2, 0, 3), alive = c(3, 1, 0, 2),
  row.names = letters[1:4]
)
written <- data.frame(
  dose = rep(c(1, 2, 2, 4, 4), c(3, 2, 1, 3, 2)),
  died = rep(c(0, 1, 0, 1, 0), c(3, 2, 1, 3, 2))
)
skip_rows <- function(...) suppressMessages(row_influence(..., seed = 1))

test_that("a row with counts has one line, for one of its examples", {
  long <- skip_rows(died ~ dose, written, target = "dose")
  first <- c(1, 4, 6, 7, 10)
  counted <- skip_rows(
    died ~ dose, cbind(written[first, ], k = c(3, 2, 1, 3, 2)),
    counts = k, target = "dose"
  )
  paired <- skip_rows(cbind(dead, alive) ~ dose, tallies, target = "dose")
  for (name in c("divergence", "loss_change", "loss", "target_change")) {
    expect_equal(counted[[name]], long[[name]][first])
    expect_equal(paired[[name]], long[[name]][first])
  }
  expect_equal(counted$row, 1:5)
  expect_named(counted, c(influence_names, target_names))
  expect_named(paired, c(influence_names, target_names, "outcome"))
  expect_equal(paired$row, c(1, 2, 2, 4, 4))
  expect_identical(
    paired$outcome, ifelse(written$died[first] == 1, "success", "failure")
  )
  expect_output(print(paired), "5 outcomes.*outcome.*one example of the row")
  skip_if_not_installed("ggplot2")
  axis <- ggplot2::autoplot(paired)$scales$get_scales("y")$secondary.axis
  expect_setequal(axis$labels, paste(paired$row_name, paired$outcome))
})

test_that("`rows` brings each outcome of the rows that it names", {
  chosen <- function(rows) {
    skip_rows(cbind(dead, alive) ~ dose, tallies, rows = rows)$row
  }
  expect_equal(chosen(c(4, 1, 4)), c(4, 4, 1))
  expect_equal(chosen("b"), c(2, 2))
  expect_equal(chosen(c(FALSE, TRUE, TRUE, TRUE)), c(2, 2, 4, 4))
  expect_refusal(chosen(3), "complete rows", "argument")
})

test_that("the limit on rows counts lines, not examples", {
  result <- skip_rows(
    alive ~ dose, tallies,
    counts = rep(6000, 4), epochs = 1, replicates = 2, method = "twins"
  )
  expect_equal(result$row, 1:4)
})
