# Simulated once, by the first test that reads it.
delayedAssign(
  "audit", stability_audit(all_cases = TRUE, replicates = 300, seed = 1)
)
delayedAssign("main", audit[!duplicated(audit$statement), ])

test_that("there is one main case for each numbered statement", {
  expect_setequal(main$statement, c(
    paste("Lemma", 1:7), paste("Theorem", 1:9), paste("Remark", 1:3),
    "Proposition 1", "Claim 1"
  ))
  short <- stability_audit(replicates = 300, seed = 1, threads = 1)
  expect_identical(c(short), c(main))
})

test_that("the statements that hold are consistent, and the others violated", {
  holds <- c(paste("Theorem", c(1, 2, 4, 9)), "Lemma 3", "Remark 1", "Remark 3")
  expect_equal(
    main$verdict, ifelse(main$statement %in% holds, "consistent", "violated")
  )
})

test_that("a statement has one standing, which its evidence supports", {
  expect_identical(main$statement, rownames(paper_statements))
  expect_identical(main$severity, paper_statements$severity)
  expect_identical(is.na(audit$severity), audit$verdict == "consistent")
  expect_setequal(
    main$statement[main$severity %in% "rate"],
    c(paste("Theorem", c(5, 6, 8)), "Lemma 5", "Lemma 7")
  )

  bounds <- bound_table()
  statements <- bound_statement(names(bounds))
  expect_setequal(statements, c(NA, paste("Theorem", 1:9)))
  is_refuted <- vapply(bounds, function(x) x$status == "refuted", NA)
  # Theorem 3's bound has the missing condition among its hypotheses.
  expect_identical(
    unname(is_refuted),
    statement_standing(statements) != "holds" & !statements %in% "Theorem 3"
  )
})

test_that("statements carry their published names", {
  published <- main$published[match(paste("Theorem", 4:9), main$statement)]
  expect_identical(
    published, c("Theorem 4", NA, "Theorem 5", NA, "Theorem 6", "Theorem 7")
  )
  expect_identical(
    with_published(c("Theorem 3, Theorem 7 and Theorem 9.", "None.")),
    c(
      "Theorem 3, Theorem 7 (2021 only) and Theorem 9 (Theorem 7 in 2022).",
      "None."
    )
  )
  expect_identical(
    bound_statement(c("zhang2022_theorem_5", "zhang2021_theorem_5_repaired")),
    c("Theorem 6", NA)
  )
})

test_that("Theorem 1 holds on a linear loss, unless its L is small", {
  row <- main[main$statement == "Theorem 1", ]
  expect_equal(c(row$printed, row$observed), c(25 / 20, 2 * 25 / 10))
  bound <- function(problem) {
    bounds <- stability_bounds(problem, record = 1000)
    bounds[bounds$bound == "zhang2021_theorem_1", ]
  }
  least <- bound(problem_linear(1 / 4))
  expect_equal(least$value, least$exact)
  expect_identical(c(least$status, least$verdict), c("proved", "consistent"))
  for (short in list(bound(problem_linear(0.24)), bound(problem_convex()))) {
    expect_gt(short$value, short$exact)
    expect_false(short$applies)
  }
})

test_that("Theorem 3 needs a step limit that the printed one does not imply", {
  skip_on_cran()
  row <- main[main$statement == "Theorem 3", ]
  expect_identical(row$severity, "condition")
  expect_equal(row$printed, 0.0004)
  # The published version's bound is three times as large.
  expect_gt(row$observed - 5 * row$std_error, 0.0012)

  # A step maps w to 0.005 y - w, within the radius.
  withr::local_seed(1)
  signs <- function() sample(c(-1, 1), 2000, replace = TRUE)
  w <- matrix(0, 2000, 2)
  twin_rows <- cbind(signs(), signs())
  for (t in 1:12000) {
    y <- matrix(signs(), 2000, 2)
    hit <- runif(2000) < 1 / 20000
    y[hit, ] <- twin_rows[hit, ]
    w[] <- pmin.int(pmax.int(0.005 * y - w, -1), 1)
  }
  apart <- abs(w[, 1] - w[, 2])
  error <- sqrt(var(apart) / 2000 + row$std_error^2)
  expect_lt(abs(row$observed - mean(apart)), 4 * error)

  x <- case_symbols(case_for(
    problem_two_axes("squared"),
    step_size = 0.005, weight_decay = 399, radius = 1, steps = 1, xi = 0.5
  ))
  expect_true(holds("theorem_3_printed_step", x))
  expect_match(
    why_not(bound_table()$zhang2021_theorem_3, x), "1 / (beta R^2 + mu)",
    fixed = TRUE
  )
})

test_that("the recursion proves Theorems 7 and 8 unless beta is small", {
  # The recursion's bound over the printed one, at Theorem 7's largest b.
  ratio <- function(name, sampling, beta, steps) {
    b <- min(2 / beta, 1 / (8 * (beta * log(steps))^2))
    bound <- function(name) {
      last_bound(
        name, "average_stability", problem_cosine(beta, b),
        n = steps - 1, steps = steps, sampling = sampling
      )$value
    }
    bound("recursion") / bound(name)
  }
  for (sizes in list(c(1, 3), c(1, 1000), c(50, 3), c(0.1, 1000))) {
    expect_lt(ratio("zhang2021_theorem_7", "reshuffle", sizes[1], sizes[2]), 1)
    expect_lt(ratio("zhang2022_theorem_6", "uniform", sizes[1], sizes[2]), 1)
  }
  expect_gt(ratio("zhang2021_theorem_7", "reshuffle", 0.01, 11), 1)
  rows <- audit[audit$statement == "Theorem 7", ]
  expect_identical(rows$severity, c("condition", NA))
})

