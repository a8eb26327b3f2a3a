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
  skip_on_cran()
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
  skip_on_cran()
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
  skip_on_cran()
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
    estimate = ifelse(measure == "test_loss", 1 / epoch, epoch),
    std_error = 0
  )
  expect_length(unique(drawn(result, "training")$points$PANEL), 3)
  gap <- drawn(result[result$n == 100, ], "gap")$points
  expect_length(unique(gap$PANEL), 1)
  expect_length(unique(gap$colour), 2)
  tradeoff <- drawn(result, "tradeoff")
  expect_equal(tradeoff$points$y, 1 / tradeoff$points$x)
  expect_match(tradeoff$caption, "lowest test loss \\(n = 100, epoch = 164")
})

test_that("colour can stand for any column", {
  skip_on_cran()
  result <- made_result(sizes = c(100, 200), measures = losses, exact = epoch)
  result$run <- ifelse(result$n == 100, "{small}", "large")
  result$late <- result$step > 100
  result$root <- sqrt(result$estimate)
  colours <- function(name, ...) drawn(result, colour = name, ...)$points$colour
  shown <- result[result$measure %in% c("divergence", "stability"), ]
  shown <- shown[order(shown$measure), ]
  for (name in c("run", "late", "twins")) {
    found <- colours(name)
    expect_identical(match(found, found), match(shown[[name]], shown[[name]]))
  }
  expect_gt(length(unique(colours("root"))), 6)
  expect_length(unique(colours("late", type = "tradeoff")), 2)
  expect_refusal(plot(result, colour = "site"), "`colour`", "argument")
})

test_that("a column that names whole runs tells them apart, in any order", {
  both <- rbind(made_result(), made_result(estimate = 1 / estimate))
  both$site <- rep(c("north", "south"), each = 16)
  both$large <- both$estimate > 1
  rows <- result_rows(both[order(both$estimate), ], NULL)
  expect_identical(column_title(distinguishing_names(rows)), "site")
  expect_true(is_constant_in(rows, "setting", "added:site"))

  both$step_size[both$site == "south"] <- 0.1
  scale <- ggplot2::autoplot(both)$scales$get_scales("colour")
  expect_identical(scale$name, "site")
})

test_that("optimizers get the colours, and batch sizes the panels", {
  results <- Map(
    function(name, m, size) {
      made_result(optimizer = name, momentum = m, batch_size = size)
    },
    c("sgd", "sgd", "nesterov", "adam"), c(0, 0.9, 0.9, 0), rep(1:2, each = 4)
  )
  plot <- ggplot2::autoplot(do.call(rbind, unname(results)))
  expect_setequal(
    levels(plot$data$series),
    c("sgd", "sgd, momentum = 0.9", "nesterov, momentum = 0.9", "adam")
  )
  expect_identical(levels(plot$data$panel), paste("batch_size =", 1:2))
  expect_identical(plot$labels$x, "Epochs")
})

test_that("many optimizers keep the colours and a legend, and n the panels", {
  for (count in c(5, 12)) {
    results <- Map(function(name, m) {
      # As default steps do, these follow the momentum and n.
      made_result(
        sizes = c(20, 40, 80), optimizer = name, momentum = m,
        step_size = (1 - m) / n
      )
    }, rep(c("nesterov", "sgd"), c(2, count - 2)), c(1:2, 1:(count - 2)) / 20)
    result <- do.call(rbind, unname(results))
    plot <- ggplot2::autoplot(result)
    expect_identical(levels(plot$data$panel), paste("n =", c(20, 40, 80)))
    expect_length(unique(drawn(result)$points$colour), count)
    expect_s3_class(plot$scales$get_scales("colour")$guide, "legend")
    labels <- levels(ggplot2::autoplot(result, against = "n")$data$series)
    expect_length(grep("momentum", labels), count)
  }
})

test_that("results that differ in two settings are labelled by both", {
  both <- rbind(made_result(), made_result(sizes = 200, step_size = 0.1))
  expect_identical(
    levels(ggplot2::autoplot(both)$data$series),
    c("step_size = 0.1, n = 200", "step_size = 0.5, n = 100")
  )
})

test_that("an interval with no upper end runs off its panel", {
  result <- made_result(
    measures = losses, conf_high = ifelse(step > 100, Inf, conf_high)
  )
  for (rows in list(result, result[result$step == 4^7, ])) {
    plot <- drawn(rows)
    expect_true(Inf %in% unlist(lapply(plot$layers, `[[`, "ymax")))
    expect_equal(plot$top, max(plot$points$y))
    expect_match(plot$caption, "no upper end")
  }
  expect_match(drawn(result, "tradeoff")$caption, "no upper end")
  expect_no_match(drawn(made_result())$caption, "no upper end")
})

test_that("the caption repeats a warning about the settings that are drawn", {
  result <- quietly(sgd_stability(
    "nonconvex",
    n = c(5, 1000), steps = 30, replicates = 20, twins = 1, seed = 1
  ))
  expect_match(drawn(result)$caption, "errors (are unknown|to be known)")
  expect_no_match(drawn(made_result())$caption, "known")
})

test_that("rates are drawn as their exponents", {
  rates <- stability_rates(made_result(sizes = c(100, 200)))
  expect_equal(drawn(rates)$layers[[2]]$x, c(1, 1, -1, -1))
  rates$fitted_t <- rates$fitted_n <- NA_real_
  expect_refusal(plot(rates), "no fitted exponent", "result")
})

test_that("a worst pair is drawn beside a typical pair", {
  skip_on_cran()
  pair <- quietly(
    worst_pair(am ~ wt, mtcars, steps = 30, replicates = 20, seed = 1)
  )
  layers <- drawn(pair)$layers
  expect_identical(nrow(layers[[2]]), 4L)
  expect_equal(
    layers[[3]]$x[1:2], c(pair$typical[["estimate"]], pair$found$estimate)
  )
})

test_that("thinning keeps the predictions that move most", {
  rows <- with_seed(1, data.frame(
    mean_change = rexp(9000), low = 0, high = rexp(9000), flip_rate = NA
  ))
  kept <- thin_predictions(rows)
  expect_identical(nrow(kept), 2000L)
  leaders <- c(order(-rows$mean_change)[1:100], order(-rows$high)[1:100])
  expect_true(all(leaders %in% rownames(kept)))
})

test_that("an error names the call that the user wrote", {
  error <- expect_error(plot(made_result(), log = "z"), "`log`")
  expect_identical(error$call[[1]], quote(plot))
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
  skip_on_cran()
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
