# Runs configure in a scratch copy, with `makevars` as the personal Makevars.
configure <- function(makevars = "", variables = character()) {
  withr::local_dir(withr::local_tempdir())
  dir.create("src")
  file.copy(file.path(root, "src", "Makevars.in"), "src")
  writeLines(makevars, "personal")
  result <- run(
    file.path(root, "configure"),
    variables = c(variables, R_MAKEVARS_USER = normalizePath("personal"))
  )
  if (file.exists("src/Makevars")) {
    result$makevars <- paste(readLines("src/Makevars"), collapse = "\n")
  }
  result
}

# A folder with the two GSL headers that configure reads.
local_headers <- function(rng, version = 2, frame = parent.frame()) {
  folder <- withr::local_tempdir(.local_envir = frame)
  dir.create(file.path(folder, "gsl"))
  writeLines(rng, file.path(folder, "gsl", "gsl_rng.h"))
  writeLines(
    paste("#define GSL_MAJOR_VERSION", version),
    file.path(folder, "gsl", "gsl_version.h")
  )
  folder
}

# A line of Makevars that hides the machine's GSL behind broken headers.
local_no_gsl <- function(frame = parent.frame()) {
  withr::local_envvar(GSL_CFLAGS = NA, GSL_LIBS = NA, .local_envir = frame)
  paste("CFLAGS = -isystem", local_headers("#error no GSL", frame = frame))
}

# A stand-in for a GSL in a private folder, as the variables that point to it.
local_private_gsl <- function(version = 2, frame = parent.frame()) {
  folder <- local_headers(version = version, frame = frame, c(
    "typedef int gsl_rng;",
    "enum { gsl_rng_mt19937 };",
    "gsl_rng *gsl_rng_alloc(int type);"
  ))
  withr::local_dir(folder)
  writeLines("int *gsl_rng_alloc(int type) { return 0; }", "gsl.c")
  expect_succeeds(run("cc", c("-shared", "-fpic", "gsl.c", "-o", "libown.so")))
  c(
    GSL_CFLAGS = paste0("-I", folder),
    GSL_LIBS = sprintf("-L%s -lown -Wl,-rpath,%s", folder, folder)
  )
}

test_that("GSL and OpenMP are found without help", {
  result <- configure()
  expect_succeeds(result)
  expect_match(result$makevars, "-lgsl")
  expect_match(result$makevars, "$(SHLIB_OPENMP_CFLAGS)", fixed = TRUE)
  expect_false(grepl("@[A-Z_]+@", result$makevars))
})

test_that("without GSL, the message names the package to install", {
  no_gsl <- local_no_gsl()
  result <- configure(no_gsl)
  expect_fails_with(result, "apt-get install libgsl-dev")
  expect_null(result$makevars)
})

test_that("a GSL in a private folder is used through the override", {
  no_gsl <- local_no_gsl()
  private <- local_private_gsl()
  result <- configure(no_gsl, private)
  expect_succeeds(result)
  expect_match(result$makevars, private[["GSL_CFLAGS"]], fixed = TRUE)
  expect_match(result$makevars, private[["GSL_LIBS"]], fixed = TRUE)
})

test_that("an override that would not load is refused, and not replaced", {
  private <- sub(" -Wl,-rpath.*", "", local_private_gsl())
  expect_fails_with(configure(variables = private), "libown.so")
})

test_that("GSL 1 is refused", {
  private <- local_private_gsl(version = 1)
  expect_fails_with(configure(variables = private), "older than 2.0")
})

test_that("a compiler that refuses or ignores OpenMP gets a serial build", {
  for (flag in c("-fopenmp-unsupported", "")) {
    result <- configure(paste("SHLIB_OPENMP_CFLAGS =", flag))
    expect_succeeds(result)
    expect_false(grepl("OPENMP", result$makevars))
  }
})

test_that("the serial build gives the same numbers as the threaded one", {
  simulate_with <- function(build, openmp) {
    folder <- file.path(root, "build", build)
    log <- readLines(file.path(folder, "install.log"))
    expect_match(log, paste("OpenMP:", openmp), all = FALSE)
    saved <- withr::local_tempfile()
    expect_succeeds(run("Rscript", variables = c(
      R_LIBS = paste(c(folder, .libPaths()), collapse = ":")
    ), c(
      "-e", "library(sgdstability)",
      "-e", "options(sgdstability.simd = 'baseline')",
      "-e", "x <- sgd_stability(problem_gaussian(), seed = 1, threads = 2)",
      "-e", "saveRDS(x, commandArgs(TRUE))", saved
    )))
    readRDS(saved)
  }
  expect_identical(
    simulate_with("serial", openmp = "no"),
    simulate_with("optimised", openmp = "yes")
  )
})
