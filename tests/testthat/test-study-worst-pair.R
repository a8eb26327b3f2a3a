# The loss sum(w * pull(z)), whose twins part by the gap in `pull` at each hit.
pulled <- function(pull, d, p = d, ...) {
  problem_custom(
    function(w, z) colSums(w * pull(z)), function(w, z) 0 * w + pull(z),
    d = d, rows = function(n) matrix(runif(p * n, -1, 1), n),
    vectorized = TRUE, ...
  )
}

# One full batch, so that the divergence is exactly that gap.
search_gap <- function(problem, ..., lower = -1, upper = 1, seed = 1) {
  worst_pair(
    problem, ...,
    lower = lower, upper = upper, n = 2, steps = 1, step_size = 2,
    control = sgd_control(Inf), replicates = 10, seed = seed
  )
}

test_that("a linear loss is worst at opposite corners", {
  skip_on_cran()
  lower <- c(-1, 0, -2, 0.5)
  upper <- c(2, 1, 0.3, 0.5)
  linear <- pulled(identity, 4)
  worst <- search_gap(linear, lower = lower, upper = upper)
  expect_equal(unname(sapply(worst$pair, range)), unname(rbind(lower, upper)))
  expect_equal(worst$found$estimate, sqrt(sum((upper - lower)^2)))

  worst <- search_gap(
    linear,
    lower = lower, upper = upper, measure = "stability"
  )
  probe <- unlist(worst$pair["probe", ], use.names = FALSE)
  expect_equal(probe, c(2, 1, -2, 0.5), tolerance = 1e-3)
  expect_equal(worst$found$estimate, sum(abs(probe) * (upper - lower)))
})

test_that("rows inside the box are found, and a probe that is neither", {
  peak <- 0.5 * cos(1:10)
  bumps <- function(z) exp(-2 * sum((z - peak)^2)) - exp(-2 * sum((z + peak)^2))
  expect_equal(
    search_gap(pulled(bumps, 1, 10))$found$estimate, 2,
    tolerance = 0.01
  )
  # The second column moves the loss but not its gradient at 0.
  curved <- problem_custom(
    function(w, z) c(w * z[[1]] * (1 - z[[2]]^2) + 5 * w^3 * z[[2]]^2),
    function(w, z) z[[1]] * (1 - z[[2]]^2) + 15 * w^2 * z[[2]]^2,
    d = 1, pair = function(n) matrix(0, n + 1, 2), vectorized = TRUE
  )
  worst <- search_gap(curved, measure = "stability")
  expect_equal(abs(worst$pair$z2), c(0, 0, 1), tolerance = 0.02)
  expect_equal(worst$found$estimate, 10, tolerance = 0.01)
  expect_equal(dim(twin_datasets(worst)$x_twin), c(2, 2))
})

test_that("the expanding quadratic reaches its closed form", {
  problem <- problem_custom(
    function(w, z) c(z[[1]] * w^2 / 2 - z[[2]] * w),
    function(w, z) z[[1]] * w - z[[2]],
    d = 1, pair = function(n) cbind(rep(-1, n + 1), 0), vectorized = TRUE
  )
  worst <- worst_pair(
    problem,
    lower = -1, upper = 1, n = 8, steps = 10, step_size = 0.2,
    replicates = 50, seed = 1
  )
  expect_within_error(worst$found, 2 * (1.2^10 - 1) / 8)
  expect_equal(worst$pair$z1, c(-1, -1), tolerance = 0.01)
})

# Each pair's divergence and stability under gradient descent, in plain R.
all_pairs <- function(x, y, weights, steps, step_size) {
  descend <- function(rows) {
    w <- numeric(ncol(x))
    for (t in seq_len(steps)) {
      slopes <- weights[rows] * (x[rows, ] %*% w - y[rows])
      w <- w - step_size * c(crossprod(x[rows, ], slopes)) / length(rows)
    }
    w
  }
  losses <- function(w) weights * (x %*% w - y)^2 / 2
  rows <- seq_along(y)
  base <- descend(rows)
  pairs <- expand.grid(row = rows, copied = rows)
  twins <- Map(\(i, j) descend(replace(rows, i, j)), pairs$row, pairs$copied)
  pairs$divergence <- vapply(twins, \(w) sqrt(sum((w - base)^2)), 1)
  pairs$stability <- vapply(twins, \(w) max(abs(losses(w) - losses(base))), 1)
  pairs
}

