skip_if_not_installed("ggplot2")
skip_if_not_installed("withr")

drawn <- function(bounds, ...) {
  withr::local_pdf(NULL)
  testthat::expect_silent(plot(bounds, ...))
}

# What all the layers of one `geom` draw.
marks_of <- function(plot, geom) {
  is_it <- vapply(plot$layers, function(layer) inherits(layer$geom, geom), NA)
  layers <- Filter(nrow, ggplot2::ggplot_build(plot)$data[is_it])
  columns <- Reduce(intersect, lapply(layers, names))
  do.call(rbind, lapply(layers, `[`, columns))
}

test_that("the bounds that apply are drawn, with the exact value", {
  bounds <- stability_bounds("worst_case", sampling = "permutation")
  plot <- drawn(bounds)
  lines <- marks_of(plot, "GeomPath")
  is_exact <- lines$colour == "black"
  expect_equal(sort(10^lines$y[!is_exact]), sort(bounds$value[bounds$applies]))
  expect_setequal(lines$linetype[!is_exact], c("42", "22"))
  crosses <- marks_of(plot, "GeomPoint")
  violated <- bounds$value[bounds$verdict %in% "violated"]
  is_violation <- signif(10^crosses$y) %in% signif(violated)
  expect_true(nrow(crosses) > 3 && all(is_violation))
  expected <- bounds$exact[bounds$bound == "recursion"]
  expect_equal(sort(10^lines$y[is_exact]), sort(expected))
})

test_that("a panel is named by every setting that differs", {
  both <- rbind(
    stability_bounds("convex", n = 4, steps = 9),
    stability_bounds("convex", n = 8, steps = 9, step_size = 0.1)
  )
  expect_identical(
    levels(ggplot2::ggplot_build(drawn(both))$layout$layout$panel),
    c("n = 4\nstep_size = 0.5", "n = 8\nstep_size = 0.1")
  )
})

test_that("estimates are drawn for the measures asked for, bound or no bound", {
  result <- sgd_stability(am ~ wt, mtcars, loss = loss_network(2), seed = 1)
  plot <- drawn(stability_bounds(result), measures = "divergence")
  expect_equal(
    10^marks_of(plot, "GeomPoint")$y,
    result$estimate[result$measure == "divergence"]
  )
  expect_match(plot$labels$caption, "No bound applies")
})

test_that("a large grid shows four settings, and says so", {
  plot <- drawn(stability_bounds("convex", n = 2:7, steps = 9, record = 9))
  expect_length(unique(marks_of(plot, "GeomPoint")$PANEL), 8)
  expect_match(plot$labels$caption, "first 4 of 6\\s+settings")
})

test_that("what cannot be drawn is refused", {
  bounds <- stability_bounds("convex", steps = 5)
  expect_refusal(plot(bounds[0, ]), "no rows", "result")
  expect_refusal(plot(bounds["value"]), "lacks", "result")
  expect_refusal(plot(bounds, measures = "x"), "measures", "argument")
  none <- stability_bounds(problem_gaussian(loss = loss_network()))
  expect_refusal(plot(none), "nothing to draw", "result")
})

test_that("by default a measure that has no bound gets no panel", {
  result <- sgd_stability(am ~ wt, mtcars, loss = loss_network(2), seed = 1)
  mine <- list(mine = ~ divergence <= step_sum)
  plot <- drawn(stability_bounds(result, conjectures = mine))
  expect_identical(nrow(ggplot2::ggplot_build(plot)$layout$layout), 1L)
})
