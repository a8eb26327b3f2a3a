wide_rows <- function(n, d, seed, loss = "logistic") {
  rows <- twin_datasets(problem_gaussian(d, loss = loss), n = n, seed = seed)
  data.frame(rows$x, y = rows$y)
}

both_methods <- function(...) {
  lapply(c(twins = "twins", linear = "linear"), function(method) {
    row_influence(..., method = method, replicates = 5, seed = 1)
  })
}

expect_like_twins <- function(results, spearman = 0.98) {
  twins <- as.data.frame(results$twins)
  linear <- as.data.frame(results$linear)
  columns <- intersect(
    c("divergence", "loss_change", "test_loss_change"), names(twins)
  )
  for (name in columns) {
    rho <- cor(twins[[name]], linear[[name]], method = "spearman")
    testthat::expect_gte(rho, spearman, label = name)
  }
  testthat::expect_equal(linear$loss, twins$loss)
  testthat::expect_identical(order(linear$rank)[1:20], order(twins$rank)[1:20])
  testthat::expect_true(all(linear$confirmed[linear$rank <= 20]))
  testthat::expect_false(all(linear$confirmed))
  same <- setdiff(names(twins), c("rank", "upper_bound"))
  testthat::expect_equal(
    linear[linear$confirmed, same], twins[linear$confirmed, same]
  )
}

test_that("the linear method ranks as twins do, and confirms its top rows", {
  skip_if_not_installed("MASS")
  boston <- both_methods(medv ~ ., MASS::Boston)
  expect_like_twins(boston)
  expect_equal(sum(boston$linear$confirmed), 62)
  pima <- both_methods(type ~ ., MASS::Pima.te, test = MASS::Pima.tr)
  expect_like_twins(pima)
  most_harmful <- order(pima$twins$test_loss_change)[1:20]
  expect_true(all(pima$linear$confirmed[most_harmful]))
  expect_like_twins(both_methods(
    Species ~ ., iris,
    weight_decay = 0.01, control = sgd_control(4, start = "baseline")
  ))
  expect_like_twins(both_methods(y ~ ., wide_rows(600, 40, seed = 1)))
})

test_that("it does so for groups, weights, counts and offsets", {
  rows <- transform(quakes, site = seq_len(1000) %% 150, w = 1 + mag %% 1)
  results <- both_methods(
    stations ~ mag + lat + offset(log(depth) / 10), rows[1:700, ],
    loss = "poisson", weights = w, group = site, test = rows[701:1000, ]
  )
  expect_like_twins(results)
  expect_output(print(results$linear), "150 groups.*Groups that look wrong")
})

test_that("rows of moderate leverage are estimated without bias, or a twin", {
  results <- both_methods(y ~ ., wide_rows(300, 70, seed = 3))
  expect_like_twins(results)
  expect_lte(sum(results$linear$confirmed), 124)
  ratios <- results$twins$divergence / results$linear$divergence
  ratios <- ratios[!results$linear$confirmed]
  expect_lt(abs(mean(ratios) - 1), 0.05)
  expect_lt(max(abs(log(ratios))), log(1.4))
})

test_that("with one visit a row, least squares is exact to first order", {
  rows <- wide_rows(150, 20, seed = 4, loss = "squared")
  results <- both_methods(y ~ ., rows, epochs = 1, sampling = "reshuffle")
  expect_false(all(results$linear$confirmed))
  expect_equal(results$linear$divergence, results$twins$divergence)
})

test_that("a row that alone has some level gets a twin", {
  rows <- wide_rows(300, 2, seed = 2, loss = "squared")
  rows$level <- factor(c(1:10, rep(11:12, 145)), 12:1)
  rows$y[1:10] <- rows$y[1:10] + 10
  results <- both_methods(y ~ ., rows)
  expect_true(all(results$twins$rank[1:10] <= 10))
  expect_like_twins(results)
})

test_that("a softmax row gets a twin by its leverage in one direction", {
  skip_on_cran()
  withr::local_seed(1)
  y <- sample(10, 500, replace = TRUE)
  x <- matrix(rnorm(5000), 500) + matrix(rnorm(100), 10)[y, ]
  rows <- data.frame(x, y = factor(y), level = factor(c(1, rep(2, 499)), 2:1))
  for (average in c(FALSE, TRUE)) {
    results <- both_methods(
      y ~ ., rows,
      step_size = 0.01, control = sgd_control(average = average)
    )
    expect_like_twins(results)
    expect_true(results$linear$confirmed[[1]])
    expect_lte(sum(results$linear$confirmed), 124)
    expect_lt(max(results$twins$divergence / results$linear$divergence), 2)
  }
})

test_that("where too many rows need a twin, the result says so", {
  skip_if_not_installed("Matrix")
  n <- 30000
  own_columns <- Matrix::sparseMatrix(1:n, 1:n, x = 1)
  problem <- problem_matrix(
    own_columns, sin(1:n),
    intercept = FALSE, standardize = FALSE
  )
  expect_warning(
    result <- row_influence(
      problem,
      epochs = 2, step_size = 0.9, replicates = 1, seed = 1
    ),
    class = "sgdstability_warning_leverage"
  )
  # Each weight goes 0.99 of the way to its row's response.
  top <- order(-abs(sin(1:n)))[1:20]
  expect_identical(order(result$rank)[1:20], top)
  expect_equal(result$divergence[top], 0.99 * abs(sin(top)))
  expect_no_match(capture_output(print(result)), "too\\s+low")
})

