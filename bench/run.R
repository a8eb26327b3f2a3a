# The benchmarks of docs/performance.md. Run `make bench` on an otherwise idle
# machine. `PARTS="speed coverage"` picks files of this folder, and
# `LIBRARY=folder` runs them on the copy of the package that is installed there.
library(sgdstability)

parts <- commandArgs(trailingOnly = TRUE)
if (length(parts) == 0) {
  parts <- c(
    "speed", "costs", "batches", "networks", "sparse", "scaling", "bounds",
    "optimizer-bounds", "fit", "fit-steady", "fit-arrives", "fit-covers",
    "influence", "retrain", "retrain-spread", "formulas", "beyond", "worst-loss"
  )
}

cat(
  R.version.string, "|",
  grep("model name", readLines("/proc/cpuinfo"), value = TRUE)[[1]], "|",
  parallel::detectCores(), "cores\n"
)
for (part in parts) {
  sys.source(file.path("bench", paste0(part, ".R")), new.env())
}
