# In standard errors, by plain R: the larger of the Newton decrement at the fit,
# and of its distance from the optimum.
plain_distance <- function(fit) {
  training <- fit$training
  ridge <- plain_ridge(fit$problem, training$baseline, training$weight_decay)
  table <- fit$problem$source
  optimum <- plain_newton(ridge, fit$w)
  gradient <- ridge$gradient(fit$w)
  squares <- c(
    sum(gradient * solve(ridge$hessian(fit$w), gradient)),
    sum((fit$w - optimum) * ridge$hessian(optimum) %*% (fit$w - optimum))
  )
  noise <- if (fit$problem$loss$head %in% c("squared", "huber")) {
    # A sandwich: the slopes' variance, over the share of rows that curve.
    outputs <- ridge$outputs(optimum)
    is_curved <- abs(outputs - table$y) <= 1 | fit$problem$loss$head != "huber"
    sum(row_shares(table) * ridge$slopes(outputs)^2) /
      sum(row_shares(table) * is_curved)
  }
  sqrt(max(squares) * length(table$y) / (noise %||% 1))
}

test_that("every default fit arrives, and `converged` is never true beyond", {
  verdicts <- NULL
  for (seed in 1:25) {
    problem <- random_fit_problem(seed)
    fit <- expect_silent(sgd_fit(problem, replicates = 1, seed = seed))
    expect_true(fit$converged)
    given <- quick_fit(
      problem,
      epochs = 10 * seed, step_size = 0.003, weight_decay = 0.1, replicates = 1
    )
    for (fit in Filter(function(fit) fit$converged, list(fit, given))) {
      expect_lte(plain_distance(fit), 0.2501)
    }
    verdicts <- c(verdicts, given$converged)
  }
  expect_setequal(verdicts, c(TRUE, FALSE))
})

test_that("the seed does not pick the model", {
  skip_if_not_installed("survival")
  colon <- na.omit(subset(survival::colon, etype == 2))
  formula <- status ~ rx + sex + age + obstruct + perfor + adhere + nodes +
    factor(differ) + factor(extent) + surg
  fits <- lapply(1:4, function(seed) sgd_fit(formula, colon, seed = seed))
  risks <- vapply(fits, fitted, numeric(nrow(colon)))
  expect_lt(max(colMeans(abs(risks - risks[, 1]))), 0.004)
  expect_length(unique(lapply(fits, \(fit) fit$setting$weight_decay)), 1)
})

test_that("few events keep most of their slope, and their mean", {
  doses <- data.frame(dose = 1:6, ill = c(1, 2, 3, 5, 8, 11), well = 400)
  for (seed in 1:5) {
    fit <- sgd_fit(cbind(ill, well) ~ dose, doses, seed = seed)
    expect_gt(coef(fit)[["dose"]], 0.75 * 0.447)
    expect_equal(sum(fitted(fit) * (doses$ill + 400)), 30, tolerance = 0.03)
  }
  expect_no_match(printed_fit(fit), "dwarf")
})

test_that("collinear columns arrive, by a preconditioner that others lack", {
  years <- data.frame(co2 = c(co2), year = c(time(co2)))
  for (seed in 1:3) {
    fit <- sgd_fit(co2 ~ year + I(year^2), years, seed = seed)
    expect_equal(deviance(fit), 2214, tolerance = 0.01)
  }
  expect_identical(fit$setting$optimizer, "preconditioned")
  expect_identical(sgd_fit(co2 ~ year, years)$setting$optimizer, "sgd")
  expect_refusal(
    sgd_control(optimizer = "preconditioned"), "optimizer", "argument"
  )

  # Its twins end at their own optimum too, under any decay.
  study <- quietly(sgd_stability(fit, weight_decay = c(0, 1), replicates = 5))
  expect_false(any(study$blew_up))
  expect_true(all(is.na(study$upper_bound[study$measure == "divergence"])))
  losses <- at_last_step(study, "train_loss")$estimate
  expect_equal(losses[[1]], 2214 / 468 / 2, tolerance = 0.03)
  expect_gt(losses[[2]], 4 * losses[[1]])
})

