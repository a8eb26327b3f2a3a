# The routines are called here as no exported function would call them. Each
# call must return or throw; a crash would end the whole run.

hostile_values <- list(
  NULL, NA, NA_integer_, NaN, -1, 0, 0.5, 3L, 1e300, numeric(), c(2, 1), "text",
  NA_character_, list(), list(1), sum, matrix(1, 2, 2)
)

# The place of every entry of a nested list, as indices for `[[`, by name.
entry_paths <- function(x) {
  paths <- lapply(seq_along(x), function(i) {
    own <- rlang::set_names(list(NULL), rlang::names2(x)[[i]])
    inner <- if (is.list(x[[i]])) entry_paths(x[[i]])
    lapply(c(own, inner), function(path) c(i, path))
  })
  do.call(c, paths)
}

replace_entry <- function(x, path, value) {
  if (length(path) > 1) {
    value <- replace_entry(x[[path[[1]]]], path[-1], value)
  }
  replace(x, path[[1]], list(value))
}

# Tries every hostile value in every entry. No entry may be raw bytes, so the
# routine must refuse those, or else not read the entry at all. It must refuse
# them in each entry named in `read`.
expect_guarded <- function(routine, ..., read) {
  arguments <- list(...)
  outcome <- function(path, value) {
    corrupt <- replace_entry(arguments, path, value)
    tryCatch(do.call(.Call, c(list(routine), corrupt)), error = identity)
  }
  clean <- .Call(routine, ...)
  is_refused <- vapply(entry_paths(arguments), function(path) {
    lapply(hostile_values, outcome, path = path)
    result <- outcome(path, as.raw(1))
    if (identical(result, clean)) FALSE else inherits(result, "error") || NA
  }, NA)
  testthat::expect_false(anyNA(is_refused))
  testthat::expect_identical(
    setdiff(read, names(which(is_refused))), character()
  )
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
  skip_on_cran()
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
  table <- c("d", "n")
  training <- c(
    table, "kernel", "seed", "record", "sampling", "batch_size", "kind",
    "scale", "weight_decay", "radius", "clip", "average", "update_rule",
    "model", "lanes", "twins", "report", "features", "calls_r", "placing"
  )
  own <- list(
    c("x", "y", "ordering", "hidden", "activation", "wanted"),
    c("generator", "held_out", "head", "ends", "masses"),
    c("eigenvalues", "trim", "homes", "positions", "indices")
  )
  for (i in seq_along(plans)) {
    plan <- plans[[i]]
    read <- c(training, own[[i]])
    expect_guarded(
      ffi_simulate, plan, batch,
      read = c(read, "fn", "first", "count", "threads", "progress")
    )
    expect_guarded(ffi_indices, plan, batch, read = read)
    expect_guarded(ffi_dataset, plan$source, batch, read = c(table, "first"))
    plan <- plan[c("kernel", "source", "seed")]
    expect_guarded(ffi_rayleigh, plan, batch, read = c(table, "count", "seed"))
  }
})

test_that("ill-typed arguments are refused by the routines of a head", {
  skip_on_cran()
  problem <- problem_data(Species ~ ., iris[3 * 1:50, ])
  head <- engine_head(problem$loss)
  read <- c("kernel", "head", "outputs", "y")
  values <- list(outputs = matrix(0.5, 2, 3), y = c(0, 2), order = 2)
  expect_guarded(ffi_head_values, c(values, head), read = c(read, "order"))
  fits <- list(
    source = response_source(problem$source, 30, "shuffled"),
    seed = 1, count = 2, reference = numeric(3)
  )
  expect_guarded(ffi_intercept, c(fits, head), read = c(read, names(fits)))
})

test_that("non-finite rows give a xi of NaN, and do not hang", {
  for (bad in c(NaN, Inf, 1e200)) {
    table <- list(
      n = 3, d = 2, x = c(1, 2, 3, bad, 5, 6), y = numeric(3),
      ordering = "fixed"
    )
    expect_identical(draw_spectrum(table, new_run(1, 1, 1))$xi, NaN)
  }
})
