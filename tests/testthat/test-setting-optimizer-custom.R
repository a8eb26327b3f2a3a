rule_weights <- function(problem, optimizer, ..., momentum = 0) {
  control <- sgd_control(momentum = momentum, optimizer = optimizer, ...)
  plan <- weights_plan(
    problem,
    steps = 30, step_size = 0.05, weight_decay = 0.1, control = control
  )
  run_chunk(plan, list(first = 1, count = 2, threads = 1))
}

diagonal_quadratic <- function() {
  problem_quadratic(
    matrix(sin(1:30), 10), 1:10,
    A = diag(c(1, 3, 2)), row = 1, replacement = list(x = 1:3, y = 1)
  )
}

test_on_kernels("built-in optimizers agree with themselves as formulas", {
  heavy <- optimizer_custom(v ~ 0.8 * v + g, w ~ w - a * v)
  ahead <- optimizer_custom(v ~ 0.8 * v + g, w ~ w - a * (g + 0.8 * v))
  again <- optimizer_custom(w ~ w - a * (gradient(w + 0 * gradient(-w))))
  for (problem in list(
    problem_data(Species ~ ., iris, loss = loss_network(5)),
    problem_data(am ~ wt, mtcars, group = rep(1:16, 2)),
    diagonal_quadratic()
  )) {
    same <- function(rule, built_in, momentum = 0, ...) {
      expect_equal(
        rule_weights(problem, rule, ...),
        rule_weights(problem, built_in, momentum = momentum, ...),
        tolerance = 1e-7
      )
    }
    same(formula_adam(), "adam", batch_size = 4, gradient_noise = 0.1)
    same(heavy, "sgd", 0.8, average = TRUE)
    same(ahead, "nesterov", 0.8, clip = 0.5)
    same(again, "sgd", batch_size = 3, clip = 0.5, average = TRUE)
    same(again, "sgd", batch_size = Inf)
  }
})

test_that("gradient(v) sees the same batch, however long that is", {
  set.seed(1)
  x <- matrix(stats::rnorm(1600), 800)
  problem <- problem_matrix(x, x[, 1] + sin(1:800), group = rep(1:400, 2))
  again <- optimizer_custom(w ~ w - a * gradient(w))
  for (lanes in c("replace", "skip")) {
    weights <- function(optimizer) {
      setting <- resolve_one_setting(
        problem,
        steps = 5, step_size = function(t) 0.3 / t, sampling = "reshuffle",
        control = sgd_control(300, optimizer = optimizer)
      )
      run_once(new_plan(
        problem, setting, 1L, "weights",
        lanes = lanes, positions = 1:5
      ), list())
    }
    expect_equal(weights(again), weights("sgd"), label = lanes)
  }
})

# A rule by R's own eval(), on the loss |w - z|^2 / 2 at the rows of `z`.
rule_in_r <- function(formulas, z, a, decay, clip) {
  state <- rlang::env(a = a)
  for (formula in formulas) {
    state[[as.character(formula[[2]])]] <- numeric(ncol(z))
  }
  for (t in seq_len(nrow(z))) {
    state$gradient <- function(v) {
      (v - z[t, ]) * min(1, clip / sqrt(sum((v - z[t, ])^2)))
    }
    old <- state$w
    list2env(list(t = t, g = state$gradient(old)), state)
    for (formula in formulas) {
      value <- rep_len(eval(formula[[3]], state), ncol(z))
      state[[as.character(formula[[2]])]] <- value
    }
    state$w <- state$w - a * decay * old
  }
  state$w
}

test_that("a rule means what R computes for it", {
  d <- 37
  z <- matrix(sin(seq_len(7 * d)^2), 7)
  problem <- problem_custom(
    ~ sum((w - z)^2) / 2,
    d = d, pair = function(n) z[c(rep_len(1:6, n), 7), ]
  )
  for (formulas in list(
    c(w ~ w - a * sign(0.9 * m + 0.1 * g), m ~ 0.99 * m + 0.01 * g),
    c(w ~ w - a * gradient(w + 0.5 * g / sqrt(sum(g^2))) - a * g),
    c(
      y ~ w + (t - 2) / (t + 1) * (w - last), last ~ w, w ~ y - a * gradient(y)
    ),
    c(old ~ p, p ~ q, q ~ old + g, w ~ w - a * p),
    c(p ~ g, q ~ p, w ~ w - a * (r + q), r ~ q),
    c(s ~ s + sum(g^2), w ~ w - a * g / sqrt(s), w ~ pmax(w, -0.1)),
    c(m ~ m[c(2:37, 1)] + g - m[1], w ~ w - w[2] - a * m * (1:37) / 37),
    c(w ~ w - a * (g + registers), registers ~ 1 / t),
    c(w ~ t)
  )) {
    runs <- coupled_sgd(
      problem,
      n = 6, step_size = 0.2, weight_decay = 0.3, indices = 1:6, seed = 1,
      control = sgd_control(
        clip = 4, optimizer = do.call(optimizer_custom, formulas)
      )
    )
    expect_equal(
      unname(runs$w[7, ]), rule_in_r(formulas, z[1:6, ], 0.2, 0.3, 4),
      label = deparse1(formulas)
    )
  }
})

