# Each detector is first shown a planted fault, so that its silence on the
# package means something.

# Compiles fixtures/faults.c, and returns R code that calls one of its routines.
local_fault <- function(routine, variables = character(),
                        frame = parent.frame()) {
  folder <- withr::local_tempdir(.local_envir = frame)
  file.copy("fixtures/faults.c", folder)
  withr::local_dir(folder)
  expect_succeeds(run("R", c("CMD", "SHLIB", "faults.c"), variables))
  sprintf("{dyn.load('%s/faults.so'); .Call('%s', 1L)}", folder, routine)
}

run_valgrind <- function(...) {
  run("R", c(
    "-d", "valgrind --leak-check=full --error-exitcode=1 --fair-sched=yes",
    "--no-echo", "--no-save", ...
  ), c(
    # OpenMP's idle threads hold memory that valgrind calls possibly lost.
    VALGRIND_OPTS = "--errors-for-leak-kinds=definite,indirect"
  ))
}

test_that("the sanitizers stop R at a planted fault", {
  flags <- c(R_MAKEVARS_USER = file.path(root, "tools/makevars/sanitizers.mk"))
  runtime <- c(
    ASAN_OPTIONS = "detect_leaks=0",
    LD_PRELOAD = run("gcc", "-print-file-name=libasan.so")$output
  )
  reports <- c(
    read_past_end = "heap-buffer-overflow",
    overflow_integer = "signed integer overflow"
  )
  for (routine in names(reports)) {
    code <- local_fault(routine, flags)
    result <- run("Rscript", c("-e", code), runtime)
    expect_fails_with(result, reports[[routine]])
  }
})

test_that("gctorture() exposes a planted unprotected object", {
  code <- local_fault("forget_protection")
  check <- sprintf("stopifnot(identical(%s, list(1L, 2L)))", code)
  expect_succeeds(run("Rscript", c("-e", check)))
  expect_fails_with(
    run("Rscript", c("-e", "gctorture()", "-e", check)), "is not TRUE"
  )
})

test_that("every routine gives the same result under gctorture()", {
  expect_succeeds(run("Rscript", "fixtures/torture.R"))
})

test_that("valgrind finds a planted leak", {
  code <- local_fault("leak_on_error")
  result <- run_valgrind("-e", sprintf("for (i in 1:3) try(%s)", code))
  expect_fails_with(result, "are definitely lost")
})

test_that("interrupted and failing runs leak nothing", {
  expect_succeeds(run_valgrind("-f", "fixtures/abandon.R"))
})

test_that("sizes past the limits are refused within 1 GB of memory", {
  capped <- function(...) {
    run("sh", c("-c", 'ulimit -v 1000000 && exec Rscript "$@"', "sh", ...))
  }
  expect_fails_with(capped("-e", "x <- numeric(2e8)"), "cannot allocate")
  expect_succeeds(capped(
    file.path(root, "tools", "test.R"), file.path(root, "tests", "testthat"),
    "^(setting-grid|problem-(data|matrix)|paper-rayleigh|study-influence)$"
  ))
})
