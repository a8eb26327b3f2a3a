frame <- fit_frame()

printed <- function(fit, ...) {
  gsub("\\s+", " ", paste(capture.output(print(fit, ...)), collapse = " "))
}

test_that("the default fit is as good as glm() on new rows, and is quiet", {
  rows <- fit_frame(2200)
  train <- rows[1:200, ]
  test <- rows[-(1:200), ]
  fit <- expect_silent(sgd_fit(amount ~ size + kind, train, seed = 1))
  error <- function(model) mean((predict(model, test) - test$amount)^2)
  expect_lt(error(fit) / error(lm(amount ~ size + kind, train)), 1.06)
  expect_true(fit$converged)
  expect_identical(fit$setting, best_setting(fit$stability, rule = "min"))
  expect_identical(fit$setting$start, "baseline")
  expect_true(fit$setting$average)
  expect_identical(unique(chosen_rows(fit)$twins), 31L)
})

test_that("the candidates are sgd_stability()'s, and the rule chooses", {
  arguments <- list(
    sick ~ size + kind, frame,
    step_size = c(0.01, 0.1), weight_decay = c(0, 0.1), sampling = "uniform",
    control = sgd_control(c(1, 4)), epochs = 5, replicates = 20, seed = 3
  )
  grid <- without_few_twins_warning(
    do.call(sgd_stability, arguments)
  )
  grid <- grid[grid$epoch == 5, ]
  for (rule in names(choice_rules)) {
    fit <- do.call(sgd_fit, c(arguments, rule = rule))
    losses <- function(x) x$estimate[x$measure == "test_loss"]
    expect_equal(losses(fit$stability), losses(grid))
    changes <- lapply(list(fit$stability, grid), at_last_step, "divergence")
    errors <- hypot(changes[[1]]$std_error, changes[[2]]$std_error)
    gaps <- changes[[1]]$estimate - changes[[2]]$estimate
    expect_lt(max(abs(gaps) / errors), 4)
    expect_identical(fit$setting, best_setting(fit))
    expect_identical(
      best_setting(fit, rule = "one_se"), best_setting(fit$stability)
    )
    trained <- setting_columns(fit$problem, fit$training)
    kept <- setdiff(setting_names, "n")
    expect_equal(trained[kept], as.list(fit$setting[kept]))
  }
})

test_that("the choice is trained on all rows, for as many epochs", {
  fit <- quick_fit(
    amount ~ size, frame,
    epochs = 7, step_size = 0.1, weight_decay = function(n) 8 / n,
    control = sgd_control(Inf, start = "baseline")
  )
  x <- cbind(1, scale(frame$size))
  y <- frame$amount - mean(frame$amount)
  w <- c(0, 0)
  for (step in 1:7) {
    w <- w - 0.1 * (8 / 80 * w + colMeans(x * drop(x %*% w - y)))
  }
  expect_equal(fit$w, w)
  expect_equal(unname(predict(fit)), drop(x %*% w) + mean(frame$amount))
})

test_that("the search follows the units of the response and of the columns", {
  search <- function(formula, ...) {
    sgd_fit(
      problem_data(formula, frame, ...),
      epochs = c(1, 3, 10), replicates = 5, seed = 1
    )
  }
  plain <- predict(search(amount ~ size))
  expect_equal(predict(search(I(1e6 * amount - 5) ~ size)), 1e6 * plain - 5)
  raw <- search(amount ~ I(1e4 * (size - 50)), standardize = FALSE)
  expect_gt(cor(predict(raw), frame$amount), 0)
  expect_lt(raw$setting$test_loss, 0.8 * raw$intercept_only[["loss"]])
})

test_that("each control gets steps of its own, and what is given is kept", {
  fit <- sgd_fit(
    amount ~ size, frame,
    epochs = c(2, 5), weight_decay = 0, replicates = 5, seed = 1,
    control = sgd_control(c(1, Inf), start = "baseline")
  )
  tried <- fit$stability
  steps <- tapply(tried$step_size, tried$batch_size, median)
  expect_gt(steps[["Inf"]], 5 * steps[["1"]])
  expect_setequal(tried$epoch, c(2, 5))
  expect_identical(unique(tried$replicates), 5L)
})

