# The one warning that `expr` gives, on one line.
data_warning <- function(expr) {
  warning <- testthat::expect_warning(expr, class = "sgdstability_warning_data")
  gsub("\\s+", " ", conditionMessage(warning))
}

# The same for its refusal.
data_error <- function(expr) {
  error <- testthat::expect_error(expr, class = "sgdstability_error_data")
  gsub("\\s+", " ", conditionMessage(error))
}

test_that("text that was probably misread is refused, unless factor() has it", {
  skip_on_cran()
  suspects <- list(
    "written in digits.*dec" = sub(".", ",", 1:20 / 8, fixed = TRUE),
    "written in digits.*dec" = c("1,5", "2,5"),
    "written in digits" = as.character(1:20 / 8),
    "written in digits" = factor(sub(".", ",", 1:20 / 8, fixed = TRUE)),
    "written in digits" = paste(1:20, "kg"),
    "written in digits" = paste0("$", 1:20),
    "written in digits.*dates" = c("2024-01-31", "2024-02-29"),
    "written in digits.*dates" = sprintf("%02d.02.2020", 1:20),
    "written in digits.*times" = c("09:30", "17:45"),
    "too many different labels.*dates" = paste(month.abb[1:10], 2001:2020),
    "too many different labels.*identifier" = paste0("{p", 1:20, "}"),
    "numbers, but for: \"n/a\" \\(1\\)" = c(1:19, "n/a"),
    "numbers, but for: \"-\"" = c(1:19 %% 4, "-"),
    "numbers, but for: \"1O\"" = c(1:19 %% 2, "1O"),
    "numbers, but for: \"n/a\"" = factor(c(1:19, "n/a")),
    "numbers, but for: \"none\" \\(10\\)" = c(1:10, rep("none", 10)),
    "missing value" = c("yes", "no", "N/A", "no"),
    "differ only.*\"Yes\".*\"yes\"" = c("yes", "no", "Yes", "no"),
    "differ only.*\"yes\".*\"yes\\.\"" = c("yes", "no", "yes.", "no"),
    "differ only" = c("New York", "Bonn", "New-York", "Bonn"),
    "differ only" = c("caf\u00e9", "tea", "cafe\u0301", "tea"),
    "differ only" = c("\u00c9t\u00e9", "hiver", "\u00e9t\u00e9", "hiver"),
    "differ only" = c("yes", "no", "ye\u200bs", "no"),
    "control character" = c("\033[32mBonn\033[0m", rep("Bonn", 19)),
    "control character" = c("Bonn\tmore", rep("Bonn", 19)),
    "markup" = c("<b>Bonn</b>", rep("Bonn", 19))
  )
  for (i in seq_along(suspects)) {
    data <- data.frame(odd = suspects[[i]], other = sin(1:20))
    for (formula in c(other ~ ., odd ~ ., data$odd ~ other)) {
      expect_match(
        data_error(problem_data(formula, data)),
        paste0("odd`.*", names(suspects)[[i]])
      )
    }
    expect_silent(problem_data(other ~ factor(odd), data))
  }
})

test_that("a factor's doubtful labels are kept, with a warning", {
  data <- data.frame(y = sin(1:20), said = factor(c("yes", "no", "Yes", "no")))
  expect_warning(
    problem <- problem_data(y ~ said, data), "differ only",
    class = "sgdstability_warning_data"
  )
  expect_identical(problem$geometry$d, 3)
})

test_that("numbers read as text are named inside a term too", {
  cars <- transform(mtcars, hp = replace(hp, 7, "n/a"))
  for (formula in c(mpg ~ log(hp), mpg ~ I(hp > 95), mpg ~ poly(hp, 2))) {
    expect_match(data_error(problem_data(formula, cars)), "`hp`.*\"n/a\"")
  }
  expect_silent(problem_data(mpg ~ I(hp == "n/a"), cars))
})