test_that("a table's worst pair is the worst of all its pairs", {
  for (size in c(15, 32)) {
    cars <- mtcars[seq_len(size), ]
    x <- cbind(1, scale(cars[c("wt", "hp")]))
    pairs <- all_pairs(x, cars$drat, cars$carb / mean(cars$carb), 20, 0.2)
    for (measure in c("divergence", "stability")) {
      worst <- worst_pair(
        drat ~ wt + hp, cars,
        weights = carb, measure = measure, steps = 20, step_size = 0.2,
        control = sgd_control(Inf), replicates = 10, seed = 1
      )
      best <- pairs[which.max(pairs[[measure]]), ]
      expect_equal(worst$found$estimate, best[[measure]])
      expect_equal(worst$pair$.row[1:2], c(best$row, best$copied))
      expect_equal(worst$pair$hp, cars$hp[worst$pair$.row])
      expect_equal(twin_datasets(worst)$row, best$row)
    }
  }
  worst <- worst_pair(
    drat ~ wt + hp, cars,
    weights = carb, steps = 20, step_size = 0.2, control = sgd_control(Inf),
    replicates = 10, seed = 1
  )
  expect_within_error(
    as.list(worst$typical), mean(pairs$divergence[pairs$row != pairs$copied])
  )
})

test_that("two wrong rows are found among many, whatever the optimizer", {
  data <- with_seed(1, data.frame(x = rnorm(600), y = rnorm(600, sd = 0.1)))
  data[c(123, 456), ] <- cbind(0.5, c(3, -3))
  for (optimizer in c("sgd", "adam")) {
    worst <- quietly(worst_pair(
      y ~ x, data,
      epochs = 1, step_size = 0.002, sampling = "reshuffle", replicates = 20,
      control = sgd_control(20, optimizer = optimizer), seed = 1
    ))
    expect_setequal(worst$pair$.row, c(123, 456))
  }
})

test_that("`found` is the problem's own stability, under another seed", {
  run <- function(f, ...) f(..., steps = 40, replicates = 20)
  state <- with_seed(3, {
    worst <- run(worst_pair, am ~ wt, mtcars, seed = 5, threads = 1)
    runif(1)
  })
  expect_identical(state, with_seed(3, runif(1)))
  repeated <- run(worst_pair, am ~ wt, mtcars, seed = 5)
  expect_identical(worst$found, repeated$found)
  seed <- result_detail(worst$found, "seed")
  expect_false(seed == 5)
  again <- sgd_stability(
    unserialize(serialize(worst, NULL)),
    steps = 40, record = 40, replicates = worst$found$replicates, seed = seed
  )
  expect_equal(worst$found$estimate, again$estimate[[1]])
  expect_equal(worst$found$upper_bound, again$upper_bound[[1]])
})

test_that("any kind of problem is searched, and its result can be used", {
  skip_on_cran()
  skip_if_not_installed("Matrix")
  x <- Matrix::Matrix(as.matrix(mtcars[c("vs", "carb")]), sparse = TRUE)
  problems <- c(
    lapply(loss_cases()[c("relu", "quadratic", "worst_case")], `[[`, "problem"),
    list(
      problem_matrix(x, mtcars$am), problem_box(3), problem_gaussian(2),
      problem_data(cbind(ncases, ncontrols) ~ alcgp, esoph)
    )
  )
  for (problem in problems) {
    run <- function(f, x, ...) quietly(f(x, ..., steps = 20, seed = 1))
    worst <- run(worst_pair, problem, measure = "stability", replicates = 20)
    expect_gt(worst$found$estimate, worst$typical[["estimate"]])
    expect_false(isTRUE(worst$found$conf_low > worst$found$upper_bound))
    expect_identical(worst$found$exact, NA_real_)
    expect_output(print(worst), "probe")
    draws <- run(stability_draws, worst, replicates = 30)
    line <- draws[which.max(draws$divergence), ]
    pair <- run(
      coupled_sgd, worst,
      replicate = line$replicate, twin = line$twin
    )
    expect_equal(path_divergences(pair)[[21]], line$divergence)
  }
})

test_that("a box must be a box, and its constants must hold there", {
  linear <- pulled(identity, 2, lipschitz = sqrt(2))
  refused <- function(pattern, ..., kind = "argument") {
    expect_refusal(search_gap(linear, ...), pattern, kind)
  }
  refused("In column 2", lower = c(0, 2))
  refused("finite", upper = Inf)
  refused("finite", lower = -1e308, upper = 1e308)
  refused("length 1 or 2", upper = 1:3)
  refused("must say where", lower = NULL)
  refused("`measure`", measure = "test_loss")
  refused("`lipschitz` must bound", upper = 2, kind = "loss")
  cars <- function(...) worst_pair(am ~ wt, mtcars, ...)
  expect_refusal(cars(lower = 0, upper = 1), "problem_custom", "argument")
  expect_refusal(cars(group = carb), "`group`", "argument")
  expect_refusal(cars(n = 10), "`n` cannot", "argument")
  expect_refusal(cars(step_size = 1:2), "one value", "argument")
})

