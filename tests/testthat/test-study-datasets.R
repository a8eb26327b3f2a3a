test_that("twin datasets differ in one row, and are those of coupled_sgd()", {
  for (case in c(loss_cases(), list(list(problem = problem_gaussian())))) {
    # The cosine has two rows to draw from, so its twins can be alike by chance.
    differing <- lapply(6:11, function(seed) {
      data <- twin_datasets(case$problem, seed = seed)
      differs <- rowSums(data$x != data$x_twin) > 0 | data$y != data$y_twin
      unname(which(differs)) == data$position
    })
    expect_identical(unique(unlist(differing)), TRUE)
    expect_identical(
      coupled_sgd(case$problem, seed = 6)$datasets,
      twin_datasets(case$problem, seed = 6)
    )
  }
})

test_that("the constructions are the paper's", {
  data <- twin_datasets(problem_strongly_convex(gamma = 3), n = 9)
  expect_equal(data$A, diag(c(3, 6, 6)))
  expect_equal(data$x[, 1], c(1, rep(0, 8)))
  expect_equal(data$x_twin[, 1], c(-1, rep(0, 8)))
  expect_equal(rowSums(data$x^2), rep(1, 9))
  expect_equal(c(data$y, data$y_twin), rep(0.5, 18))
  expect_equal(twin_datasets("convex", n = 3)$y, c(0.5, 1, 1))
})

test_that("rows are reported as in the user's data", {
  data <- mtcars
  data$wt[[2]] <- NA
  twins <- suppressMessages(twin_datasets(mpg ~ wt, data, seed = 1))
  expect_equal(twins$y, data$mpg[twins$rows])
  expect_equal(rownames(twins$x), rownames(data)[twins$rows])
  expect_equal(twins$row, twins$rows[[twins$position]])
})

test_that("Gaussian rows have their scales, labels and caps", {
  problem <- problem_gaussian(3, scales = c(1, 2, 0.5), noise = 0.3)
  data <- twin_datasets(problem, n = 20000, seed = 1)
  noise <- data$y - rowSums(data$x) / sqrt(3)
  spreads <- c(1, 2, 0.5, 0.3)
  expect_within_error(
    list(
      estimate = apply(cbind(data$x, noise), 2, sd),
      std_error = spreads / sqrt(2 * 20000)
    ),
    spreads
  )
  expect_gt(ks.test(data$x[1:2000, 1], "pnorm")$p.value, 1e-3)

  source <- engine_source(problem, 100)
  source$parameters[1:2] <- c(1.5, 0.5)
  capped <- draw_dataset(source, 1L)
  expect_equal(max(colSums(capped$x^2)), 1.5^2)
  expect_equal(range(capped$y), c(-0.5, 0.5))
})

test_that("a rotated quadratic keeps its exact divergence", {
  basis <- qr.Q(qr(matrix(sin(1:9)^3, 3)))
  paper <- twin_datasets("exponential")
  problem <- problem_quadratic(
    basis %*% paper$A %*% t(basis), paper$x %*% t(basis), paper$y,
    row = 1, replacement = -basis[, 1]
  )
  result <- sgd_stability(problem, steps = 400, step_size = 0.5, seed = 1)
  last <- at_last_step(result, "divergence")
  expect_equal(last$exact, (1.5^400 - 1) / 20)
  expect_within_error(last, last$exact)
})

test_that("a quadratic whose squares leave the range of doubles is refused", {
  for (scale in c(1e160, 1e-170)) {
    expect_refusal(
      problem_quadratic(diag(2), scale * diag(2), c(1, 1), 1, c(0, 0)),
      "between 1e-100 and 1e100", "data"
    )
  }
})
