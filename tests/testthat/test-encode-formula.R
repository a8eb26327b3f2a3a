test_that("random formulas make the columns of model.matrix()", {
  withr::local_seed(1)
  data <- data.frame(
    y = stats::rnorm(90), a = stats::rnorm(90), b = stats::runif(90),
    `c d` = stats::rnorm(90), f = sample(c("p", "q", "r"), 90, TRUE),
    g = sample(c("u", "v"), 90, TRUE), check.names = FALSE
  )
  atoms <- expression(
    a, b, `c d`, f, g, ., (a > 0), I(b^2), log(b), poly(a, 2),
    (b < 0.5 | a > 1),
    ifelse(a > b, 1.0000000000000002, b), (!(a > 1))
  )
  draw <- function(depth) {
    if (depth == 0 || stats::runif(1) < 0.2) {
      return(sample(atoms, 1)[[1]])
    }
    operator <- sample(c("+", "-", ":", "*", "/"), 1, prob = c(5, 3, 1, 1, 1))
    call("(", call(operator, draw(depth - 1), draw(depth - 1)))
  }
  for (i in 1:80) {
    right <- call("+", draw(2), sample(expression(1, 0, offset(b)), 1)[[1]])
    formula <- eval(call("~", quote(y), call("-", right, draw(0))))
    expected <- suppressWarnings(model.matrix(formula, data))
    expected <- expected[, attr(expected, "assign") > 0, drop = FALSE]
    terms <- suppressWarnings(formula_terms(formula, data, NULL, NULL))
    terms <- freeze_terms(terms, data, rep(TRUE, 90))
    frame <- own_frame(terms, data, 90, NULL)
    encoding <- list(terms = terms, levels = learn_levels(frame, 1:90))
    design <- design_rows(encoding, frame, 1:90, list(scored = TRUE))
    expect_equal(c(design$x), c(expected), info = deparse1(formula))
    expect_equal(c(colnames(design$x), ""), c(colnames(expected), ""))
    has_offset <- "offset" %in% all.names(formula)
    expect_identical(design$offset, if (has_offset) data$b)
  }
})

test_that("a comparison beside a removed column is one term", {
  formula <- mpg ~ . - qsec + (wt > 3)
  problem <- problem_data(formula, mtcars)
  expect_identical(feature_names(problem), names(coef(lm(formula, mtcars))))
  expect_equal(encode_newdata(problem, mtcars[-7])$x, problem$source$x)
})

test_that("only a column that is the weights is left out of the dot", {
  cars <- mtcars[c("mpg", "hp", "wt")]
  columns <- function(formula, ...) {
    feature_names(problem_data(formula, cars, ...))[-1]
  }
  expect_message(
    expect_identical(columns(mpg ~ ., weights = 1 / wt), c("hp", "wt")),
    "computed from `wt`"
  )
  expect_message(columns(mpg ~ ., counts = round(wt)), "computed from `wt`")
  expect_silent(columns(mpg ~ . - wt, weights = 1 / wt))
  expect_identical(expect_silent(columns(mpg ~ ., weights = wt)), "hp")
  expect_identical(columns(mpg ~ ., weights = cars$wt), "hp")
  expect_identical(columns(mpg ~ ., weights = I(wt)), "hp")
  expect_identical(columns(mpg ~ ., group = round(wt)), "hp")
  expect_identical(columns(mpg ~ . + wt, weights = wt), c("hp", "wt"))
  expect_identical(columns(mpg ~ .^2 + log(wt), weights = wt), c(
    "hp", "log(wt)"
  ))
})

test_that("a file with a title above its header is asked about", {
  lines <- c("Cars of 1974,,", "mpg,wt,hp", "21,2.6,110", "23,2.3,93")
  titled <- read.csv(text = lines)
  expect_refusal(problem_data(mpg ~ wt, titled), "header")
  expect_refusal(problem_data(mpg ~ ., titled), "header")
  expect_refusal(predict(quick_fit(mpg ~ wt, mtcars), titled), "header")
  error <- rlang::catch_cnd(problem_data(mpg ~ wgt, mtcars))
  expect_false(grepl("header", conditionMessage(error)))
})

test_that("coefficients have lm()'s names, and an ambiguous one is refused", {
  data <- data.frame(
    y = sin(1:12), q = factor(1:2), q2 = cos(1:12), `a b` = sqrt(1:12),
    shop = c("Men`s", "Mens", "Kids"), check.names = FALSE
  )
  fit <- quick_fit(y ~ ., data)
  expect_identical(names(coef(fit)), names(coef(lm(y ~ ., data))))
  expect_refusal(row_influence(fit, target = "q2"), "several", "argument")
  expect_refusal(confint(fit, "q2"), "several", "argument")
  expect_identical(rownames(confint(fit, "shopMen`s")), "shopMen`s")
})
