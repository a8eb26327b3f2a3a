test_that("a data frame is encoded as model.matrix() and scale() do", {
  data <- clean_frame()
  problem <- problem_data(y ~ ., data)
  scaled <- scale(model.matrix(y ~ ., data)[, -1])
  x <- unname(cbind(1, scaled))
  expect_equal(encoded(problem), x)
  expect_identical(
    dimnames(problem$source$x), list(c("(Intercept)", colnames(scaled)), NULL)
  )
  expect_equal(problem$source$center[-1], attr(scaled, "scaled:center"))
  expect_equal(problem$source$scale[-1], attr(scaled, "scaled:scale"))
  expect_equal(problem$geometry, list(
    d = 5, row_norm = sqrt(max(rowSums(x^2))), mean_square = mean(x^2),
    response_bound = 1
  ))
  expect_identical(problem$defaults, list(n = 6, epochs = 20))
})

test_that("without an intercept, columns are scaled but not centred", {
  x <- model.matrix(y ~ . - 1, clean_frame())
  expect_equal(
    encoded(problem_data(y ~ . - 1, clean_frame())), scale(x, center = FALSE),
    ignore_attr = TRUE
  )
  raw <- problem_data(y ~ . - 1, clean_frame(), standardize = FALSE)
  expect_equal(encoded(raw), x, ignore_attr = TRUE)
})

test_that("untidy columns give the result of the clean data frame", {
  clean <- problem_data(y ~ ., clean_frame())
  kind <- as.character(clean_frame()$kind)
  variants <- list(
    list(kind = kind),
    list(kind = ordered(kind)),
    list(kind = factor(kind, c("unused", "a", "b", "c"))),
    list(kind = paste0(c(" ", ""), kind, c("", "", "\u00a0", "\t"))),
    list(kind = factor(paste0(kind, c(" ", "")))),
    list(flag = clean_frame()$flag == 1),
    list(size = I(clean_frame()$size)),
    list(size = scale(clean_frame()$size)),
    list(size = as.Date("2020-01-01") + 2 * clean_frame()$size),
    list(size = as.POSIXct("2020-01-01", tz = "UTC") + clean_frame()$size),
    list(size = as.difftime(clean_frame()$size, units = "days")),
    list(size = 1e200 * clean_frame()$size),
    list(size = 1e-200 * clean_frame()$size)
  )
  for (variant in variants) {
    data <- clean_frame()
    data[[names(variant)]] <- variant[[1]]
    expect_same_table(expect_silent(problem_data(y ~ ., data)), clean)
  }
})

test_that("a tibble with awkward names gives the same result", {
  skip_if_not_installed("tibble")
  data <- tibble::as_tibble(clean_frame())
  names(data) <- c("my {size}", "kind of", "dr\u00f4le", "y")
  skip_if_not(l10n_info()[["UTF-8"]])
  problem <- problem_data(y ~ ., data)
  expect_same_table(problem, problem_data(y ~ ., clean_frame()))
  expect_identical(feature_names(problem)[2:3], c("`my {size}`", "`kind of`b"))
})

test_that("contrasts and the case of text do not change the coding", {
  clean <- problem_data(y ~ ., clean_frame())
  rlang::local_options(contrasts = c("contr.sum", "contr.poly"))
  data <- transform(
    clean_frame(),
    kind = c("a", "B", "c")[kind], flag = flag > 0
  )
  expect_same_table(problem_data(y ~ ., data), clean)

  data <- clean_frame()
  contrasts(data$kind) <- contr.helmert(3)
  expect_message(problem <- problem_data(y ~ ., data), "contrasts.*kind")
  expect_same_table(problem, clean)
})

test_that("bases, interactions and matrix columns are those of lm()", {
  data <- clean_frame()
  data$block <- cbind(u = 8:1, v = (1:8)^2)
  degree <- 2
  formula <- y ~ poly(size, degree) + kind * flag + block + log(size):flag
  problem <- suppressMessages(problem_data(formula, data, standardize = FALSE))
  expected <- model.matrix(formula, data)
  expected <- expected[, colSums(expected != 0) > 0]
  expect_equal(encoded(problem), expected, ignore_attr = TRUE)
  expect_identical(encoded(problem_data(y ~ 1, data)), matrix(1, 8))
})

