test_that("on a linear loss the divergence is a binomial count", {
  draws <- stability_draws(
    "linear",
    n = 10, steps = 20, record = 5, replicates = 3000, twins = 1, seed = 1
  )
  # Each hit parts the runs by twice the step of 1 / 2.
  expect_equal(draws$divergence, draws$hits)
  expect_identical(draws$first_hit <= draws$step, draws$hits > 0)
  last <- draws[draws$step == 20, ]
  fits <- function(values, chances) {
    counts <- tabulate(pmin(values, length(chances) + 1))
    chisq.test(counts, p = c(chances, 1 - sum(chances)))$p.value
  }
  expect_gt(fits(last$hits + 1, dbinom(0:5, 20, 0.1)), 1e-3)
  expect_gt(fits(last$first_hit, dgeom(0:9, 0.1)), 1e-3)
  expect_gt(fits(last$position, rep(0.1, 9)), 1e-3)
})

test_that("the means are those of sgd_stability()", {
  run <- function(f, ...) {
    f(am ~ wt + hp, mtcars, steps = 60, replicates = 1000, ...)
  }
  draws <- run(stability_draws, seed = 1)
  measures <- c(divergence = "divergence", loss_change = "average_stability")
  means <- run(sgd_stability, measures = measures, record = 60, seed = 2)
  for (i in 1:2) {
    own <- tapply(draws[[names(measures)[[i]]]], draws$replicate, mean)
    error <- sqrt(var(own) / 1000 + means$std_error[[i]]^2)
    expect_lt(abs(mean(own) - means$estimate[[i]]), 4 * error)
  }
  expect_equal(result_detail(draws, "upper_bounds"), means$upper_bound[[1]])
})

test_that("a line does not depend on what else is asked for", {
  for (problem in list(problem_data(am ~ wt, mtcars), problem_nonconvex())) {
    run <- function(...) stability_draws(problem, ..., seed = 4)
    few <- run(n = 9, steps = 20, replicates = 2, twins = 3, threads = 1)
    many <- run(n = 8:9, steps = 50, record = 20, replicates = 5, twins = 40)
    same <- subset(many, n == 9 & step == 20 & replicate <= 2 & twin <= 3)
    expect_equal(lapply(same, c), lapply(few, c))
  }
})

# Replays some lines, and compares the paths with them.
expect_replays <- function(problem, ..., model = NULL) {
  run <- function(f, ...) f(problem, ..., step_size = 0.1, seed = 7)
  draws <- run(stability_draws, ..., steps = 25, replicates = 3, twins = 35)
  for (i in c(2, 70, 104)) {
    line <- draws[i, ]
    pair <- run(
      coupled_sgd, ...,
      steps = 30, replicate = line$replicate, twin = line$twin
    )
    expect_equal(path_divergences(pair)[[26]], line$divergence)
    expect_identical(pair$datasets$position, line$position)
    expect_equal(min(pair$hits[pair$hits <= 25], Inf), line$first_hit)
    if (!is.null(model)) {
      expect_equal(
        pair[c("w", "w_twin")], reference_pair(model, pair, \(t) 0.1),
        ignore_attr = TRUE
      )
      data <- pair$datasets
      loss <- function(w) {
        model$value(w[26, ], data$x[line$position, ], data$y[[line$position]])
      }
      expect_equal(unname(loss(pair$w_twin) - loss(pair$w)), line$loss_change)
    }
  }
  invisible(pair)
}

test_that("a replay is its line, and plain R's run on its datasets", {
  skip_on_cran()
  for (case in loss_cases()) {
    n <- if (case$problem$source$kind != "pair") 9
    expect_replays(case$problem, n = n, model = case$model)
  }
  squared <- reference_linear("squared")
  expect_replays(problem_gaussian(3), n = 9, model = squared)
  fixed <- problem_data(
    drat ~ wt, mtcars[1:9, ],
    row = 5, replacement = mtcars[20, ]
  )
  pair <- expect_replays(fixed, sampling = "reshuffle", model = squared)
  expect_equal(pair$datasets$row, 5)
  expect_equal(pair$datasets$y, mtcars$drat[pair$datasets$rows])

  custom <- list(
    value = function(w, x, y) squared$value(w, x[1:2], x[[3]]),
    gradient = function(w, x, y) squared$gradient(w, x[1:2], x[[3]])
  )
  expect_replays(custom_squares(rows = uniform_rows), n = 9, model = custom)
  pair <- custom_squares(pair = \(n) uniform_rows(n + 1))
  expect_replays(pair, n = 9, model = custom)
})

