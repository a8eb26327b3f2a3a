skip_if_not_installed("withr")

predicted <- function(...) {
  bounds <- stability_bounds(..., replicates = 1, seed = 1)
  bounds[bounds$bound == "predicted_gradient_norms", ]
}

last_predicted <- function(...) {
  rows <- predicted(...)
  rows <- rows[rows$step == max(rows$step), ]
  stats::setNames(rows$value, rows$measure)
}

# The mean divergence and generalization gap of SGD on three of the `groups` of
# rows of `data`, over every split, twin and sequence of draws. A group has one
# row or two.
enumerate_runs <- function(data, loss, sizes, sampling, decay, control) {
  x <- rbind(data$a, data$b)
  groups <- split(seq_len(nrow(data)), data$group)
  first <- vapply(groups, min, 1)
  draws <- all_sequences(sampling, length(sizes) * control$batch_size)
  coins <- rep(list(unique(lengths(groups) - 1)), ncol(draws))
  coins <- as.matrix(expand.grid(coins))
  runs <- expand.grid(draw = seq_len(nrow(draws)), coin = seq_len(nrow(coins)))
  pulls <- function(w, j) {
    margin <- colSums(x[, j] * w) + data$offset[j]
    x[, j] * rep(data$weight[j] * loss$slope(margin, data$y[j]), each = 2)
  }
  train <- function(set) {
    total <- w <- matrix(0, 2, nrow(runs))
    for (t in seq_along(sizes)) {
      visits <- (t - 1) * control$batch_size + seq_len(control$batch_size)
      gradient <- Reduce(`+`, lapply(visits, function(visit) {
        group <- set[draws[runs$draw, visit]]
        second <- coins[runs$coin, visit] * (lengths(groups)[group] - 1)
        pulls(w, first[group] + second)
      }))
      w <- w - sizes[[t]] * (decay * w + gradient / length(visits))
      total <- total + w
    }
    if (control$average) total / length(sizes) else w
  }
  rowMeans(utils::combn(length(groups), 3, function(set) {
    w <- train(set)
    rest <- setdiff(seq_along(groups), set)
    twins <- expand.grid(at = 1:3, by = rest)
    distances <- Map(function(at, by) {
      sqrt(colSums((w - train(replace(set, at, by)))^2))
    }, twins$at, twins$by)
    losses <- rowMeans(loss$value(crossprod(x, w) + data$offset, data$y))
    losses <- tapply(losses * data$weight, data$group, mean)
    c(mean(unlist(distances)), mean(losses[rest]) - mean(losses[set]))
  }))
}

plain_losses <- list(
  squared = list(
    value = function(m, y) (m - y)^2 / 2, slope = function(m, y) m - y
  ),
  logistic = list(
    value = function(m, y) log1p(exp(-y * m)),
    slope = function(m, y) -y / (1 + exp(y * m))
  )
)

# The truth over the bound, on a random tiny problem.
enumerated_ratios <- function(seed) {
  withr::local_seed(seed)
  name <- pick("squared", "logistic")
  group <- pick(1:4, 1:5, c(1, 1, 2, 3, 3, 4))
  size <- length(group)
  spread <- function() pick(0, 1) * stats::rnorm(size)
  data <- data.frame(
    a = stats::rnorm(size) * exp(spread()), b = stats::rnorm(size),
    y = rep_len(c(-1, 1), size), offset = spread(), weight = exp(spread()),
    group = group
  )
  data$weight <- data$weight / mean(data$weight)
  data$y <- data$y * if (name == "squared") exp(spread()) else 1
  problem <- quietly(problem_data(
    y ~ 0 + a + b + offset(offset), data,
    loss = name, standardize = FALSE, weights = data$weight, group = data$group
  ))
  sampling <- pick("uniform", "reshuffle", "permutation")
  batch_size <- if (sampling == "uniform") pick(1, 1, 2) else 1
  control <- sgd_control(batch_size, average = pick(FALSE, FALSE, TRUE))
  decay <- pick(0, log_uniform(0.01, 3))
  steps <- pick(1, 2, 4 / batch_size)
  sizes <- pick(1, 1, 0.1) / (problem$constants$smoothness + decay) /
    seq_len(steps)^pick(0, 1)

  bound <- last_predicted(
    problem,
    n = 3, steps = steps, step_size = function(t) sizes[pmin(t, steps)],
    sampling = sampling, weight_decay = decay, control = control
  )
  loss <- plain_losses[[name]]
  enumerate_runs(data, loss, sizes, sampling, decay, control) /
    bound[c("divergence", "generalization_gap")]
}

