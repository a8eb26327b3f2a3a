controls <- list(
  sgd_control(),
  sgd_control(batch_size = 3, momentum = 0.5, average = TRUE, clip = 0.8),
  sgd_control(momentum = 0.5, optimizer = "nesterov"),
  sgd_control(batch_size = Inf, optimizer = "adam")
)

# `make` takes the pair of a built-in problem's run, and writes it as a problem.
expect_same_paths <- function(problem, make, controls) {
  for (control in controls) {
    run <- function(problem) {
      coupled_sgd(
        problem,
        n = 6, steps = 40, step_size = schedule_inverse(0.5),
        weight_decay = 0.01, radius = 1.5, control = control, seed = 1
      )
    }
    built <- run(problem)
    data <- built$datasets
    rows <- rbind(data$x * data$y, data$x_twin[1, ] * data$y_twin[[1]])
    custom <- run(make(function(n) rows, data))
    testthat::expect_identical(custom$indices, built$indices)
    testthat::expect_gt(max(abs(built$w - built$w_twin)), 1e-4)
    for (path in c("w", "w_twin")) {
      testthat::expect_lt(max(abs(custom[[path]] - built[[path]])), 1e-10)
    }
  }
}

test_that("the box, written in R, follows the built-in paths", {
  skip_on_cran()
  edge <- 1 / sqrt(4)
  clamp <- function(w) pmax(pmin(w, edge), -edge)
  for (vectorized in c(FALSE, TRUE)) {
    expect_same_paths(problem_box(4), controls = controls, \(pair, data) {
      problem_custom(
        \(w, z) -colSums(as.matrix(z * w + clamp(w) * (w - clamp(w) / 2))),
        \(w, z) -z - clamp(w),
        d = 4, pair = pair, lipschitz = 2, smoothness = 1,
        vectorized = vectorized
      )
    })
  }
})

test_that("a quadratic, written in R, follows the built-in paths", {
  make <- function(pair, data) {
    problem_custom(
      function(w, z) sum(w * data$A %*% w) / 2 - sum(z * w),
      function(w, z) data$A %*% w - z,
      d = ncol(data$A), pair = pair
    )
  }
  expect_same_paths(problem_nonconvex(a = 0.5), make, controls[1:3])
})

test_that("the non-smooth construction has its exact divergence", {
  skip_on_cran()
  cases <- data.frame(
    n = c(3, 10, 100), steps = c(8, 100, 1000),
    exact = c(0.1442738, 0.8098835, 2.9496640)
  )
  expect_equal(
    mapply(nonsmooth_divergence, cases$n, cases$steps, 0.1), cases$exact,
    tolerance = 1e-6
  )
  for (i in 1:2) {
    steps <- cases$steps[[i]]
    result <- sgd_stability(
      nonsmooth_problem(steps, 0.1),
      n = cases$n[[i]], steps = steps, step_size = 0.1, record = steps,
      measures = "divergence", replicates = c(400, 40)[[i]], seed = 1
    )
    expect_within_error(result, cases$exact[[i]])
    expect_lt(result$std_error, 0.02 * result$estimate)
    expect_gt(result$upper_bound, result$estimate)
  }
})

test_that("measures agree with those of the same built-in loss", {
  rows <- function(n) {
    x <- matrix(rnorm(2 * n), n)
    cbind(x, rowSums(x) / sqrt(2) + rnorm(n))
  }
  measures <- c(
    "divergence", "average_stability", "generalization_gap", "train_loss",
    "test_loss", "seed_divergence"
  )
  run <- function(problem, replicates) {
    sgd_stability(
      problem,
      n = 20, steps = 40, step_size = 0.05, record = 40, measures = measures,
      replicates = replicates, seed = 1
    )
  }
  custom <- run(custom_squares(rows = rows), 100)
  built <- run(problem_gaussian(2), 2000)
  custom$std_error <- sqrt(custom$std_error^2 + built$std_error^2)
  expect_within_error(custom, built$estimate)
  expect_refusal(
    sgd_stability(custom_squares(rows = rows), measures = "prediction_change"),
    "predictions", "argument"
  )
})

