run_mixed <- function(...) {
  sgd_stability(
    problem_gaussian(3),
    n = 30, epochs = 3, sampling = c("uniform", "reshuffle"), replicates = 70,
    seed = 5, ...
  )
}

local_workers <- function(env = parent.frame()) {
  testthat::skip_on_cran()
  testthat::skip_if_not_installed("future")
  testthat::skip_if_not_installed("withr")
  skip_unless_installed()
  previous <- future::plan(future::multisession, workers = 2)
  # Stopping a cluster with a dead worker complains of its connection.
  withr::defer(suppressWarnings(future::plan(previous)), envir = env)
}

test_that("strata of gross rows have the same bits on threads and workers", {
  rows <- data.frame(x = sin(1:200), y = c(100, 9 * sin(2:200) + cos(2:200)))
  run <- function(...) {
    sgd_stability(y ~ x, rows, steps = 60, replicates = 60, seed = 1, ...)
  }
  alone <- run(threads = 1)
  expect_identical(run(threads = 2), alone)
  local_workers()
  expect_identical(run(), alone)
})

test_that("one seed gives the same bits on one thread and two", {
  expect_identical(run_mixed(threads = 1), run_mixed(threads = 2))
  influence <- function(threads) {
    row_influence(mpg ~ ., mtcars, seed = 1, threads = threads)
  }
  expect_identical(influence(1), influence(2))
})

test_that("instruction sets agree to rounding", {
  rlang::local_options(sgdstability.simd = "baseline")
  baseline <- run_mixed()
  rlang::local_options(sgdstability.simd = NULL)
  expect_equal(run_mixed(), baseline, tolerance = 1e-10)
  rlang::local_options(sgdstability.simd = "abacus")
  expect_error(run_mixed(), "simd", class = "sgdstability_error_argument")
})

test_that("a given seed leaves R's generator as it was, or absent", {
  skip_if_not_installed("withr")
  withr::local_seed(1)
  before <- .Random.seed
  run_mixed()
  expect_identical(.Random.seed, before)
  rm(".Random.seed", envir = globalenv())
  run_mixed()
  expect_false(exists(".Random.seed", globalenv()))
})

test_that("without a seed, set.seed() decides", {
  skip_if_not_installed("withr")
  run <- function(seed) withr::with_seed(seed, sgd_stability(steps = 50))
  expect_identical(run(1), run(1))
  expect_false(identical(run(1)$estimate, run(2)$estimate))
})

test_that("no two replicates of seeds 0, 1 and 2 share a dataset", {
  skip_on_cran()
  source <- engine_source(problem_gaussian(3), n = 2)
  xi <- unlist(lapply(0:2, function(seed) {
    draw_spectrum(source, new_run(50000, 1, seed))$xi
  }))
  expect_equal(anyDuplicated(xi), 0)
})

test_that("a forked child runs after its parent used threads", {
  skip_on_os("windows")
  expected <- run_mixed(threads = 2)
  child <- parallel::mcparallel(run_mixed(threads = 2))
  result <- parallel::mccollect(child, wait = FALSE, timeout = 120)
  if (is.null(result)) tools::pskill(child$pid)
  expect_identical(result[[1]], expected)
})

test_that("a forked child that loads the package itself does not hang", {
  skip_on_os("windows")
  skip_unless_installed()
  # The parent has used OpenMP, and the child cannot tell that it is a fork.
  code <- "run <- function() sgdstability::sgd_stability(seed = 1)$estimate
    expected <- run()
    unloadNamespace('sgdstability')
    child <- parallel::mcparallel(run())
    result <- parallel::mccollect(child, wait = FALSE, timeout = 120)
    if (is.null(result)) tools::pskill(child$pid)
    cat(identical(result[[1]], expected))"
  rscript <- file.path(R.home("bin"), "Rscript")
  expect_identical(system2(rscript, c("-e", shQuote(code)), TRUE), "TRUE")
})

