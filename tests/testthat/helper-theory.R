case_for <- function(problem, ..., xi = NULL) {
  problem <- as_problem(problem)
  case <- theory_case(problem, resolve_settings(problem, ...)[[1]])
  if (is.null(xi)) case else add_xi(case, xi)
}

# One bound on one measure, at the last step.
last_bound <- function(bound, measure, ...) {
  symbols <- case_symbols(case_for(...))
  columns <- evaluate_bound(bound_table()[[bound]], measure, symbols)
  lapply(columns, utils::tail, 1)
}

# U_t = max(|1 - a_t rate|) U_{t-1} + a_t, one step at a time.
stepwise_recursion <- function(sizes, rate) {
  u <- 0
  for (t in seq_along(sizes)) {
    u <- max(abs(1 - sizes[[t]] * rate)) * u + sizes[[t]]
    sizes[[t]] <- u
  }
  sizes
}

# Equality element by element, where expect_equal() would let the largest
# elements hide errors in the rest.
expect_each_close <- function(object, expected, tolerance = 1e-8) {
  testthat::expect_length(object, length(expected))
  testthat::expect_lt(max(abs(object / expected - 1)), tolerance)
}
