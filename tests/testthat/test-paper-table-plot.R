table_at <- function(a, ...) {
  stability_table(..., a = a, replicates = 40, seed = 1)
}
table_1 <- table_at(0.5)

# The points of the figure. Places 7 and 8 are the paper's upper bounds.
points_of <- function(x) table_figure(upgrade_frame(x), NULL)$points
verdicts_of <- function(x) {
  points <- points_of(x)
  points$text[!duplicated(points$panel)]
}

test_that("points lie within what holds, and beyond what fails", {
  for (table in list(table_1, table_at(1))) {
    points <- points_of(table)
    excess <- with(points, (estimate - bound) / std_error)
    excess[points$side == "lower"] <- -excess[points$side == "lower"]
    expect_gt(min(excess[points$panel %in% 7:8]), 5)
    expect_lt(max(excess[points$panel == 10]), 4)
    expect_lt(max(excess[!points$panel %in% c(7, 8, 10)]), 0)
    expect_identical(
      points$outcome[!duplicated(points$panel)],
      rep(c("holds", "fails", "holds"), c(4, 2, 4))
    )
  }
  expect_identical(verdicts_of(table_1)[c(5, 8)], c("FAILS", "HOLDS, exactly"))
})

test_that("each line has its constant, and each panel says how T grows", {
  points <- points_of(table_1)
  last <- points[!duplicated(points$panel, fromLast = TRUE), ]
  any_loss <- 9 * (0.5 * 40)^(2 / 3)
  expect_equal((last$n * last$bound)[1:9], c(
    2 * 1.5^2, 2 * (1 + sqrt(2))^2 * 800, any_loss, 4 * any_loss, 2 * sqrt(20),
    16 * 1.01^2 / 80 * (801 / 800)^40, 1 / 16, 400, sqrt(20) / 6
  ))
  expect_identical(
    last$tried[c(1, 4, 6)],
    c("quadratic, T = 20 n", "box, T = 2 n", "cosine, T = n + 1")
  )
  expect_identical(
    describe_growth(list(n = c(10, 30), step = c(50, 90))), "T = 50 to 90"
  )
})

test_that("the cosine loss meets the hypotheses of both printed versions", {
  bounds <- stability_bounds(
    problem_cosine(80, 0.5),
    n = 800, steps = 801, record = 801, measures = "average_stability"
  )
  theorems <- c("zhang2021_theorem_8", "zhang2022_theorem_6")
  bounds <- bounds[bounds$bound %in% theorems, ]
  expect_identical(bounds$applies, c(TRUE, TRUE))
  point <- subset(points_of(table_1), panel == 8 & n == 800)
  expect_gt(point$estimate - 5 * point$std_error, max(bounds$value))
})

test_that("the delayed box is between its bound and its linear limit", {
  point <- subset(points_of(table_1), panel == 12 & n == 800)
  m <- which.max(delayed_box_gaps(0.5, 800, 1600))
  linear <- (prod(1 + 0.5 / (m + 1:1600)) - 1) / 800
  expect_lt(abs(point$estimate - linear), 4 * point$std_error)
  expect_true(point$bound < linear && point$bound > 0.85 * linear)
})

test_that("a verdict follows the points, and says if they do not show it", {
  gentle <- table_at(0.01, n = c(10, 20), steps = c(20, 40))
  expect_identical(verdicts_of(gentle)[[5]], "FAILS at larger n")
  expect_identical(sum(startsWith(verdicts_of(gentle), "HOLDS")), 8L)

  attr(table_1, "cells")$estimate <- 100 * attr(table_1, "cells")$estimate
  expect_identical(verdicts_of(table_1)[[1]], "FAILS")
})

test_that("the plot draws those points, and shades what each bound allows", {
  skip_if_not_installed("ggplot2")
  plot <- ggplot2::autoplot(table_1)
  expect_match(plot$labels$title, "a = 0.5")
  layers <- ggplot2::ggplot_build(plot)$data
  is_point <- vapply(plot$layers, \(l) inherits(l$geom, "GeomPoint"), NA)
  points <- points_of(table_1)
  expect_equal(10^layers[is_point][[1]]$y, points$n * points$estimate)
  shading <- layers[[length(layers) - 2]]
  expect_identical(shading$ymax > shading$ymin, shading$PANEL %in% 9:12)
})

test_that("it draws without a warning: whole, in part, or as saved before", {
  skip_on_cran()
  skip_if_not_installed("ggplot2")
  withr::local_pdf(NULL)
  expect_silent(plot(table_1))
  expect_silent(plot(table_1[8:10, ]))
  for (release in c("release-0.1.0.rds", "release-0.2.0.rds")) {
    saved <- readRDS(test_path("fixtures", release))$values$table
    expect_silent(plot(saved))
  }
  expect_refusal(plot(table_1[1:3]), "lacks", "result")
  expect_refusal(plot(rbind(table_1, table_1)), "each once", "result")
})
