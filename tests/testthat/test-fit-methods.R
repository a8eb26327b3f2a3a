# glm() with the fit's own coefficients, so that every method can be compared.
glm_at <- function(fit, family, data, weights = rep(1, nrow(data))) {
  formula <- formula(fit)
  data$margin <- predict(fit, data)
  data$prior <- weights
  formula[[3]] <- quote(0 + offset(margin))
  suppressWarnings(do.call(glm, list(formula, family, data, quote(prior))))
}

residual_types <- c("response", "deviance", "pearson", "working")

test_that("residuals, deviance and weights are those of glm()", {
  frame <- fit_frame()
  frame$size[[3]] <- NA
  scaled <- frame$weight / mean(frame$weight[-3])
  cases <- list(
    list(amount ~ size + kind, "squared", gaussian),
    list(sick ~ size + kind, "logistic", binomial),
    list(count ~ size + offset(log(exposure)), "poisson", poisson)
  )
  for (case in cases) {
    fit <- suppressMessages(quick_fit(
      case[[1]], frame,
      loss = case[[2]], weights = weight, group = rep(1:8, 10), step_size = 1e-3
    ))
    exact <- glm_at(fit, case[[3]], frame, scaled)
    for (type in residual_types) {
      expect_equal(residuals(fit, type), residuals(exact, type))
    }
    expect_identical(residuals(fit), residuals(fit, "response"))
    expect_equal(deviance(fit), deviance(exact))
    expect_equal(weights(fit), weights(exact))
    expect_identical(nobs(fit), nobs(exact))
    null <- suppressWarnings(do.call(
      glm, list(case[[1]], case[[3]], frame, scaled)
    ))
    expect_equal(summary(fit)$null.deviance, null$null.deviance)
  }
})

test_that("with counts, totals count examples and residuals are for rows", {
  titanic <- subset(as.data.frame(Titanic), Freq > 0)
  fit <- quick_fit(Survived ~ ., titanic, counts = Freq, epochs = 2)
  exact <- glm_at(fit, binomial, titanic, titanic$Freq)
  expect_identical(nobs(fit), 2201L)
  expect_equal(deviance(fit), deviance(exact))
  expect_identical(weights(fit), rlang::rep_named(rownames(titanic), 1))
  expect_equal(residuals(fit, "deviance"), residuals(exact, "deviance"))

  fit <- quick_fit(cbind(ncases, ncontrols) ~ agegp, esoph, epochs = 2)
  exact <- glm_at(fit, binomial, esoph)
  for (type in residual_types) {
    expect_equal(residuals(fit, type), residuals(exact, type))
  }
  losses <- with(esoph, {
    -ncases * log(fitted(fit)) - ncontrols * log(1 - fitted(fit))
  })
  expect_equal(deviance(fit), 2 * sum(losses))
  expect_identical(nobs(fit), 975L)
  means <- unname(losses) / (esoph$ncases + esoph$ncontrols)
  expect_equal(augment.sgd_fit(fit)$.loss, means)
  expect_equal(augment.sgd_fit(fit, newdata = esoph)$.loss, means)
})

test_that("other losses have the residuals that make sense for them", {
  hinge <- quick_fit(am ~ wt, mtcars, loss = "hinge")
  expect_equal(residuals(hinge), 2 * mtcars$am - 1 - predict(hinge))
  expect_refusal(residuals(hinge, "pearson"), "\"response\"", "argument")
  softmax <- quick_fit(am ~ wt, mtcars, loss = "softmax")
  expect_equal(residuals(softmax), mtcars$am - fitted(softmax)[, 2])
  expect_equal(sum(residuals(softmax, "deviance")^2), deviance(softmax))
  flowers <- quick_fit(Species ~ ., iris, epochs = 2)
  expect_refusal(residuals(flowers), "more than two", "result")
  expect_equal(summary(flowers)$null.deviance, 300 * log(3))
})

