# How many random cases a sweep tries. `make test-long` tries the `full` number.
sweep_size <- function(sample, full) {
  if (Sys.getenv("SGDSTABILITY_FULL_SWEEPS") == "true") full else sample
}
