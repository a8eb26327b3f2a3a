linear_rows <- function(..., bound = "linear_optimizer") {
  rows <- as.data.frame(stability_bounds(..., measures = "divergence"))
  rows[rows$bound == bound, ]
}

formula_sgd <- optimizer_custom(w ~ w - a * g)

test_that("the search reaches the best multipliers", {
  # From a separate program, by L-BFGS on their logarithms.
  blend <- optimizer_custom(
    m ~ 0.9 * m + 0.1 * g, w ~ w - a * (0.3 * g + 0.7 * m)
  )
  heavy <- function(...) root_sum(..., momentum = 0.9)
  expect_each_close(
    c(
      root_sum(0, 0.5, 100), root_sum(0.1, 0.5, 100),
      root_sum(-1, schedule_inverse(0.5), 100),
      root_sum(0, 0.5, 100, average = TRUE),
      root_sum(0, 0.2, 200, optimizer = blend),
      sapply(c(0.001, 0.005, 0.01, 0.02), heavy, gamma = 0, steps = 300),
      heavy(0, 0.01, 300, optimizer = "nesterov"),
      heavy(0.1, 0.01, 400), heavy(0, 0.5, 12)
    ),
    c(
      50, 9.9408, 10.326, 27.93, 46.94, 2.9361, 15.329, 33.585, 182.7, 32.504,
      12.54, 42.16
    ),
    1e-3
  )
})

test_that("plain SGD, written as a formula, has the value of `recursion`", {
  cases <- list(
    list("linear", step_size = ~ 1 / sqrt(t), weight_decay = 0.3),
    list(problem_worst_case(), steps = 50, n = 1000),
    list(am ~ wt, mtcars, weight_decay = 0.01, batch_size = 5),
    list(am ~ wt, mtcars, clip = 0.5, start = 1:2),
    list(am ~ wt, mtcars, loss = "sigmoid", step_size = ~ 0.1 / t)
  )
  for (case in cases) {
    is_control <- rlang::names2(case) %in% names(formals(sgd_control))
    value <- function(optimizer, bound) {
      control <- rlang::exec(
        sgd_control, !!!case[is_control],
        optimizer = optimizer
      )
      arguments <- c(case[!is_control], list(control = control, bound = bound))
      do.call(linear_rows, arguments)$value
    }
    expected <- value("sgd", "recursion")
    expect_each_close(value(formula_sgd, "linear_optimizer"), expected)
    expect_each_close(value("sgd", "linear_optimizer"), expected)
  }
})

test_that("no choice of Hessians in the plane makes hits do more", {
  set.seed(1)
  for (trial in 1:12) {
    rule <- linear_rule_for(
      batch_size = Inf, optimizer = random_linear_rule(),
      step_size = pick(0.3, 1.5), steps = 5
    )
    gamma <- pick(-1, 0, 0.3)
    k <- rule$states
    update <- rule$update(1:5, rule$setting$schedule$scale)
    steps <- matrix(step_coefficients(update), k * (k + 2), 5 * rule$gradients)
    # A weight is a complex number, and each of 2,000 runs has its own Hessians.
    largest_effect <- function(hit) {
      s <- matrix(0i, 2000, k)
      for (t in hit:ncol(steps)) {
        parts <- matrix(steps[, t], k)
        y <- c(s %*% parts[, k + 2])
        turn <- exp(0.5i * pi * sample(c(0, 2, 0, 2, 1, 3), 2000, TRUE))
        g <- (1 + gamma) / 2 * y + (1 - gamma) / 2 * turn * Conj(y) + (t == hit)
        s <- s %*% parts[, 1:k, drop = FALSE] + outer(g, parts[, k + 1])
      }
      max(Mod(s[, 1]))
    }
    reached <- sum(vapply(seq_len(ncol(steps)), largest_effect, 1))
    bound <- linear_expansion(rule, rule$setting, 5, c(gamma, 1))
    expect_lte(reached, bound)
    expect_gt(reached, bound / 2)
  }
})

test_that("gradients differ by at most 2 L, and not before the first hit", {
  control <- sgd_control(4, momentum = 0.5, clip = 0.1)
  rows <- linear_rows(
    Species ~ ., iris,
    loss = loss_network(3), n = 20, steps = 9, step_size = 0.3,
    control = control
  )
  effects <- 0.3 * (1 - 0.5^(9:1)) / 0.5
  expect_equal(
    rows$value[rows$step == 9], 2 * 0.1 * sum(pmin(1, 4 * 1:9 / 20) * effects)
  )
})

