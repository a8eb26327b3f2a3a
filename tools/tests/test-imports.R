# An import can itself lean on a package that it only suggests, as some of cli's
# functions do on glue. Only a library without that package shows it.

# Runs R with a library of the package and all that it imports.
run_with_imports <- function(...) {
  installed <- utils::installed.packages()
  installed <- installed[!duplicated(installed[, "Package"]), ]
  needed <- tools::package_dependencies(
    "sgdstability", installed,
    recursive = TRUE
  )
  kept <- c("sgdstability", needed[[1]])
  library <- withr::local_tempdir()
  file.symlink(find.package(kept), library)
  # R's own library cannot be left out, so what it recommends is masked, in the
  # way that R CMD check does it.
  is_recommended <- installed[, "Priority"] %in% "recommended"
  for (name in setdiff(rownames(installed)[is_recommended], kept)) {
    mask <- file.path(library, name)
    dir.create(mask)
    file.copy(system.file("DESCRIPTION", package = name), mask)
    file.create(file.path(mask, "dummy_for_check"))
  }
  isolate <- sprintf(".libPaths('%s', include.site = FALSE)", library)
  run("Rscript", c("--vanilla", rbind("-e", c(isolate, ...))))
}

test_that("no other package can be loaded there", {
  expect_succeeds(run_with_imports("library(sgdstability)"))
  for (name in c("glue", "ggplot2", "MASS")) {
    result <- run_with_imports(sprintf("loadNamespace('%s')", name))
    expect_fails_with(result, name)
  }
})

test_that("every example runs there", {
  result <- run_with_imports("source('fixtures/examples.R')")
  expect_succeeds(result)
  expect_match(result$output, "<sgd_row_influence>", fixed = TRUE)
})

test_that("no printout points to a vignette, which may not be installed", {
  namespace <- asNamespace("sgdstability")
  code <- unlist(lapply(as.list(namespace), deparse))
  expect_identical(unname(grep("vignette", code, value = TRUE)), character())
})
