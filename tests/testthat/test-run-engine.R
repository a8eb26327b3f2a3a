# The routines are called here as no exported function would call them. Each
# call must return or throw; a crash would end the whole run.

hostile_values <- list(
  NULL, NA, NA_integer_, NaN, -1, 0, 0.5, 3L, 1e300, numeric(), c(2, 1), "text",
  NA_character_, list(), list(1), sum, matrix(1, 2, 2)
)

# Every copy of a nested list that has one entry replaced by a hostile value.
corruptions <- function(x) {
  inner <- lapply(if (is.list(x)) seq_along(x), function(i) {
    lapply(corruptions(x[[i]]), function(entry) replace(x, i, list(entry)))
  })
  c(hostile_values, unlist(inner, recursive = FALSE))
}

count_refusals <- function(routine, ...) {
  arguments <- list(...)
  calls <- corruptions(arguments)[-seq_along(hostile_values)]
  outcomes <- lapply(calls, function(arguments) {
    try(do.call(.Call, c(list(routine), arguments)), silent = TRUE)
  })
  sum(vapply(outcomes, inherits, NA, "try-error"))
}

small_plan <- function(problem, report, ...) {
  setting <- resolve_one_setting(
    problem,
    n = 4, steps = 5, step_size = function(t) 0.1 / t
  )
  plan <- new_plan(problem, setting, 1L, report, ...)
  plan$kernel <- usable_kernels()[[1]]
  plan
}

test_that("ill-typed arguments are refused by every routine", {
  batch <- list(
    first = 1, count = 2, threads = 2, progress = identity, seed = 1
  )
  network <- problem_data(Species ~ ., iris, loss = loss_network(2))
  wanted <- unique(unlist(measure_table$slots))
  custom <- loss_custom(function(m, y) (m - y)^2 / 2, function(m, y) m - y)
  plans <- list(
    small_plan(
      network, "measures",
      twins = 3, wanted = wanted, probes = choose_probes(network, 1L)
    ),
    small_plan(problem_gaussian(2, loss = custom), "twins", twins = 3),
    small_plan(problem_convex(), "weights", positions = 1, indices = rep(1L, 5))
  )
  for (plan in plans) {
    expect_true(is.array(.Call(ffi_simulate, plan, batch)))
    expect_gt(count_refusals(ffi_simulate, plan, batch), 400)
    expect_gt(count_refusals(ffi_indices, plan), 400)
    expect_gt(count_refusals(ffi_dataset, plan$source, batch), 80)
    plan <- plan[c("kernel", "source", "seed")]
    expect_gt(count_refusals(ffi_rayleigh, plan, batch), 80)
  }
})

test_that("non-finite rows give a xi of NaN, and do not hang", {
  for (bad in c(NaN, Inf, 1e200)) {
    table <- list(
      n = 3, d = 2, x = c(1, 2, 3, bad, 5, 6), y = numeric(3), shuffled = FALSE
    )
    expect_identical(draw_spectrum(table, new_run(1, 1, 1))$xi, NaN)
  }
})
