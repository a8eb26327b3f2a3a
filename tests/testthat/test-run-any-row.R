any_row_of <- function(result, bound = "any_row", measure = "stability") {
  rows <- as.data.frame(stability_bounds(result))
  rows[rows$bound == bound & rows$measure == measure, ]
}

twin_study <- function(..., replicates = 30, seed = 1) {
  suppressWarnings(sgd_stability(
    ...,
    measures = c("divergence", "stability"), replicates = replicates,
    seed = seed
  ))
}

test_that("it has the value that enumeration gives, and covers every row", {
  rows <- data.frame(y = c(1, 0, 1), u = c(2, 0, -1), v = c(0, 2, 1.5))
  problem <- problem_data(
    y ~ 0 + u + v, rows,
    standardize = FALSE, row = 1,
    replacement = data.frame(y = 0, u = 1, v = 1)
  )
  # It turns the weights, so that the twins part in many directions.
  turning <- optimizer_custom(w ~ c(w[2], -w[1]) - a * g)
  control <- sgd_control(optimizer = turning)
  runs <- apply(expand.grid(1:3, 1:3, 1:3), 1, function(indices) {
    pair <- coupled_sgd(
      problem,
      indices = indices, step_size = 1, control = control, seed = 1
    )
    c(pair$w[4, ], pair$w_twin[4, ])
  })
  gaps <- runs[1:2, ] - runs[3:4, ]
  lengths <- sqrt(colSums(gaps^2))
  m <- gaps[, lengths > 0] %*% (t(gaps) / lengths)[lengths > 0, ] / 27
  exact <- 2 * sqrt(eigen(m)$values[[1]] * mean(lengths))

  found <- utils::tail(n = 1, any_row_of(twin_study(
    problem,
    steps = 3, step_size = 1, control = control, replicates = 2000
  )))
  expect_lt(abs(found$value - exact), 4 * found$value_std_error)
  expect_gt(2 * mean(lengths) - exact, 8 * found$value_std_error)
  changes <- vapply(1:360 * pi / 180, function(angle) {
    loss <- function(w) log1p(exp(2 * c(cos(angle), sin(angle)) %*% w))
    mean(abs(loss(runs[1:2, ]) - loss(runs[3:4, ])))
  }, 1)
  expect_lt(max(changes), exact)
})

test_that("it lies between the estimate and L times the divergence", {
  skip_if_not_installed("Matrix")
  sparse <- Matrix::Matrix(as.matrix(mtcars[c("vs", "wt")]), sparse = TRUE)
  gross <- transform(mtcars, wt = replace(wt, 1, 200))
  signs <- optimizer_custom(w ~ w - 0.1 * a * sign(g) + 0.01 * normal)
  for (case in list(
    list(am ~ wt + hp, mtcars, control = sgd_control(4, optimizer = "adam")),
    list(am ~ wt + hp, mtcars, control = sgd_control(start = "baseline")),
    list(am ~ wt, mtcars, twins = 70, control = sgd_control(optimizer = signs)),
    list(problem_data(mpg ~ wt, mtcars, loss = "huber", weights = hp / 70)),
    list(problem_data(am ~ wt, mtcars, loss = "hinge", group = rep(1:16, 2))),
    list(sparse, mtcars$am, control = sgd_control(Inf, 0.5, average = TRUE)),
    list(am ~ wt + hp, gross, control = sgd_control(gradient_noise = 0.1)),
    list(mpg ~ wt + hp, mtcars, radius = 5)
  )) {
    result <- rlang::exec(twin_study, !!!case, steps = 60, record = c(9, 30))
    bound <- any_row_of(result)
    divergence <- result$estimate[result$measure == "divergence"]
    expect_true(all(bound$estimate <= bound$value))
    expect_true(all(bound$value < bound$L * divergence))
    expect_equal(result$measured_bound[4:6], bound$value)
  }
})

test_that("a triangle is the same when it is cut into parts", {
  problem <- problem_data(am ~ ., mtcars)
  setting <- resolve_one_setting(problem, steps = 50, record = c(2, 5, 9))
  plan <- measures_plan(problem, setting, 1L, "stability", twins = 40)
  collect <- function(steps) {
    collected <- collect_measures(
      c(plan, directions = steps), new_run(30, NULL, 1), list()
    )
    list(
      sums = direction_sums(collected, steps, 11),
      divergence = collected$moments$mean["divergence", ]
    )
  }
  each <- collect("each")
  expect_identical(collect("last")$sums, c(vector("list", 3), each$sums[4]))
  traces <- vapply(each$sums, \(sums) sum(sums[cumsum(1:11), ]) / 30, 1)
  expect_equal(traces, each$divergence)
})

test_that("its standard error is the spread over seeds", {
  found <- vapply(1:40, function(seed) {
    result <- twin_study(
      am ~ wt + hp + qsec, mtcars,
      steps = 100, record = 100, replicates = 50, seed = seed,
      control = sgd_control(momentum = 0.5)
    )
    c(result$measured_bound[[2]], result$measured_bound_std_error[[2]])
  }, numeric(2))
  # The spread of 40 values has a relative error of 0.11.
  expect_equal(stats::sd(found[1, ]) / mean(found[2, ]), 1, tolerance = 0.35)
})

test_that("without one margin it is L times the divergence", {
  result <- twin_study(Species ~ ., iris, steps = 100, record = 100)
  bound <- any_row_of(result)
  expect_equal(
    c(bound$value, bound$value_std_error),
    bound$L * c(result$estimate[[1]], result$std_error[[1]])
  )
})

test_that("L times a bound on divergence bounds stability, with its error", {
  result <- twin_study(am ~ wt, mtcars, record = 400, bounds = "curvature")
  for (name in c("predicted_gradient_norms", "gradient_norms", "curvature")) {
    columns <- c("value", "value_std_error")
    divergence <- any_row_of(result, name, "divergence")
    expect_true(all(divergence$applies))
    expect_equal(
      as.list(any_row_of(result, name)[columns]),
      as.list(divergence$L * divergence[columns])
    )
  }
})

test_that("it is withheld where the twins cannot be trusted", {
  reason <- function(...) utils::tail(any_row_of(twin_study(...))$reason, 1)
  expect_match(reason(am ~ wt, mtcars, bounds = "none"), "leaves it out")
  expect_match(reason(am ~ wt, mtcars, replicates = 1), "too few twins")
  expect_match(reason(am ~ wt, mtcars, twins = 1, replicates = 5), "too few")
  expect_match(reason(am ~ wt, mtcars, loss = loss_network(2)), "Lipschitz")
  case <- case_for(problem_data(am ~ wt, mtcars))
  doubted <- function(by) {
    why_not(unmeasured("any_row"), case_symbols(withhold_theory(case, by)))
  }
  expect_match(doubted("heavy_tail"), "rare runs")
  expect_match(doubted("constants"), "false constants")
  case$problem_features <- "an optimizer that is new to theory"
  expect_true(all(is.na(doubted(NULL))))
})

test_that("no print shows the digits of a huge bound", {
  training <- list(
    am ~ wt, mtcars,
    steps = 300, radius = 3, control = sgd_control(momentum = 0.9),
    replicates = 20, seed = 1
  )
  result <- quietly(do.call(sgd_stability, training))
  expect_true(any(bound_ratio(result) > 1e20))
  draws <- quietly(do.call(stability_draws, training))
  for (x in list(result, summary(result), stability_bounds(result), draws)) {
    text <- paste(utils::capture.output(print(x)), collapse = " ")
    expect_match(text, "huge")
    expect_no_match(text, "e[+]")
  }
})