test_that("Huber's loss arrives whatever the units of the response", {
  states <- data.frame(state.x77)
  x <- model.matrix(~ Illiteracy + Murder, states)
  for (income in list(states$Income, 1e4 * states$Income)) {
    # Reweighted least squares.
    weights <- rep(1, 50)
    for (round in 1:2000) {
      exact <- lm.wfit(x, income, weights)
      weights <- 1 / pmax(1, abs(exact$residuals))
    }
    errors <- coef(summary(lm(income ~ 0 + x)))[, 2]
    for (seed in 1:3) {
      fit <- function(...) {
        sgd_fit(x[, -1], income, ..., loss = "huber", seed = seed)
      }
      gaps <- coef(fit(weight_decay = 0)) - exact$coefficients
      expect_lt(max(abs(gaps) / errors), 0.25)
      expect_true(fit()$converged)
    }
  }
})

test_that("a smooth, convex formula gets the built-in loss's default fit", {
  skip_if_not_installed("MASS")
  expect_same_fit <- function(formula, rows, loss) {
    fit <- function(loss) sgd_fit(formula, rows, loss = loss, seed = 1)
    own <- fit(loss)
    expect_equal(predict(own), predict(fit(NULL)), tolerance = 2e-3)
    expect_true(own$converged)
  }
  expect_same_fit(
    Claims ~ District + Age + offset(log(Holders)), MASS::Insurance,
    loss_custom(~ exp(margin) - y * margin)
  )
  expect_same_fit(
    co2 ~ year + I(year^2), data.frame(co2 = c(co2), year = c(time(co2))),
    loss_custom(~ (margin - y)^2 / 2)
  )
  expect_same_fit(
    type ~ ., MASS::Pima.tr,
    loss_custom(~ pmax(0, -y * margin) + log1p(exp(-abs(margin))))
  )
  zero_one <- ~ log1p(exp(margin)) - y * margin
  expect_same_fit(am ~ wt, mtcars, loss_custom(zero_one, recode = FALSE))
  expect_refusal(
    problem_data(am ~ wt, mtcars, loss = loss_custom(zero_one)),
    "recode = FALSE", "loss"
  )
})

test_that("the preconditioned update is Nesterov's, with the decay inside", {
  fit <- sgd_fit(Species ~ ., iris, seed = 1)
  training <- fit$training
  ridge <- plain_ridge(fit$problem, training$baseline, training$weight_decay)
  inverse <- solve(
    training$update_rule$hessian + training$weight_decay * diag(15)
  )
  ahead <- w <- numeric(15)
  for (t in seq_len(training$steps)) {
    last <- w
    w <- ahead - training$schedule$scale * c(inverse %*% ridge$gradient(ahead))
    ahead <- w + min(training$momentum, (t - 1) / (t + 2)) * (w - last)
  }
  expect_equal(fit$w, ahead, tolerance = 1e-6)
})

test_that("falling steps are the same in the engine as in R", {
  fit <- sgd_fit(mpg ~ wt, mtcars, seed = 1)
  scale <- fit$setting$step_size
  steps <- fit$training$steps
  written <- quick_fit(
    mpg ~ wt, mtcars,
    step_size = function(t) scale * (1 - (t - 1) / steps)^2,
    epochs = fit$setting$epoch, weight_decay = fit$setting$weight_decay
  )
  expect_equal(fit$w, written$w)
})

test_that("the held-out loss and its error are those of every row left out", {
  fit <- sgd_fit(mpg ~ wt + hp, mtcars, weight_decay = 0, seed = 1)
  losses <- rstandard(lm(mpg ~ wt + hp, mtcars), type = "predictive")^2 / 2
  expect_equal(fit$setting$test_loss, mean(losses), tolerance = 1e-6)
  gap <- mean(losses) - deviance(lm(mpg ~ wt + hp, mtcars)) / 64
  expect_equal(
    fit$setting$test_loss_std_error,
    (1 + 10 / 32) * sqrt((var(losses) + 2 * mean(losses) * gap) / 32),
    tolerance = 1e-6
  )
})

