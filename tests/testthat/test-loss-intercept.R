intercept_of <- function(y, loss) {
  rows <- data.frame(y, x = seq_along(y))
  intercept_fit(problem_data(y ~ x, rows, loss = loss))
}

test_that("a user's loss gets its intercept at any scale, under any link", {
  shape <- c(0.4, 1.1, 0.7, 2.9, 1.3, 0.2, 1.6)
  cases <- list(
    list(~ exp(margin) - y * margin, \(y) log(mean(y))),
    list(~ y * exp(-margin) + margin, \(y) log(mean(y))),
    list(~ (exp(margin) - y)^2, \(y) log(mean(y))),
    list(~ exp(-3 * margin) + 3 * y * margin, \(y) -log(mean(y)) / 3),
    list(~ (margin - y)^2, mean),
    list(~ (margin + y)^2, \(y) -mean(y)),
    list(~ abs(margin - y), median),
    list(~ y * margin - log(abs(margin)), \(y) 1 / mean(y))
  )
  for (case in cases) {
    loss <- bind_loss(loss_custom(case[[1]]), "numeric", 0, NULL)
    for (scale in c(1e-60, 1e-9, 0.3, 700, 3000, 1e9, 1e100)) {
      table <- list(y = scale * shape)
      found <- intercept_fit(list(loss = loss, source = table))
      expect_equal(found / case[[2]](table$y), 1, label = deparse(case[[1]]))
    }
  }
})

test_that("a loss that falls for ever has no intercept", {
  classes <- c(-1, 1, 1, 1, -1)
  expect_null(intercept_of(classes, "sigmoid"))
  for (value in c(~ 1 / (1 + exp(y * margin)), ~ 1 - plogis(y * margin))) {
    expect_null(intercept_of(classes, loss_custom(value)))
  }
  expect_null(intercept_of(1:5, loss_custom(~ y * margin)))
  expect_null(intercept_of(numeric(5), "poisson"))
  expect_equal(intercept_of(classes, "hinge"), 1)
})

test_that("a loss that is flat around its least point has an intercept there", {
  tube <- loss_custom(~ pmax(0, abs(margin - y) - 5))
  expect_lte(max(abs(intercept_of(c(100, 101, 103), tube) - c(100, 103))), 5)
})

test_that("twins on a large response under a log link have their own means", {
  rows <- as.data.frame(Seatbelts)
  rows$drivers <- rows$drivers * 1e6
  problem <- problem_data(
    drivers ~ law, rows,
    loss = loss_custom(~ exp(margin) - y * margin),
    row = 1, replacement = rows[170, ]
  )
  pair <- coupled_sgd(
    problem,
    steps = 1, control = sgd_control(start = "baseline"), seed = 1
  )
  means <- c(mean(rows$drivers), mean(rows$drivers[c(170, 2:192)]))
  expect_equal(c(pair$baseline, pair$baseline_twin), log(means))
})

test_that("a formula with a log link fits as glm() does", {
  skip_on_cran()
  skip_if_not_installed("MASS")
  belts <- as.data.frame(Seatbelts)
  counts <- loss_custom(~ exp(margin) - y * margin)
  expect_equal(
    coef(sgd_fit(drivers ~ law, belts, loss = counts, seed = 1)),
    coef(sgd_fit(drivers ~ law, belts, loss = "poisson", seed = 1)),
    tolerance = 0.002
  )
  gamma <- loss_custom(~ y * exp(-margin) + margin)
  error <- function(...) {
    fit <- sgd_fit(Weight ~ Length, MASS::Cars93, loss = gamma, ..., seed = 1)
    max(abs(coef(fit) / c(5.979, 0.01113) - 1))
  }
  expect_lt(error(weight_decay = 0), 0.005)
  # The chosen decay shrinks the slope, whose standard error is 7% of it.
  expect_lt(error(), 0.01)
})