test_that("named ends go to their columns", {
  problem <- problem_custom(
    function(w, z) c(w) * z[["b"]], function(w, z) 0 * w + z[["b"]],
    d = 1, rows = function(n) cbind(a = runif(n), b = runif(n)),
    lipschitz = 3, smoothness = 0, convex = TRUE, vectorized = TRUE
  )
  worst <- search_gap(problem, lower = 0, upper = c(b = 3, a = 0))
  expect_equal(lapply(worst$pair, sort), list(a = c(0, 0), b = c(0, 3)))
  expect_snapshot(worst)
  expect_refusal(search_gap(problem, upper = c(c = 1)), "names", "argument")
})

test_that("a search that blows up says so", {
  expect_warning(
    worst <- worst_pair(
      mpg ~ wt, mtcars,
      step_size = 5, steps = 2000, replicates = 1, seed = 1
    ),
    class = "sgdstability_warning_diverged"
  )
  expect_identical(worst$found$estimate, Inf)
})

test_that("a formula is searched and replayed, with its columns by name", {
  skip_on_cran()
  problem <- problem_custom(
    ~ z["a"] * w^2 / 2 - z["b"] * w,
    d = 1, pair = function(n) cbind(a = rep(-1, n + 1), b = 0)
  )
  run <- function(f, x, ...) f(x, ..., steps = 10, step_size = 0.2, seed = 1)
  search <- function(...) {
    run(worst_pair, problem, lower = -1, upper = 1, n = 8, replicates = 50, ...)
  }
  worst <- search()
  expect_within_error(worst$found, 2 * (1.2^10 - 1) / 8)
  expect_equal(abs(search(measure = "stability")$pair["probe", "b"]), 1)
  draws <- run(stability_draws, worst, replicates = 3)
  line <- draws[which.max(draws$divergence), ]
  pair <- run(coupled_sgd, worst, replicate = line$replicate, twin = line$twin)
  expect_equal(path_divergences(pair)[[11]], line$divergence)
})

test_that("the shared rows move, where they matter", {
  # One row decides the sign only if the others are within 0.01 of `level`.
  for (level in c(0, 0.37)) {
    problem <- problem_custom(
      ~ (z - level) * w,
      d = 1, rows = function(n) runif(n, -1, 0.5)
    )
    worst <- worst_pair(
      problem,
      lower = -1, upper = 1, n = 100, steps = 10, step_size = 0.1,
      control = sgd_control(Inf, optimizer = sign_descent()), seed = 1
    )
    expect_equal(worst$found$estimate, 2)
    expect_lt(abs(worst$shared$z1 - level), 0.014)
    expect_equal(c(twin_datasets(worst)$x)[-1], rep(worst$shared$z1, 99))
  }
  expect_output(print(worst), "\nshared ")
  expect_null(search_gap(pulled(identity, 2))$shared)
})

test_that("shared rows move under random sampling, to the closed form", {
  skip_on_cran()
  problem <- problem_custom(
    ~ z[1] * w^2 / 2 - z[2] * w,
    d = 1, rows = function(n) matrix(runif(2 * n, -1, 1), n)
  )
  worst <- worst_pair(
    problem,
    lower = -1, upper = 1, n = 8, steps = 10, step_size = 0.2,
    replicates = 50, seed = 1
  )
  expect_equal(worst$shared$z1, -1, tolerance = 0.02)
  expect_gt(worst$found$conf_high, 2 * (1.2^10 - 1) / 8)
})

test_that("a found pair remembers its setting", {
  worst <- worst_pair(
    am ~ wt, mtcars,
    steps = 30, step_size = 0.01, sampling = "reshuffle", weight_decay = 0.5,
    radius = 3, control = sgd_control(4, 0.5), replicates = 20, seed = 1
  )
  columns <- c(setting_names, "step")
  for (study in c(sgd_stability, stability_draws)) {
    result <- study(worst, record = 30, replicates = 20, seed = 1)
    expect_equal(lapply(result[columns], unique), as.list(worst$found)[columns])
  }
  draws <- stability_draws(worst, seed = 1)
  expect_equal(mean(draws$divergence), worst$found$estimate, tolerance = 0.05)
  expect_equal(attr(coupled_sgd(worst, seed = 1), "setting")$momentum, 0.5)
})
