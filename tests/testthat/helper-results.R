# The rows of a result at its last step, for one measure or for all.
at_last_step <- function(result, measure = result$measure) {
  result[result$step == max(result$step) & result$measure == measure, ]
}

# Four standard errors, plus rounding.
expect_within_error <- function(result, truth, label = NULL) {
  allowed <- 4 * result$std_error + 1e-9 * abs(truth)
  testthat::expect_gt(length(allowed), 0)
  testthat::expect_lte(
    max(abs(result$estimate - truth) - allowed), 0,
    label = paste("The excess error", label)
  )
}

without_few_twins_warning <- function(expr) {
  suppressWarnings(expr, classes = "sgdstability_warning_few_twins")
}

# Workers and forked children load the installed package, not the sources.
skip_unless_installed <- function() {
  path <- getNamespaceInfo("sgdstability", "path")
  testthat::skip_if_not(dir.exists(file.path(path, "Meta")), "not installed")
}