test_that("a replay covers every setting and kind of table", {
  skip_if_not_installed("Matrix")
  x <- Matrix::Matrix(as.matrix(mtcars[c("vs", "wt")]), sparse = TRUE)
  problems <- list(
    problem_matrix(x, factor(mtcars$cyl)),
    problem_data(am ~ wt, mtcars, counts = carb, loss = loss_network(2)),
    problem_data(am ~ wt + offset(drat), mtcars, group = gear + 10 * carb)
  )
  controls <- list(
    sgd_control(3, start = "baseline", gradient_noise = 0.2, average = TRUE),
    sgd_control(Inf, optimizer = "adam", clip = 0.3)
  )
  for (problem in problems) {
    for (control in controls) {
      expect_replays(problem, n = 8, control = control, weight_decay = 0.1)
    }
  }
})

test_that("a replay's groups, weights and baselines are the engine's", {
  cars <- transform(mtcars, team = rep(1:8, c(2:6, 3:5)))
  for (row in list(NULL, 9)) {
    problem <- problem_data(
      drat ~ wt, cars,
      group = team, weights = carb,
      row = row, replacement = if (!is.null(row)) cars[30, ]
    )
    pair <- expect_replays(problem, control = sgd_control(start = "baseline"))
    expect_equal(pair$datasets$y, cars$drat[pair$datasets$rows])
    for (side in c("", "_twin")) {
      data <- pair$datasets[paste0(c("x", "y", "weights", "group"), side)]
      names(data) <- c("x", "y", "weights", "group")
      shares <- data$weights / tabulate(data$group)[data$group]
      baseline <- weighted.mean(data$y, shares)
      expect_equal(pair[[paste0("baseline", side)]], baseline)
      members <- pair[["members"]]
      spare <- pair[[paste0("members", side)]] %||% members
      members[pair$hits] <- spare[pair$hits]
      w <- c(0, 0)
      for (t in 1:30) {
        rows <- which(data$group == pair$indices[[t]])
        i <- rows[[floor(members[[t]] * length(rows)) + 1]]
        slope <- sum(w * data$x[i, ]) + baseline - data$y[[i]]
        w <- w - 0.1 * data$weights[[i]] * slope * data$x[i, ]
      }
      expect_equal(pair[[paste0("w", side)]][31, ], w)
    }
  }
})

test_that("what names no line, or too many, is refused", {
  refused <- function(pattern, ..., kind = "argument") {
    expect_refusal(coupled_sgd("convex", ...), pattern, kind)
  }
  refused("needs the `seed`", replicate = 2)
  refused("needs a `replicate`", twin = 2, seed = 1)
  refused("not both", replicate = 2, indices = 1:3, seed = 1)
  refused("`replicate` must be", replicate = 0, seed = 1)
  refused("`twin` is", replicate = 1, twin = 1e9, seed = 1, kind = "limit")
  expect_refusal(
    stability_draws("convex", record = 1:1000, replicates = 1e6),
    "number of draws", "limit"
  )
})

test_that("runs that blow up are kept, with a warning", {
  blown <- function(steps) {
    stability_draws(
      mpg ~ wt, mtcars,
      step_size = 3, steps = steps, replicates = 2, seed = 1
    )
  }
  class <- "sgdstability_warning_diverged"
  expect_warning(blown(20), "10 times", class = class)
  expect_warning(draws <- blown(5000), "62 runs overflowed", class = class)
  expect_identical(draws$divergence, rep(Inf, 62))
  expect_output(print(draws), "Inf")
})

test_that("draws and pairs print in a screenful, saved or not", {
  draws <- stability_draws("linear", n = c(5, 10), steps = 20, seed = 1)
  pair <- coupled_sgd("linear", n = 5, steps = 50, seed = 1)
  expect_snapshot(unserialize(serialize(draws, NULL)))
  expect_snapshot(pair)
  for (part in list(rbind(draws, draws), draws[draws$hits > 0, ], draws[1:2])) {
    printed <- capture.output(part)
    expect_no_match(printed, "median")
    expect_lt(length(printed), 40)
  }
  pair$w <- NULL
  expect_output(print(pair), "w_twin")
  skip_if_not_installed("generics")
  expect_identical(class(generics::tidy(draws)), "data.frame")
})

test_that("the plots show the tail, its marks, and the path", {
  skip_if_not_installed("ggplot2")
  draws <- stability_draws("linear", n = 10, steps = 20, seed = 1)
  layer <- function(x, i) ggplot2::layer_data(ggplot2::autoplot(x), i)
  curve <- layer(draws, 2)
  shares <- vapply(round(10^curve$x), \(k) mean(draws$hits >= k), 1)
  expect_equal(10^curve$y, shares)
  expect_equal(10^layer(draws, 1)$xintercept, c(mean(draws$hits), 2))
  hit <- draws[draws$hits > 0, ]
  expect_equal(10^layer(hit, 1)$xintercept, mean(hit$hits))
  expect_refusal(plot(draws[draws$hits == 0, ]), "No draw", "result")

  pair <- coupled_sgd("linear", n = 5, steps = 50, seed = 1)
  expect_equal(layer(pair, 1)$y, cumsum(0:50 %in% pair$hits))
  expect_equal(layer(pair, 2)$x, pair$hits)
})
