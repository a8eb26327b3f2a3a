library(testthat)
library(sgdstability)

# CRAN allows two cores, and one process already simulates on two threads.
if (!identical(Sys.getenv("NOT_CRAN"), "true")) {
  Sys.setenv(TESTTHAT_PARALLEL = "false")
}

test_check("sgdstability")
