# `make check-quick` runs the examples with no package but the Imports, because
# an import can itself lean on a package that it only suggests, as some of cli's
# functions do on glue. The examples that it therefore skips are run here.

test_that("examples that need a suggested package run, within CRAN's time", {
  pages <- tools::Rd_db("sgdstability")
  is_guarded <- function(page) any(grepl("examplesIf", as.character(page)))
  pages <- Filter(is_guarded, pages)
  expect_true("plot.sgd_bounds.Rd" %in% names(pages))
  withr::local_pdf(NULL)
  script <- withr::local_tempfile()
  for (name in names(pages)) {
    tools::Rd2ex(pages[[name]], script)
    time <- system.time(capture.output(source(script, new.env(), echo = TRUE)))
    # Processor time, which other work on the machine does not lengthen.
    expect_lt(time[["user.self"]] + time[["sys.self"]], 5, label = name)
  }
})

test_that("R CMD check hides all but the Imports from the examples", {
  withr::local_dir(withr::local_tempdir())
  dir.create("toy/man", recursive = TRUE)
  file.create("toy/NAMESPACE")
  write.dcf(file = "toy/DESCRIPTION", list(
    Package = "toy", Version = "1.0", Title = "Toy", Description = "A toy.",
    Author = "A", Maintainer = "A <a@example.org>", License = "GPL-3",
    Imports = "cli", Suggests = "ggplot2, MASS"
  ))
  writeLines(con = "toy/man/toy.Rd", c(
    "\\name{toy}\\alias{toy}\\title{Toy}\\description{A toy.}\\examples{",
    "wanted <- c('cli', 'glue', 'ggplot2', 'MASS')",
    "cat('Found', Filter(requireNamespace, wanted), fill = TRUE)}"
  ))
  run("R", c("CMD", "check", "--no-manual", "toy"), c(
    R_CHECK_ENVIRON = file.path(root, "tools", "imports-only.env")
  ))
  output <- readLines("toy.Rcheck/toy-Ex.Rout")
  expect_identical(grep("^Found", output, value = TRUE), "Found cli")
})

test_that("no printout points to a vignette, which may not be installed", {
  namespace <- asNamespace("sgdstability")
  code <- unlist(lapply(as.list(namespace), deparse))
  expect_identical(unname(grep("vignette", code, value = TRUE)), character())
})
