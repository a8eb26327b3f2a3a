root <- normalizePath("../..")

# Runs a program, and returns its exit status and everything that it printed.
run <- function(command, arguments = character(), variables = character()) {
  log <- withr::local_tempfile()
  withr::local_envvar(c(variables, MAKEFLAGS = ""))
  status <- system2(command, shQuote(arguments), stdout = log, stderr = log)
  list(status = status, output = paste(readLines(log), collapse = "\n"))
}

expect_succeeds <- function(result) {
  testthat::expect(result$status == 0, result$output)
}

expect_fails_with <- function(result, text) {
  testthat::expect_false(result$status == 0)
  testthat::expect_match(result$output, text, fixed = TRUE)
}