small_run <- function(problem, ..., seed = 1) {
  without_few_twins_warning(sgd_stability(
    problem, ...,
    n = 8, steps = 16, record = 16, replicates = 4, seed = seed
  ))
}

test_that("the seed governs the rows, and the user's stream is left alone", {
  withr::local_preserve_seed()
  problems <- list(
    custom_squares(rows = uniform_rows),
    custom_squares(pair = function(n) uniform_rows(n + 1))
  )
  for (problem in problems) {
    set.seed(1)
    before <- .Random.seed
    first <- small_run(problem)
    expect_identical(.Random.seed, before)
    withr::with_seed(2, .rng_kind = "L'Ecuyer-CMRG", {
      expect_identical(small_run(problem, threads = 2), first)
      expect_identical(RNGkind()[[1]], "L'Ecuyer-CMRG")
    })
    expect_false(identical(
      twin_datasets(problem, seed = 1)$x, twin_datasets(problem, seed = 2)$x
    ))
    expect_identical(
      coupled_sgd(problem, steps = 1, seed = 3)$datasets,
      twin_datasets(problem, seed = 3)
    )
    rm(".Random.seed", envir = globalenv())
    small_run(problem)
    expect_false(exists(".Random.seed", globalenv()))
  }
})

test_that("vectorized or not, and on workers, the result is the same", {
  first <- small_run(custom_squares(rows = uniform_rows))
  expect_equal(
    small_run(custom_squares(rows = uniform_rows, vectorized = FALSE)), first
  )
  skip_if_not_installed("future")
  skip_unless_installed()
  assign("row_limit", 1, globalenv())
  withr::defer(rm("row_limit", envir = globalenv()))
  rows <- function(n) matrix(stats::runif(3 * n, -row_limit, row_limit), n)
  environment(rows) <- globalenv()
  old <- future::plan("cluster", workers = 1)
  withr::defer(future::plan(old))
  expect_identical(small_run(custom_squares(rows = rows)), first)
})

test_that("rows are asked for at the training size, and keep their names", {
  sizes <- NULL
  problem <- problem_custom(
    function(w, z) (w - z[["m"]])^2 / 2, function(w, z) w - z[["m"]],
    d = 1, smoothness = 1, convex = TRUE, name = "{mean}",
    rows = function(n) {
      sizes <<- union(sizes, n)
      data.frame(unused = 0, m = runif(n))
    }
  )
  sizes <- NULL
  expect_identical(unique(small_run(problem)$problem), "{mean}")
  expect_equal(sizes, 8)
  expect_identical(colnames(twin_datasets(problem)$x), c("unused", "m"))
  expect_output(print(problem), "d = 1")
})

test_that("the other studies take a custom problem", {
  # One step of size 1 on a mean lands on the row that it draws.
  problem <- problem_custom(
    function(w, z) (w - z)^2 / 2, function(w, z) w - z,
    d = 1, pair = function(n) c(3, numeric(n - 1), -1),
    smoothness = 1, convex = TRUE
  )
  hits <- hitting_times(problem, n = 4, steps = 1, replicates = 60, seed = 1)
  expect_within_error(hits, c(4, 0))
  influence <- row_influence(problem, n = 4, step_size = 0.1, seed = 1)
  expect_identical(influence$row[influence$rank == 1], 1L)
  random <- custom_squares(rows = uniform_rows)
  expect_identical(nrow(row_influence(random, n = 5, replicates = 5)), 5L)
})

test_that("bounds follow from the stated constants, and only from them", {
  make <- function(...) {
    problem_custom(
      function(w, z) sqrt(1 + (w - z)^2), \(w, z) (w - z) / sqrt(1 + (w - z)^2),
      d = 1, rows = rnorm, vectorized = TRUE, ...
    )
  }
  bound <- function(...) {
    result <- small_run(make(...), step_size = 0.5, measures = "divergence")
    expect_false(isTRUE(result$estimate > result$upper_bound))
    result$upper_bound
  }
  expect_identical(bound(), NA_real_)
  expect_equal(bound(lipschitz = 1, smoothness = 1, convex = TRUE), 2 * 8 / 8)
  expect_gt(bound(lipschitz = 1, smoothness = 1), 2)
})
