expect_bound <- function(id, measure, value, ..., tolerance = 1e-9) {
  bound <- last_bound(id, measure, ...)
  testthat::expect_identical(bound$reason, NA_character_)
  testthat::expect_lt(abs(bound$value / value - 1), tolerance)
}

test_that("every entry is complete, and every hypothesis is used", {
  statuses <- c("proved", "measured", "refuted", "unproved")
  for (bound in bound_table()) {
    expect_true(bound$side %in% c("lower", "upper"))
    expect_true(bound$status %in% statuses)
    expect_true(any(bounded_measures %in% names(bound)))
  }
  entries <- c(bound_table(), exact_solvers())
  names_features <- function(x) is.character(x$covers %||% x$declines)
  expect_true(all(vapply(entries, names_features, NA)))
  needed <- unlist(lapply(entries, `[[`, "needs"))
  expect_setequal(needed, names(hypothesis_table()))
  help <- paste(bounds_section(), collapse = " ")
  expect_true(all(vapply(names(bound_table()), grepl, NA, help)))
})

test_that("the recursion covers decay, minibatches, averaging and clipping", {
  u <- stepwise_recursion(0.5 / 1:50, c(-1, 1) + 0.3)
  expect_bound(
    "recursion", "stability", 3 * 2 * 2 * mean(u) / 100,
    problem_worst_case(lipschitz = 3),
    steps = 50, weight_decay = 0.3,
    control = sgd_control(batch_size = 7, average = TRUE, clip = 2)
  )
})

test_that("the bounds of Hardt et al. and Bassily et al. have their values", {
  expect_bound("hardt2016_theorem_3_8", "stability", 90, problem_linear(3))
  expect_bound("hardt2016_theorem_3_9", "stability", 0.045, "strongly_convex")
  expect_bound(
    "hardt2016_theorem_3_9", "stability", 2 * 9 / (0.5 * 100),
    problem_linear(3),
    weight_decay = 0.5
  )

  sigmoid <- problem_gaussian(1, loss = "sigmoid") # R is 6
  q <- 36 / (6 * sqrt(3)) * 0.2
  value <- (1 + 1 / q) / 199 * (0.4 * 1.5^2 * 4000^q)^(1 / (1 + q))
  for (step_size in list(schedule_inverse(0.2), function(t) 0.2 / t)) {
    expect_bound(
      "hardt2016_theorem_3_12", "stability", value, sigmoid,
      step_size = step_size
    )
  }
  expect_bound(
    "bassily2020_nonsmooth", "stability", 36 * (2 * 1 + 4 * 10 / 200),
    problem_gaussian(1, loss = "hinge"),
    steps = 100, step_size = 0.1
  )
})

test_that("the printed theorems have their values at the counterexamples", {
  printed <- function(theorem, measure, value, ...) {
    name <- paste0("zhang2021_theorem_", theorem)
    expect_bound(name, measure, value, ..., tolerance = 5e-3)
  }
  printed(1, "stability", 1.25, "linear", n = 10, steps = 50)
  printed(2, "stability", 1 / 1600, "strongly_convex")
  printed(4, "stability", 0.01675, "nonconvex", n = 10, steps = 11)
  printed(
    5, "stability", 0.028284, "worst_case",
    steps = 200, sampling = "permutation"
  )
  printed(6, "stability", 0.1106, problem_worst_case(1), n = 1000, steps = 1001)
  printed(
    7, "average_stability", 10.70, problem_cosine(0.01, 50),
    n = 10, steps = 11, sampling = "permutation"
  )
  printed(
    8, "average_stability", 0.00662, problem_cosine(80, 0.5),
    n = 200, steps = 201
  )
  printed(9, "stability", exp(12.5) / 400, "exponential")
})

test_that("Theorem 3 and its repair use the constants in the margin", {
  squared <- problem_gaussian(1, noise = 0) # R is 6, and labels are at most 5
  xi <- c(0.5, 1)
  expect_bound(
    "zhang2021_theorem_3_repaired", "divergence",
    2 * 17 * 6 / 200 * 2 * mean(1 / (0.1 + xi)), squared,
    radius = 2, weight_decay = 0.1, xi = xi
  )
  expect_bound(
    "zhang2021_theorem_3", "average_stability", 16 * (17 * 6)^2 / (0.5 * 200),
    squared,
    radius = 2, weight_decay = 0.1, step_size = 0.1 / 72, xi = 0.5
  )
  slope <- stats::plogis(3)
  expect_bound(
    "zhang2021_theorem_3_repaired", "stability",
    4 * (slope * 6)^2 / (200 * slope * (1 - slope) * 0.5),
    problem_gaussian(1, loss = "logistic"),
    radius = 0.5, xi = 0.5
  )
})

test_that("the repairs of Theorems 5 to 8 have their values", {
  growth <- function(q) prod(1 + q / 1:20) - 1
  sigmoid <- problem_gaussian(1, loss = "sigmoid")
  beta <- 6 / sqrt(3)
  zeta <- 27 * 1.5 * 0.01 * sum(1 / 1:19)
  repair <- function(number, sampling, curvature) {
    expect_bound(
      sprintf("zhang2021_theorem_%d_repaired", number), "divergence",
      2 * 1.5 * growth(0.01 * curvature) / (curvature * 200), sigmoid,
      steps = 20, step_size = schedule_inverse(0.01), sampling = sampling
    )
  }
  repair(5, "permutation", beta)
  repair(6, "uniform", beta)
  repair(7, "reshuffle", zeta)
  repair(8, "uniform", zeta * 199 / 200)
})

test_that("the repaired lower bounds meet the exact values", {
  steps <- c(convex = 1e12, linear = 1e12, nonconvex = 1e12, exponential = 1730)
  for (name in names(steps)) {
    for (measure in c("divergence", "stability")) {
      columns <- theory_columns(case_for(name, steps = steps[[name]]), measure)
      expect_each_close(columns$lower_bound, columns$exact)
    }
  }
})

test_that("a result's columns use only bounds that are proved and apply", {
  case <- case_for("worst_case", steps = 200, sampling = "permutation")
  columns <- theory_columns(case, "stability")
  expect_each_close(
    columns$upper_bound, 2 * (cumprod(1 + 0.5 / 1:200) - 1)[case$record] / 100
  )
  expect_true(all(is.na(columns$lower_bound)))
  expect_true(all(is.na(unlist(theory_columns(case, "test_loss")))))
})

test_that("a bound on stability bounds the generalization gap", {
  case <- case_for(problem_gaussian(loss = "logistic"))
  upper <- function(measure) theory_columns(case, measure)$upper_bound
  expect_equal(upper("stability"), case$lipschitz * upper("divergence"))
  expect_equal(upper("generalization_gap"), upper("stability"))
})
