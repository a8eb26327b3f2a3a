# Each was saved by the release that wrote its format. Never write them again.
saved <- readRDS(test_path("fixtures", "result-v1.rds"))
second <- readRDS(test_path("fixtures", "result-v2.rds"))
frames <- c(saved, second$frames)
results <- Filter(function(x) inherits(x, "sgd_stability"), frames)

test_that("saved results print and summarise", {
  versions <- vapply(results, function(x) attr(x, "sgdstability")$version, 1)
  expect_identical(tabulate(versions), c(4L, 4L))
  for (result in results) {
    expect_output(print(result), result$problem[[1]], fixed = TRUE)
    batches <- result$batch_size
    last <- result[result$step == ave(result$step, batches, FUN = max), ]
    expect_setequal(summary(result)$estimate, last$estimate)
  }
  expect_output(print(saved$worst_case), "0.2382")
  expect_output(print(saved$influence), "Chrysler Imperial")
})

test_that("saved results plot", {
  skip_on_cran()
  skip_if_not_installed("ggplot2")
  for (result in frames) {
    layers <- ggplot2::ggplot_build(ggplot2::autoplot(result))$data
    expect_gt(sum(vapply(layers, nrow, 1)), 0)
  }
})

test_that("saved results still give the bounds that they were saved with", {
  for (result in results) {
    bounds <- stability_bounds(result)
    sure <- bounds[bounds$status == "proved" & bounds$applies, ]
    for (side in c("lower", "upper")) {
      result$value <- result[[paste0(side, "_bound")]]
      stored <- as.data.frame(result)[!is.na(result$value), ]
      # Those from a baseline were wrong, and are withdrawn.
      stored <- stored[upgrade_frame(stored)$start != "baseline", ]
      keys <- c(intersect(setting_names, names(stored)), "step", "measure")
      pairs <- merge(stored, sure[sure$side == side, ], by = keys)
      is_same <- abs(pairs$value.x / pairs$value.y - 1) < 1e-9
      expect_identical(nrow(unique(pairs[is_same, keys])), nrow(stored))
    }
  }
  bounds <- stability_bounds(saved$worst_case)
  refuted <- bounds[bounds$verdict %in% "violated", ]
  expect_identical(unique(refuted$bound), "zhang2021_theorem_5")
})

test_that("problems, losses and controls of format 2 run as they did", {
  skip_if_not_installed("Matrix")
  expect_length(second$objects, 7)
  for (name in names(second$objects)) {
    object <- second$objects[[name]]
    expect_output(print(object), class(object)[[1]])
    # Baselines and the members of groups have been corrected since.
    if ("baseline" %in% object$start || !is.null(object$source$group_ends)) next
    # The random streams are others, so the two agree only within the error of
    # the nine replicates that were saved.
    found <- run_with_object(object, replicates = 225)
    gaps <- abs(found$estimate - second$estimates[[name]])
    expect_true(all(gaps <= 4 * 5.1 * found$std_error + 1e-9, na.rm = TRUE))
  }
})

test_that("a result holds plain values, and no data or code", {
  result <- sgd_stability(
    mpg ~ wt, mtcars,
    step_size = function(t) 0.1 / t, epochs = 2, seed = 1
  )
  expect_true(all(vapply(result, is.atomic, NA)))
  expect_identical(anyDuplicated(result[c("step", "measure")]), 0L)
  record <- attr(result, "sgdstability")
  expect_true(all(rapply(record, is.atomic)))
  expect_lte(max(rapply(record$calls, length)), length(unique(result$step)))

  file <- withr::local_tempfile()
  utils::write.csv(result, file, row.names = FALSE)
  expect_equal(utils::read.csv(file)$estimate, result$estimate)
  saveRDS(result, file)
  expect_identical(readRDS(file), result)
})

test_that("a result from a later release is refused", {
  later <- saved$worst_case
  attr(later, "sgdstability")$version <- result_version + 1L
  expect_refusal(stability_bounds(later), "later release", "result")
})

test_that("a saved result joins a fresh one, in either order", {
  old <- saved$worst_case
  fresh <- sgd_stability(steps = 9, replicates = 5, seed = 1)
  for (both in list(rbind(old, fresh), rbind(fresh, old))) {
    expect_named(both, names(fresh))
    expect_setequal(both$estimate, c(old$estimate, fresh$estimate))
    expect_identical(unique(paste(both$optimizer, both$start)), "sgd zero")
    expect_output(print(summary(both)), "several problems")
  }
  expect_identical(
    stability_bounds(rbind(old, fresh)[seq_len(nrow(old)), ]),
    stability_bounds(old)
  )
  expect_named(rbind(old, old), names(fresh))
  expect_output(print(summary(subset(old, step > 1))), "seed = ")
})

test_that("a column that was dropped is not filled with its default", {
  result <- sgd_stability(steps = 9, replicates = 5, seed = 1)
  result$optimizer <- NULL
  expect_refusal(stability_bounds(result), "optimizer", "result")
})
