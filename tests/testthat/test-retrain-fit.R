# `fit_to(rows, seed)` is the user's call. Each model must be the one that it
# returns on the same resample, with the same seed.
expect_like_loop <- function(fit_to, rows, new = rows, take = take_rows,
                             count = nrow(rows), tolerance = 1e-8) {
  fit <- suppressMessages(fit_to(rows, 1))
  result <- retrain(fit, new)
  followed <- function(fit) {
    chances <- as.matrix(predict(fit, new, type = "response"))
    column <- if (ncol(chances) > 2) result$class else ncol(chances)
    chances[cbind(seq_len(nrow(chances)), column)]
  }
  looped <- plain_loop(count, function(examples, seed) {
    followed(fit_to(take(rows, examples), seed))
  })
  testthat::expect_equal(result$prediction, followed(fit))
  testthat::expect_equal(draws_of(result), looped, tolerance = tolerance)
}

given <- function(formula, ...) {
  arguments <- rlang::enexprs(...)
  function(rows, seed) {
    rlang::inject(
      quick_fit(formula, rows, !!!arguments, weight_decay = 0.1, seed = seed)
    )
  }
}

searched <- function(formula, ...) {
  arguments <- rlang::enexprs(...)
  function(rows, seed) {
    rlang::inject(sgd_fit(
      formula, rows, !!!arguments,
      replicates = 2, seed = seed, threads = 1
    ))
  }
}

test_that("a given setting is trained as a plain loop would train it", {
  rows <- fit_frame(60)
  adam <- sgd_control(4, optimizer = "adam", clip = 1, gradient_noise = 0.1)
  calls <- list(
    given(sick ~ size + kind),
    given(amount ~ size * kind, weights = weight),
    given(amount ~ 0 + size + exposure, step_size = ~ 0.1 / sqrt(T)), # nolint
    given(grade ~ size, weights = weight),
    given(sick ~ size, loss = "softmax"),
    given(count ~ size + offset(log(exposure)), step_size = 0.002),
    given(grade ~ size, loss = loss_network(3), control = !!adam),
    given(
      amount ~ size,
      loss = loss_custom(\(m, y) (m - y)^2 / 2, \(m, y) m - y), epochs = 1
    )
  )
  for (fit_to in calls) {
    expect_like_loop(fit_to, rows)
  }
})

test_that("the search is done again", {
  rows <- fit_frame(60)
  calls <- list(
    searched(sick ~ size + kind + exposure),
    searched(amount ~ size + I(size^2), weights = weight),
    searched(grade ~ size + exposure, rule = "one_se"),
    searched(count ~ size + offset(log(exposure))),
    searched(amount ~ size, weight_decay = function(n) c(1, 10) / n)
  )
  for (fit_to in calls) {
    expect_like_loop(fit_to, rows)
  }
})

test_that("a search on folds is done again", {
  rows <- fit_frame(60)
  calls <- list(
    searched(sick ~ size, epochs = 3),
    searched(amount ~ size, loss = loss_network(2), epochs = 3),
    searched(
      amount ~ size,
      epochs = 2:3, step_size = c(0.01, 0.1), weight_decay = 0
    )
  )
  for (fit_to in calls) {
    expect_like_loop(fit_to, rows)
  }
})

test_that("terms learn again from each resample", {
  rows <- fit_frame(60)
  new <- rows[1:9, ]
  new$size[[2]] <- NA
  calls <- list(
    given(amount ~ splines::ns(size, 3) + kind),
    given(sick ~ poly(size, 2) + I(exposure > mean(exposure))),
    given(count ~ size + offset(log(exposure / max(exposure)))),
    searched(grade ~ splines::ns(size, 2), weights = weight)
  )
  for (fit_to in calls) {
    expect_like_loop(fit_to, rows, new)
  }
  fit <- calls[[1]](rows, 1)
  expect_equal(draws_of(retrain(fit)), draws_of(retrain(fit, rows)))
  ranked <- suppressWarnings(quick_fit(amount ~ rank(size), rows))
  expect_refusal(retrain(ranked), "rank\\(size\\).*other rows")
})

test_that("groups are drawn whole, and each copy is a group", {
  rows <- fit_frame(60)
  rows$site <- c(rep(1:20, 2), rep(1:5, 4))
  calls <- list(
    given(amount ~ size, group = site, weights = weight),
    given(sick ~ splines::ns(size, 2), group = site),
    searched(sick ~ size + exposure, group = site)
  )
  for (fit_to in calls) {
    expect_like_loop(fit_to, rows, take = take_sites, count = 20)
  }
})