test_that("formula() and terms() are those of glm()", {
  degree <- 2
  formulas <- c(
    mpg ~ ., mpg ~ . - qsec + poly(wt, degree) + offset(hp / 100),
    cbind(gear, carb) ~ wt * hp
  )
  cars <- mtcars[c("mpg", "wt", "hp", "qsec", "gear", "carb")]
  for (formula in formulas) {
    fit <- quick_fit(formula, cars, epochs = 1)
    exact <- glm(formula, if (length(formula[[2]]) > 1) binomial else gaussian,
      data = cars
    )
    expect_equal(formula(fit), formula(exact), ignore_formula_env = TRUE)
    expect_identical(labels(terms(fit)), labels(terms(exact)))
    expect_equal(model.matrix(terms(fit), cars), model.matrix(exact))
  }
  fit <- quick_fit(mpg ~ ., cars[1:3], weights = hp, epochs = 1)
  expect_identical(deparse(formula(fit)), "mpg ~ wt")
})

test_that("model.frame() and model.matrix() are the training rows'", {
  frame <- transform(fit_frame(), kind = paste(kind), big = size > 50)
  frame$size[[3]] <- NA
  formulas <- c(
    count ~ log(size) * kind + big + offset(exposure),
    cbind(count, weight) ~ kind
  )
  # A model frame would look for these if it did not have the rows.
  size <- kind <- count <- 1:80
  for (formula in formulas) {
    fit <- suppressMessages(quick_fit(problem_data(formula, frame), epochs = 1))
    exact <- lm(formula, frame)
    expect_equal(
      model.matrix(fit), model.matrix(exact),
      ignore_attr = "contrasts"
    )
    expected <- transform(model.frame(exact), kind = factor(kind))
    expect_equal(c(as.matrix(model.frame(fit))), c(as.matrix(expected)))
    expect_identical(dimnames(model.frame(fit)), dimnames(model.frame(exact)))
  }
  x <- cbind(as.matrix(mtcars[c("wt", "hp")]), same = 2)
  fit <- suppressMessages(quick_fit(x, mtcars$mpg))
  expect_equal(model.matrix(fit)[, -1], x)
})

test_that("update() fits the changed call", {
  cars <- mtcars
  fit_to <- function(formula, data = cars, epochs = 3) {
    coef(quick_fit(formula, data, epochs = epochs))
  }
  fit <- sgd_fit(
    mpg ~ wt + hp, cars,
    epochs = 3, step_size = 0.01, weight_decay = 0, replicates = 2, seed = 1
  )
  half <- function(x) x / 2
  expect_identical(
    coef(update(fit, . ~ . - hp + half(qsec))), fit_to(mpg ~ wt + half(qsec))
  )
  expect_identical(coef(update(fit, formula = ~ . - hp)), fit_to(mpg ~ wt))
  expect_identical(
    coef(update(fit, data = cars[1:20, ], epochs = 2)),
    fit_to(mpg ~ wt + hp, cars[1:20, ], 2)
  )
  call <- update(fit, seed = NULL, weights = carb, evaluate = FALSE)
  expect_identical(call$weights, quote(carb))
  expect_false("seed" %in% names(call))
  expect_refusal(update(fit, cars), "a formula", "argument")
  expect_refusal(update(fit, . ~ ., cars), "named", "argument")
  wrapped <- quick_fit(mpg ~ wt, cars)
  expect_refusal(update(wrapped), "`data` must be given again", "argument")

  old <- readRDS(test_path("fixtures", "fit-v1.rds"))$counts$fit
  expect_refusal(update(old, epochs = 1), "Fit it again", "result")
  expect_equal(sum(residuals(old, "deviance")^2), summary(old)$deviance)
})

test_that("a matrix and a response go by position", {
  x <- as.matrix(mtcars[c("wt", "hp")])
  w <- mtcars$carb
  expected <- coef(quick_fit(problem_matrix(x, mtcars$am, weights = w)))
  fit <- quick_fit(x, mtcars$am, weights = w)
  expect_identical(coef(fit), expected)
  expect_identical(
    coef(quick_fit(mtcars[c("wt", "hp")], mtcars$am, weights = w)), expected
  )
  expect_identical(
    twin_datasets(x, mtcars$am, loss = "hinge", counts = w, seed = 1),
    twin_datasets(
      problem_matrix(x, mtcars$am, loss = "hinge", counts = w),
      seed = 1
    )
  )
  expect_named(augment.sgd_fit(fit), c(".fitted", ".class", ".loss"))
  expect_refusal(formula(fit), "no formula", "result")
  expect_refusal(quick_fit(x), "the response", "argument")
  expect_refusal(quick_fit(x, 1:3), "32 values", "argument")
  expect_refusal(quick_fit(mtcars, am ~ wt), "formula comes first", "argument")
})

