# Fails on any lint. The package must be installed, so that lintr can tell its
# functions from undefined names.

files <- list.files(
  c("R", "tests", "vignettes", "inst", "bench", "tools", "man"),
  pattern = "[.](R|Rmd)$", recursive = TRUE, full.names = TRUE
)
lints <- parallel::mclapply(files, lintr::lint, mc.cores = 2)
for (found in lints[lengths(lints) > 0]) {
  print(found)
}
cat(sum(lengths(lints)), "lints in", length(files), "files\n")
quit(status = any(lengths(lints) > 0))