test_that("the bound holds with every split and sequence enumerated", {
  skip_on_cran()
  ratios <- vapply(1:80, enumerated_ratios, c(1, 1))
  expect_lte(max(ratios), 1)
  # So a bound that had lost its factor of 2 would fail.
  expect_gt(max(ratios[1, ]), 0.6)
})

test_that("each excess is at least its supremum, and close to it", {
  withr::local_seed(1)
  u <- seq(-40, 40, by = 0.002)
  for (name in names(plain_losses)) {
    for (trial in 1:30) {
      k <- log_uniform(0.01, if (name == "squared") 20 else 2000)
      stretch <- stats::runif(1) * c(squared = 1, logistic = 4)[[name]]
      m <- stats::rnorm(1, sd = 3)
      y <- pick(-1, 1)
      slope <- plain_losses[[name]]$slope(u, y)
      most <- max(k * abs(slope) - 2 * slope * (u - m) + stretch * slope^2)
      excess <- head_table[[name]]$excess(k, stretch, m, y)
      expect_true(excess >= most * (1 - 1e-12) && excess < most * 1.01)
    }
  }
})

test_that("it agrees with an exact ridge fit and the best lambda", {
  problem <- problem_data(mpg ~ wt + hp + qsec, mtcars)
  x <- problem$source$x
  step <- 1 / max(colSums(x^2))
  total <- 500 * step
  v <- solve(tcrossprod(x) / 32 + diag(4) / total, x %*% mtcars$mpg / 32)
  norms <- sqrt(colSums(x^2))
  bound <- function(lambda) {
    terms <- (2 * norms + 2 * lambda * abs(crossprod(x, v) - mtcars$mpg))^2 /
      (4 * lambda * (2 - step * norms^2))
    (lambda * sum(v^2) + total * mean(terms)) / 25
  }
  best <- stats::optimize(bound, c(1e-4, 100), tol = 1e-8)$objective
  expect_each_close(last_predicted(problem)[["divergence"]], best, 0.01)
})

test_that("it joins upper_bound", {
  skip_if_not_installed("MASS")
  result <- sgd_stability(type ~ ., MASS::Pima.tr, seed = 1)
  last <- result[result$step == max(result$step), ]
  bound <- last_predicted(type ~ ., MASS::Pima.tr)
  expect_named(bound, chained_measures)
  last <- last[match(names(bound), last$measure), ]
  expect_equal(last$upper_bound, unname(bound))
  ratios <- bound / last$estimate
  expect_each_close(ratios[c(1, 3)], c(38, 184), 0.1)
})

test_that("a step's value does not depend on which others are recorded", {
  at_100 <- function(...) {
    rows <- predicted(am ~ wt + hp, mtcars, weight_decay = 0.01, ...)
    rows$value[rows$step == 100]
  }
  expect_equal(at_100(record = 100), at_100(record = 1:200))
})

test_that("it declines what its proof does not cover", {
  reason <- function(...) unique(predicted(..., record = 1)$reason)
  on_cars <- function(...) reason(am ~ wt + hp, mtcars, ...)
  expect_identical(on_cars(radius = 1e6), NA_character_)
  expect_match(on_cars(radius = 0.1), "projection")
  expect_match(on_cars(control = sgd_control(clip = 0.1)), "clipping")
  expect_match(on_cars(control = sgd_control(momentum = 0.1)), "momentum")
  expect_match(on_cars(control = sgd_control(start = 1:3)), "given start")
  expect_match(on_cars(step_size = 1), "above 1 / \\(beta")
  expect_match(on_cars(loss = "hinge"), "squared or the logistic")
  expect_match(on_cars(loss = loss_network()), "squared or the logistic")
  expect_match(reason("gaussian"), "one table")
  expect_match(reason("convex"), "one fixed pair")

  rising <- predicted(
    am ~ wt + hp, mtcars,
    step_size = function(t) t / 100, record = 5, measures = "divergence"
  )
  expect_identical(rising$applies, c(TRUE, FALSE))
})