test_that("the chosen decay of a function is the one for all rows", {
  fit <- quick_fit(amount ~ size, frame, weight_decay = \(n) c(6400, 0.64) / n)
  expect_equal(fit$setting$weight_decay, 0.01)
  expect_equal(fit$training$weight_decay, 0.008)
})

test_that("the search trains longer where that helps", {
  frame$near <- frame$size + frame$exposure
  longest <- function(formula) {
    stats::median(vapply(1:3, function(seed) {
      fit <- sgd_fit(formula, frame, weight_decay = 0, seed = seed)
      max(fit$stability$epoch)
    }, 1))
  }
  expect_lte(longest(amount ~ size + exposure), 100)
  expect_gte(longest(amount ~ size + near), 200)
})

test_that("the ladder of steps moves to where the best one is", {
  steep <- loss_custom(\(m, y) 5e5 * (m - y)^2, \(m, y) 1e6 * (m - y))
  flat <- loss_custom(\(m, y) 5e-5 * (m - y)^2, \(m, y) 1e-4 * (m - y))
  for (loss in list(steep, flat)) {
    fit <- sgd_fit(
      amount ~ size, frame,
      loss = loss, epochs = 5, weight_decay = 0, replicates = 3, seed = 1
    )
    expect_equal(coef(fit), coef(lm(amount ~ size, frame)), tolerance = 0.002)
  }
})

test_that("the work of a search is bounded, and counts what Adam touches", {
  skip_if_not_installed("Matrix")
  x <- withr::with_seed(1, Matrix::rsparsematrix(2000, 20000, 0.0005))
  problem <- problem_matrix(x, sin(1:2000), standardize = FALSE)
  longest <- function(...) {
    setting <- resolve_one_setting(problem, control = sgd_control(...))
    family <- as_families(problem, list(setting))[[1]]
    max(race_lengths(problem, family, 4, list(replicates = 2)))
  }
  expect_gte(longest(momentum = 0.9, average = TRUE), 140)
  expect_identical(longest(optimizer = "adam"), 4)
})

test_that("a default fit is calm, and right on average for a rare class", {
  rows <- withr::with_seed(3, data.frame(matrix(rnorm(2700 * 6), 2700)))
  margin <- rows$X1 + rows$X2 / 2 - 3.5
  for (seed in 1:3) {
    rows$y <- withr::with_seed(seed, margin > rlogis(2700))
    fit <- sgd_fit(y ~ ., rows, seed = seed)
    expect_equal(mean(fitted(fit)), mean(rows$y), tolerance = 0.03)
  }
  expect_false(all(row_influence(fit, replicates = 2)$confirmed))
})

test_that("sgd_stability() studies a fit's own setting by default", {
  control <- sgd_control(4, optimizer = optimizer_adam(0.5), start = c(999, 0))
  fit <- quick_fit(
    amount ~ size, frame,
    epochs = 3, step_size = \(t) 1 / t, weight_decay = 1e-4, control = control
  )
  study <- function(...) quietly(sgd_stability(..., replicates = 9))
  own <- function(..., epochs = 3, sampling = "reshuffle") {
    study(
      fit$problem, ...,
      epochs = epochs, step_size = \(t) 1 / t, weight_decay = 1e-4,
      sampling = sampling, seed = 1
    )
  }
  expect_equal(study(fit), own(control = control))
  expect_equal(
    study(fit, n = c(20, 40), steps = 7, sampling = "uniform"),
    own(
      n = c(20, 40), steps = 7, epochs = NULL, sampling = "uniform",
      control = control
    )
  )
  plain <- sgd_control(2)
  expect_equal(study(fit, control = plain), own(control = plain))
  expect_refusal(sgd_stability(fit, frame), "`data`", "argument")
})

test_that("a fit that has not converged says so, and what to do", {
  short <- quick_fit(amount ~ size, frame, epochs = 1, step_size = 1e-6)
  expect_false(short$converged)
  expect_match(printed(short), "NOT converged. With 2 epochs the .* Raise")
  noisy <- quick_fit(amount ~ size, frame, step_size = 0.5, replicates = 20)
  expect_match(printed(noisy), "NOT converged.* Lower `step_size`")
  expect_warning(
    quick_fit(amount ~ size, frame, epochs = NULL, step_size = 1e-9),
    "not converged",
    class = "sgdstability_warning_convergence"
  )
})

