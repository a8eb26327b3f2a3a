pins <- readRDS(test_path("fixtures", "release-0.1.0.rds"))

# Old columns come first and keep their values, but bounds may have sharpened.
expect_as_released <- function(now, then, label) {
  testthat::expect_identical(names(now)[seq_along(then)], names(then))
  now <- as.list(now)[names(then)]
  then <- as.list(then)[names(then)]
  if (!is.null(then$upper_bound)) {
    slack <- then$upper_bound * (1 + 1e-9) - now$upper_bound
    testthat::expect_true(
      all(is.na(then$upper_bound) | slack >= 0),
      label = paste("the bounds of", label)
    )
    now$upper_bound <- then$upper_bound
  }
  now <- without_twin_probe(now, then)
  for (name in names(then)) {
    testthat::expect_equal(
      now[[name]], then[[name]],
      tolerance = 1e-9, label = paste0(label, "$", name)
    )
  }
}

# On random datasets the twin rows are one more probe, so `stability` may rise.
without_twin_probe <- function(now, then) {
  if (!all(c("measure", "conf_low") %in% names(then))) {
    return(now)
  }
  has_risen <- then$measure == "stability" & now$estimate > then$estimate &
    "average_stability" %in% then$measure
  for (name in c("estimate", "std_error", "conf_low", "conf_high")) {
    now[[name]] <- ifelse(has_risen, then[[name]], now[[name]])
  }
  now
}

# Leaves out the bounds that were added since, and what NEWS.md lists as
# corrected: the audit's notes and its cases of Theorem 3, and Table 1's
# on-average column.
released_part <- function(x, then) {
  switch(class(then)[[1]],
    sgd_bounds = x[x$bound %in% then$bound, ],
    sgd_table = x[x$loss_class != "nonconvex_average", ],
    sgd_audit = x[
      !x$statement %in% c("Theorem 3", "Remark 3"), names(x) != "note"
    ],
    x
  )
}

test_that("seeded calls give what release 0.1.0 gave", {
  skip_if_not_installed("MASS")
  calls <- release_calls()
  expect_named(pins$values, names(calls))
  for (name in names(calls)) {
    then <- pins$values[[name]]
    now <- released_part(quietly(eval(calls[[name]])), then)
    expect_as_released(now, released_part(then, then), name)
  }
})

test_that("what was saved with release 0.1.0 prints, and runs as it did", {
  for (name in names(pins$objects)) {
    object <- pins$objects[[name]]
    expect_output(print(object), class(object)[[1]])
    expect_as_released(run_with_object(object), pins$object_runs[[name]], name)
  }
  for (value in Filter(is.data.frame, pins$values)) {
    expect_output(print(value))
  }
})