test_that("within its limit Theorem 3 is close, and needs the curvature", {
  row <- audit[audit$statement == "Theorem 3", ][2, ]
  expect_identical(row$verdict, "consistent")
  expect_lt(row$printed / row$observed, 10)
  # Within the radius the hinge loss is linear, with the same slope at 0.
  flat <- sgd_stability(
    problem_two_axes("hinge"),
    n = 2000, steps = 10000, step_size = 0.005, radius = 1, weight_decay = 0.01,
    measures = "divergence", record = 10000, replicates = 50, seed = 1
  )
  expect_gt(flat$conf_low, 2 * row$printed)
})

test_that("exact counterexamples have the values worked out by hand", {
  expect_case <- function(statement, case, printed, observed) {
    row <- audit[audit$statement == statement, ][case, ]
    expect_equal(row$printed / printed, 1, tolerance = 1e-3)
    expect_equal(row$observed / observed, 1, tolerance = 1e-3)
    expect_equal(row$verdict, "violated")
  }
  expect_case("Lemma 1", 1, 0.0875, 0.04375)
  expect_case("Lemma 2", 1, 0.2, 0.0875)
  expect_case("Theorem 1", 2, 1.25 * (1 + sqrt(2)), 1.25)
  expect_case("Claim 1", 1, 1.1^0.05, 0.1)
  expect_case("Theorem 4", 2, 0.01675, 0.00813)
  expect_case("Lemma 4", 1, sqrt(2) / 5, 10 * sum(1 / 11:20))
  expect_case("Theorem 5", 1, 0.028284, 0.238204)
  expect_case("Theorem 5", 2, 0.7698, 0.913194)
  expect_case("Theorem 5", 3, 0.002828, 0.060424)
  expect_case("Lemma 5", 1, 0.5408, 0.7538)
  expect_case("Theorem 9", 2, exp(0.15) / 4, ((1 + 0.1 / 0.99)^3 - 1) / 4)
  expect_case("Theorem 9", 3, exp(4.5) / 4, ((1 + 3 / 0.99)^3 - 1) / 4)
})

test_that("simulated counterexamples agree with independent values", {
  known <- data.frame(
    statement = c(
      "Proposition 1", "Remark 2", "Theorem 6", "Lemma 6", "Theorem 7",
      "Lemma 7", "Theorem 8"
    ),
    printed = c(0.2, 2, 0.1106, 0.5412, 10.70, 0.1028, 0.0066),
    observed = c(0.1185, 0.0052, 0.229, 1.667, 15.13, 0.1355, 0.0148)
  )
  rows <- main[match(known$statement, main$statement), ]
  for (column in c("printed", "observed")) {
    allowed <- 4 * rows$std_error + 0.01 * known[[column]]
    expect_lt(max(abs(rows[[column]] - known[[column]]) / allowed), 1)
  }
})

test_that("every exact value is confirmed by running SGD", {
  rows <- audit[audit$std_error == 0 & !is.na(audit$estimate), ]
  expect_gt(nrow(rows), 15)
  misses <- abs(rows$estimate - rows$observed) / rows$estimate_std_error
  expect_lt(max(misses), 4)
})

test_that("a verdict follows the numbers", {
  verdict <- function(relation, observed, std_error = 0) {
    audit_verdict(list(
      relation = relation, printed = 1, observed = observed,
      std_error = std_error
    ))
  }
  expect_equal(verdict("<=", 0.9), "consistent")
  expect_equal(verdict("<=", 1.1), "violated")
  expect_equal(verdict("<=", 1.1, std_error = 0.03), "consistent")
  expect_equal(verdict(">=", 0.9), "violated")
  expect_equal(verdict("==", 0.9), "violated")
  expect_equal(verdict("==", 1.1), "violated")
  expect_equal(verdict("==", 1 + 1e-12), "consistent")
})

test_that("a counterexample must meet the theorem's hypotheses", {
  case <- theorem_case("theorem_5", problem_worst_case(), n = 5, steps = 10)
  expect_error(case(list(seed = 1)), "applies")
})

test_that("it prints each case, and the repairs", {
  shown <- c("Lemma 2", "Theorem 2", "Theorem 5")
  expect_snapshot(main[main$statement %in% shown, ])
  expect_lte(max(nchar(capture.output(print(audit)))), 80)
  expect_output(print(main["verdict"]), "violated")
  expect_output(print(main[c(1, NA), ]), "Lemma 1")
})

test_that("an audit saved by release 0.1.0 binds with a new one", {
  saved <- readRDS(test_path("fixtures", "release-0.1.0.rds"))$values$audit
  both <- rbind(main, saved)
  rows <- both[both$statement == "Theorem 6", ]
  expect_gt(nrow(rows), 1)
  expect_setequal(paste(rows$published, rows$severity), "Theorem 5 rate")
})

test_that("bad input is refused", {
  expect_snapshot(error = TRUE, {
    stability_audit(replicates = 5)
    stability_audit(all_cases = "yes")
  })
})
