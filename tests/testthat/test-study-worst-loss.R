search_quickly <- function(..., replicates = 20) {
  worst_loss(..., replicates = replicates, seed = 1, threads = 1)
}

heavy_ball <- function(...) {
  search_quickly(sgd_control(Inf, 0.9), n = 400, steps = 100, ...)
}

test_that("for plain SGD the linear losses are the worst", {
  worst <- search_quickly(lipschitz = 3, smoothness = 2, n = 20, steps = 30)
  expect_equal(worst$found$upper_bound, 2 * 3 * 30 / 2 / 20)
  expect_within_error(worst$found, worst$found$upper_bound)
  expect_equal(worst$pair$z, c(-1, 1))
  expect_equal(unique(worst$slopes$slope), 0)
  expect_equal(worst$linear[["estimate"]], worst$found$estimate)
  expect_output(print(worst), "nothing worse.*attained")

  decayed <- search_quickly(n = 20, steps = 30, weight_decay = 0.1)
  expect_within_error(decayed$found, 2 * (1 - 0.9^30) / 0.1 / 20)
})

test_that("without convexity it finds the exact worst case", {
  worst <- search_quickly(
    convex = FALSE, step_size = ~ 0.5 / t, sampling = "permutation"
  )
  known <- sgd_stability(
    "worst_case",
    steps = 100, record = 100, sampling = "permutation",
    measures = "divergence", replicates = 2, seed = 1
  )
  expect_within_error(worst$found, known$exact)
  expect_output(print(worst), "has 1 bend,")
})

test_that("a plain loop replays the blow-up that it finds under acceleration", {
  n <- 1e4
  worst <- search_quickly(
    sgd_control(Inf, optimizer = accelerated()),
    n = n, steps = 40, replicates = 60
  )
  shared <- stats::approxfun(worst$slopes, rule = 2)
  z <- worst$pair$z
  w <- v <- c(0, 0)
  for (t in 1:40) {
    k <- (t - 1) / (t + 2)
    v <- k * v - (1 - abs(z) / n) * shared(w + k * v) - z / n
    w <- w + v
  }
  expect_equal(worst$found$estimate, abs(diff(w)), tolerance = 1e-6)
  expect_equal(worst$linear[["estimate"]], 0.047, tolerance = 0.01)
  expect_gt(worst$found$estimate, 1.33)
})

test_that("it beats the linear losses under random batches too", {
  worst <- search_quickly(
    sgd_control(100, 0.9),
    n = 1000, steps = 60, replicates = 40
  )
  expect_gt(worst$found$conf_low, 3 * worst$linear[["estimate"]])
})

test_that("sign descent parts as fast as it can", {
  control <- sgd_control(Inf, optimizer = sign_descent())
  worst <- search_quickly(control, step_size = 0.01, replicates = 2)
  expect_equal(worst$found$estimate, 2)
  expect_output(print(worst), "No upper bound is proved")
})

test_that("every result is in its class, and inside its bracket", {
  skip_on_cran()
  bounded <- 0
  with_seed(1, for (i in seq_len(sweep_size(8, 200))) {
    arguments <- random_loss_setting()
    worst <- quietly(rlang::exec(search_quickly, !!!arguments))
    expect_in_class(worst, arguments, worst$slopes$w)
    found <- worst$found
    expect_gte(found$estimate, worst$linear[["estimate"]])
    if (!is.na(found$upper_bound)) {
      bounded <- bounded + 1
      least <- found$estimate * (1 - 1e-9) - 3 * found$std_error
      expect_lte(least, found$upper_bound)
    }
    seed <- result_detail(found, "seed")
    again <- quietly(sgd_stability(
      worst,
      record = 14, replicates = found$replicates, seed = seed
    ))
    expect_equal(again$estimate[[1]], found$estimate)
  })
  expect_gt(bounded, 1)
})

