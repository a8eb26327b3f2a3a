test_that("a column that was probably misread draws a warning", {
  suspects <- list(
    "numbers read as text.*dec" = sub(".", ",", 1:20 / 8, fixed = TRUE),
    "numbers read as text.*dec" = c("1,5", "2,5"),
    "numbers read as text.*as.numeric" = factor(1:20 / 8),
    "numbers read as text.*\"n/a\"" = c(1:19, "n/a"),
    "numbers read as text.*units" = paste(1:20, "kg"),
    "numbers read as text.*units" = paste0("$", 1:20),
    "dates read as text" = c("2024-01-31", "2024-02-29"),
    "an identifier" = paste0("{p", 1:20, "}"),
    "missing value" = c("yes", "no", "N/A", "no"),
    "differ only in case" = c("yes", "no", "Yes", "no")
  )
  for (i in seq_along(suspects)) {
    data <- data.frame(odd = suspects[[i]], other = sqrt(1:20))
    for (formula in c(other ~ ., odd ~ .)) {
      warning <- expect_warning(
        problem_data(formula, data),
        class = "sgdstability_warning_data"
      )
      expect_match(
        gsub("\\s+", " ", conditionMessage(warning)),
        paste0("`odd`.*", names(suspects)[[i]])
      )
    }
  }
})

test_that("row numbers draw a warning only where a dot takes them in", {
  for (name in c("X", "id", "patient_id", "PassengerId")) {
    data <- clean_frame()
    data[[name]] <- 1:8
    expect_warning(problem_data(y ~ ., data), "identifier")
    expect_silent(problem_data(reformulate(name, "y"), data))
  }
})

test_that("deliberate categories and ordinary columns draw none", {
  data <- data.frame(
    y = sqrt(1:24), x = 1:24, acid = 24:1, gears = c("3", "4", "5"),
    dose = factor(c(0.5, 1, 2, 4)), kids = c("0", "1", "2", "3+", "1", "0")
  )
  expect_silent(problem_data(y ~ ., data))
  expect_silent(problem_data(y ~ factor(x), data))
})