test_that("a close runner-up gets a twin in a second round", {
  estimates <- data.frame(divergence = 100:1, leverage = 0, reach = 1000)
  rows <- cbind(estimates, confirmed = 1:100 <= 62)
  expect_length(runners_up(estimates, rows, 100, noise = 0), 0)
  expect_identical(runners_up(estimates, rows, 100, noise = 0.4), 63:64)
  # The 20th is then 82, and 36, 37 and 38 could pass it.
  rows$divergence[[62]] <- 39 * 2.3
  expect_identical(runners_up(estimates, rows, 100, noise = 0), 63:65)
})

test_that("loss and test_loss_change are those of plain R", {
  rows <- data.frame(x = c(-1, 0.5, 2), y = c(1, 3, -2))
  test <- data.frame(x = c(0, 1, NA), y = c(2, -1, 0))
  problem <- problem_data(y ~ x, rows, standardize = FALSE)
  x <- cbind(1, rows$x)
  final <- function(skipped) {
    reference_sgd(
      reference_linear("squared"), x * (1:3 != skipped), rows$y,
      rep(list(1:3), 8), function(t) 0.2
    )[9, ]
  }
  test_loss <- function(w) mean((cbind(1, 0:1) %*% w - c(2, -1))^2) / 2
  expect_message(result <- row_influence(
    problem,
    steps = 8, step_size = 0.2, control = sgd_control(Inf), test = test
  ))
  expect_equal(result$loss, c(x %*% final(0) - rows$y)^2 / 2)
  expect_equal(
    result$test_loss_change,
    sapply(1:3, function(i) test_loss(final(i))) - test_loss(final(0))
  )
  expect_equal(result$test_loss_change_std_error, rep(0, 3))
})

test_that("flipped labels look wrong and hurt, for a network too", {
  flowers <- iris
  flipped <- c(1, 25, 149)
  flowers$Species[flipped] <- c("virginica", "virginica", "setosa")
  for (loss in list(NULL, loss_network(4))) {
    result <- row_influence(
      Species ~ ., flowers[c(TRUE, FALSE), ],
      loss = loss, test = flowers[c(FALSE, TRUE), ], epochs = 30, seed = 1
    )
    expect_setequal(result$row_name[order(-result$loss)[1:3]], paste(flipped))
    expect_true(all(result$test_loss_change[result$row_name %in% flipped] < 0))
  }
})

test_that("the linear method refuses other models by name", {
  refuses <- function(name, ...) {
    expect_refusal(
      row_influence(am ~ wt, mtcars, ..., method = "linear"),
      paste("does not cover.*", name), "argument"
    )
  }
  refuses("hinge", loss = "hinge")
  refuses("network", loss = loss_network(2))
  own <- loss_custom(\(m, y) (m - y)^2 / 2, \(m, y) m - y, recode = FALSE)
  refuses("custom", loss = own)
  refuses("projection", radius = 1)
  refuses("momentum", control = sgd_control(momentum = 0.5))
  refuses("gradient noise", control = sgd_control(gradient_noise = 1))
  refuses("clipping", control = sgd_control(clip = 1))
  refuses("Adam", control = sgd_control(optimizer = "adam"))
  expect_refusal(row_influence("convex", method = "a"), "method", "argument")
})

test_that("test rows that cannot be used are refused by name", {
  run <- function(test) row_influence(mpg ~ wt, mtcars, test = test)
  expect_error(run(mtcars["wt"]), "mpg", class = "sgdstability_error")
  expect_error(run(mtcars[0, ]), class = "sgdstability_error")
  expect_refusal(run(1:3), "`test`", "argument")
  expect_refusal(row_influence("convex", test = mtcars), "`test`", "argument")
})

test_that("a fit brings its training, and takes the linear method", {
  fit <- sgd_fit(Species ~ ., iris, epochs = 20, step_size = 0.01, seed = 4)
  expect_like_twins(both_methods(fit, test = iris[c(1, 60, 70, 120), ]))
  own_run <- row_influence(fit, replicates = 1)
  expect_false(all(own_run$confirmed))
  chances <- predict(fit, type = "response")
  expect_equal(own_run$loss, -log(chances[cbind(1:150, iris$Species)]))

  expect_refusal(row_influence(fit, epochs = 1), "`epochs`", "argument")
  expect_refusal(row_influence(fit, iris), "go in `test`", "argument")
  fit$training$clip <- 10
  expect_true(all(row_influence(fit, replicates = 2)$confirmed))
})

test_that("a run that blows up is a warning under the linear method too", {
  for (step_size in c(0.6, 1e6)) {
    expect_warning(
      result <- row_influence(
        mag ~ ., quakes[1:200, ],
        step_size = step_size, method = "linear", replicates = 2, seed = 1
      ),
      class = "sgdstability_warning_diverged"
    )
    expect_true(all(result$blew_up))
    expect_output(print(result), "blew up")
  }
})

test_that("threads and workers do not change the linear method's bits", {
  run <- function(threads) {
    row_influence(
      y ~ ., wide_rows(200, 40, seed = 1),
      test = wide_rows(20, 40, seed = 2), step_size = function(t) 0.01 + 0 * t,
      method = "linear", replicates = 5, seed = 1, threads = threads
    )
  }
  alone <- run(1)
  expect_identical(run(2), alone)
  skip_if_not_installed("future")
  skip_on_cran()
  before <- future::plan("multisession", workers = 2)
  on.exit(future::plan(before))
  expect_identical(run(1), alone)
})
