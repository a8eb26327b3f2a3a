test_that("Proposition 1 fails at n = 2 d and holds at n = 4 d", {
  result <- rayleigh_gaussian(c(22, 44), 11, replicates = 4000, seed = 1)
  expect_lt(abs(result$xi[[1]] - 0.1185), 3 * result$std_error[[1]])
  expect_gt(result$xi[[2]] - 3 * result$std_error[[2]], 0.2)
  expect_equal(result$claimed, c(0.2, 0.2))
  expect_equal(result$verdict, c("violated", "consistent"))
})

test_that("one column gives the inverse moments of a chi-squared", {
  n <- 20
  result <- rayleigh_gaussian(
    n, 1,
    weight_decay = 0, replicates = 20000, seed = 1
  )
  xi <- (n - 2) / n
  expect_lt(abs(result$xi - xi), 4 * result$std_error)
  expect_equal(
    result$std_error / (xi * sqrt(2 / (n - 4) / 20000)), 1,
    tolerance = 0.05
  )
})

test_that("weight decay enters as in Definition 8", {
  result <- rayleigh_gaussian(
    3, 1,
    weight_decay = c(0.5, 5), replicates = 10000, seed = 1
  )
  expected <- vapply(c(0.5, 5), function(mu) {
    integrand <- function(q) dchisq(q, 3) / (q / 3 + mu)
    1 / integrate(integrand, 0, Inf)$value - mu
  }, 1)
  expect_lt(max(abs(result$xi - expected) / result$std_error), 4)
})

test_that("xi scales with the square of the scales, against Remark 2", {
  plain <- rayleigh_gaussian(110, 11, weight_decay = 1e-8, seed = 1)
  small <- rayleigh_gaussian(
    110, 11,
    weight_decay = 1e-10, scales = 0.1, seed = 1
  )
  columns <- c("xi", "std_error", "limit")
  expect_equal(small[columns], plain[columns] / 100)
  expect_equal(small$claimed, 2)
  expect_equal(small$verdict, "violated")
})

test_that("the limit is the Marchenko-Pastur edge on both sides of n = d", {
  for (ratio in c(1e-7, 0.1, 0.5, 1, 2, 1e5)) {
    expect_equal(
      marchenko_pastur_edge(ratio, rep(9, 4)), 9 * (1 - sqrt(ratio))^2
    )
  }
})

test_that("large matrices with unequal scales approach the limit", {
  result <- rayleigh_gaussian(
    c(100, 1600), 400,
    scales = rep(c(1, 3), 200), replicates = 6, seed = 1
  )
  # The finite-size shift of the edge is of order 100^(-2 / 3), or 5%.
  expect_equal(result$xi / result$limit, c(1, 1), tolerance = 0.07)
})

test_that("there is no verdict where the paper claims nothing", {
  result <- rayleigh_gaussian(
    c(15, 30), c(5, 11),
    weight_decay = c(0, 1e-4), replicates = 20, seed = 1
  )
  expect_equal(nrow(unique(result[c("n", "d", "weight_decay")])), 8)
  applies <- with(result, d == 11 & n == 30 & weight_decay > 0)
  expect_equal(!is.na(result$verdict), applies)
  expect_equal(is.na(result$reason), applies)
})

test_that("a cell is the same alone, in a grid and on two threads", {
  grid <- rayleigh_gaussian(c(10, 30), 2:3, seed = 1, threads = 2)
  alone <- rayleigh_gaussian(30, 3, seed = 1, threads = 1)
  expect_identical(as.list(grid[4, ]), as.list(alone))
})

test_that("doubtful errors are flagged", {
  expect_true(is.na(rayleigh_gaussian(9, 2, replicates = 1)$std_error))
  expect_warning(
    rayleigh_gaussian(30, 29, seed = 1),
    class = "sgdstability_warning_heavy_tail"
  )
})

test_that("bad input is refused", {
  expect_snapshot(error = TRUE, {
    rayleigh_gaussian(20)
    rayleigh_gaussian(20, 3, scales = 1:2)
    rayleigh_gaussian(20, 2, scales = c(1, 1e4))
    rayleigh_gaussian(2000, 2000)
  })
  expect_error(rayleigh_gaussian(1e7, 100), class = "sgdstability_error_limit")
})

test_that("Theorem 3: divergence levels off and falls as 1 / n", {
  settings <- list(
    n = c(50, 100, 200), steps = 16000, record = 4000,
    weight_decay = function(n) n^-4, measures = "divergence", seed = 1
  )
  level <- rlang::exec(
    sgd_stability, problem_gaussian(d = 5), !!!settings,
    radius = 2, replicates = 100
  )
  early <- level[level$step == 4000, ]
  late <- level[level$step == 16000, ]
  errors <- early$std_error + late$std_error
  expect_lt(max(abs(late$estimate - early$estimate) / errors), 4)

  slope <- log(late$estimate[[3]] / late$estimate[[1]]) / log(4)
  error <- sum((late$std_error / late$estimate)[c(1, 3)]) / log(4)
  expect_lt(abs(slope + 1), 4 * error)

  bounds <- stability_bounds(level)
  bounds <- bounds[bounds$bound == "zhang2021_theorem_3_repaired", ]
  expect_equal(bounds$verdict, rep("consistent", 6))
  expect_equal(
    bounds$value[bounds$step == 16000], bounds$value[bounds$step == 4000]
  )

  growing <- rlang::exec(sgd_stability, "convex", !!!settings, replicates = 20)
  ratios <- with(growing, estimate[step == 16000] / estimate[step == 4000])
  expect_equal(ratios, rep(4, 3), tolerance = 0.05)
})
