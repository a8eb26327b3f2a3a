conjectured <- function(x, ..., conjectures) {
  bounds <- stability_bounds(x, ..., conjectures = conjectures)
  as.data.frame(bounds)[bounds$status == "conjectured", ]
}

on_convex <- function(formula, ...) {
  conjectured(
    "convex",
    n = 10, steps = 40, record = 4, ..., conjectures = list(mine = formula)
  )
}

test_that("a conjecture becomes rows with a verdict", {
  rows <- conjectured("convex", steps = 1000, record = 1, conjectures = list(
    mine = ~ divergence <= 2 * L * step_sum / n,
    low = ~ stability >= T^0.5 / n # nolint: T_and_F_symbol_linter.
  ))
  expect_identical(rows$bound, c("mine", "mine", "low", "low"))
  expect_identical(rows$side, c("upper", "upper", "lower", "lower"))
  expect_identical(rows$measure, rep(c("divergence", "stability"), each = 2))
  expect_equal(rows$value, c((1 + sqrt(2)) * c(1, 1000), 1, sqrt(1000)) / 100)
  expect_identical(
    rows$verdict, c("consistent", "consistent", "violated", "consistent")
  )
})

test_that("the measure can be on either side", {
  expect_identical(on_convex(~ (1 > divergence))$side, c("upper", "upper"))
  expect_identical(on_convex(~ 1 <= stability)$side, c("lower", "lower"))
})

# nolint start: T_and_F_symbol_linter.
test_that("it reads the case, then the setting, then its environment", {
  n <- beta <- 1e6
  mine <- list(scale = 3)
  twice <- function(x) 2 * x
  rows <- on_convex(
    ~ divergence <= twice(mine$scale) * gamma(beta + 2) * d * momentum / n,
    control = sgd_control(momentum = 0.5)
  )
  expect_equal(rows$value, rep(6 * 6 * 3 * 0.5 / 10, 2))
  expect_identical(rows$applies, c(TRUE, TRUE))
})

test_that("`d` counts the weights", {
  rows <- conjectured(
    Species ~ Petal.Width, iris,
    conjectures = list(mine = ~ divergence <= d)
  )
  expect_setequal(rows$value, 6)
})

test_that("it is evaluated one step at a time", {
  expect_equal(on_convex(~ divergence <= min(1, T / n))$value, c(0.4, 1))
  expect_equal(on_convex(~ divergence <= sum(1:T))$value, c(10, 820))
  expect_equal(on_convex(~ divergence <= if (T > n) 2 else 1)$value, c(1, 2))
})

test_that("with no finite value it does not apply, and says why", {
  rows <- on_convex(~ divergence <= rho * T)
  expect_identical(unique(rows$reason), "it needs a known, finite rho")
  expect_true(all(!rows$applies & is.na(rows$verdict)))
  rows <- on_convex(~ divergence <= 1 / (T - 4))
  expect_identical(rows$reason, c("its value is not a finite number", NA))
})

test_that("a result takes conjectures on any measure, and keeps its bounds", {
  result <- sgd_stability(am ~ wt, mtcars, record = 1, seed = 1)
  conjectures <- list(fit = ~ train_loss <= 1e-3, wide = ~ divergence <= T)
  bounds <- stability_bounds(result, conjectures = conjectures)
  fit <- bounds[bounds$bound == "fit", ]
  expect_equal(fit$estimate, result$estimate[result$measure == "train_loss"])
  expect_identical(fit$verdict, c("violated", "violated"))
  expect_equal(
    lapply(bounds[bounds$status != "conjectured", ], identity),
    lapply(stability_bounds(result), identity)
  )
  expect_output(print(bounds), "fit +<= 0.001000 +conjectured violated")

  losses <- result[result$measure == "train_loss", ]
  expect_identical(nrow(conjectured(losses, conjectures = conjectures[1])), 2L)
  expect_refusal(
    stability_bounds(losses, conjectures = conjectures), "wide", "argument"
  )
})

test_that("a bad conjecture is refused by name", {
  refused <- function(formula, pattern) {
    expect_refusal(on_convex(formula), pattern, "argument")
  }
  refused(~ divergence <= lipshitz * T, "unknown symbol `lipshitz`")
  refused(~ divergence <= t / n, "unknown symbol `t`")
  refused(~ divergence <= c, "unknown symbol `c`")
  refused(~ divergence <= stability, "unknown symbol `stability`")
  refused(~ divergence <= logg(T), "unknown symbol `logg`")
  refused(~ divergense <= T, "divergense")
  refused(~ test_loss <= T, "test_loss")
  refused(~ divergence == T, "compares a measure")
  refused(divergence ~ T, "compares a measure")
  refused("divergence <= T", "compares a measure")
  refused(~ divergence <= 1:2, "one number")
  refused(~ divergence <= sampling, "one number")
  refused(~ divergence <= stop("{oops}"), "failed")

  formula <- ~ divergence <= 1
  lists <- list(
    formula, list(formula), list(a = formula, a = formula),
    list(recursion = formula)
  )
  for (conjectures in lists) {
    expect_refusal(
      stability_bounds("convex", conjectures = conjectures), "name", "argument"
    )
  }
})
# nolint end
