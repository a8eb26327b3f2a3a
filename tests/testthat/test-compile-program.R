random_points <- function(rows, count = 35) {
  matrix(stats::rnorm(rows * count), rows)
}

on_each_kernel <- function(f) {
  for (kernel in usable_kernels()) {
    rlang::with_options(f(kernel), sgdstability.simd = kernel)
  }
}

# The largest error, relative to `floor` or more; Inf unless the same entries
# are missing or infinite.
worst_error <- function(actual, expected, floor = 1) {
  is_odd <- !is.finite(expected)
  odd <- function(x) replace(x[is_odd], is.na(x[is_odd]), 0.5)
  errors <- (abs(actual - expected) / pmax(abs(expected), floor))[!is_odd]
  differs <- anyNA(errors) || any(odd(actual) != odd(expected))
  if (differs) Inf else max(0, errors)
}

test_that("a random formula means what R computes for it", {
  set.seed(1)
  for (i in 1:120) {
    size <- sample.int(4, 1)
    expression <- random_expression(size, sample(2:4, 1))
    # Lanes may share a row, or each have their own.
    inputs <- list(random_points(4), random_points(3, sample(c(1, 35), 1)))
    expected <- evaluate_in_r(expression, inputs[[1]], inputs[[2]])
    program <- program_of(expression, size)
    on_each_kernel(function(kernel) {
      error <- worst_error(run_program(program, size, inputs), expected)
      expect_lt(error, 1e-9, label = paste(kernel, deparse1(expression)))
    })
  }
})

test_that("the gradient of a random formula is its finite difference", {
  set.seed(2)
  for (i in 1:80) {
    expression <- call("sum", random_expression(3, 3, smooth = TRUE))
    w <- random_points(4, 3)
    z <- random_points(3, 3)
    expected <- t(vapply(1:4, function(j) {
      step <- 1e-6 * (1:4 == j)
      at <- function(w) evaluate_in_r(expression, w, z)
      c(at(w + step) - at(w - step)) / 2e-6
    }, numeric(3)))
    program <- program_of(expression, 4, "gradient")
    on_each_kernel(function(kernel) {
      error <- worst_error(run_program(program, 4, list(w, z)), expected)
      expect_lt(error, 1e-6, label = paste(kernel, deparse1(expression)))
    })
  }
})

test_on_kernels("functions agree with R over their whole range", {
  sizes <- c(
    10^seq(-307, 308, length.out = 300), seq(0, 40, by = 0.0137), 1 + 2^-(1:52),
    1 - 2^-(1:53), seq(700, 712, by = 0.37), 750, 1e-320, Inf, NaN
  )
  x <- c(sizes, -sizes)
  inputs <- list(rbind(x, x, x, x), matrix(0, 3))
  for (name in c(
    "exp", "expm1", "log", "log1p", "sqrt", "abs", "sign", "sin", "cos", "tanh",
    "cosh", "plogis", "floor", "ceiling"
  )) {
    actual <- run_program(program_of(call(name, quote(w[1]))), 1, inputs)
    expected <- suppressWarnings(get(name)(x))
    expect_lt(worst_error(c(actual), expected, 1e-307), 2e-15, label = name)
  }
})

test_on_kernels("infinite and missing numbers go as they do in R", {
  odd <- c(-Inf, -2, -0.5, 0, 1, 2, 2.5, Inf, NaN)
  w <- rbind(t(expand.grid(odd, odd)), 0, 0)
  z <- matrix(0, 3)
  for (name in c(
    "+", "*", "/", "^", "<", ">=", "==", "!=", "&", "|", "pmin", "pmax", "%%"
  )) {
    expression <- call(name, quote(w[1]), quote(w[2]))
    actual <- run_program(program_of(expression), 1, list(w, z))
    expected <- evaluate_in_r(expression, w, z)
    expect_lt(worst_error(actual, expected), 1e-15, label = name)
  }
  expression <- quote(c(max(w), min(w), ifelse(w[1], w[2], 7), !w[1]))
  actual <- run_program(program_of(expression, 4), 4, list(w, z))
  expect_identical(worst_error(actual, evaluate_in_r(expression, w, z)), 0)
})

gradient_at <- function(expression, w) {
  program <- program_of(substitute(expression), 4, "gradient")
  c(run_program(program, 4, list(cbind(w), matrix(0, 3))))
}

test_that("kinks, ties and untaken branches have the documented slopes", {
  w <- c(0, 2, 2, -1)
  expect_equal(gradient_at(sum(abs(w)), w), c(0, 1, 1, -1))
  expect_equal(gradient_at(max(w), w), c(0, 1, 0, 0))
  expect_equal(gradient_at(min(-w), w), c(0, -1, 0, 0))
  expect_equal(gradient_at(max(w[3], w[2]), w), c(0, 0.5, 0.5, 0))
  expect_equal(gradient_at(sum(pmax(0, w)), w), c(0.5, 1, 1, 0))
  expect_equal(gradient_at(sum(pmin(w, 0)), w), c(0.5, 0, 0, 1))
  expect_equal(gradient_at(sqrt(sum(w^2)), 0 * w), 0 * w)
  expect_equal(
    gradient_at(sum(ifelse(w > 0, sqrt(w) * log(w), w)), w),
    c(1, rep((1 + log(2) / 2) / sqrt(2), 2), 1)
  )
  expect_equal(gradient_at(log(w)[2], w), c(0, 0.5, 0, 0))
  expect_equal(gradient_at(sum(z), w), 0 * w)
  expect_equal(gradient_at(sum(log(1 + exp(1e3 * w))), w), 500 * c(1, 2, 2, 0))
})

test_that("what decides a comparison is rounded as in R", {
  w <- rbind(1:200, 0, 0, 0) + 0
  program <- program_of(quote(sum(w / max(w) == 1)))
  counts <- run_program(program, 1, list(w, matrix(0, 3)))
  expect_identical(c(counts), rep(1, 200))
})

test_that("the usual formulas take few operations and registers", {
  logistic <- loss_program(loss_custom(~ log1p(exp(-y * margin))), "gradient")
  expect_length(logistic$instructions, 4)
  adam <- compile_rule(formula_adam()$rule, 1000)
  expect_lte(length(adam$program$instructions) - adam$scalars, 13)
  expect_lte(adam$program$registers, 3 * rule_piece)
})

test_that("the engine runs a damaged program safely, or refuses it", {
  set.seed(3)
  inputs <- list(random_points(4), random_points(3, 1))
  outcomes <- unlist(lapply(1:20, function(i) {
    expression <- call("sum", random_expression(3, 3), quote(max(w)))
    program <- program_of(expression, 4, "gradient")
    replicate(60, tryCatch(
      class(run_program(damage_program(program), 4, inputs))[[1]],
      error = function(e) sub(" an invalid .*", "", conditionMessage(e))
    ))
  }))
  expect_setequal(outcomes, c("matrix", "The engine was given"))
})

test_that("a program cannot write to an input, or reach past a space", {
  program <- program_of(quote(exp(w)), 4)
  refuses <- function(...) {
    program$instructions[[1]][...names()] <- list(...)
    inputs <- list(matrix(0, 4), matrix(0, 3))
    expect_error(run_program(program, 4, inputs), "was given an invalid")
  }
  refuses(spaces = c(3L, 3L))
  refuses(spaces = c(2L, 4L))
  refuses(offsets = c(0L, 1L))
  refuses(count = 5L)
  refuses(operation = "gradient")
})
