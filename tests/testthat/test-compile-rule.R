# nolint start: T_and_F_symbol_linter.

path_of <- function(problem, optimizer, ..., momentum = 0, step_size = 0.05) {
  control <- sgd_control(optimizer = optimizer, momentum = momentum, ...)
  runs <- coupled_sgd(
    problem,
    steps = 12, step_size = step_size, control = control, seed = 1
  )
  runs[c("w", "w_twin")]
}

test_on_kernels("a state can start at the weights, with every feature", {
  skip_if_not_installed("Matrix")
  heavy <- optimizer_custom(
    change ~ w - last, last ~ w, w ~ w - a * g + 0.8 * change,
    init = list(last = ~w)
  )
  revisiting <- optimizer_custom(
    change ~ w - last, last ~ w,
    w ~ w - a * gradient(w + 0 * gradient(last)) + 0.8 * change,
    init = list(last = ~w)
  )
  sparse <- Matrix::Matrix(as.matrix(mtcars[c("vs", "wt")]), sparse = TRUE)
  quadratic <- problem_quadratic(
    matrix(sin(1:30), 10), 1:10,
    A = diag(c(1, 3, 2)), row = 1, replacement = list(x = 1:3, y = 1)
  )
  network <- problem_data(Species ~ ., iris, loss = loss_network(5))
  for (case in list(
    list(network, batch_size = 4),
    list(problem_data(am ~ wt, mtcars, group = rep(1:16, 2)), start = 1:2),
    list(problem_matrix(sparse, mtcars$am), start = 1:3, average = TRUE),
    list(quadratic, start = 1:3, batch_size = Inf)
  )) {
    built_in <- rlang::exec(path_of, !!!case, optimizer = "sgd", momentum = 0.8)
    for (rule in list(heavy, revisiting)) {
      expect_equal(rlang::exec(path_of, !!!case, optimizer = rule), built_in)
    }
  }
})

test_that("a state can start at numbers, or at a formula in T", {
  flat <- problem_custom(~ 0 * sum(w), d = 2, pair = function(n) 0:n)
  rule <- optimizer_custom(
    w ~ u + v, u ~ 2 * u, v ~ v,
    init = list(u = c(1, 2), v = ~ T + length(w))
  )
  expect_equal(unname(path_of(flat, rule)$w[2:3, ]), 14 + cbind(1:2, c(2, 4)))
  expect_output(print(rule), "v starts at T + length(w)", fixed = TRUE)
})

test_that("an `init` that cannot be used is refused", {
  g <- 1
  refused <- function(init, text) {
    expect_refusal(
      optimizer_custom(m ~ m + g, w ~ w - m, init = init), text, "argument"
    )
  }
  refused(list(v = 1), "state is `m`")
  refused(list(w = 1), "different state")
  refused(list(1), "different state")
  refused(list(m = 1, m = 2), "different state")
  refused(list(m = "w"), "one-sided")
  refused(~w, "a list")
  refused(list(m = NA_real_), "init")
  refused(list(m = ~g), "only `w`")
})

test_that("T is the number of updates", {
  problem <- problem_data(Species ~ ., iris, loss = loss_network(3))
  falling <- optimizer_custom(w ~ w - a * (1 - t / T) * g)
  expect_equal(
    path_of(problem, falling, batch_size = 5),
    path_of(problem, "sgd", batch_size = 5, step_size = \(t) (12 - t) / 240)
  )
  T <- 100 # nolint: object_name_linter.
  expect_refusal(optimizer_custom(w ~ w - g / T), "ambiguous", "argument")
  expect_silent(optimizer_custom(w ~ w - a * g))
})

test_that("%%, floor() and length() are R's", {
  flat <- problem_custom(~ 0 * sum(w), d = 3, pair = function(n) 0:n)
  rule <- optimizer_custom(w ~ (t - 5) %% 3 + 10 * floor(-t / length(w)))
  t <- 1:12
  expect_equal(
    unname(path_of(flat, rule)$w[-1, 1]), (t - 5) %% 3 + 10 * floor(-t / 3)
  )
})

test_on_kernels("0 / 0 is told apart from an overflow", {
  study <- function(formula, loss, step_size) {
    sgd_stability(
      am ~ wt, mtcars,
      loss = loss, step_size = step_size, replicates = 4, seed = 1,
      control = sgd_control(optimizer = optimizer_custom(formula))
    )
  }
  for (formula in c(
    w ~ w - a * g / sqrt(sum(g^2)), w ~ w - a * g / abs(g),
    w ~ w - a * gradient(w) * log(g)
  )) {
    expect_refusal(study(formula, "hinge", 0.5), "NaN from finite", "argument")
  }
  for (formula in c(w ~ w - a * g, w ~ w - a * gradient(w))) {
    expect_warning(
      study(formula, "squared", 100),
      class = "sgdstability_warning_diverged"
    )
  }
})

test_that("what release 0.3.0 saved still runs", {
  saved <- readRDS(test_path("fixtures", "formulas-0.3.0.rds"))
  path <- function(control = sgd_control(), step_size = 0.1, loss = NULL) {
    coupled_sgd(
      am ~ wt, mtcars,
      loss = loss, steps = 12, step_size = step_size, control = control,
      seed = 1
    )$w
  }
  expect_equal(path(saved$own_t), path(step_size = \(t) 0.1 * (1 - t / 40)))
  expect_equal(path(saved$heavy), path(sgd_control(2, momentum = 0.5)))
  adam <- sgd_control(optimizer = optimizer_adam(0.5))
  expect_equal(path(saved$adam), path(adam))
  expect_equal(path(step_size = saved$schedule), path(step_size = ~ 0.5 / t))
  expect_equal(path(loss = saved$kinked), path())
  expect_equal(
    saved$fit$training$schedule$fn(c(1, 4, 16)), c(0.5, 0.25, 0.125)
  )
  runs <- coupled_sgd(saved$centre, n = 4, step_size = 1, indices = 3, seed = 1)
  expect_equal(unname(runs$w[2, ]), c(2, 1))
  expect_refusal(sgd_stability(saved$flat_start), "runs start", "loss")
  bounds <- stability_bounds(saved$optimizers)
  expect_setequal(bounds$optimizer[bounds$applies], c("sgd", "nesterov"))
})

# nolint end
