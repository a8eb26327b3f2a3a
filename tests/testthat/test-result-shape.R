saved <- Filter(
  function(x) inherits(x, "sgd_stability"),
  readRDS(test_path("fixtures", "release-0.1.0.rds"))$values
)
results <- list(made_result(sizes = c(100, 200)), saved[[1]])

# Its first row comes first, on one screen, with any column of the user's.
expect_plain_print <- function(x) {
  lines <- capture.output(print(x))
  testthat::expect_identical(lines, capture.output(print_plainly(x)))
  testthat::expect_lte(length(lines), 28)
  testthat::expect_lte(max(nchar(lines)), 80)
  for (name in intersect(c("site", "twice"), names(x))) {
    testthat::expect_match(lines, name, all = FALSE)
  }
}

test_that("a result prints as one until it is reshaped", {
  skip_on_cran()
  for (result in c(results, saved)) {
    expect_output(expect_invisible(print(result)), "^<sgd_stability>")
    expect_output(print(subset(result, TRUE)), "^<sgd_stability>")
  }
  for (result in results) {
    expect_plain_print(head(result, 3))
    expect_output(print(result[0, ]), "0 rows")
    expect_plain_print(result[c(1, NA), ])
    expect_plain_print(result[rev(seq_len(nrow(result))), ])
    expect_plain_print(result[result$measure == "stability", ])
    expect_plain_print(result[c("step", "estimate")])
    expect_output(print(rbind(result, result)), "\nmeasure .*run")
    expect_plain_print(replace(result, "site", "north"))
  }
  expect_output(print(results[[1]][-1, ], max_rows = 2), "29 more rows")
})

test_that("columns that fit are printed as they are", {
  part <- results[[1]][c(3, 1), c("n", "step", "estimate")]
  expect_identical(capture.output(part), capture.output(as.data.frame(part)))
})

test_that("hitting times print in a screenful", {
  hits <- hitting_times("nonconvex", by = c(1, 100), seed = 1)
  expect_output(print(hits), "by condition probability estimate std_error")
  expect_plain_print(hits)
})

test_that("nothing that dplyr did is hidden", {
  skip_if_not_installed("dplyr")
  for (result in c(results, lapply(results, summary))) {
    expect_plain_print(dplyr::mutate(result, twice = 2 * estimate))
    expect_plain_print(dplyr::slice(result, -1))
    expect_plain_print(dplyr::arrange(result, -step, -seq_along(step)))
    expect_plain_print(dplyr::bind_rows(result, result))
    expect_plain_print(dplyr::bind_rows(a = result, b = result, .id = "site"))
  }
})

test_that("an older result bound to a newer has the plain settings", {
  skip_if_not_installed("dplyr")
  for (parts in list(results, rev(results))) {
    both <- dplyr::bind_rows(parts, .id = "site")
    expect_identical(unique(summary(both)$optimizer), "sgd")
    expect_identical(unique(summary(both)$site), c("1", "2"))
  }
  twice <- dplyr::bind_rows(a = results[[2]], b = results[[2]], .id = "site")
  expect_output(print(summary(twice)), "measure +site")
})

test_that("results that differ in two settings are labelled by both", {
  keys_along_n <- \(rows) untold_keys(rows, distinguishing_names(rows), "n")
  plain <- made_result(sizes = c(10, 20))
  for (other in list(c(clip = 1), c(step_size = 0.1))) {
    changed <- made_result(sizes = c(10, 20), momentum = 0.5, !!!other)
    both <- rbind(plain, changed)
    rows <- result_rows(both, NULL)
    names <- c("momentum", names(other))
    expect_setequal(distinguishing_names(rows), c("n", names))
    expect_setequal(keys_along_n(rows), names)
  }
  # A decay of 1 / n leaves one line for each momentum.
  decayed <- function(...) made_result(sizes = 5:6, weight_decay = 1 / n, ...)
  rows <- result_rows(rbind(decayed(), decayed(momentum = 0.5)), NULL)
  expect_identical(keys_along_n(rows), "momentum")
})

test_that("an argument that a method would ignore is refused", {
  pair <- coupled_sgd("convex", n = 4, steps = 5, seed = 1)
  objects <- c(results, list(
    results[[1]][1:2], pair, loss_huber(), schedule_inverse(1), sgd_control(),
    optimizer_adam()
  ))
  for (x in objects) {
    expect_refusal(print(x, level = 0.5), "`level`", "argument")
  }
  expect_refusal(tidy.sgd_result(results[[1]], conf.level = 0.5), "conf.level",
    kind = "argument"
  )
  expect_refusal(as.data.frame(pair, long = TRUE), "`long`", "argument")
  expect_output(print(results[[1]], row.names = FALSE), "\n *100 +1 +0.010 div")
})

test_that("a list of the package's objects prints with R's own arguments", {
  fit <- quick_fit(mpg ~ wt, mtcars)
  few <- list(n = 4, steps = 4, replicates = 2, seed = 1)
  objects <- list(
    results[[1]], coupled_sgd("convex", n = 4, steps = 5, seed = 1),
    loss_huber(), schedule_inverse(1), sgd_control(), optimizer_adam(),
    problem_convex(), fit, summary(fit),
    suppressWarnings(rlang::exec(worst_loss, !!!few)),
    suppressWarnings(rlang::exec(worst_pair, problem_gaussian(d = 2), !!!few))
  )
  expect_output(print(objects, digits = 3), "[[11]]", fixed = TRUE)
  expect_output(
    print(
      objects,
      quote = FALSE, na.print = "-", print.gap = 2, right = TRUE, max = 1000,
      width = 70, useSource = FALSE
    ),
    "[[11]]",
    fixed = TRUE
  )
})
