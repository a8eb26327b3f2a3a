# nolint start: T_and_F_symbol_linter.

last_weights <- function(problem, step_size, ...) {
  runs <- coupled_sgd(problem, steps = 24, step_size = step_size, ..., seed = 1)
  runs$w[25, ]
}

test_that("a formula gives the steps that R computes, with every feature", {
  skip_if_not_installed("Matrix")
  sparse <- Matrix::Matrix(as.matrix(mtcars[c("vs", "wt")]), sparse = TRUE)
  cases <- list(
    list(problem_data(am ~ wt, mtcars, group = rep(1:16, 2)), sgd_control(2)),
    list(problem_matrix(sparse, mtcars$am), sgd_control(average = TRUE)),
    list(
      problem_data(Species ~ ., iris, loss = loss_network(3)),
      sgd_control(3, optimizer = formula_sam())
    ),
    list(problem_convex(), sgd_control(momentum = 0.5))
  )
  for (formula in c(
    ~ 1 / sqrt(T), ~ 2 / (n * t), ~ t^-0.5 / T, ~ 0.3 * (1 - t / T),
    ~ min(0.1, 1 / t), ~ 0.5^ceiling(t / n), ~ 0.1 * (t %% 5 + t %/% 7) / T
  )) {
    in_r <- Vectorize(\(t) eval(formula[[2]], list(t = t, T = 24, n = 10)))
    for (case in cases) {
      expect_equal(
        last_weights(case[[1]], formula, n = 10, control = case[[2]]),
        last_weights(case[[1]], in_r, n = 10, control = case[[2]]),
        label = deparse1(formula)
      )
    }
  }
})

test_that("a formula that is a built-in schedule has its theory", {
  theory <- function(step_size) {
    bounds <- stability_bounds(
      "convex",
      n = 20, steps = 16, step_size = step_size
    )
    as.list(bounds)[c("bound", "value", "applies", "step_size")]
  }
  expect_equal(theory(~ 1 / sqrt(T)), theory(0.25))
  expect_equal(theory(~ 10 / t / n), theory(schedule_inverse(0.5)))
  expect_equal(theory(~ sqrt(4 / (T * t))), theory(schedule_inverse_sqrt(0.5)))
  expect_equal(theory(~ 1 / (t + 1)), theory(function(t) 1 / (t + 1)))
})

test_that("formulas join a grid, each with its label and its own constants", {
  formulas <- list()
  for (rate in c(1, 2)) {
    formulas <- c(formulas, local(~ k / sqrt(T), list2env(list(k = rate))))
  }
  result <- sgd_stability(
    "convex",
    n = c(4, 16), steps = function(n) 4 * n, record = 1, replicates = 2,
    step_size = c(formulas, list(0.1, by_n = ~ 1 / n)), seed = 1,
    measures = "divergence"
  ) |>
    suppressWarnings() |>
    as.data.frame()
  result <- result[result$step == 1, ]
  expect_equal(
    result$schedule, rep(c("~1/sqrt(T)", "~2/sqrt(T)", "constant", "by_n"), 2)
  )
  expect_equal(result$step_size, 1 / c(4, 2, 10, 4, 8, 4, 10, 16))
  expect_equal(result$horizon, c(16, 16, Inf, Inf, 64, 64, Inf, Inf))
})

test_that("a formula that gives no step is refused", {
  refused <- function(step_size, text) {
    expect_refusal(
      sgd_stability("convex", steps = 10, step_size = step_size),
      text, "argument"
    )
  }
  refused(~ 1 - t / 5, "at least")
  refused(~ T - 10, "above 0|positive")
  refused(~ c(1, 2) / t, "one number")
  refused(~ pnorm(t), "function\\(t\\)")
  refused(a ~ 1 / t, "one-sided")
  refused(list(x = ~ 1 / t, x = ~ 2 / t), "name of its own")
  T <- 50 # nolint: object_name_linter.
  refused(~ 1 / T, "ambiguous")
  expect_silent(stability_bounds("convex", steps = T, step_size = ~ 1 / T))
})

test_that("runs of several lengths are one series, of their last steps", {
  linear <- problem_custom(~ z * w, d = 1, pair = function(n) c(1, numeric(n)))
  rates <- function(step_size, optimizer = "sgd") {
    results <- lapply(c(16, 64, 256), function(steps) {
      sgd_stability(
        linear,
        n = c(10, 20), steps = steps, step_size = step_size, seed = 1,
        measures = "divergence",
        control = sgd_control(Inf, optimizer = optimizer)
      )
    })
    expect_refusal(
      stability_rates(results[[1]][results[[1]]$n == 10, ]),
      "last steps", "result"
    )
    fitted <- stability_rates(do.call(rbind, results))
    c(fitted$fitted_t, fitted$fitted_n, fitted$cells)
  }
  # The divergence is the sum of the steps, over n.
  expect_equal(rates(~ 1 / sqrt(T)), c(0.5, -1, 6))
  expect_equal(rates(~ (t - 0.5) / (T * n)), c(1, -2, 6))
  expect_equal(rates(1, optimizer_custom(w ~ w - g / T^0.25)), c(0.75, -1, 6))
})

test_that("given indices set T", {
  runs <- coupled_sgd("convex", step_size = ~ 1 / T, indices = 1:4, seed = 1)
  fixed <- coupled_sgd("convex", step_size = 1 / 4, indices = 1:4, seed = 1)
  expect_equal(runs$w, fixed$w)
})

# nolint end
