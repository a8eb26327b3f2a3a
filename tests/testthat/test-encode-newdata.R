# The margins that a glm()'s coefficients give to an encoded table.
glm_margins <- function(fit, problem, table) {
  source <- problem$source
  x <- t(table$x * source$scale + source$center)
  margins <- rep(NA_real_, table$row_count)
  margins[table$rows] <- x %*% coef(fit) + (table$offset %||% 0)
  margins
}

test_that("new data is encoded as predict.glm() encodes it", {
  cars <- transform(mtcars, gear = paste0("g", gear), am = am == 1)
  degree <- 2
  halve <- function(x) x / 2
  formula <- mpg ~ poly(wt, hp, degree = degree) + gear + factor(cyl) +
    am:halve(qsec) + scale(drat) + offset(log(disp))
  fit <- glm(formula, data = cars)
  problem <- problem_data(formula, cars)
  # Nothing is looked up again.
  new <- transform(cars[c(9, 1, 20, 31), rev(names(cars))], wt = wt + 1)
  new$hp[2] <- new$gear[3] <- new$mpg <- NA
  expected <- unname(predict(fit, new))
  rm(degree, halve)
  problem <- unserialize(serialize(problem, NULL))

  margins <- function(new) {
    glm_margins(fit, problem, encode_newdata(problem, new))
  }
  expect_identical(is.na(expected), c(FALSE, TRUE, TRUE, FALSE))
  expect_equal(expect_silent(margins(new)), expected)
  for (i in 1:4) {
    expect_equal(margins(new[i, names(new) != "mpg"]), expected[[i]])
  }
  expect_equal(margins(transform(new, gear = NA)), rep(NA_real_, 4))
})

test_that("the training data is encoded as the problem's own table", {
  data <- transform(iris, w = 1:50, id = 1:30, ones = 1, day = .Date(1:5))
  problems <- suppressMessages(list(
    problem_data(Species ~ ., data),
    problem_data(Sepal.Width > 3 ~ . - 1, data, weights = w, group = id),
    problem_data(w ~ offset(log(id)), data, loss = "poisson")
  ))
  for (problem in problems) {
    table <- encode_newdata(problem, data, response = TRUE)
    fields <- c("x", "y", "weights", "offset", "group_ends")
    expect_equal(unname(table[fields]), unname(problem$source[fields]))
  }
})

test_that("a function in the formula may share its name with a variable", {
  data <- transform(clean_frame(), offset = size / 2)
  poly <- 2
  problem <- problem_data(y ~ poly(size, poly) + offset(offset), data)
  table <- encode_newdata(problem, data)
  expect_equal(table$x, problem$source$x)
  expect_identical(table$offset, data$offset)
})

test_that("new data keeps the training data's levels and units", {
  data <- transform(clean_frame(), wait = as.difftime(size, units = "days"))
  problem <- problem_data(y ~ wait + as.integer(kind), data)
  new <- data.frame(
    wait = as.difftime(96, units = "hours"), kind = factor("c "), y = 0
  )
  table <- encode_newdata(problem, new, response = TRUE)
  expect_equal(table$x, problem$source$x[, 3, drop = FALSE])
  expect_identical(table$y, -1)
  expect_identical(dim(encode_newdata(problem, new[0, ])$x), c(3L, 0L))
})

test_that("what new data cannot have is refused by name", {
  data <- clean_frame()
  problem <- problem_data(y ~ ., data)
  encode <- function(new) encode_newdata(problem, new, TRUE, "test")
  expect_refusal(encode(transform(data, kind = "z")), "`kind`.*level \"z\"")
  expect_refusal(encode(transform(data, y = 2)), "`y` of `test`.*level \"2\"")
  expect_refusal(encode(data[-1]), "`test` lacks the column `size`")
  expect_refusal(encode(data[-4]), "lacks the column `y`")
  expect_refusal(encode(transform(data, size = "1")), "must hold numbers")
  expect_refusal(encode(transform(data, size = Inf)), "`size` must be finite")
  expect_refusal(encode(data[0, ]), "rows of `test` cannot be scored")
  expect_refusal(encode(as.matrix(data)), "a data frame", "argument")
  expect_message(encode(transform(data, y = c(NA, y[-1]))), "1 of 8 rows")
  expect_refusal(
    encode_newdata(problem_data(y ~ data$size, data), data), "bare names"
  )
  expect_refusal(encode_newdata(problem_convex(), data), "formula", "argument")
})

test_that("a new matrix is matched by name, or else by place", {
  x <- as.matrix(mtcars[c("wt", "hp")])
  problem <- problem_matrix(x, mtcars$am)
  own <- problem$source$x
  encode <- function(...) encode_newdata(problem, ...)
  for (new in list(x, unname(x), x[, 2:1], mtcars, list(x = x))) {
    expect_equal(encode(new)$x, own)
  }
  expect_equal(encode(c(hp = 93, wt = 2.32))$x, own[, 3, drop = FALSE])
  expect_identical(encode(replace(x, 2, NA))$rows, c(1L, 3:32))
  for (new in list(list(x = x, y = mtcars$am), data.frame(x, y = mtcars$am))) {
    expect_identical(encode(new, response = TRUE)$y, problem$source$y)
  }
  expect_refusal(encode(mtcars[1:4]), "lacks the column `wt`")
  expect_refusal(encode(diag(3)), "2 columns, not 3")
  expect_refusal(encode(x / 0), "finite")
  expect_refusal(encode(x, response = TRUE), "`y`", "argument")
})
