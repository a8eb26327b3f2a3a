# Four steps of one setting. The least loss is at the third, the second is
# within a standard error of it, and stability worsens with the steps.
path <- function(..., losses = c(5, 3.05, 3, 4)) {
  made_result(
    steps = 100 * 1:4, measures = c("stability", "test_loss"),
    estimate = c(1:4 / 10, losses), std_error = rep(c(0.01, 0.1), each = 4), ...
  )
}

test_that("the rules take the least loss, or the most stable near it", {
  best <- best_setting(path())
  expect_named(best, c(setting_names, "step", "epoch", choice_names))
  expect_equal(
    unlist(best[c("step", "epoch", choice_names)], use.names = FALSE),
    c(200, 2, 3.05, 0.2, 0.1, 0.01)
  )
  expect_identical(best_setting(path(), rule = "min")$step, 300)
  expect_identical(best_setting(path(losses = c(5, 3.11, 3, 4)))$step, 300)
  expect_identical(best_setting(path(std_error = NA_real_))$step, 300)
})

test_that("any grid is searched, in any order, and keeps the user's labels", {
  both <- rbind(path(), path(losses = c(2, 2, 1, 2)))
  both$site <- rep(c("north", "south"), each = 8)
  best <- best_setting(both[c(16:9, 1:8), ])
  expect_identical(best$site, "south")
  expect_identical(best$stability, 0.3)
  expect_identical(best_setting(subset(both, site == "north"))$step, 200)
})

test_that("steps at which SGD blew up are passed over", {
  expect_identical(best_setting(path(blew_up = step > 100))$step, 100)
  expect_identical(best_setting(path(losses = c(NaN, Inf, -Inf, 9)))$step, 400)
  expect_refusal(best_setting(path(blew_up = TRUE)), "step_size", "result")
})

test_that("what cannot be chosen from is refused", {
  losses <- subset(path(), measure == "test_loss")
  expect_refusal(best_setting(losses), "stability", "result")
  expect_identical(best_setting(losses, rule = "min")$stability, NA_real_)
  expect_refusal(best_setting(made_result()), "test_loss", "result")
  expect_refusal(best_setting(path(), rule = "max"), "`rule`", "argument")
  expect_refusal(best_setting(path(), "min"), "named", "argument")
  expect_refusal(best_setting(3), "`x`", "argument")
  expect_refusal(best_setting(mtcars), "lacks", "result")
})

test_that("the trade-off plot rings the same row", {
  skip_if_not_installed("ggplot2")
  for (result in list(path(), path(epoch = step / 300))) {
    plot <- ggplot2::autoplot(result, "tradeoff")
    ring <- ggplot2::layer_data(plot, length(plot$layers))
    expect_equal(c(ring$x, ring$y), c(0.2, 3.05))
  }
})
