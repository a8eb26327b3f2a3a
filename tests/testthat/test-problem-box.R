box_run <- function(n, steps, a, d, ..., replicates = 2000) {
  sgd_stability(
    problem_box(d, a), ...,
    n = n, steps = steps, record = steps, replicates = replicates, seed = 1,
    measures = c("average_stability", "generalization_gap")
  )
}

# The mean of weight 1 when row 1 is e1, over every dataset and sequence. Only
# the first entry of each other row matters.
enumerate_box <- function(n, steps, a, d) {
  entries <- cbind(1, as.matrix(expand.grid(rep(list(-1:1), n - 1))))
  chances <- ifelse(entries[, -1, drop = FALSE] == 0, 1 - 1 / d, 1 / (2 * d))
  draws <- expand.grid(rep(list(seq_len(n)), steps))
  u <- 0
  for (t in seq_len(steps)) {
    u <- u + a / t * (entries[, draws[[t]]] + pmin(pmax(u, -d^-0.5), d^-0.5))
  }
  sum(apply(chances, 1, prod) * rowMeans(u))
}

test_that("the gap on tiny boxes is the enumerated one", {
  known <- list(
    c(2, 3, 0.5, 1, gap = 0.59375), c(3, 4, 0.5, 2, gap = 0.4673032),
    c(3, 5, 1, 4, gap = 1.0601177), c(4, 4, 0.5, 2, gap = 0.3514651)
  )
  for (case in known) {
    sizes <- as.list(unname(case[1:4]))
    expect_equal(do.call(enumerate_box, sizes), case[["gap"]], tolerance = 1e-6)
    expect_within_error(do.call(box_run, sizes), case[["gap"]])
  }
})

test_that("the gap on larger boxes is that of an independent simulation", {
  expect_gap <- function(n, steps, a, d, gap) {
    result <- box_run(n, steps, a, d, replicates = 200)
    # The reference values have errors of their own, of 0.5%.
    result$std_error <- sqrt(result$std_error^2 + (0.005 * gap)^2)
    expect_within_error(result, gap)
  }
  expect_gap(100, 100, 0.5, 10, 5.65 / 100)
  expect_gap(1000, 1000, 0.5, 32, 11.41 / 1000)
  expect_gap(100, 100, 1, 22, 12.55 / 100)
  expect_gap(1000, 1000, 1, 100, 28.8 / 1000)
  expect_gap(100, 1000, 0.5, 32, 0.1078)
})

test_that("with delayed steps, one dimension has its closed form", {
  closed <- (prod(1 + 0.5 / 101:1600) - 1) / 1000
  expect_equal(closed, 0.002986012, tolerance = 1e-6)
  result <- box_run(
    1000, 1500, 0.5, 1,
    step_size = function(t) 0.5 / (t + 100), replicates = 200
  )
  expect_within_error(result, closed)
})

test_on_kernels("paths and losses are those of plain R", {
  side <- 1 / sqrt(3)
  slope <- function(w) pmin(pmax(w, -side), side)
  model <- list(gradient = function(w, x, y) -x - slope(w))
  pair <- coupled_sgd(problem_box(3, a = 1), n = 6, steps = 40, seed = 1)
  data <- pair$datasets
  path <- reference_sgd(model, data$x, data$y, pair$indices, \(t) 1 / t)
  expect_equal(unname(pair$w), unname(path), tolerance = 1e-12)

  w <- path[41, ]
  result <- sgd_stability(
    problem_box(3, a = 1),
    n = 6, steps = 40, record = 40, measures = "train_loss", replicates = 1,
    seed = 1
  )
  loss <- -mean(data$x %*% w) - sum(slope(w) * (w - slope(w) / 2))
  expect_equal(result$estimate, loss, tolerance = 1e-12)
})

