# Every figure in docs/performance.md. Run `make bench`, or from the package's
# root `Rscript bench/run.R [part ...]`, on an otherwise idle machine.
library(sgdstability)

parts <- commandArgs(trailingOnly = TRUE)
if (length(parts) == 0) {
  parts <- c("speed", "costs", "scaling")
}

cat(
  R.version.string, "|",
  grep("model name", readLines("/proc/cpuinfo"), value = TRUE)[[1]], "|",
  parallel::detectCores(), "cores\n"
)
for (part in parts) {
  sys.source(file.path("bench", paste0(part, ".R")), new.env())
}
