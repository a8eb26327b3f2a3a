# Each model must be the one that the same call returns on the same resample.
expect_like_update <- function(model, rows, new = NULL) {
  force(rows)
  result <- retrain(model, new)
  used <- rows[names(fitted(model)), ]
  looped <- plain_loop(nrow(used), function(examples, seed) {
    again <- update(model, data = used[examples, ])
    predict(again, new %||% used, type = "response")
  })
  own <- predict(model, new %||% used, type = "response")
  testthat::expect_equal(result$prediction, unname(own))
  testthat::expect_equal(draws_of(result), looped, tolerance = 1e-5)
}

test_that("a glm() or an lm() is refitted as a plain loop would refit it", {
  rows <- fit_frame(60)
  models <- list(
    lm(amount ~ size * kind, rows, weights = weight),
    lm(log(amount) ~ 0 + kind + poly(size, 2), rows),
    lm(amount ~ kind, rows, contrasts = list(kind = "contr.sum")),
    lm(amount ~ size, rows, offset = exposure, subset = weight > 1),
    glm(sick ~ splines::ns(size, 2) + kind, binomial("probit"), rows),
    glm(sick ~ size, quasibinomial, rows, weights = exposure),
    glm(grade ~ size, binomial, rows),
    glm(count ~ size + offset(log(exposure)), poisson, rows),
    glm(count ~ size, quasipoisson, rows, offset = log(exposure)),
    glm(exposure ~ size, Gamma, rows),
    glm(sick ~ size, binomial, rows, y = FALSE, model = FALSE),
    glm(count ~ kind, poisson("identity"), rows, start = c(1, 0, 0))
  )
  new <- rows[1:6, ]
  new$size[[2]] <- NA
  for (model in models) {
    expect_like_update(model, rows)
    expect_like_update(model, rows, new)
  }
})

test_that("rows that the model dropped are not drawn, and keep their numbers", {
  rows <- fit_frame(60)
  rows$size[[3]] <- NA
  rows$amount[c(7, 20)] <- NA
  expect_like_update(lm(amount ~ size, rows), rows)
  expect_like_update(lm(amount ~ splines::ns(size, 3), rows), rows)
  model <- glm(amount ~ size, gaussian, rows, na.action = na.exclude)
  expect_equal(retrain(model)$row, (1:60)[-c(3, 7, 20)])
})

test_that("the trials of a binomial response are its examples", {
  doses <- data.frame(dose = 1:4, ill = c(2, 5, 9, 12), well = c(11, 9, 4, 2))
  trials <- data.frame(
    dose = rep(doses$dose, doses$ill + doses$well),
    ill = rep(rep(1:0, 4), rbind(doses$ill, doses$well))
  )
  expected <- draws_of(retrain(glm(ill ~ dose, binomial, trials), doses))
  models <- list(
    glm(cbind(ill, well) ~ dose, binomial, doses),
    glm(ill / (ill + well) ~ dose, binomial, doses, weights = ill + well)
  )
  for (model in models) {
    expect_equal(draws_of(retrain(model)), expected, tolerance = 1e-6)
  }
  table <- data.frame(
    dose = rep(1:4, each = 2), ill = 1:0,
    count = c(rbind(doses$ill, doses$well))
  )
  counted <- glm(ill ~ dose, binomial, table, weights = count)
  expect_equal(draws_of(retrain(counted, doses)), expected, tolerance = 1e-6)
})

test_that("weights are no trials under I(), or under a quasi-likelihood", {
  rows <- fit_frame(60)
  rows$survey <- rep(5:9, 12)
  expect_like_update(glm(sick ~ kind, binomial, rows, I(survey)), rows)
  expect_like_update(glm(sick ~ kind, quasibinomial, rows, survey), rows)
  expect_like_update(
    glm(cbind(count, survey) ~ size, quasibinomial, rows), rows
  )
})

test_that("a model's labels stand as it read them, blanks too", {
  rows <- fit_frame(90)
  sets <- list(c("a", "b", ""), c("a", "a ", "N/A"), c("1.5", "2.5", "x"))
  for (labels in sets) {
    rows$site <- rep(labels, 30)
    expect_like_update(lm(amount ~ site + size, rows), rows, rows[1:3, ])
    expect_like_update(lm(amount ~ factor(site), rows), rows)
  }
})

test_that("no resample is dropped for a level, a break or a start", {
  skip_if_not_installed("MASS")
  expect_all_kept <- function(model) {
    result <- suppressWarnings(retrain(model, replicates = 10))
    expect_identical(ncol(draws_of(result)), 10L)
  }
  formula <- mpg ~ wt + relevel(factor(carb), "4")
  expect_all_kept(lm(formula, mtcars))
  expect_all_kept(quick_fit(formula, mtcars))
  expect_all_kept(glm(low ~ smoke + ui, binomial("log"), MASS::birthwt))
  expect_all_kept(lm(mpg ~ cut(hp, c(-Inf, median(hp), Inf)), mtcars))
  expect_refusal(
    retrain(lm(mpg ~ cut(hp, quantile(hp), include.lowest = TRUE), mtcars)),
    "no value for rows"
  )
})

test_that("a seed changes nothing", {
  result <- retrain(lm(mpg ~ wt, mtcars), vary = "seed")
  expect_equal(result$mean_change, numeric(32))
})

test_that("an lm() whose data has gone, or has changed, asks for it", {
  rows <- mtcars
  model <- lm(mpg ~ wt, rows)
  expected <- retrain(model)
  rows$wt <- rev(rows$wt)
  expect_refusal(retrain(model), "changed.*`data`", "argument")
  rows$wt <- 453.6 * mtcars$wt
  expect_refusal(retrain(model), "changed.*`data`", "argument")
  rm(rows)
  expect_refusal(retrain(model), "cannot be found", "argument")
  expect_equal(retrain(model, data = mtcars), expected)
})

test_that("refits that do not converge stay, and are counted", {
  model <- glm(am ~ wt + hp, binomial, mtcars)
  fails <- plain_loop(32, replicates = 20, function(examples, seed) {
    !update(model, data = mtcars[examples, ])$converged
  })
  expect_warning(
    result <- retrain(list(gears = model), replicates = 20),
    sprintf(
      "\"gears\".* %d of 20 resamples.* %d.*converge",
      sum(fails), which(fails)[[1]]
    ),
    class = "sgdstability_warning_diverged"
  )
  expect_identical(ncol(draws_of(result)), 20L)
})
