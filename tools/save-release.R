# Usage: Rscript tools/save-release.R
#
# Saves what the installed release returns for its calls and objects in
# tests/testthat/helper-release*.R, so that later releases can be tested to open
# them. A release is saved once.
library(sgdstability)
for (helper in Sys.glob("tests/testthat/helper-release*.R")) source(helper)

version <- format(packageVersion("sgdstability"))
file <- sprintf("tests/testthat/fixtures/release-%s.rds", version)
stopifnot("This release is saved already." = !file.exists(file))
release <- releases()[[version]]
values <- lapply(release$calls, function(call) quietly(eval(call, globalenv())))
fits <- Filter(function(value) inherits(value, "sgd_fit"), values)
saved <- list(
  values = values, objects = release$objects(),
  predictions = lapply(fits, predict)
)
saveRDS(saved, file, compress = "xz")