test_that("a run of 1e10 steps can be stopped, and the next call works", {
  skip_on_cran()
  stopped <- function(...) {
    setTimeLimit(elapsed = 0.3, transient = TRUE)
    on.exit(setTimeLimit())
    sgd_stability(..., seed = 1)
  }
  expect_error(stopped("gaussian", steps = 1e10), "time limit")
  expect_error(stopped("convex", steps = 1e10, threads = 1), "time limit")
  expect_identical(run_mixed(threads = 2), run_mixed(threads = 1))
})

test_that("progress is the share of the steps that are done", {
  # The engine reports whenever it asks R for more step sizes.
  asked <- NULL
  seen <- NULL
  step_size <- function(t) {
    # Single steps are asked for only to check the function.
    if (length(t) > 1) asked <<- c(asked, t[[1]] - 1)
    0.01 / t
  }
  problem <- problem_gaussian(1)
  setting <- resolve_one_setting(problem, steps = 1.2e6, step_size = step_size)
  plan <- new_plan(problem, setting, 1L, "twins", twins = 2)
  asked <- NULL
  note <- function(done) seen[length(asked)] <<- done
  run_chunk(plan, list(first = 1, count = 3, threads = 1, progress = note))
  windows <- length(asked) / 3
  expect_gt(windows, 4)
  reached <- rep(0:2, each = windows) + asked / 1.2e6
  expect_true(all(seen >= reached - 1e-9 & seen <= c(reached[-1], 3) + 1e-9))
})

test_that("one bar covers a whole call, and only an interactive one", {
  bars <- shown <- NULL
  step_size <- function(t) {
    bars <<- c(bars, cli::cli_progress_num())
    shown <<- c(shown, if (!is.null(loaded$bar)) loaded$shown)
    0.01 + 0 * t
  }
  study <- function() {
    row_influence(
      Species ~ ., iris,
      step_size = step_size, method = "linear", replicates = 2, seed = 1
    )
  }
  quiet <- study()
  expect_identical(unique(bars), 0L)
  rlang::local_interactive()
  expect_identical(study(), quiet)
  expect_identical(max(bars), 1L)
  expect_false(is.unsorted(shown))
  expect_gt(max(shown), 4000)
  expect_equal(cli::cli_progress_num(), 0)
  expect_error(sgd_fit(mpg ~ wt, mtcars, epochs = 1, step_size = 1e200))
  expect_null(loaded$bar)
})

test_that("workers give the bits of a sequential run", {
  skip_on_cran()
  expected <- run_mixed()
  precise <- suppressMessages(run_mixed(precision = 0.5))
  influence <- row_influence(mpg ~ ., mtcars, seed = 1)
  local_workers()
  expect_identical(run_mixed(), expected)
  expect_identical(suppressMessages(run_mixed(precision = 0.5)), precise)
  expect_identical(row_influence(mpg ~ ., mtcars, seed = 1), influence)
})

test_that("workers get the globals of the user's functions", {
  rlang::local_bindings(base_rate = 0.01, .env = globalenv())
  step_size <- rlang::set_env(function(t) get_rate() / t, globalenv())
  get_rate <- eval(quote(function() base_rate), globalenv())
  rlang::local_bindings(get_rate = get_rate, .env = globalenv())
  expected <- run_mixed(step_size = step_size)
  local_workers()
  expect_identical(run_mixed(step_size = step_size), expected)
})

test_that("a worker that dies is a clear error", {
  local_workers()
  parent <- Sys.getpid()
  fatal <- function(t) {
    if (Sys.getpid() != parent) tools::pskill(Sys.getpid(), tools::SIGKILL)
    0.01 / t
  }
  expect_error(
    run_mixed(step_size = fatal),
    class = "sgdstability_error_worker"
  )
})

test_that("no variable of ours hides one of the user's on a worker", {
  names <- c("rows", "step_size", "plan", "chunk", "run", "value", "gradient")
  values <- rlang::set_names(as.list(seq_along(names)), names)
  rlang::local_bindings(!!!values, .env = globalenv())
  step <- in_global(function(t) {
    0.5 / (t + rows + step_size + plan + chunk + run + value + gradient)
  })
  study <- function() sgd_stability(step_size = step, replicates = 20, seed = 1)
  here <- study()
  local_workers()
  expect_identical(study(), here)
})
