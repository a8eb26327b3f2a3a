# Runs `install` outside the checkout, with an empty library as its argument,
# and then the README's examples against that library.
expect_installs <- function(install) {
  withr::local_dir(withr::local_tempdir())
  dir.create("library")
  library <- normalizePath("library")
  expect_succeeds(install(library))
  testthat::expect_true(dir.exists(file.path(library, "sgdstability", "libs")))
  expect_succeeds(run_readme(file.path(root, "README.md"), library))
}

run_readme <- function(readme, library = NULL) {
  run(
    "Rscript", c(file.path(root, "tools", "readme.R"), readme),
    c(R_LIBS = paste(c(library, .libPaths()), collapse = ":"))
  )
}

test_that("the tarball installs, and runs the README's examples", {
  tarball <- Sys.glob(file.path(root, "build", "source", "*.tar.gz"))
  expect_installs(function(library) {
    run("R", c("CMD", "INSTALL", "-l", library, tarball))
  })
})

test_that("the last commit installs from a git URL, and runs them too", {
  expect_installs(function(library) {
    run("Rscript", c(
      "-e", "arguments <- commandArgs(trailingOnly = TRUE)",
      "-e", "remotes::install_git(arguments[1], git = 'external',
             lib = arguments[2], dependencies = FALSE, force = TRUE)",
      paste0("file://", root), library
    ))
  })
})

test_that("a README that shows other output is caught", {
  readme <- withr::local_tempfile(lines = c("```r", "1 + 1", "#> [1] 3", "```"))
  expect_fails_with(run_readme(readme), "does not show")
})
