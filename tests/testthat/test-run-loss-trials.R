# The search that worst_loss() would make of its `arguments`.
loss_search <- function(arguments) {
  class <- arguments[c("lipschitz", "smoothness", "convex")]
  linear <- bent_problem(class, new_shape(), arguments$n)
  training <- arguments[setdiff(names(arguments), names(class))]
  setting <- rlang::exec(resolve_one_setting, linear, !!!training)
  setting$record <- setting$steps
  new_loss_search(class, linear, setting, new_run(200, 1, 1))
}

# Sketches that have been changed many times, those with the most bends first.
wild_sketches <- function(search, count = 40) {
  plain <- plain_sketches(search)
  sketches <- plain[, sample.int(ncol(plain), count, TRUE)]
  for (i in 1:12) {
    sketches <- change_sketches(search, sketches)
  }
  sketches <- sketches[, sketches[row_fields[1], ] != sketches[row_fields[2], ]]
  sketches[, order(-run_sketches(search, sketches)$bends)]
}

measure_sketch <- function(search, sketch) {
  problem <- bent_problem(
    search$class, sketch_shape(search, sketch), search$setting$n
  )
  run <- new_run(100, 1, 2)
  quietly(measure_pair(problem, search$setting, "divergence", run))
}

test_that("a sketch's runs are those of the loss that they build", {
  with_seed(1, for (i in seq_len(sweep_size(8, 150))) {
    search <- loss_search(random_loss_setting(certain = TRUE))
    sketches <- wild_sketches(search)
    built <- run_sketches(search, sketches)
    expect_gt(built$bends[[1]], 1)
    expect_equal(
      built$totals[[1]], measure_sketch(search, sketches[, 1])$estimate,
      tolerance = 1e-6
    )
  })
})

test_that("histories score a loss as the engine's own batches do", {
  with_seed(2, for (i in seq_len(sweep_size(8, 150))) {
    search <- loss_search(random_loss_setting())
    sketch <- wild_sketches(search)[, 1, drop = FALSE]
    histories <- new_histories(search)
    scores <- vapply(1:100, function(replicate) {
      drawn <- histories(replicate)
      is_hit <- search$is_certain || length(drawn$weights) > 0
      is_hit * run_sketches(search, sketch, drawn)$totals
    }, 1)
    measured <- measure_sketch(search, sketch[, 1])
    # A divergence of 0 has no standard error.
    variances <- c(stats::var(scores) / 100, measured$std_error^2)
    error <- sqrt(sum(variances, na.rm = TRUE))
    reach <- search$class$lipschitz / search$class$smoothness
    rounding <- 1e-6 * mean(scores) + 1e-12 * reach
    expect_lte(abs(mean(scores) - measured$estimate), 4 * error + rounding)
  })
})

test_that("any sketch leads to a loss of the class, with the slopes it lists", {
  with_seed(3, for (i in seq_len(sweep_size(6, 100))) {
    search <- loss_search(random_loss_setting())
    shape <- sketch_shape(search, wild_sketches(search)[, 1])
    problem <- bent_problem(search$class, shape, search$setting$n)
    listed <- shape_slopes(shape)
    expect_in_class(problem, search$class, listed$w)
    expect_equal(
      c(evaluate_runs(problem$loss, "gradient", rbind(listed$w), 0, NULL)),
      listed$slope
    )
  })
})

test_that("a sketch that bends at every step stops when it has no more room", {
  search <- loss_search(list(
    lipschitz = 1, smoothness = 1, convex = TRUE, n = 5000, steps = 100,
    step_size = 1, control = sgd_control(Inf)
  ))
  plain <- plain_sketches(search)
  sketch <- plain[, which.max(run_sketches(search, plain)$bends)]
  expect_equal(nrow(sketch_shape(search, sketch)$bends), 32)
  expect_equal(
    run_sketches(search, cbind(sketch))$totals,
    measure_sketch(search, sketch)$estimate
  )
})

test_that("progress rises steadily through a search", {
  search <- loss_search(list(
    lipschitz = 1, smoothness = 1, convex = TRUE, n = 10, steps = 5,
    control = sgd_control(Inf)
  ))
  shares <- NULL
  search$run$replicates <- 75
  search$run$progress <- function(share) shares <<- c(shares, share)
  with_seed(1, search_losses(search))
  expect_equal(shares, 1:36 / 36)
})

test_that("a bend at the start may be too narrow for finite differences", {
  class <- list(lipschitz = 0.01, smoothness = 50, convex = FALSE)
  bends <- cbind(c(1, 0, 1e-9, 50), c(-1, 0, 1e-9, -50))
  problem <- bent_problem(class, new_shape(bends = bends), 10)
  result <- sgd_stability(
    problem,
    steps = 1, step_size = 1, control = sgd_control(Inf, start = 0)
  )
  expect_equal(result$estimate[[1]], 2 * 0.01 / 10)
})
