# Every setting of `setting_table` is tried here, with no list to keep up.

# A value of a setting that is not its default, as training arguments.
away_from_default <- function(name) {
  entry <- setting_table[[name]]
  is_allowed <- function(value) {
    check <- entry$check %||% check_numbers()
    !identical(value, entry$default) &&
      !inherits(try(check(value, name, NULL), silent = TRUE), "try-error")
  }
  value <- Find(is_allowed, list("adam", "baseline", 0.3, 3, TRUE))
  argument <- rlang::set_names(list(value), name)
  if (is.null(entry$check)) {
    return(argument)
  }
  list(control = do.call(sgd_control, argument))
}

contract_problems <- function() {
  x <- as.matrix(mtcars[c("vs", "wt", "carb")])
  list(
    problem_matrix(x, mtcars$am),
    problem_matrix(x, factor(mtcars$cyl)),
    problem_matrix(Matrix::Matrix(x, sparse = TRUE), mtcars$am),
    problem_matrix(x, mtcars$am, loss = loss_network(2))
  )
}

# The plan, with lanes of each kind.
lane_plans <- function(problem, arguments) {
  arguments <- c(list(problem, steps = 30, step_size = 0.1), arguments)
  setting <- do.call(resolve_one_setting, c(arguments, record = 7))
  plan <- function(...) new_plan(problem, setting, 5L, "weights", ...)
  list(
    plan(positions = 1:9), plan(lanes = "skip", positions = 1:9),
    plan(
      lanes = "alone",
      candidates = list(step_factors = c(1, 0.5), decays = c(0, 0.2))
    )
  )
}

weights_by <- function(plan, stepper) {
  chunk <- list(first = 1, count = 2, threads = 1)
  tryCatch(run_chunk(c(plan, stepper = stepper), chunk), error = function(e) {
    if (!grepl("No stepper covers", conditionMessage(e))) stop(e)
  })
}

# The steppers that take the plan, and disagree with the general one.
wrong_steppers <- function(plan) {
  general <- weights_by(plan, "general")
  Filter(function(stepper) {
    own <- weights_by(plan, stepper)
    !is.null(own) && !isTRUE(max(abs(own - general)) < 1e-10)
  }, describe_plan(plan)$steppers)
}

test_on_kernels("every setting acts, and alike on every stepper", {
  skip_on_cran()
  skip_if_not_installed("Matrix")
  for (problem in contract_problems()) {
    plain <- lapply(lane_plans(problem, list()), weights_by, "general")
    # No argument sets `horizon`, which only labels a result.
    for (name in setdiff(names(setting_defaults()), "horizon")) {
      plans <- lane_plans(problem, away_from_default(name))
      # Candidates bring their own decay.
      for (i in seq_len(length(plans) - (name == "weight_decay"))) {
        label <- paste(problem$loss$label, name, plans[[i]]$lanes)
        moved <- read_slots(weights_by(plans[[i]], "general"), "w") -
          read_slots(plain[[i]], "w")
        expect_gt(max(abs(moved)), 1e-4, label = label)
        expect_identical(wrong_steppers(plans[[i]]), character(), label = label)
      }
    }
  }
})

test_on_kernels("a custom rule acts alike on the steppers that take it", {
  skip_if_not_installed("Matrix")
  whole <- optimizer_custom(w ~ w - a * g / sqrt(1 + sum(g^2)))
  for (problem in contract_problems()) {
    for (rule in list(formula_adam(), formula_sgld(), formula_sam(), whole)) {
      control <- sgd_control(
        3,
        average = TRUE, clip = 1, optimizer = rule, start = "baseline",
        gradient_noise = 0.1
      )
      for (plan in lane_plans(problem, list(control = control))) {
        label <- paste(problem$loss$label, rule$name, plan$lanes)
        expect_identical(stepper_of(plan), "layered", label = label)
        expect_identical(wrong_steppers(plan), character(), label = label)
      }
    }
  }
})

test_that("that test catches a setting that some steppers ignore", {
  skip_if_not_installed("Matrix")
  noisy <- away_from_default("gradient_noise")
  plan <- lane_plans(contract_problems()[[1]], noisy)[[1]]
  # As if every stepper claimed to cover the noise.
  plan$features <- character()
  expect_identical(wrong_steppers(plan), c("margin", "direct", "layered"))
})

test_that("a feature that the engine has not heard of stops it", {
  plan <- weights_plan(problem_data(am ~ wt, mtcars), lanes = "skip")
  plan$features <- "dropout"
  expect_error(describe_plan(plan), "No stepper covers")
  expect_identical(backward_obstacle(plan, NULL), "dropout")
})

test_that("a candidate is the run of its own setting", {
  problem <- problem_data(Species ~ ., iris, group = rep(1:50, 3))
  weights <- function(step, decay, optimizer, ...) {
    setting <- resolve_one_setting(
      problem,
      steps = 80, record = 1:12, step_size = step, weight_decay = decay,
      control = sgd_control(
        average = TRUE, optimizer = optimizer, start = "baseline"
      )
    )
    plan <- new_plan(problem, setting, 2L, "weights", lanes = "alone", ...)
    unname(read_slots(run_chunk(plan, list(first = 1, count = 2)), "w"))
  }
  candidates <- list(step_factors = c(1, 3, 0.5), decays = c(0, 0.1, 1))
  for (optimizer in list("sgd", formula_sgld(), formula_sam())) {
    together <- weights(0.1, 0, optimizer, candidates = candidates)
    for (i in 1:3) {
      step <- 0.1 * candidates$step_factors[[i]]
      alone <- weights(step, candidates$decays[[i]], optimizer)
      expect_equal(together[15 * (i - 1) + 1:15, , ], alone)
    }
  }
})

test_that("copies of a row in a batch give what the rows would apart", {
  run <- function(nudge) {
    rows <- function(n) c(3, rep(c(1, 1, 1, 2), 2) + nudge * 1:8, -3)
    problem <- problem_custom(~ log(cosh(w - z)), d = 1, pair = rows)
    setting <- resolve_one_setting(
      problem,
      n = 9, steps = 5, step_size = 0.5, control = sgd_control(Inf)
    )
    problem <- realise_problem(problem, 9, list(seed = 1L))
    run_once(new_plan(problem, setting, 1L, "weights", positions = 3), list())
  }
  expect_equal(run(0), run(1e-12))
})

test_that("a run with no randomness is simulated once", {
  calls <- 0
  problem <- problem_custom(
    function(w, z) colSums((w - z)^2) / 2,
    function(w, z) {
      calls <<- calls + 1
      w - z
    },
    d = 1, pair = function(n) cbind(c(1, numeric(n - 1), -1)), vectorized = TRUE
  )
  study <- function(replicates, ...) {
    calls <<- 0
    result <- sgd_stability(
      problem,
      n = 4, steps = 3, step_size = 0.5, control = sgd_control(Inf, ...),
      replicates = replicates, seed = 1
    )
    list(calls = calls, result = result)
  }
  many <- study(200)
  expect_identical(many$calls, study(1)$calls)
  expect_identical(unique(many$result$replicates), 200L)
  expect_equal(many$result$estimate[1:3], (1 - 0.5^(1:3)) / 2)
  expect_gt(study(3, gradient_noise = 1)$calls, many$calls)
})
