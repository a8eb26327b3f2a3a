library(testthat)
library(sgdstability)

test_check("sgdstability")