test_that("a seed gives one loss on any threads, and leaves R's stream alone", {
  run <- function(threads) {
    control <- sgd_control(5, 0.9, gradient_noise = 0.01)
    worst_loss(control, n = 30, replicates = 10, seed = 4, threads = threads)
  }
  state <- with_seed(3, {
    worst <- run(1)
    runif(1)
  })
  expect_identical(state, with_seed(3, runif(1)))
  fields <- c("found", "linear", "slopes", "course")
  expect_identical(run(2)[fields], worst[fields])
  expect_false(result_detail(worst$found, "seed") == 4)
})

test_that("a saved loss replays in a new process, and refutes a conjecture", {
  skip_on_cran()
  skip_unless_installed()
  worst <- heavy_ball()
  files <- withr::local_tempfile(fileext = c(".rds", ".R"))
  saveRDS(worst, files[[1]])
  expect_lt(file.size(files[[1]]), 2e4)
  writeLines(con = files[[2]], deparse(bquote({
    library(sgdstability, lib.loc = .(.libPaths()))
    result <- sgd_stability(readRDS(.(files[[1]])), record = 100)
    guess <- ~ divergence <= 2 * L * step_sum / (n * (1 - momentum))
    bounds <- stability_bounds(result, conjectures = list(guess = guess))
    line <- bounds[bounds$bound == "guess", ]
    cat(sprintf("%.17g", line$estimate), line$verdict, sep = "\n")
  })))
  rscript <- file.path(R.home("bin"), "Rscript")
  replayed <- system2(rscript, files[[2]], stdout = TRUE)
  expect_equal(as.numeric(replayed[[1]]), worst$found$estimate)
  expect_equal(replayed[[2]], "violated")
})

test_that("the setting is a default, which any argument overrides", {
  worst <- heavy_ball(step_size = ~ 100 / T, weight_decay = 0.001) # nolint
  found <- worst$found$estimate
  draws <- stability_draws(worst, replicates = 1)
  expect_equal(range(draws$divergence), c(found, found))
  expect_equal(path_divergences(coupled_sgd(worst))[[101]], found)
  expect_equal(worst$course$found[[40]], found)
  other <- sgd_stability(
    worst,
    n = 10, steps = 50, record = 50, weight_decay = 0, control = sgd_control(),
    measures = "divergence", replicates = 2, seed = 1
  )
  expect_equal(
    as.list(other)[c("n", "step_size", "weight_decay", "momentum")],
    list(n = 10, step_size = 2, weight_decay = 0, momentum = 0)
  )
})

test_that("the print is the bracket, and the plot has the runs and the loss", {
  worst <- heavy_ball()
  printed <- paste(capture.output(worst), collapse = " ")
  expect_match(printed, "The linear losses +4.550 +0 Proved upper bound")
  gain <- signif(worst$found$estimate / 4.55, 3)
  expect_match(printed, paste("parts the runs", gain, "times"))
  skip_if_not_installed("ggplot2")
  drawn <- ggplot2::layer_data(ggplot2::autoplot(worst))
  expect_equal(drawn$y[drawn$PANEL == 2], worst$slopes$slope)
  expect_true(all(worst$course$found %in% drawn$y[drawn$PANEL == 1]))
})

test_that("bad arguments are refused by name", {
  refused <- function(pattern, ..., kind = "argument") {
    expect_refusal(search_quickly(...), pattern, kind)
  }
  refused("`lipschitz`", lipschitz = Inf)
  refused("`smoothness`", smoothness = 0)
  refused("`convex`", convex = NA)
  refused("`n`", n = c(10, 20))
  refused("sgd_control", "adam")
  refused("sgd_control", momentum = 0.9)
  refused("one value", sgd_control(momentum = c(0, 0.9)))
  refused("baseline", sgd_control(start = "baseline"))
  refused("`batch_size`", sgd_control(200))
  refused("`steps`", steps = 1e6, kind = "limit")
  unit <- optimizer_custom(w ~ w - a * g / abs(g))
  expect_error(search_quickly(sgd_control(optimizer = unit)), "gave NaN")
})

test_that("runs that overflow are as unstable as runs can be", {
  expect_warning(
    worst <- search_quickly(weight_decay = 1e3, steps = 200, replicates = 2),
    class = "sgdstability_warning_diverged"
  )
  expect_identical(worst$found$estimate, Inf)
  expect_output(print(worst), "Inf")
})
