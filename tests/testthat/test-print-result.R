printed <- function(x, ...) {
  paste(capture.output(print(x, ...)), collapse = " ")
}

test_that("a result, a grid and their parts print well", {
  result <- made_result(exact = estimate, upper_bound = 2000 * estimate)
  measures <- c("divergence", "stability", "train_loss", "test_loss")
  expect_snapshot({
    result
    made_result(steps = 1:3, measures = "divergence", exact = estimate)
    made_result(sizes = 1:4 * 100, steps = 1:2, measures = measures)
    made_influence()
  })
})

test_that("any grid fits one screen", {
  results <- list(
    made_result(sizes = 1:50 * 10),
    made_result(sizes = 1:50 * 10, exact = estimate, upper_bound = 1e9),
    made_result(sizes = 1:2, problem = strrep("long ", 6 * n))
  )
  for (result in results) {
    lines <- capture.output(print(result))
    expect_lte(length(lines), 24)
    expect_lte(max(nchar(lines)), 80)
  }
  expect_match(printed(results[[1]]), "summary\\(\\) has")
  expect_gt(length(capture.output(print(results[[1]], max_rows = Inf))), 800)
})

test_that("one call compares four optimizers at two batch sizes", {
  sizes <- c(1, 16)
  result <- sgd_stability(
    am ~ wt + hp, mtcars,
    control = list(
      sgd_control(sizes, momentum = c(0, 0.9)),
      sgd_control(sizes, momentum = 0.9, optimizer = "nesterov"),
      sgd_control(sizes, optimizer = "adam")
    ),
    replicates = 20, seed = 1
  )
  lines <- capture.output(print(result))
  expect_lte(max(nchar(lines)), 80)
  expect_match(
    lines, "^optimizer +batch_size +momentum +divergence +stability +test_loss",
    all = FALSE
  )
  expect_length(grep("^(sgd|nesterov|adam) +(1|16) +0", lines), 8)
  expect_match(printed(result), "step_size = 0.001 to 0.461.*At epoch 20")
  expect_lte(sum(startsWith(lines, "*")), 3)
  expect_no_match(lines, "twin|probe|bound")

  skip_if_not_installed("ggplot2")
  points <- ggplot2::autoplot(result)$data
  expect_identical(nlevels(points$series), 4L)
  expect_identical(levels(points$panel), paste("batch_size =", sizes))
})

test_that("digits is honoured, as an argument and as an option", {
  result <- made_result(estimate = pi, std_error = exp(-1))
  wide <- made_result(sizes = 1:7, estimate = pi, std_error = exp(-1))
  expect_match(printed(result), "3.142 +0.37 ")
  expect_match(printed(result, digits = 7), "3.141593 +0.3678794 ")
  expect_match(printed(wide, digits = 5), "3.1416 \\(0.36788\\)")
  expect_match(printed(summary(result), digits = 2), " 3.1 ")
  expect_match(printed(result[1, ], digits = 3), " 3.14 ")
  expect_refusal(print(result, digits = 0), "`digits`", "argument")
  withr::local_options(digits = 10)
  expect_match(printed(result), "3.141593 +0.36788 ")
})

test_that("caveats appear when they apply, and only then", {
  expect_no_match(
    printed(made_result(exact = estimate, upper_bound = 2 * estimate)),
    "times the estimate|lower estimate|blew up|NA"
  )
  expect_match(printed(made_result(upper_bound = 500 * estimate)), "500 times")
  expect_match(printed(summary(made_result())), "lower estimate")
  expect_match(
    printed(made_result(std_error = NA, replicates = 1L)), "one replicate"
  )
  expect_match(printed(made_result(estimate = 0, std_error = NA)), "no run met")
  expect_match(
    printed(summary(made_result(
      estimate = Inf, std_error = NA, diverged = 7L, blew_up = TRUE
    ))),
    "Inf.*blew up"
  )
  expect_match(printed(made_result(blew_up = step > 10)), "blew up")
})

test_that("a blow-up that was warned of is printed, whatever was measured", {
  expect_warning(
    result <- sgd_stability(
      mpg ~ wt + hp, mtcars,
      step_size = 0.8, record = 500, measures = "divergence", seed = 1
    ),
    class = "sgdstability_warning_diverged"
  )
  expect_match(printed(result), "blew up")
  expect_match(printed(summary(result)), "SGD blew up")
})

test_that("combined results do not claim the first one's seed", {
  expect_match(printed(made_result()), "seed = 1")
  both <- rbind(made_result(), made_result(sizes = 5, seed = 2))
  expect_no_match(printed(summary(both)), "seed")
})

test_that("the positive class is named", {
  result <- sgd_stability(am ~ wt, mtcars, epochs = 1, seed = 1)
  expect_match(printed(result), "positive class of am is 1")
})

test_that("influence shows the top rows first", {
  expect_match(
    printed(made_influence(), max_rows = 2), "most[^{]*.car. 2.*car. 4[^{]*$"
  )
  expect_match(printed(made_influence(c(1, Inf))), "blew up for 1")
  expect_match(printed(made_influence(c(1, 1.1, 1.2))), "ranks are noisy")
  expect_match(printed(made_influence()[0, ]), "0 rows")
})

test_that("an astronomical bound is called useless", {
  result <- sgd_stability(
    am ~ wt + hp, mtcars,
    control = sgd_control(momentum = 0.5), radius = 5, replicates = 50, seed = 1
  )
  expect_match(printed(result), "over a million times the estimate")
})

test_that("on data there is one column of bounds, and one line for the gap", {
  result <- sgd_stability(am ~ wt + hp, mtcars, seed = 1)
  lines <- capture.output(result)
  expect_match(lines, "^measure +estimate +std_error +bound$", all = FALSE)
  expect_length(grep("^(average_stability|generalization_gap)", lines), 1)
  divergence <- at_last_step(result, "divergence")
  sharpest <- signif(divergence$measured_bound, 2)
  expect_match(lines, paste0("^divergence.*~", sharpest), all = FALSE)
})