test_that("it is a number at any scale, and for any growth", {
  plain <- root_sum(0, 0.01, 300, momentum = 0.9)
  for (beta in c(1e-16, 1e16)) {
    scaled <- root_sum(0, 0.01 / beta, 300, momentum = 0.9, beta = beta)
    expect_each_close(scaled * beta, plain, 1e-3)
  }
  for (beta in c(1e-200, 1e200)) {
    scaled <- root_sum(0, 0.01 / beta, 300, momentum = 0.9, beta = beta)
    expect_gte(scaled * beta, 0.999 * plain)
  }
  # With full batches, saturation is n times the flat loss's sum.
  expect_each_close(
    root_sum(-1, 1, 2e4, Inf, momentum = 0.5, n = 10), 10 * (4e4 - 2), 1e-6
  )
  expect_each_close(root_sum(0.5, 1, 2e4, momentum = 1e-9), 2, 1e-6)
  value <- function(...) {
    root_sum(0, 0.1, 2000, optimizer = optimizer_custom(...))
  }
  expect_identical(value(w ~ 2 * w - g), Inf)
  expect_identical(value(w ~ w - g / (t - 3)), Inf)
  expect_identical(value(w ~ w + normal), 0)
  expect_equal(value(w ~ -a * g * (t == 2000)), 0.1)
})

test_that("what it does not cover, it declines with a reason", {
  reason <- function(..., radius = Inf, steps = 10, record = NULL) {
    linear_rows(
      am ~ wt, mtcars,
      steps = steps, record = record, radius = radius,
      control = sgd_control(...)
    )$reason
  }
  signs <- optimizer_custom(w ~ w - a * sign(g))
  expect_match(reason(optimizer = signs), "not linear: it uses sign")
  expect_match(reason(optimizer = "adam"), "Adam")
  expect_match(reason(momentum = 0.5, start = "baseline"), "baseline")
  expect_match(reason(optimizer = formula_sgd, radius = 1e6), "projection")
  expect_true(all(is.na(reason(momentum = 0.5, radius = 1e6))))
  expect_true(all(is.na(reason(steps = 1e12))))
  long <- reason(momentum = 0.5, steps = 1e12, record = 100)
  expect_identical(grepl("too costly", long), c(FALSE, TRUE))
  # Its gradients are taken where no ball is known.
  squared <- linear_rows(
    mpg ~ wt, mtcars,
    control = sgd_control(optimizer = formula_sgd)
  )
  expect_match(squared$reason, "Lipschitz")

  within <- within_linear_limits(1:1e4 * 100, list(states = 2, gradients = 1))
  expect_identical(which(within), c(1:199, 10000L))
})

random_linear_study <- function(seed) {
  set.seed(seed)
  scale <- log_uniform(0.3, 3)
  problem <- pick(
    problem_linear(scale), problem_worst_case(1, scale, 1 / scale),
    problem_cosine(scale, 1), problem_convex(),
    random_table(pick("logistic", "sigmoid", "hinge", "softmax"), scale),
    problem_custom(
      ~ z * w,
      d = 1, pair = function(n) c(1, numeric(n - 1), -1),
      lipschitz = 1, smoothness = scale, convex = TRUE
    )
  )
  momentum <- sometimes(pick(0.5, 0.9), 0, 0.3)
  control <- sgd_control(
    pick(1, 1, 3, Inf), momentum,
    average = sometimes(TRUE, FALSE), clip = sometimes(scale / 4, Inf),
    gradient_noise = sometimes(0.5, 0),
    optimizer = if (momentum > 0) {
      pick("sgd", "nesterov")
    } else {
      random_linear_rule(sometimes(TRUE, FALSE))
    }
  )
  size <- log_uniform(0.01, 1)
  training <- list(
    problem,
    n = if (problem$source$kind != "pair") pick(4, 30), steps = pick(8, 60),
    step_size = pick(size, size, ~ size / t, ~ size * (t %% 3)),
    sampling = pick("uniform", "reshuffle", "permutation"),
    weight_decay = sometimes(log_uniform(0.01, 1), 0, 0.3), control = control,
    record = 3
  )
  result <- suppressWarnings(rlang::exec(
    sgd_stability, !!!training,
    measures = "divergence", replicates = 50, bounds = "none", seed = seed
  ))
  error <- replace(result$std_error, is.na(result$std_error), 0)
  list(
    problem = problem, setting = do.call(resolve_one_setting, training),
    at_least = result$estimate - 3 * error
  )
}

# At each recorded step that has the bound, whether the estimate is over three
# standard errors above it. `alter` changes the case that it is taken from.
exceeds_linear_bound <- function(study, alter = identity) {
  case <- alter(theory_case(study$problem, study$setting))
  x <- case_symbols(add_linear(case, study$problem, study$setting))
  bound <- evaluate_bound(linear_bounds$linear_optimizer, "divergence", x)
  (study$at_least > bound$value * (1 + 1e-9))[bound$applies]
}

test_that("no measurement of a random linear rule passes the bound", {
  seeds <- seq_len(sweep_size(sample = 40, full = 600))
  studies <- lapply(seeds, random_linear_study)
  exceeds <- unlist(lapply(studies, exceeds_linear_bound))
  expect_gt(length(exceeds), 1.5 * length(seeds))
  expect_false(any(exceeds))

  # A recursion that dropped its terms in r would be caught.
  drop_radius <- function(case) {
    if (is.finite(case$smoothness)) {
      middle <- (case$smoothness + case$curvature) / 2
      case$smoothness <- case$curvature <- middle
    }
    case
  }
  expect_true(any(unlist(lapply(studies, exceeds_linear_bound, drop_radius))))
})