test_that("`row` counts the user's rows, whatever was dropped", {
  data <- clean_frame()
  data$size[2] <- NA
  new <- transform(data[5, ], size = 100, y = 0)
  expect_message(
    problem <- problem_data(y ~ size, data, row = 5, replacement = new),
    "Dropped 1 of 8 rows.*size",
    class = "sgdstability_message_data"
  )
  source <- problem$source
  expect_identical(source$rows, c(1L, 3:8))
  expect_identical(source$position, 4)
  expect_equal(source$center[["size"]], mean(data$size, na.rm = TRUE))
  sizes <- source$x["size", ] * source$scale[["size"]] + source$center[["size"]]
  expect_equal(sizes, c(data$size[-2], 100))
  expect_identical(source$y[c(4, 8)], c(1, -1))
  expect_identical(unique(sgd_stability(problem, steps = 50, seed = 1)$n), 7)
  expect_refusal(
    problem_data(y ~ size, data, row = 2, replacement = new), "row 2.*size"
  )
})

test_that("only gaps that the model meets drop rows", {
  data <- clean_frame()
  data$kind <- replace(as.character(data$kind), 1, "  ")
  data$size[3] <- NA
  rows <- function(formula) {
    suppressMessages(problem_data(formula, data))$source$rows
  }
  expect_identical(rows(y ~ .), c(2L, 4:8))
  expect_identical(rows(y ~ . - kind - size), 1:8)
  expect_identical(rows(y ~ is.na(size)), 1:8)
  expect_same_table(
    suppressMessages(problem_data(y ~ poly(size, 2), data)),
    problem_data(y ~ poly(size, 2), data[-3, ])
  )
})

test_that("a level that only the replacement has gets a column", {
  new <- data.frame(kind = "new", y = 1)
  problem <- problem_data(y ~ kind, clean_frame(), row = 1, replacement = new)
  expect_identical(problem$source$x["kindnew", ], c(rep(0, 8), 1))
  expect_equal(
    encoded(problem)[1:8, 1:3], encoded(problem_data(y ~ kind, clean_frame()))
  )
})

test_that("a replacement equal to its row gives a divergence of exactly 0", {
  data <- clean_frame()
  formula <- y ~ poly(size, 2) + kind + I(flag - mean(flag))
  problem <- problem_data(formula, data, row = 3, replacement = data[3, ])
  expect_identical(unique(sgd_stability(problem, seed = 1)$estimate), 0)
})

test_that("constant columns and factors with one level are dropped by name", {
  data <- cbind(clean_frame(), site = "x", ones = c(0.1 + 0.2, 0.3))
  expect_message(problem <- problem_data(y ~ ., data), "`site` and `ones`")
  expect_same_table(problem, problem_data(y ~ ., clean_frame()))
  expect_same_table(
    suppressMessages(problem_data(y ~ size * site, data)),
    problem_data(y ~ size, data)
  )
})

test_that("collinear columns, and more columns than rows, run", {
  data <- transform(clean_frame()[1:4, ], twice = 2 * size)
  problem <- problem_data(y ~ ., data)
  expect_identical(problem$geometry$d, 6)
  expect_warning(
    result <- sgd_stability(problem, replicates = 20, seed = 1),
    class = "sgdstability_warning_poor_fit"
  )
  expect_true(all(is.finite(result$estimate)))
})

test_that("labels show options, and keep long formulas apart", {
  data <- clean_frame()
  label <- function(...) problem_data(..., data = data)$label
  expect_identical(label(y ~ .), "data(y ~ .)")
  expect_identical(
    label(y ~ ., standardize = FALSE, row = 5, replacement = data[1, ]),
    "data(y ~ ., standardize = FALSE, row = 5)"
  )
  long <- c(
    label(y ~ size + kind + flag + log(size) + sqrt(size) + I(size^2)),
    label(y ~ size + kind + flag + log(size) + sqrt(size) + I(size^3))
  )
  expect_false(long[[1]] == long[[2]])
  expect_identical(
    long[[1]], "data(y ~ size + kind + flag + log(size) + ... #94612)"
  )
})

test_that("a problem does not carry the formula's environment", {
  build <- function(ballast) {
    force(ballast)
    problem_data(y ~ ., clean_frame())
  }
  expect_lt(length(serialize(build(numeric(1e5)), NULL)), 1e4)
})