test_that("rows are the signed axes, with equal chance", {
  x <- twin_datasets(problem_box(3), n = 6000, seed = 1)$x
  expect_true(all(rowSums(x != 0) == 1))
  counts <- table(x %*% 1:3)
  expect_named(counts, paste(c(-3:-1, 1:3)))
  expect_gt(chisq.test(counts)$p.value, 0.001)
})

test_that("the bound is its formula at the best m", {
  growth <- rev(cumprod(1 + 0.5 / 1600:2))
  m <- seq_along(growth)
  inside <- 1 - m * 0.002 - growth * sqrt(1000) * (0.5 / m + 0.002)
  bound <- last_bound(
    "box", "average_stability", problem_box(1000),
    n = 1000, steps = 1600
  )
  expect_equal(bound$value, max((growth - 1) * inside) / 1000)
})

test_that("the bound has the rate T^(a / (1 + 2 a)) / n", {
  # The choice of d in the proof, for which the bound is (G - 1) / (2 n).
  for (d in 8 * 10^(3:5)) {
    growth <- sqrt(d) / 24
    steps <- floor(d / 8 * growth^2)
    x <- list(step_size = 0.5, sampling = "uniform", box_d = d, n = d)
    x$t <- steps
    expect_gt(box_gap(x), (growth - 1) / (2 * d))
  }
})

test_that("the bound holds under each sampling", {
  result <- box_run(
    300, 400, 0.25, 300,
    sampling = c("uniform", "reshuffle", "permutation"), replicates = 20
  )
  result <- result[result$measure == "average_stability", ]
  expect_true(all(result$lower_bound < result$conf_low))
  expect_lt(result$lower_bound[[2]], result$lower_bound[[1]])
})

test_that("the gap never falls, and is below the vignette's upper bound", {
  steps <- c(100, 400, 1600)
  result <- sgd_stability(
    problem_box(40),
    n = 200, steps = 1600, record = steps, measures = "average_stability",
    replicates = 20, seed = 1
  )
  expect_false(is.unsorted(result$estimate))
  growth <- cumprod(1 + 0.5 / 1:1600)
  drift <- cumsum(0.5 / 1:1600)[steps] * (1 + 8 / sqrt(40))
  expect_true(all(200 * result$conf_high < growth[steps] / growth[[8]] + drift))
})

test_that("a bound that is not positive is NA, with a reason", {
  result <- box_run(100, 1000, 0.5, 10, replicates = 20)
  expect_true(all(is.na(result$lower_bound)))
  bounds <- subset(stability_bounds(result), bound == "box")
  expect_identical(bounds$value, c(NA_real_, NA_real_))
  expect_match(bounds$reason, "not positive")
})

test_that("the worst case has its known values, and nears its limit", {
  exact <- function(n, steps, a) {
    case <- case_for(
      problem_worst_case(a),
      n = n, steps = steps, record = steps, sampling = "permutation"
    )
    case$exact_divergence
  }
  values <- c(exact(1e3, 1e3, 0.5), exact(1e5, 1e6, 0.5), exact(1e4, 1e4, 1))
  expect_each_close(values, c(0.0462322, 0.00551314, 0.0774967), 1e-5)
  # 2 (1 + a)^2 s / (a n), where s = (a T^a)^(1 / (1 + a)).
  expect_each_close(values[2:3], c(9 * 500^(2 / 3) / 1e5, 0.08), 0.04)
})

test_that("the worst case has its known values under uniform sampling", {
  simulate <- function(n, a) {
    sgd_stability(
      problem_worst_case(a),
      n = n, steps = n, record = n, measures = "divergence", seed = 1
    )
  }
  expect_within_error(simulate(1e3, 0.5), 0.0461)
  expect_within_error(simulate(1e4, 1), 0.0772)
})

test_that("it has a name, and refuses bad input", {
  expect_identical(as_problem("box"), problem_box())
  expect_refusal(problem_box(0), "`d`", "argument")
  expect_refusal(problem_box(a = 0), "`a`", "argument")
  expect_refusal(problem_box(dim = 3), "dim", "argument")
})