test_that("a rule sees a quadratic in the user's coordinates", {
  problem <- diagonal_quadratic()
  rule <- optimizer_custom(w ~ w + c(1, 0, 0) + abs(w[1]) * 0:2)
  runs <- coupled_sgd(
    problem,
    steps = 2, control = sgd_control(optimizer = rule), seed = 1
  )
  expect_equal(unname(runs$w[3, ]), c(2, 1, 2))
})

test_that("`normal` is standard, shared by twins, and apart from the noise", {
  flat <- problem_custom(~ 0 * sum(w), d = 2000, pair = function(n) 0:n)
  last <- function(formula, ...) {
    control <- sgd_control(optimizer = optimizer_custom(formula), ...)
    runs <- coupled_sgd(flat, n = 3, steps = 2, control = control, seed = 1)
    expect_identical(runs$w_twin, runs$w)
    unname(runs$w[2:3, ])
  }
  normal <- last(w ~ normal)
  noise <- last(w ~ g, gradient_noise = 1)
  draws <- t(rbind(normal, noise))
  expect_lt(max(abs(crossprod(draws) / 2000 - diag(4))), 4 * sqrt(2 / 2000))
  expect_identical(last(w ~ normal, gradient_noise = 1), normal)
  expect_identical(last(w ~ normal + 0 * sum(normal)), normal)
  expect_equal(last(w ~ g + gradient(w), gradient_noise = 1), noise)

  control <- sgd_control(Inf, optimizer = formula_sgld())
  plan <- weights_plan(problem_convex(), control = control)
  expect_false(is_deterministic(plan))
})

test_that("its name earns it no bound, and only noise gives it one", {
  plain <- optimizer_custom(w ~ w - a * g, name = "momentum")
  rules <- list(plain, formula_adam(), formula_sam())
  study <- function(problem, ...) {
    sgd_stability(
      problem,
      n = 20, steps = 20, step_size = 0.01, radius = 1, record = 20,
      replicates = 10, control = sgd_control(optimizer = rules, ...), seed = 1,
      measures = if (...length()) "error_gap"
    )
  }
  result <- study("convex")
  expect_identical(unique(result$optimizer), c("momentum", "Adam", "SAM"))
  expect_true(all(is.na(c(result$exact, result$upper_bound))))
  expect_false(any(stability_bounds(result)$applies))
  noisy <- study(problem_data(am ~ wt, mtcars), clip = 1, gradient_noise = 5)
  expect_identical(is.na(noisy$upper_bound), c(FALSE, FALSE, TRUE))
})

test_that("a fit keeps the formulas, and none of the operations", {
  fit <- suppressWarnings(sgd_fit(
    am ~ wt, mtcars,
    step_size = 0.1, epochs = 3, weight_decay = 0, replicates = 3, seed = 1,
    control = sgd_control(optimizer = formula_sam())
  ))
  expect_false(any(grepl("instructions", names(unlist(unclass(fit))))))
  fit <- unserialize(serialize(fit, NULL))
  expect_true(all(row_influence(fit, replicates = 2)$divergence >= 0))
})

test_that("a rule that cannot run is refused", {
  expect_snapshot(formula_adam())
  expect_snapshot(error = TRUE, {
    optimizer_custom(m ~ m + g)
    optimizer_custom(~ w - a * g)
    optimizer_custom(g ~ 2 * g, w ~ w - g)
    optimizer_custom(w ~ w - rate * g)
    optimizer_custom(w ~ w - a * gradient(1))
    optimizer_custom(w ~ w - a * g, name = "adam")
    sgd_control(momentum = 0.5, optimizer = formula_sam())
    short <- optimizer_custom(w ~ g[1:2])
    sgd_stability(control = sgd_control(optimizer = short))
  })
})

test_that("the engine runs a damaged rule safely, or refuses it", {
  set.seed(4)
  problem <- problem_data(Species ~ ., iris, loss = loss_network(3))
  for (rule in list(formula_adam(), formula_sam(), formula_sgld())) {
    control <- sgd_control(2, optimizer = rule)
    plan <- weights_plan(problem, steps = 7, control = control)
    outcomes <- replicate(200, {
      plan$update_rule$program <- damage_program(plan$update_rule$program)
      tryCatch(
        class(run_once(plan, list())),
        # A damaged rule that runs may well give NaN.
        sgdstability_error_argument = function(e) {
          if (grepl("gave NaN", conditionMessage(e))) "array" else "other"
        },
        error = function(e) sub(" an invalid .*", "", conditionMessage(e))
      )
    })
    expect_setequal(outcomes, c("array", "The engine was given"))
  }
})
