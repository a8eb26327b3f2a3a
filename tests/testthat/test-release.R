# A program written for an earlier release still runs and finds its columns, and
# what it saved still opens. Seeded numbers and the order of columns may change.

saved_by <- function(version) {
  readRDS(test_path("fixtures", sprintf("release-%s.rds", version)))
}

# Lists whose other fields are the package's own, and may change.
documented_fields <- list(
  sgd_fit = c("setting", "stability", "converged", "w", "seed"),
  sgd_worst_pair = c("found", "typical", "pair")
)

# `now` has each class of `then`, and each of its columns or fields, of the same
# mode.
expect_same_parts <- function(now, then, label) {
  describe <- function(x) {
    fields <- documented_fields[[class(then)[[1]]]] %||% names(x)
    parts <- Filter(Negate(is.null), unclass(x)[fields])
    c(class(x), paste(names(parts), vapply(parts, mode, "")))
  }
  missing <- setdiff(describe(then), describe(now))
  testthat::expect(
    length(missing) == 0, paste(label, "has lost", toString(missing))
  )
}

for (version in names(releases())) {
  release <- releases()[[version]]

  test_that(paste("the calls of release", version, "give their columns"), {
    skip_on_cran()
    skip_if_not_installed("MASS")
    skip_if_not_installed("Matrix")
    values <- saved_by(version)$values
    expect_named(values, names(release$calls))
    for (name in names(values)) {
      now <- quietly(eval(release$calls[[name]]))
      expect_same_parts(now, values[[name]], name)
      expect_gt(NROW(now), 0)
    }
  })

  test_that(paste("objects saved by", version, "run as new ones do"), {
    skip_if_not_installed("Matrix")
    saved <- saved_by(version)$objects
    new <- release$objects()
    expect_named(saved, names(new))
    for (name in names(saved)) {
      expect_output(print(saved[[name]]), class(saved[[name]])[[1]])
      expect_equal(
        run_with_object(saved[[name]])$estimate,
        run_with_object(new[[name]])$estimate,
        label = name
      )
    }
  })

  test_that(paste("results saved by", version, "print, and fits predict"), {
    skip_if_not_installed("Matrix")
    saved <- saved_by(version)
    for (value in Filter(is.object, saved$values)) {
      expect_output(print(value))
    }
    for (name in names(saved$predictions)) {
      expect_equal(predict(saved$values[[name]]), saved$predictions[[name]])
    }
  })
}

test_that("a lost column, or one of another mode, is noticed", {
  expect_success(expect_same_parts(mtcars[11:1], mtcars[1:3], "x"))
  expect_failure(expect_same_parts(mtcars[-1], mtcars, "x"), "mpg")
  expect_failure(expect_same_parts(format(mtcars), mtcars, "x"), "mpg")
})

test_that("saved hitting times and rates gain the later settings", {
  saved <- saved_by("0.2.0")$values
  for (name in c("hits", "rates")) {
    now <- quietly(eval(release_0_2_0()$calls[[name]]))
    both <- rbind(saved[[name]], now)
    expect_setequal(names(both), names(now))
    # The two calls had one setting, whether or not 0.2.0 had a column for it.
    settings <- as.data.frame(both)[intersect(setting_names, names(both))]
    settings$step_size <- signif(settings$step_size, 12) # sums round anew
    expect_identical(nrow(unique(settings)), 1L)
  }
  expect_output(print(saved$rates), "<sgd_rates>")
})