test_that("what cannot be used is refused, with its name", {
  data <- clean_frame()
  refused <- function(pattern, ..., formula = y ~ ., kind = "data") {
    data[names(list(...))] <- list(...)
    expect_refusal(problem_data(formula, data), pattern, kind)
  }
  refused("`gone` has no values", gone = NA)
  refused("`gone` has no values", gone = "")
  refused("`size` must be finite", size = c(Inf, 2:8))
  refused("`y` must be finite", y = c(-Inf, 2:8))
  refused("`log\\(flag\\)` must be finite", formula = y ~ log(flag))
  refused("`z` must hold", z = as.list(1:8))
  refused("`z` must hold", z = 1i * 1:8)
  refused("at least 3 complete rows, not 2", size = c(1, 2, rep(NA, 6)))
  refused("no column `sise`", formula = y ~ . - sise)
  refused("no column `t`", formula = y ~ t)
  refused("could not be evaluated", formula = y ~ log(kind))
  refused("one column, not 3", formula = cbind(y, flag, 1) ~ size)
  refused("intercept or a column", formula = y ~ 0)
  refused("right side", formula = y ~ y + size, kind = "argument")
  refused("with a response", formula = ~size, kind = "argument")
  expect_refusal(problem_data(y ~ ., cbind(data, size = 1:8)), "of its own")
  expect_refusal(problem_data(y ~ ., data[0, ]), "at least 3")
  expect_refusal(problem_data(y ~ ., as.matrix(data)), "problem_m", "argument")
  expect_refusal(problem_data(y ~ ., data, scale = 1), "`scale`", "argument")
  expect_refusal(sgd_stability(y ~ size), "`data`", "argument")
})

test_that("a replacement must be one complete row of the same kinds", {
  data <- clean_frame()
  pair <- function(new, row = 1) {
    problem_data(y ~ ., data, row = row, replacement = new)
  }
  expect_refusal(pair(NULL), "`row` needs `replacement`", "argument")
  expect_refusal(pair(data[1, ], NULL), "needs `row`", "argument")
  expect_refusal(pair(data[1, ], 9), "at most 8", "argument")
  expect_refusal(pair(data[1:2, ]), "2 rows", "argument")
  expect_refusal(pair(data[1, -1]), "lacks the column `size`")
  expect_refusal(pair(transform(data[1, ], size = NA)), "missing.*`size`")
  expect_refusal(pair(transform(data[1, ], size = "2")), "must hold numbers")
  expect_refusal(pair(transform(data[1, ], size = Inf)), "finite")
})

test_that("an identifier that would expand past the limit is refused", {
  data <- data.frame(id = paste0("row", 1:20000), y = c(0, 1))
  expect_refusal(problem_data(y ~ factor(id), data), "makes 19,999", "limit")
  wide <- as.data.frame(matrix(0, 3, 5001))
  expect_refusal(problem_data(V1 ~ ., wide), "problem_matrix", "limit")
})

test_that("the main errors read well", {
  data <- clean_frame()
  expect_snapshot({
    error_text(problem_data(y ~ sise, data))
    error_text(problem_data(y ~ ., cbind(data, empty = NA)))
    error_text(problem_data(y ~ log(flag), data))
    error_text(problem_data(size ~ ., data, loss = "logistic"))
  })
  error <- rlang::catch_cnd(sgd_stability(y ~ sise, data))
  expect_identical(error$call[[1]], quote(sgd_stability))
})

test_that("terms are counted without expanding the formula", {
  formulas <- list(
    mpg ~ ., mpg ~ .^3, mpg ~ wt * hp * log(disp), mpg ~ (wt + hp):(am + vs),
    mpg ~ (wt + hp + am)^9, mpg ~ wt / am + hp %in% vs, mpg ~ I(wt^2) - 1
  )
  for (formula in formulas) {
    expect_equal(
      count_terms(formula[[3]], dot = 10),
      length(labels(terms(formula, data = mtcars)))
    )
  }
  expect_equal(count_terms(reformulate(paste0("x", 1:4000))[[2]], 0), 4000)
})

test_that("a replacement moves no other row", {
  with_heavy <- function(formula) {
    heavy <- transform(mtcars[1, ], wt = 100, cyl = 5)
    problem_data(formula, mtcars, row = 1, replacement = heavy)
  }
  centred <- twin_datasets(with_heavy(mpg ~ I(wt > mean(wt))))
  expect_equal(unname(centred$x[, 2]), c(scale(mtcars$wt > mean(mtcars$wt))))
  expect_refusal(with_heavy(mpg ~ rank(wt)), "other rows")
  expect_no_warning(pair <- with_heavy(mpg ~ scale(wt) + factor(cyl)))
  data <- twin_datasets(pair)
  expect_equal(unname(data$x[, "scale(wt)"]), c(scale(mtcars$wt)))
})

test_that("a formula that R cannot expand is refused", {
  expect_refusal(problem_data(mpg ~ wt^a, mtcars), "formula", "data")
})
