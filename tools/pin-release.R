# Usage: Rscript tools/pin-release.R
#
# Stores what the installed release computes for the calls and objects of
# tests/testthat/helper-release.R. A release is pinned once.
library(sgdstability)
release <- new.env()
sys.source("tests/testthat/helper-release.R", release)

file <- sprintf(
  "tests/testthat/fixtures/release-%s.rds", packageVersion("sgdstability")
)
stopifnot("This release is pinned already." = !file.exists(file))
objects <- release$release_objects()
pins <- list(
  values = lapply(release$release_calls(), function(call) {
    release$quietly(eval(call, release))
  }),
  objects = objects,
  object_runs = lapply(objects, release$run_with_object)
)
saveRDS(pins, file, compress = "xz")
