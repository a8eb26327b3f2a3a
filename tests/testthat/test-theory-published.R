published <- list(
  zhang2022_theorem_5 = list(
    preprint = "zhang2021_theorem_6", measure = "stability",
    problem = problem_worst_case(1), n = 30,
    value = 16 * 31 / 30^2
  ),
  zhang2022_theorem_6 = list(
    preprint = "zhang2021_theorem_8", measure = "average_stability",
    problem = problem_cosine(80, 0.5), n = 50,
    value = 16 * 1.01^2 * 51^40 / (80 * 50^41)
  )
)

for (name in names(published)) {
  entry <- published[[name]]
  bound <- function(name, ..., steps = entry$n + 1) {
    last_bound(
      name, entry$measure, entry$problem, ...,
      n = entry$n, steps = steps
    )
  }

  test_that(paste(name, "is the preprint's form without log(n)"), {
    expect_equal(bound(name)$value, entry$value)
    expect_equal(bound(entry$preprint)$value, log(entry$n) * entry$value)
    expect_true(bound(name)$applies)
  })

  test_that(paste(name, "is violated, and so is never a guarantee"), {
    result <- sgd_stability(
      entry$problem,
      n = entry$n, steps = entry$n + 1, measures = entry$measure, seed = 1
    )
    row <- subset(stability_bounds(result), bound == name & applies)
    expect_identical(c(row$status, row$verdict), c("refuted", "violated"))
    expect_gt(utils::tail(result$upper_bound, 1), row$estimate)
  })

  test_that(paste(name, "declines what it does not cover"), {
    reason <- function(...) bound(name, ...)$reason
    expect_match(reason(sampling = "permutation"), "uniform sampling")
    expect_match(reason(steps = entry$n), "more than n steps")
    expect_match(reason(weight_decay = 0.1), "weight decay")
    expect_match(reason(control = sgd_control(batch_size = 2)), "minibatches")
    expect_match(reason(control = sgd_control(optimizer = "adam")), "Adam")
  })
}

test_that("prints and plots give a theorem both its numbers", {
  bounds <- stability_bounds("worst_case")
  both <- "zhang2021_theorem_6 (Theorem 5 in 2022) fails in its rate"
  expect_output(print(bounds), both, fixed = TRUE)
  expect_identical(
    describe_theorems(c(
      "recursion", "zhang2022_theorem_6", "zhang2021_theorem_3_repaired",
      "zhang2021_theorem_9_repaired", "zhang2021_theorem_4"
    )),
    c(
      paste(
        "zhang2022_theorem_6 (Theorem 8 in 2021, without its log(n)) fails in",
        "its rate."
      ),
      "zhang2021_theorem_4 holds.",
      "zhang2021_theorem_9_repaired repairs Theorem 9 (Theorem 7 in 2022)."
    )
  )
  skip_if_not_installed("ggplot2")
  caption <- ggplot2::autoplot(bounds)$labels$caption
  expect_match(squish(caption), both, fixed = TRUE)
})
