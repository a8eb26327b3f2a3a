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
  mine <- list(scale = 3)
  twice <- function(x) 2 * x
  rows <- on_convex(
    ~ divergence <= twice(mine$scale) * gamma(beta + 2) * d * momentum / n,
    control = sgd_control(momentum = 0.5)
  )
  expect_equal(rows$value, rep(6 * 6 * 3 * 0.5 / 10, 2))
  expect_identical(rows$applies, c(TRUE, TRUE))
})

test_that("a number of the user's that a symbol hides is refused", {
  gamma <- 0.5
  expect_refusal(
    on_convex(~ divergence <= 2 * L * gamma * T / n),
    "`gamma` is ambiguous", "argument"
  )
  momentum <- 0.9
  expect_refusal(on_convex(~ divergence <= momentum), "ambiguous", "argument")
  n <- 1000
  expect_equal(on_convex(~ divergence <= 1 / n)$value, c(0.1, 0.1))
})

test_that("the same number, or what is no number, is hidden in silence", {
  n <- 10
  d <- mtcars
  mu <- 3
  assign("T", 40)
  expect_silent(on_convex(~ divergence <= d * beta * T / n))
  expect_silent((function(beta) on_convex(~ divergence <= beta))())
})

test_that("a lower estimate does not refute a lower bound", {
  # Rows lie in [-1, 1], so the supremum is the divergence. Those drawn are at
  # most 0.1 in size.
  problem <- problem_custom(
    function(w, z) -z * w[1, ], function(w, z) 0 * w - z,
    d = 1, rows = function(n) matrix(rep_len(c(-0.1, 0.1), n)[sample(n)]),
    lipschitz = 1, vectorized = TRUE
  )
  result <- sgd_stability(
    problem,
    n = 10, steps = 40, record = 40, step_size = 0.5, replicates = 50, seed = 1
  )
  rows <- conjectured(result, conjectures = list(
    true = ~ stability >= 0.05 * step_sum / n, met = ~ stability >= 1e-3,
    upper = ~ stability <= 1e-3, mean = ~ divergence >= 1
  ))
  rows <- rows[match(c("true", "met", "upper", "mean"), rows$bound), ]
  expect_identical(rows$verdict, c(NA, "consistent", "violated", "violated"))
  expect_match(rows$reason[[1]], "lower estimate")
  expect_true(all(rows$applies) && all(is.na(rows$reason[-1])))
})

test_that("it does where the probes attain the supremum", {
  judged <- function(...) {
    result <- sgd_stability(..., n = 10, steps = 40, record = 40, seed = 1)
    conjectured(result, conjectures = list(mine = ~ stability >= 100))
  }
  row <- judged("worst_case")
  expect_identical(list(row$exact, row$verdict), list(NA_real_, "violated"))
  unmirrored <- judged("strongly_convex", control = sgd_control(start = 1:3))
  expect_identical(unmirrored$verdict, NA_character_)
})

test_that("an estimate that rare runs decide gives no verdict", {
  result <- sgd_stability(
    "worst_case",
    n = 10, steps = 40, record = 10, sampling = "reshuffle", seed = 1
  )
  mine <- list(mine = ~ divergence <= 1e-3)
  before <- stability_bounds(result, conjectures = mine)
  attr(result, "sgdstability")$calls[[1]]$cases[[1]]$heavy_tail <- TRUE
  after <- stability_bounds(result, conjectures = mine)
  # Only the first epoch has exact values.
  estimated <- is.na(before$exact) & !is.na(before$verdict)
  expect_setequal(estimated[before$bound == "mine"], c(TRUE, FALSE))
  expect_identical(after$verdict, replace(before$verdict, estimated, NA))
  expect_match(after$reason[estimated], "rare runs")
  expect_identical(after$reason[!estimated], before$reason[!estimated])
  expect_identical(after$applies, before$applies)
})

test_that("a true conjecture is not refuted by a mean that rare runs decide", {
  rare <- problem_custom(
    function(w, z) z[1] * w[1, ]^2 / 2 - z[2] * w[1, ],
    function(w, z) z[1] * w - z[2],
    d = 1, vectorized = TRUE,
    pair = function(n) {
      cbind(c(rep(c(0.9, -1), n / 2), 0.9), c(1, numeric(n - 1), -1))
    }
  )
  result <- quietly(sgd_stability(
    rare,
    n = 20, steps = 150, record = 150, step_size = 1, measures = "divergence",
    seed = 1
  ))
  # The mean is 3,014.
  row <- conjectured(result, conjectures = list(true = ~ divergence >= 3000))
  expect_lt(row$estimate + 5 * row$std_error, 3000)
  expect_identical(row$verdict, NA_character_)
  expect_match(row$reason, "rare runs")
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
  expect_output(print(bounds), "fit +<= 0.001000 +conjectured +violated")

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