test_that("counts and trials are drawn one example at a time", {
  rows <- fit_frame(30)
  long <- rows[rep(1:30, rows$weight), ]
  formula <- sick ~ splines::ns(size, 2)
  expect_equal(
    draws_of(retrain(quick_fit(formula, rows, counts = weight))),
    draws_of(retrain(quick_fit(formula, long), rows))
  )
  doses <- data.frame(dose = 1:4, ill = c(2, 5, 9, 12), well = c(11, 9, 4, 2))
  trials <- data.frame(
    dose = rep(doses$dose, doses$ill + doses$well),
    ill = rep(rep(1:0, 4), rbind(doses$ill, doses$well))
  )
  result <- retrain(quick_fit(cbind(ill, well) ~ dose, doses))
  expect_equal(result$row, 1:4)
  expect_equal(result$n, rep(54, 4))
  expect_equal(
    draws_of(result), draws_of(retrain(quick_fit(ill ~ dose, trials), doses))
  )
})

test_that("matrices, dense or sparse, are standardized again", {
  skip_if_not_installed("Matrix")
  rows <- fit_frame(60)
  dense <- cbind(a = rows$kind == "a", b = rows$weight - 1, c = rows$count)
  for (x in list(dense, as_compressed(dense))) {
    for (fit_with in list(given, searched)) {
      fit_to <- function(at, seed) fit_with(x[at, ])(rows$sick[at], seed)
      expect_like_loop(fit_to, 1:60, x, count = 60)
    }
  }
})

test_that("another seed is what the user's call gives under that seed", {
  rows <- fit_frame(60)
  calls <- list(
    given(sick ~ size), searched(sick ~ size + kind),
    searched(sick ~ size, epochs = 3), searched(amount ~ size + I(size^2))
  )
  for (fit_to in calls) {
    expect_equal(
      draws_of(retrain(fit_to(rows, 1), vary = "seed")),
      plain_loop(60, function(examples, seed) fitted(fit_to(rows, seed)))
    )
  }
})

test_that("`n` is the size of each resample", {
  rows <- fit_frame(60)
  calls <- list(given(sick ~ size), searched(amount ~ size + exposure))
  for (fit_to in calls) {
    result <- retrain(fit_to(rows, 1), n = c(30, 150))
    for (n in c(30, 150)) {
      looped <- plain_loop(60, n = n, function(examples, seed) {
        predict(fit_to(rows[examples, ], seed), rows, type = "response")
      })
      expect_equal(draws_of(result[result$n == n, ]), looped)
    }
  }
})

test_that("a level that a resample lacks predicts as a column of zeros", {
  rows <- fit_frame(40)
  rows$rare <- ifelse(seq_len(40) == 5, "b", "a")
  fit <- quick_fit(amount ~ rare + size, rows)
  new <- data.frame(rare = c("a", "b"), size = 50)
  draws <- draws_of(expect_silent(retrain(fit, new, replicates = 12)))
  lacks <- plain_loop(40, function(examples, seed) !5 %in% examples, 12)
  expect_true(any(lacks))
  expect_identical(draws[1, ] == draws[2, ], lacks)
})

test_that("no resample is dropped for lacking a class, or any variation", {
  rows <- fit_frame(30)
  rows$rare <- seq_len(30) == 5
  rows$third <- factor(replace(paste(rows$sick), 5, "unsure"))
  lacks <- plain_loop(30, function(examples, seed) !5 %in% examples, 8)
  calls <- list(
    searched(rare ~ size), searched(rare ~ size, epochs = 3),
    searched(rare + 0 ~ size, loss = "poisson"), searched(2 * rare ~ size),
    given(rare ~ size), searched(third ~ size)
  )
  for (fit_to in calls) {
    fit <- suppressMessages(suppressWarnings(fit_to(rows, 1)))
    draws <- draws_of(expect_silent(retrain(fit, replicates = 8)))
    expect_identical(dim(draws), c(30L, 8L))
    expect_true(all(is.finite(draws)))
    if (fit$problem$loss$outputs == 1) {
      expect_lt(max(abs(draws[, lacks])), 0.05)
    }
  }
})

test_that("fits that earlier releases saved are retrained at their setting", {
  skip_if_not_installed("Matrix")
  saved <- function(name) readRDS(test_path("fixtures", name))
  fits_of <- function(name) {
    Filter(function(x) inherits(x, "sgd_fit"), saved(name)$values)
  }
  fits <- c(
    fits_of("release-0.2.0.rds"), fits_of("release-0.3.0.rds"),
    lapply(saved("fit-v1.rds"), `[[`, "fit")
  )
  expect_gt(length(fits), 12)
  for (fit in fits) {
    result <- retrain(fit, vary = c("data", "seed"))
    expect_true(all(result$prediction %in% fitted(fit)))
    expect_true(all(result$sd[result$vary == "data"] > 0))
    expect_true(all(diag(vcov(fit, replicates = 3)) > 0))
    name <- names(flat_coefficients(coef(fit)))[[2]]
    moved <- row_influence(fit, rows = 1, target = name, replicates = 1)
    expect_gt(abs(moved$target_change), 0)
  }
  expect_output(print(result), "earlier release")
})
