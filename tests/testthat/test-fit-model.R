frame <- fit_frame()

test_that("the default fit is as good as glm() on new rows, and is quiet", {
  rows <- fit_frame(2200)
  train <- rows[1:200, ]
  test <- rows[-(1:200), ]
  fit <- expect_silent(sgd_fit(amount ~ size + kind, train, seed = 1))
  error <- function(model) mean((predict(model, test) - test$amount)^2)
  expect_lt(error(fit) / error(lm(amount ~ size + kind, train)), 1.03)
  expect_true(fit$converged)
  expect_equal(fit$setting, best_setting(fit$stability, rule = "min"))
  expect_identical(fit$setting$start, "baseline")
  expect_identical(unique(chosen_rows(fit)$twins), 31L)
})

test_that("the candidates are sgd_stability()'s, and the rule chooses", {
  arguments <- list(
    sick ~ size + kind, frame,
    step_size = c(0.01, 0.1), weight_decay = c(0, 0.1), sampling = "uniform",
    control = sgd_control(c(1, 4)), epochs = 5, replicates = 20, seed = 3
  )
  grid <- without_few_twins_warning(do.call(sgd_stability, arguments))
  for (rule in names(choice_rules)) {
    fit <- do.call(sgd_fit, c(arguments, rule = rule))
    changes <- lapply(list(fit$stability, grid), at_last_step, "divergence")
    keys <- lapply(changes, setting_keys)
    changes[[2]] <- changes[[2]][match(keys[[1]], keys[[2]]), ]
    errors <- hypot(changes[[1]]$std_error, changes[[2]]$std_error)
    gaps <- changes[[1]]$estimate - changes[[2]]$estimate
    expect_lt(max(abs(gaps) / errors), 4)
    expect_identical(fit$setting, best_setting(fit))
    least <- best_setting(fit$stability, rule = "min")
    reach <- (rule == "one_se") * least$test_loss_std_error
    losses <- at_last_step(fit$stability, "test_loss")
    # The search takes its error more simply than the report, to within a half.
    near <- losses[losses$estimate <= least$test_loss + reach / 2, ]
    expect_lte(fit$setting$test_loss, least$test_loss + 1.5 * reach)
    expect_gte(fit$setting$weight_decay, max(near$weight_decay))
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

test_that("the chosen decay of a function is the one for all rows", {
  fit <- quick_fit(amount ~ size, frame, weight_decay = \(n) c(6400, 0.64) / n)
  expect_equal(fit$setting$weight_decay, 0.01)
  expect_equal(fit$training$weight_decay, 0.008)
  fit <- sgd_fit(amount ~ size, frame, weight_decay = \(n) c(6400, 0.64) / n)
  expect_equal(fit$setting$weight_decay, 0.01)
  expect_equal(fit$training$weight_decay, 0.008)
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

test_that("the intercept-only model is scored on the same folds", {
  idle <- quick_fit(sick ~ size, frame, step_size = 1e-12, replicates = 5)
  expect_equal(idle$intercept_only[["loss"]], idle$setting$test_loss)
  expect_match(printed_fit(idle), "no better than the intercept alone")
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
    sgd_fit(sick ~ size + kind, frame, seed = 1)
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
  searched <- sgd_fit(amount ~ ., frame, seed = 1)
  expect_equal(10^ring(searched, "loss")$x, searched$setting$weight_decay)
  expect_equal(ring(searched, "tradeoff")$y, searched$setting$test_loss)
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
  expect_refusal(sgd_fit(I(mpg * 1e160) ~ wt, mtcars), "response", "data")
  expect_refusal(
    quick_fit(amount ~ size, frame, step_size = 50), "step_size", "result"
  )
})

test_that("a gross row is named", {
  frame <- withr::with_seed(2, data.frame(x = rnorm(200), y = rnorm(200)))
  expect_no_match(printed_fit(quick_fit(y ~ x, frame)), "dwarf")
  frame$y[[7]] <- 100
  fit <- quick_fit(y ~ x, frame, epochs = 1, replicates = 4)
  expect_match(printed_fit(fit), "Row \"7\" dwarfs")
})