test_that("a few strays that would change the loss are refused", {
  data <- data.frame(a = sin(1:60))
  strays <- list(
    "-99 \\(2\\)" = c(-99, -99, 1:58 %% 2),
    "-99 \\(20\\)" = c(rep(-99, 20), 1:40 %% 2),
    "2 \\(1\\)" = c(2, 1:59 %% 2)
  )
  for (shown in names(strays)) {
    data$y <- strays[[shown]]
    pattern <- paste0("`y` would be two classes, but for ", shown)
    expect_match(data_error(problem_data(y ~ a, data)), pattern)
    expect_match(data_error(problem_matrix(data$a, data$y)), pattern)
    expect_silent(problem_data(y ~ a, data, loss = "softmax"))
  }
  expect_silent(problem_matrix(data$a, rep(0:2, c(49, 10, 1))))
  expect_silent(problem_matrix(1:5, c(1, 2, 10, 20, 40)))
  data$y <- factor(c("maybe", c("no", "yes")[1 + 1:59 %% 2]))
  expect_identical(expect_silent(problem_data(y ~ a, data))$loss$outputs, 3)
})

test_that("a copy of the response among the predictors draws a warning", {
  cars <- as.matrix(mtcars)
  expect_match(data_warning(problem_matrix(cars, mtcars$mpg)), "`mpg` is a")
  expect_match(data_warning(problem_matrix(cars, mtcars$am == 0)), "`am`")
  expect_match(data_warning(problem_data(mtcars[[1]] ~ ., mtcars)), "`mpg`")
  expect_match(data_warning(problem_data(mtcars$hp ~ cars, mtcars)), "`hp`")
  metric <- transform(mtcars, kpl = 0.425 * mpg + 1)
  expect_match(data_warning(problem_data(mpg ~ ., metric)), "`kpl`")
  coded <- transform(iris, code = c(7, 1, 3)[Species], text = paste(Species))
  expect_match(
    data_warning(problem_data(Species ~ ., coded)), "`code` and `text` are"
  )
})

test_that("row numbers draw a warning only where a dot takes them in", {
  for (name in c("X", "id", "patient_id", "PassengerId")) {
    data <- clean_frame()
    data[[name]] <- 3 * 1:8
    expect_warning(problem_data(y ~ ., data), "identifier")
    expect_silent(problem_data(reformulate(name, "y"), data))
  }
  numbered <- list(
    cbind(nr = 1:8, clean_frame()), cbind(nr = 7:0, clean_frame()),
    cbind(y = mtcars$mpg, mtcars["wt"], nr = 1:32)
  )
  for (data in numbered) {
    expect_match(data_warning(problem_data(y ~ ., data)), "`nr`.*row number")
  }
})

test_that("deliberate categories and ordinary columns draw none", {
  data <- data.frame(
    y = sqrt(1:24), x = 1:24, acid = 24:1, gears = c("3", "4", "5"),
    dose = factor(c(0.5, 1, 2, 4)), kids = c("0", "1", "2", "3+", "1", "0")
  )
  data$blood <- c("A+", "A-", "A", "B", "A", "B")
  data$income <- c("<=50K", ">50K")
  data$change <- c("-1", "1", "0", "1")
  data$class <- c("1st", "2nd", "3rd", "1st")
  data$age <- c("18-24", "25-34", "35+", "25-34")
  data$arm <- c("low\ndose", "high\ndose", "none")
  data$sign <- c("+", "-")
  expect_silent(problem_data(y ~ ., data))
  expect_silent(problem_data(y ~ factor(x), data))
  bands <- data.frame(y = sin(1:60), band = cut(1:60, 15, right = FALSE))
  bands$week <- ordered(paste0("2020/", 1:20))
  expect_silent(problem_data(y ~ ., bands))
  expect_silent(problem_matrix(sin(1:60), factor(1:60 %% 20)))
})

test_that("clean data sets draw none", {
  skip_if_not_installed("MASS")
  series <- data.frame(year = 1871:1970, flow = Nile, rain = sin(1:100))
  sets <- list(
    mpg = mtcars, am = mtcars, gear = mtcars, Species = iris, len = ToothGrowth,
    type = MASS::Pima.tr, medv = MASS::Boston, Employed = longley,
    ncases = esoph, Freq = as.data.frame(Titanic), flow = series,
    weight = women, Claims = MASS::Insurance, uptake = CO2, case = infert
  )
  for (i in seq_along(sets)) {
    expect_silent(problem_data(reformulate(".", names(sets)[[i]]), sets[[i]]))
  }
})

test_that("two bands written as comparisons are labels", {
  rows <- transform(mtcars, band = ifelse(wt < 3, "<3", ">=3"))
  expect_silent(problem_data(mpg ~ band, rows))
  rows$band <- replace(paste(rows$wt), 1, "<3")
  expect_refusal(problem_data(mpg ~ band, rows), "holds numbers, but for")
})
