skip_if_not_installed("withr")

# The bound of the box needs more rows and columns than the sweep ever draws.
box <- sgd_stability(
  problem_box(100),
  n = 300, steps = 40, replicates = 50, seed = 1
)
comparisons <- unlist(
  lapply(c(sweep_results(1:250), list(box)), result_comparisons, call = NULL),
  recursive = FALSE
)

test_that("no proved bound that applies is violated in a random sweep", {
  bounds <- new_bounds(comparisons)
  sure <- bounds[bounds$status == "proved" & bounds$applies, ]
  expect_identical(sure$bound[sure$verdict %in% "violated"], character())

  proved <- Filter(function(bound) bound$status == "proved", bound_table())
  expect_setequal(sure$bound[sure$verdict %in% "consistent"], names(proved))
})

test_that("the sweep catches a bound that is shrunk", {
  shrunk <- bound_table()["recursion"]
  shrunk$recursion$divergence <- function(x) {
    0.8 * bound_table()$recursion$divergence(x)
  }
  bounds <- new_bounds(comparisons, shrunk)
  violated <- bounds[bounds$verdict %in% "violated", ]
  # It is caught both by exact values and by estimates alone.
  expect_setequal(is.na(violated$exact), c(TRUE, FALSE))
})
