# Between them, these meet every bound and both exact solvers.
covered_calls <- function() {
  sigmoid <- problem_gaussian(1, loss = "sigmoid")
  inverse <- schedule_inverse(1e-4)
  list(
    list("convex"), list("linear"), list("strongly_convex"), list("nonconvex"),
    list("exponential"), list("worst_case", sampling = "permutation"),
    list("linear", control = sgd_control(momentum = 0.5)),
    list(sigmoid, step_size = inverse),
    list(sigmoid, step_size = inverse, sampling = "reshuffle"),
    list(problem_gaussian(1), step_size = 1e-3, weight_decay = 1, radius = 1),
    list(problem_box(100), n = 300, steps = 40),
    list(am ~ wt, mtcars, step_size = 0.05),
    list(sigmoid, control = sgd_control(gradient_noise = 1))
  )
}

all_bounds <- function(calls) {
  do.call(rbind, lapply(calls, function(call) {
    call <- c(call, record = 1, replicates = 8, seed = 1)
    stability_bounds(quietly(do.call(sgd_stability, call)))
  }))
}

# Only theory is told of it, since the engine would refuse to run.
local_made_up_setting <- function(frame = parent.frame()) {
  real <- case_features
  package <- environment(real)
  rlang::env_binding_unlock(package, "case_features")
  rlang::local_bindings(
    case_features = function(columns, ...) real(c(columns, wobble = 3), ...),
    .env = package, .frame = frame
  )
}

test_that("every bound and exact value declines a made-up setting", {
  skip_on_cran()
  before <- all_bounds(covered_calls())
  expect_setequal(before$bound[before$applies], names(bound_table()))
  expect_true(all(tapply(!is.na(before$exact), before$problem, any)[
    c("convex", "worst_case(a = 0.5)")
  ]))

  local_made_up_setting()
  after <- all_bounds(covered_calls())
  # This one is read off the twins, however they were trained. It only loses a
  # Lipschitz constant that held on a ball.
  is_exempt <- before$bound == "any_row"
  kept <- after[is_exempt & before$applies, ]
  expect_setequal(kept$applies, c(TRUE, FALSE))
  expect_match(kept$reason[!kept$applies], "Lipschitz constant where SGD")
  before <- before[!is_exempt, ]
  after <- after[!is_exempt, ]
  expect_false(any(after$applies))
  expect_false(anyNA(after$reason))
  expect_setequal(after$reason[before$applies], "it does not cover wobble = 3")
  expect_true(all(is.na(after$exact)))
  for (name in c("convex", "worst_case")) {
    case <- case_for(name, sampling = "permutation")
    expect_setequal(case$exact_reason, "it does not cover wobble = 3")
  }
})

test_that("so do hitting times, and the region that the iterates keep to", {
  exact <- function(name) {
    problem <- as_problem(name)
    setting <- resolve_settings(problem, sampling = "permutation")[[1]]
    rows <- data.frame(step = 1000, by = 9, condition = "hit", probability = 1)
    exact_given_hits(problem, setting, rows)
  }
  region <- function() {
    case_for("strongly_convex", radius = 50)[c("lipschitz", "projects")]
  }
  expect_false(anyNA(c(exact("convex"), exact("worst_case"))))
  expect_true(all(is.finite(region()$lipschitz) & !region()$projects))

  local_made_up_setting()
  expect_identical(c(exact("convex"), exact("worst_case")), c(NA_real_, NA))
  expect_true(all(region()$lipschitz == Inf & region()$projects))
})

test_that("a problem's own made-up feature is declined too", {
  problem <- problem_convex()
  problem$features <- "censoring"
  bounds <- stability_bounds(problem)
  expect_false(any(bounds$applies | !is.na(bounds$exact)))
  expect_true("it does not cover censoring" %in% bounds$reason)
})

test_that("being about another problem is the first reason", {
  reason <- function(problem) {
    last_bound(
      "zhang2021_theorem_1_repaired", "stability", problem,
      weight_decay = 0.1
    )$reason
  }
  expect_identical(reason("linear"), "it is only about problem_convex()")
  expect_identical(reason("convex"), "it does not cover weight decay")
})