test_that("a summary has the coefficients, and prints them", {
  fit <- quick_fit(mpg ~ wt + hp, mtcars)
  expect_identical(coef(summary(fit))[, "Estimate"], coef(fit))
  expect_output(print(summary(fit)), "against 1,?126 with.*Coefficients.*hp")
  network <- quick_fit(mpg ~ wt, mtcars, loss = loss_network(2))
  expect_output(print(summary(network)), "all 7 weights")
})

test_that("no method swallows an argument", {
  fit <- quick_fit(am ~ wt, mtcars)
  methods <- c(
    tidy.sgd_fit, glance.sgd_fit, augment.sgd_fit, summary, nobs, deviance,
    weights, terms, formula, print, model.frame, model.matrix, confint, vcov
  )
  for (method in methods) {
    expect_refusal(method(fit, se_fit = TRUE), "`se_fit`", "argument")
  }
  expect_identical(
    tidy.sgd_fit(fit, exponentiate = TRUE)$estimate, unname(exp(coef(fit)))
  )
})

test_that("a function that takes no fit points to the fit's problem", {
  fit <- quick_fit(am ~ wt, mtcars)
  for (study in c(stability_draws, coupled_sgd, worst_pair, stability_bounds)) {
    expect_error(
      study(fit), "fit$problem",
      fixed = TRUE, class = "sgdstability_error_argument"
    )
  }
  draws <- stability_draws(fit$problem, steps = 5, replicates = 2, threads = 1)
  expect_s3_class(draws, "sgd_draws")
})

test_that("a fit to counts prints its examples, and does not call them rows", {
  expect_output(
    print(summary(quick_fit(mpg ~ wt, mtcars, counts = carb))),
    "all 90 examples.*one example's.*the 90 examples"
  )
  expect_output(
    print(summary(quick_fit(mpg ~ wt, mtcars))), "all 32 rows.*the 32 rows"
  )
})

test_that("other packages' calls work as they do on glm()", {
  fit <- suppressMessages(
    sgd_fit(
      mpg ~ wt + hp + one, cbind(mtcars, one = 1), weight_decay = 0, seed = 1
    )
  )
  exact <- glm(mpg ~ wt + hp, gaussian, mtcars)
  expect_equal(sigma(fit), sigma(exact), tolerance = 1e-3)
  expect_named(coef(fit, complete = FALSE), names(coef(exact)))
  expect_identical(predict(fit, type = "resp", se.fit = FALSE), fitted(fit))
  expect_identical(residuals(fit, "dev"), residuals(fit, "deviance"))
  expect_refusal(
    predict(fit, se.fit = TRUE), "prediction_stability", "argument"
  )

  skip_if_not_installed("ggplot2")
  plot <- ggplot2::ggplot(mtcars, ggplot2::aes(wt, mpg)) +
    ggplot2::geom_smooth(
      method = sgd_fit, formula = y ~ x, se = FALSE, method.args = list(
        seed = 1
      )
    )
  line <- expect_silent(ggplot2::layer_data(plot))
  expected <- predict(lm(mpg ~ wt, mtcars), data.frame(wt = line$x))
  expect_equal(line$y, unname(expected), tolerance = 0.03)
})

test_that("geom_smooth() draws chances and means, as it does for glm()", {
  skip_if_not_installed("ggplot2")
  line <- function(mapping, method, ...) {
    smooth <- ggplot2::geom_smooth(
      method = method, formula = y ~ x, se = FALSE, method.args = list(...)
    )
    ggplot2::layer_data(ggplot2::ggplot(mtcars, mapping) + smooth)$y
  }
  classes <- ggplot2::aes(mpg, vs, weight = gear)
  expect_equal(
    line(classes, sgd_fit, weight_decay = 0, seed = 1),
    line(classes, glm, family = binomial),
    tolerance = 0.03
  )
  counts <- ggplot2::aes(hp, carb)
  expect_equal(
    line(counts, sgd_fit, loss = "poisson", weight_decay = 0, seed = 1),
    line(counts, glm, family = poisson),
    tolerance = 0.03
  )
})
