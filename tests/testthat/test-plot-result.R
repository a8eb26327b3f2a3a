skip_if_not_installed("ggplot2")

# Draws the plot, silently, and returns it with the data of its layers.
drawn <- function(x, ...) {
  grDevices::pdf(NULL)
  on.exit(grDevices::dev.off())
  plot <- testthat::expect_silent(plot(x, ...))
  layers <- ggplot2::ggplot_build(plot)$data
  geoms <- vapply(plot$layers, function(layer) class(layer$geom)[[1]], "")
  list(
    points = layers[[match("GeomPoint", geoms)]], layers = layers,
    top = max(unlist(lapply(layers, `[[`, "y"))),
    caption = gsub("\n", " ", plot$labels$caption)
  )
}

losses <- c("divergence", "stability", "generalization_gap", "test_loss")

test_that("curves show the estimates and intervals against steps or n", {
  result <- made_result(sizes = c(100, 200), measures = "divergence")
  plot <- drawn(result)
  expect_equal(10^plot$points$x, result$step)
  expect_equal(10^plot$points$y, result$estimate)
  expect_equal(10^plot$layers[[1]]$ymax, result$conf_high)
  expect_length(unique(plot$points$colour), 2)

  points <- drawn(result, against = "n", log = "")$points
  expect_equal(points$x, c(100, 200))
  expect_equal(points$y, 4^7 / c(100, 200))
  expect_equal(10^drawn(result[result$step == 4, ])$points$x, c(100, 200))
  expect_s3_class(ggplot2::autoplot(result), "ggplot")
})

test_that("theory is drawn unless it would flatten the estimates", {
  top <- log10(4^7 / 100)
  expect_equal(drawn(made_result(exact = 100 * estimate))$top, top + 2)
  expect_equal(drawn(made_result(upper_bound = 10 * estimate))$top, top + 1)
  loose <- made_result(upper_bound = 1e4 * estimate)
  expect_equal(drawn(loose)$top, top)
  expect_match(drawn(loose)$caption, "10,000 times")
  expect_equal(drawn(loose, bounds = TRUE)$top, top + 4)
  expect_equal(drawn(made_result(upper_bound = 200), bounds = FALSE)$top, top)
})

test_that("what an axis cannot show is left out, and said", {
  zeros <- drawn(made_result(estimate = estimate * (step > 1), conf_low = 0))
  expect_identical(nrow(zeros$points), 14L)
  expect_match(zeros$caption, "not positive")
  blown <- made_result(step_size = 9, estimate = 1e99, blew_up = TRUE)
  both <- drawn(rbind(made_result(), blown))
  expect_lt(both$top, 3)
  expect_match(both$caption, "blew up: step_size = 9")
  flat <- made_result(estimate = 0, conf_low = 0, conf_high = 0)
  expect_equal(drawn(flat)$top, 0)
  single <- made_result(steps = 1, conf_low = NA, conf_high = NA, exact = 1)
  expect_match(drawn(single)$caption, "no intervals")
})

test_that("each type shows its measures", {
  result <- made_result(
    sizes = c(100, 200), measures = losses,
    estimate = ifelse(measure == "test_loss", 1 / epoch, epoch)
  )
  expect_length(unique(drawn(result, "training")$points$PANEL), 3)
  gap <- drawn(result[result$n == 100, ], "gap")$points
  expect_length(unique(gap$PANEL), 1)
  expect_length(unique(gap$colour), 2)
  tradeoff <- drawn(result, "tradeoff")
  expect_equal(tradeoff$points$y, 1 / tradeoff$points$x)
  expect_match(tradeoff$caption, "lowest test loss \\(n = 100, epoch = 164")
})

test_that("a plot that cannot be drawn is refused", {
  result <- made_result()
  expect_refusal(plot(result, "tradeoff"), "test_loss", "result")
  expect_refusal(plot(result[0, ]), "no rows", "result")
  expect_refusal(plot(result["step"]), "lacks", "result")
  expect_refusal(plot(made_result(estimate = Inf)), "finite", "result")
  expect_refusal(plot(made_result(estimate = 0), log = "y"), "log", "result")
  expect_refusal(plot(result, measures = "test_loss"), "`measures`", "argument")
  expect_refusal(plot(result, agianst = "n"), "agianst", "argument")
  expect_refusal(
    plot(made_result(measures = losses), "tradeoff", against = "n"),
    "`against`", "argument"
  )
})

test_that("the influence plot names the top rows, apart from each other", {
  influence <- made_influence(c(5, 1, 5.01, 5.02, Inf))
  expect_equal(drawn(influence)$points$y, c(5, 1, 5.01, 5.02))
  axis <- ggplot2::autoplot(influence, top = 3)$scales$get_scales("y")
  expect_identical(axis$secondary.axis$labels, paste("{car}", c(4, 3, 1)))
  expect_equal(spread_labels(c(9, 5, 5, 5, 1), 1), c(9, 6, 5, 4, 1))
  expect_identical(nrow(drawn(influence[1, ])$points), 1L)
  expect_identical(nrow(drawn(influence, top = 0)$points), 4L)
  expect_identical(nrow(drawn(made_influence(c(0, 0)))$points), 2L)
})

test_that("axis labels are plain numbers, or short", {
  expect_identical(format_breaks(c(0, 0.001, 1e4)), c("0", "0.001", "10,000"))
  expect_identical(format_breaks(c(1, 2.5e9, 1e-8)), c("1e0", "2.5e9", "1e-8"))
})