test_that("with few rows, two errors still reach the true loss in 90%", {
  skip_on_cran()
  truth <- c(0.3, 0.5, 0, 0, -0.2, 0)
  is_held <- with_seed(1, replicate(200, {
    x <- matrix(rnorm(125), 25)
    fit <- sgd_fit(x, drop(cbind(1, x) %*% truth) + rnorm(25), seed = 1)
    loss <- (1 + sum((coef(fit) - truth)^2)) / 2
    abs(fit$setting$test_loss - loss) <= 2 * fit$setting$test_loss_std_error
  }))
  expect_gte(mean(is_held), 0.9 - sqrt(0.9 * 0.1 / 200))
})

test_that("no default fit blows up, on its data or on a resample", {
  for (seed in 1:3) {
    fit <- sgd_fit(sr ~ ., LifeCycleSavings, seed = seed)
    errors <- sqrt(diag(expect_silent(vcov(fit, replicates = 10))))
    expect_lt(max(errors / sqrt(diag(vcov(lm(sr ~ ., LifeCycleSavings))))), 3)
  }
})

test_that("separated classes get a decay, and without one do not converge", {
  rows <- data.frame(x = 1:20, y = 1:20 > 10)
  fit <- sgd_fit(y ~ x, rows, seed = 1)
  expect_true(fit$converged)
  expect_lt(max(abs(predict(fit))), 40)
  fit <- sgd_fit(y ~ x, rows, weight_decay = 0, seed = 1)
  expect_false(fit$converged)
  expect_match(printed_fit(fit), "no optimum")
})

test_that("odd tables are fitted", {
  exact <- data.frame(x = 1:9, twice = 2 * 1:9, y = 3 * 1:9 - 2, flat = 5)
  fit <- sgd_fit(y ~ x + twice, exact, loss = "squared", seed = 1)
  expect_equal(unname(fitted(fit)), exact$y, tolerance = 1e-3)
  fit <- suppressMessages(sgd_fit(flat ~ x, exact, loss = "squared", seed = 1))
  expect_equal(unname(fitted(fit)), exact$flat)
  expect_equal(coef(sgd_fit(y ~ 1, exact, seed = 1))[[1]], 13, tolerance = 0.01)
  expect_true(sgd_fit(y ~ x, exact[1:3, ], seed = 1)$converged)
  expect_true(sgd_fit(y ~ 0 + x, exact, seed = 1)$converged)
  wide <- withr::with_seed(1, matrix(rnorm(20 * 60), 20))
  expect_true(sgd_fit(wide, wide[, 1] + wide[, 2] > 0, seed = 1)$converged)
})

test_that("a response with a large mean or little noise loses no precision", {
  plain <- fitted(sgd_fit(mpg ~ wt, mtcars, seed = 1))
  moved <- fitted(sgd_fit(I(mpg + 1e10) ~ wt, mtcars, seed = 1))
  expect_equal(moved - 1e10, plain, tolerance = 1e-3)
  sharp <- I(wt + 1e-7 * qsec) ~ wt + hp
  fit <- suppressWarnings(sgd_fit(sharp, mtcars, seed = 1))
  expect_lt(deviance(fit) / deviance(lm(sharp, mtcars)), 1.2)
})

test_that("the other rule takes more decay, as best_setting() foresees", {
  fits <- lapply(names(choice_rules), function(rule) {
    sgd_fit(mpg ~ ., mtcars, rule = rule, seed = 1)
  })
  decays <- vapply(fits, function(fit) fit$setting$weight_decay, 1)
  expect_gt(decays[[1]], decays[[2]])
  expect_identical(best_setting(fits[[2]], rule = "one_se"), fits[[1]]$setting)
  expect_identical(best_setting(fits[[1]]), fits[[1]]$setting)
})
