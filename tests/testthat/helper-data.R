# A small clean data frame with a number, a label, a flag and a response.
clean_frame <- function() {
  data.frame(
    size = c(1.5, 2, 4, 8, 3, 6, 7, 2.5),
    kind = factor(c("a", "b", "c", "a", "b", "c", "a", "a")),
    flag = c(1, 0, 0, 1, 1, 0, 1, 0),
    y = c(0, 1, 0, 1, 1, 0, 1, 0)
  )
}

# The examples as SGD sees them, one in each row, without names.
encoded <- function(problem) {
  unname(t(problem$source$x))
}

expect_same_table <- function(problem, expected) {
  testthat::expect_equal(encoded(problem), encoded(expected))
  testthat::expect_identical(problem$source$y, expected$source$y)
}

expect_refusal <- function(object, pattern, kind = "data") {
  testthat::expect_error(
    object, pattern,
    class = paste0("sgdstability_error_", kind)
  )
}

# The text of an error, whatever the versions of cli and rlang.
error_text <- function(expr) {
  text <- conditionMessage(rlang::catch_cnd(expr, "error"))
  writeLines(strwrap(gsub("\\s+", " ", text), 76))
}
