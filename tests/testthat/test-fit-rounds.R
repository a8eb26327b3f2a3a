frame <- fit_frame()

test_that("the folds hold out every example, and small data several times", {
  for (rows in c(3, 7, 32, 80)) {
    problem <- problem_data(amount ~ size, frame[seq_len(rows), ])
    n <- problem$defaults$n
    orders <- vapply(seq_len(count_folds(problem)), function(fold) {
      draw_dataset(fold_source(problem, n), 1L, fold)$order
    }, integer(rows))
    expect_true(all(apply(orders, 2, setequal, seq_len(rows))))
    expect_gte(min(tabulate(orders[-seq_len(n), ], rows)), 4)
  }
  expect_false(setequal(orders[-seq_len(n), 1], orders[-seq_len(n), 6]))
})

test_that("a candidate's losses are those of a plain loop over the folds", {
  fit <- quick_fit(
    amount ~ size, frame,
    epochs = c(2, 7), step_size = c(0.1, 0.3), weight_decay = c(0, 0.2),
    control = sgd_control(Inf, start = "baseline")
  )
  x <- cbind(1, scale(frame$size))
  plain <- function(step_size, weight_decay, epoch) {
    losses <- vapply(1:20, function(fold) {
      order <- draw_dataset(fold_source(fit$problem, 64), 1L, fold)$order
      train <- order[1:64]
      y <- frame$amount - mean(frame$amount[train])
      w <- c(0, 0)
      for (step in seq_len(epoch)) {
        slopes <- drop(x[train, ] %*% w - y[train])
        w <- w - step_size * (weight_decay * w + colMeans(x[train, ] * slopes))
      }
      losses <- drop(x %*% w - y)^2 / 2
      c(replace(losses, train, NA), replace(losses, -train, NA))
    }, numeric(160))
    losses <- matrix(rowMeans(losses, na.rm = TRUE), 80)
    test <- mean(losses[, 1])
    gap <- max(test - mean(losses[, 2]), 0)
    c(test, (1 + 10 / 80) * sqrt((var(losses[, 1]) + 2 * test * gap) / 80))
  }
  rows <- as.data.frame(fit$stability)
  rows <- rows[rows$measure == "test_loss", ]
  expected <- mapply(plain, rows$step_size, rows$weight_decay, rows$epoch)
  expect_identical(nrow(rows), 8L)
  expect_equal(rbind(rows$estimate, rows$std_error), expected)
  expect_equal(fit$setting, best_setting(fit$stability, rule = "min"))
})

test_that("each control gets steps of its own, and what is given is kept", {
  fit <- function(control) {
    sgd_fit(
      amount ~ size, frame,
      epochs = c(2, 5), weight_decay = 0, replicates = 5, seed = 1,
      control = control
    )
  }
  single <- fit(sgd_control(start = "baseline"))
  full <- fit(sgd_control(Inf, start = "baseline"))
  expect_gt(full$setting$step_size, 5 * single$setting$step_size)
  both <- fit(sgd_control(c(1, Inf), start = "baseline"))
  expect_equal(
    both$setting$test_loss,
    min(single$setting$test_loss, full$setting$test_loss)
  )
  expect_true(both$setting$epoch %in% c(2, 5))
  expect_identical(unique(both$stability$replicates), 5L)
})

test_that("the search trains longer where that helps, in every seed", {
  frame$near <- frame$size + frame$exposure
  longest <- function(formula, seed) {
    fit <- sgd_fit(
      formula, frame,
      weight_decay = 0, control = sgd_control(start = "baseline"), seed = seed
    )
    fit$setting$epoch
  }
  for (seed in 1:3) {
    expect_lte(longest(amount ~ size + exposure, seed), 200)
    expect_gte(longest(amount ~ size + near, seed), 200)
  }
})

test_that("the best step is found for a loss of any steepness", {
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

test_that("a network's fit follows the units of the response", {
  fit <- function(units) {
    rows <- transform(faithful[1:60, ], eruptions = eruptions * units)
    sgd_fit(eruptions ~ waiting, rows, loss = loss_network(3), seed = 1)
  }
  plain <- fit(1)
  expect_lt(plain$setting$test_loss, 0.3 * plain$intercept_only[["loss"]])
  small <- fit(1e-3)
  expect_equal(fitted(small), 1e-3 * fitted(plain))
  expect_equal(small$setting$test_loss, 1e-6 * plain$setting$test_loss)
  # The engine scales the outputs as R does, under either stepper.
  plan <- new_plan(
    small$problem, small$training, small$seed, "weights",
    lanes = "alone", source = whole_source(small$problem$source),
    stepper = "general"
  )
  expect_equal(run_once(plan, list())[1:10], small$w)
  weights <- coef(small)
  hidden <- tanh(cbind(1, faithful$waiting[1:60]) %*% matrix(weights[1:6], 2))
  expect_equal(c(cbind(hidden, 1) %*% weights[7:10]), unname(fitted(small)))
})

test_that("the work of a search is bounded, and counts what Adam touches", {
  skip_if_not_installed("Matrix")
  x <- withr::with_seed(1, Matrix::rsparsematrix(2000, 20000, 0.0005))
  problem <- suppressMessages(
    problem_matrix(x, sin(1:2000), standardize = FALSE)
  )
  longest <- function(...) {
    setting <- resolve_one_setting(problem, control = sgd_control(...))
    family <- as_families(problem, list(setting))[[1]]
    rounds <- round_settings(problem, family, c(epochs = TRUE), NULL)
    max(vapply(rounds, count_epochs, 1))
  }
  expect_gte(longest(momentum = 0.9, average = TRUE), 200)
  expect_identical(longest(optimizer = "adam"), 6)
})

test_that("a fit that has not converged says so, and what to do", {
  short <- quick_fit(amount ~ size, frame, epochs = 1, step_size = 1e-6)
  expect_false(short$converged)
  expect_match(printed_fit(short), "NOT converged: .* standard errors from")

  own <- loss_custom(~ (margin - y)^2 / 2)
  fit <- function(...) quick_fit(amount ~ size, frame, loss = own, ...)
  expect_match(printed_fit(fit()), "More training stopped helping")
  expect_match(
    printed_fit(fit(epochs = 1, step_size = 1e-6)),
    "NOT converged. With 2 epochs the .* Raise"
  )
  expect_match(
    printed_fit(fit(step_size = 0.5)), "NOT converged.* Lower `step_size`"
  )
  expect_warning(
    fit(epochs = NULL, step_size = 1e-9), "NOT converged",
    class = "sgdstability_warning_convergence"
  )
})

# nolint start: T_and_F_symbol_linter.
test_that("a fit works a step's formula out for all its rows", {
  fit_with <- function(step_size, epochs = 5) {
    quick_fit(am ~ wt, mtcars, step_size = step_size, epochs = epochs)
  }
  fit <- unserialize(serialize(fit_with(~ 8 / n * (1 - t / T)), NULL))
  expect_equal(coef(fit), coef(fit_with(\(t) pmax(0, 1 - t / 160) / 4)))
  longer <- quietly(sgd_stability(fit, n = 16, epochs = 2, replicates = 2))
  expect_equal(unique(longer$step_size), 0.5 * (1 - 1 / 32))
  several <- fit_with(~ 1 / sqrt(T), c(2, 8))
  expect_setequal(several$stability$horizon, 25 * c(2, 8))
  expect_equal(several$stability$step, several$stability$horizon)
})
# nolint end
