# The general step is itself held to plain R, in test-study-coupled.R.

cars <- problem_data(am ~ wt + hp + qsec + disp + drat, mtcars)
row_extras <- list(weights = 1 + sin(1:32) / 2, offset = cos(1:32))

# Training arguments that the stepper for one margin takes.
margin_variants <- function() {
  with_control <- function(...) list(control = sgd_control(...))
  list(
    plain = list(),
    projection = list(radius = 0.4),
    "a radius far below the steps" = list(radius = 1e-5),
    clipping = with_control(clip = 0.3),
    averaging = with_control(average = TRUE),
    momentum = with_control(momentum = 0.9),
    "hardly any momentum" = with_control(momentum = 1e-9),
    nesterov = with_control(momentum = 0.5, optimizer = "nesterov"),
    "all with momentum" = with_control(1, 0.7, TRUE, 0.5),
    "all with projection" = c(radius = 0.4, with_control(1, 0, TRUE, 0.5))
  )
}

# The table's small entries are dropped, and it is shifted.
sparse_extras <- function(problem) {
  x <- problem$source$x
  x[abs(x) < 0.9] <- 0
  x[, 3] <- 0
  list(x = Matrix::Matrix(x, sparse = TRUE), shift = sin(seq_len(nrow(x))) / 3)
}

test_that("each setting gets the stepper that is meant for it", {
  stepper <- function(problem = cars, ...) {
    stepper_of(weights_plan(problem, ...))
  }
  for (variant in margin_variants()) {
    expect_identical(do.call(stepper, variant), "margin")
  }
  expect_identical(stepper(extras = row_extras), "margin")
  layered <- c(
    stepper(control = sgd_control(batch_size = 4)),
    stepper(control = sgd_control(batch_size = Inf)),
    stepper(control = sgd_control(optimizer = "adam")),
    stepper(radius = 1, control = sgd_control(momentum = 0.5)),
    stepper(control = sgd_control(gradient_noise = 1)),
    stepper(problem_data(am ~ wt, mtcars, loss = loss_network(c(3, 2))))
  )
  expect_identical(unique(layered), "layered")
  expect_identical(stepper(problem_data(Species ~ ., iris)), "direct")
  expect_identical(stepper(problem_convex()), "general")

  skip_if_not_installed("Matrix")
  sparse <- function(...) stepper(extras = sparse_extras(cars), ...)
  expect_identical(sparse(), "sparse")
  expect_identical(sparse(control = sgd_control(1, 0.5, TRUE)), "sparse")
  expect_identical(sparse(control = sgd_control(optimizer = "adam")), "layered")
})

test_on_kernels("a lone model's steps equal the general step", {
  wide <- withr::with_seed(1, matrix(rnorm(32 * 18), 32))
  problems <- list(
    cars, problem_matrix(wide, mtcars$carb, loss = "poisson"),
    problem_data(mpg ~ wt, mtcars, loss = loss_huber(), group = cyl + gear)
  )
  for (problem in problems) {
    for (extras in list(list(), row_extras)) {
      setting <- resolve_one_setting(
        problem,
        steps = 500, record = 7, weight_decay = 0.1, step_size = 0.01,
        control = sgd_control(start = "baseline")
      )
      plan <- new_plan(problem, setting, 5L, "weights", lanes = "alone")
      plan$source[names(extras)] <- extras
      expect_identical(stepper_of(plan), "lone")
      expect_as_general_step(plan, "lone", problem$label)
    }
  }
})

test_on_kernels("steps on one margin equal the general step", {
  pair <- problem_data(drat ~ wt, mtcars, row = 5, replacement = mtcars[9, ])
  variants <- margin_variants()
  for (name in names(variants)) {
    check <- function(problem, ...) {
      plan <- do.call(weights_plan, c(list(problem, ...), variants[[name]]))
      expect_as_general_step(plan, "margin", name)
    }
    check(cars)
    check(cars, weight_decay = 0.3, extras = row_extras)
    check(cars, lanes = "skip", step_size = schedule_inverse_sqrt(0.1))
    check(pair, sampling = "reshuffle", step_size = 0.01)
    # Decay that erases the weights at each step, and that turns them over.
    check(cars, step_size = 0.05, weight_decay = 20)
    check(cars, step_size = 0.02, weight_decay = 60)
  }
})

test_on_kernels("carried factors neither vanish nor drift", {
  skip_on_cran()
  variants <- margin_variants()
  for (name in c("plain", "all with momentum", "all with projection")) {
    plan <- do.call(weights_plan, c(
      list(cars, steps = 1e5, weight_decay = 0.5), variants[[name]]
    ))
    plan[c("twins", "positions")] <- list(2, 1:2)
    expect_as_general_step(plan, "margin", name)
  }
  skip_if_not_installed("Matrix")
  for (decay in c(0, 0.5)) {
    plan <- weights_plan(
      cars,
      steps = 1e5, weight_decay = decay, step_size = 0.02,
      extras = sparse_extras(cars)
    )
    plan[c("twins", "positions")] <- list(2, 1:2)
    expect_as_general_step(plan, "sparse", "a long sparse run")
  }
})

test_on_kernels("sparse steps equal the general step", {
  skip_if_not_installed("Matrix")
  flowers <- problem_data(Species ~ ., iris[seq(1, 150, length.out = 32), ])
  groups <- list(group_ends = as.integer(c(1:8, 10, 13, 20, 32)), n = 9)
  for (problem in list(cars, flowers)) {
    for (batch_size in c(1, 4, Inf)) {
      check <- function(..., extras = NULL) {
        plan <- weights_plan(
          problem, ...,
          n = 9, steps = 200, control = sgd_control(batch_size),
          extras = c(sparse_extras(problem), extras)
        )
        expect_as_general_step(plan, "sparse", paste("batch", batch_size))
      }
      check()
      check(weight_decay = 0.3, sampling = "reshuffle", lanes = "skip")
      check(extras = c(groups, row_extras["weights"]))
      check(step_size = 0.05, weight_decay = 20)
      check(step_size = 0.02, weight_decay = 60)
    }
  }
})

test_on_kernels("sparse columns catch up with momentum and averaging", {
  skip_if_not_installed("Matrix")
  x <- withr::with_seed(1, Matrix::rsparsematrix(40, 200, 0.03))
  controls <- list(
    sgd_control(1, 0.9), sgd_control(1, 0.2, TRUE), sgd_control(3, 0, TRUE),
    sgd_control(1, 0.5, optimizer = "nesterov"), sgd_control(1, 1e-9, TRUE)
  )
  for (y in list(sin(1:40), factor(1:40 %% 3))) {
    for (control in controls) {
      plan <- weights_plan(
        problem_matrix(x, y),
        steps = 200, step_size = schedule_inverse_sqrt(0.002),
        weight_decay = 200, control = control
      )
      plan[c("twins", "positions")] <- list(9, 1:9)
      expect_as_general_step(plan, "sparse", format(control$momentum))
    }
  }
})
