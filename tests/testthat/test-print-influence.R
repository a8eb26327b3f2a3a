# Rows 2, 3 and 4 lead in divergence, loss and harm, and row 3 had no twin.
tested_influence <- function(..., target = NULL) {
  x <- plain_frame(upgrade_frame(made_influence()))
  x$loss <- c(0.1, 0.2, 5, 0.3)
  x$confirmed <- c(TRUE, TRUE, FALSE, TRUE)
  x$test_loss_change <- c(0.02, 0.01, -0.01, -0.03)
  x$test_loss_change_std_error <- 0.001
  x[...names()] <- list(...)
  if (!is.null(target)) {
    x[target_names] <- list(c(-3, 1, 2, 0), 0.1)
  }
  new_result("sgd_row_influence", x, list(unit = "row", target = target))
}

saved <- readRDS(test_path("fixtures", "result-v1.rds"))$influence

test_that("the print says which rows move the model, look wrong and hurt", {
  expect_snapshot(print(tested_influence(), max_rows = 3))
  helpful <- tested_influence()
  helpful$test_loss_change <- 1
  expect_no_match(capture_output(print(helpful)), "that hurt")
  wide <- tested_influence(row_name = strrep("long", 20), upper_bound = 10)
  expect_lte(max(nchar(capture_output_lines(print(wide)))), 80)
  expect_output(print(tested_influence(), digits = 6), "9.00000")
})

test_that("the print has at most three notes, in plain words", {
  worst <- tested_influence()
  worst[c("std_error", "upper_bound", "blew_up")] <- list(10, 10, TRUE)
  lines <- capture_output_lines(print(worst))
  expect_equal(sum(startsWith(lines, "* ")), 3)
  expect_no_match(paste(lines, collapse = " "), "twin|probe|confirm")
})

test_that("a target leads the print and the plot, by its size", {
  x <- tested_influence(target = "the coefficient of {x}")
  expect_snapshot(print(x, max_rows = 2))
  skip_if_not_installed("ggplot2")
  plot <- ggplot2::autoplot(x, top = 1)
  expect_equal(ggplot2::layer_data(plot, 2)$y, x$target_change)
  expect_identical(plot$scales$get_scales("y")$secondary.axis$labels, "{car} 1")
  expect_refusal(plot(saved, type = "target_change"), "`target`", "result")
})

test_that("the print says why the loss was chosen", {
  result <- row_influence(am ~ wt, mtcars, replicates = 2, seed = 1)
  expect_output(print(result), "logistic.*19.*13")
})

test_that("a sorted, cut or extended influence prints as a data frame", {
  result <- row_influence(mpg ~ wt, mtcars, replicates = 2, seed = 1)
  parts <- list(
    head(result), result[order(-result$loss), ], result[c("row", "loss")],
    replace(result, "site", "north"), saved[order(saved$rank), ]
  )
  for (part in parts) {
    expect_identical(
      capture_output(print(part)), capture_output(print_plainly(part))
    )
  }
})

test_that("an influence saved by release 0.1.0 prints, and binds to new ones", {
  expect_output(print(saved), "^<sgd_row_influence> 32 rows\n.*Maserati Bora")
  new <- tested_influence()
  for (both in list(rbind(saved, new), rbind(new, saved))) {
    expect_setequal(names(both), c(influence_names, harm_names))
    expect_equal(sum(is.na(both$test_loss_change)), 32)
    expect_equal(sum(both$confirmed), 35)
  }
  new[c(target_names, "outcome")] <- list(1, 0.1, "success")
  both <- rbind(saved, new)
  expect_identical(both$outcome, rep(c(NA, "success"), c(32, 4)))
  expect_identical(both$target_change, rep(c(NA, 1), c(32, 4)))
})

test_that("each plot draws its column, and names the rows that lead in it", {
  skip_on_cran()
  skip_if_not_installed("ggplot2")
  x <- tested_influence()
  view <- function(...) {
    plot <- ggplot2::autoplot(x, top = 1, ...)
    c(
      ggplot2::layer_data(plot, 2),
      list(named = plot$scales$get_scales("y")$secondary.axis$labels)
    )
  }
  leaders <- c(divergence = 2, loss = 3, test_loss_change = 4)
  for (type in names(leaders)) {
    expect_equal(view(type = type)$y, x[[type]])
    expect_identical(view(type = type)$named, x$row_name[[leaders[[type]]]])
  }
  expect_equal(view()$x, x$loss)
  expect_equal(view()$shape, c(19, 19, 1, 19))
  expect_equal(view(type = "loss")$shape, rep(19, 4))

  expect_refusal(plot(saved, type = "loss"), "no finite loss", "result")
  expect_refusal(plot(saved, type = "test_loss_change"), "`test`", "result")
  expect_refusal(plot(x, type = "harm"), "`type`", "argument")
})