test_that("the intercept-only model is scored on the same splits", {
  idle <- quick_fit(sick ~ size, frame, step_size = 1e-12, replicates = 5)
  expect_equal(idle$intercept_only[["loss"]], idle$setting$test_loss)
  expect_match(printed(idle), "no better than the intercept alone")
  expect_equal(
    idle$intercept_only[["error"]], min(proportions(table(frame$sick)))
  )
  fit <- quick_fit(grade ~ size, frame, weights = weight)
  shares <- proportions(tapply(frame$weight, frame$grade, sum))
  expect_equal(fit$intercept_only[["error"]], 1 - max(shares))
})

test_that("a seed repeats a fit on any threads, under one progress bar", {
  fit <- function(...) {
    sgd_fit(sick ~ size, frame, epochs = 3, replicates = 4, ...)
  }
  drawn <- fit(threads = 2)
  bars <- NULL
  step_size <- function(t) {
    bars <<- c(bars, cli::cli_progress_num())
    0.1 / t
  }
  rlang::local_interactive()
  rlang::local_options(cli.progress_show_after = 1e6)
  expect_identical(fit(seed = drawn$seed, threads = 1)$w, drawn$w)
  fit(step_size = step_size, seed = 1)
  expect_identical(max(bars), 1L)
  expect_equal(cli::cli_progress_num(), 0)
})

test_that("a fit prints on one screen", {
  frame$site <- rep_len(1:40, nrow(frame))
  expect_snapshot({
    quick_fit(sick ~ size, frame, epochs = c(5, 20), replicates = 20)
    quick_fit(count ~ size, frame, loss = "poisson", group = site, epochs = 1)
  })
})

test_that("both plots ring the choice", {
  skip_on_cran()
  skip_if_not_installed("ggplot2")
  fit <- quick_fit(
    amount ~ size, frame,
    epochs = c(1, 3, 9), step_size = c(0.01, 0.03, 50), replicates = 10
  )
  ring <- function(fit, type) {
    plot <- ggplot2::autoplot(fit, type)
    expect_silent(ggplot2::layer_data(plot, length(plot$layers)))
  }
  withr::local_pdf(NULL)
  expect_equal(10^ring(fit, "loss")$x, fit$setting$epoch)
  expect_equal(ring(fit, "tradeoff")$x, fit$setting$stability)
  expect_match(expect_silent(plot(fit))$labels$caption, "left\\sout")
  single <- quick_fit(sick ~ size, frame, replicates = 1)
  expect_equal(ring(single, "loss")$y, single$setting$test_loss)
  expect_equal(ring(single, "tradeoff")$y, single$setting$test_loss)
})

test_that("what cannot be fitted is refused", {
  counts <- problem_data(count ~ size, frame)
  refuses <- function(pattern, ..., problem = counts) {
    expect_refusal(quick_fit(problem, ...), pattern, "argument")
  }
  refuses("`problem`", problem = "gaussian")
  refuses("replacement", problem = problem_data(
    count ~ size, frame,
    row = 1, replacement = frame[2, ]
  ))
  refuses("`epochs`", epochs = c(1, 0))
  refuses("`rule`", rule = "best")
  refuses("`replicates`", replicates = 0)
  refuses("`weights`", weights = 1:80)
  refuses("steps", steps = 10)
  expect_refusal(
    quick_fit(amount ~ size, frame, step_size = 50), "step_size", "result"
  )
})

test_that("a gross row is named", {
  frame <- withr::with_seed(2, data.frame(x = rnorm(200), y = rnorm(200)))
  expect_no_match(printed(quick_fit(y ~ x, frame)), "dwarf")
  frame$y[[7]] <- 100
  fit <- quick_fit(y ~ x, frame, epochs = 1, replicates = 4)
  expect_match(printed(fit), "Row \"7\" dwarfs")
})
