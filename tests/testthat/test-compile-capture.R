compiled <- function(formula, ..., d = 3) {
  rows <- function(n) cbind(x = seq_len(n) / n, y = 1)
  problem_custom(formula, ..., d = d, rows = rows)
}

value_at <- function(problem, w) {
  c(evaluate_runs(problem$loss, "value", cbind(w), c(2, 5), NULL))
}

test_that("constants are copied when the object is made, and nothing else is", {
  scale <- 2
  options <- list(w = 3)
  large <- numeric(1e6)
  problem <- compiled(~ {
    k <- 2
    scale * sum(w[seq_len(k)]) + options$w * stats::qnorm(0.5) + z["y"] +
      sum(t(diag(3)) %*% w) + base::exp(0 * w[1])
  })
  scale <- 100
  expect_equal(value_at(problem, c(1, 2, 4)), 2 * 3 + 5 + 7 + 1)
  expect_lt(length(serialize(problem$loss, NULL)), 3000)
  expect_named(problem$loss$value, c("expressions", "constants"))
})

test_that("a name can change from a constant to a variable and back", {
  k <- 10
  problem <- compiled(~ {
    first <- k * w[1]
    k <- w[2]
    second <- 2 * k
    k <- 1
    first + second + k * w[-(1:2)]
  })
  expect_equal(value_at(problem, c(1, 2, 4)), 10 + 4 + 4)
})

test_that("a refusal shows the part", {
  map <- diag(2)
  expect_snapshot(error = TRUE, {
    loss_custom(~ 1 + pnorm(margin * y))
    loss_custom(~ (margin - y)^power)
    loss_custom(~ log(margin, 2))
    loss_custom(~ c(margin, y))
    loss_custom(y ~ margin)
    loss_custom(~ margin^2, function(margin, y) 2 * margin)
    compiled(~ sum((w - z)^2))
    compiled(~ sum(ifelse(z[1] > 0, w, -w)))
    compiled(~ w[1] * z["{u}"])
    compiled(~ sum(map %*% w))
    compiled(~ w %*% w)
    compiled(~ sum(w^2), gradient = ~ 2 * w[1])
  })
})

test_that("whatever else is not in the language is refused", {
  map <- diag(3)
  missing <- c(1, NA, 3)
  for (formula in c(
    ~ w[4], ~ w[0], ~ w[c(-1, 1)], ~ w[z[2]], ~ w[], ~ w[1, 1], ~ w[[1]],
    ~ sum(w, na.rm = TRUE), ~ mean(w, 1), ~ sum(map * w), ~ sum(w * missing),
    ~ sum(w * gamma), ~ sum(w * NULL), ~ sum(w + "a"), ~"a", ~ sum(w * list(1)),
    ~ if (z[1] > 0) w[1] else 0, ~ (function(x) x)(w[1]), ~ w[1] && 1,
    ~ sum(w * factor(1:3)), ~ (w[1] <- 2), ~ ifelse(z[1], k <- w[1], 0) + k,
    ~ sum(gradient(w)), ~ square(w[1]), ~ `%in%`(w[1], 1), ~ sum(w * 1i)
  )) {
    expect_error(
      compiled(formula), "cannot be compiled",
      class = "sgdstability_error_argument", label = deparse1(formula)
    )
  }
})

test_that("a formula past a limit is refused", {
  refused <- function(expression, what) {
    formula <- rlang::new_formula(NULL, expression)
    expect_error(compiled(formula), what, class = "sgdstability_error_limit")
  }
  grow <- function(times, f) Reduce(\(x, i) f(x), seq_len(times), quote(w))
  refused(grow(5000, \(x) call("sin", x)), "operations")
  refused(grow(90, \(x) call("+", x, x)), "operations")
  refused(as.call(c(quote(sum), rep(list(quote(w)), 2500))), "operations")
  double <- function(x) call("{", call("<-", quote(x), x), quote(c(x, x)))
  refused(grow(20, double), "length")
  deepest <- call("sum", grow(1500, \(x) call("sin", x)))
  expect_equal(
    value_at(compiled(rlang::new_formula(NULL, deepest)), 1:3),
    sum(Reduce(\(x, i) sin(x), 1:1500, 1:3))
  )
})
