baseline <- sgd_control(start = "baseline")
outlier <- withr::with_seed(1, data.frame(x = rnorm(50), y = rnorm(50)))
outlier$y[[1]] <- 20

test_that("a model that does not move is as stable as a mean", {
  still <- list(steps = 1, step_size = 1e-9, control = baseline, seed = 1)
  result <- rlang::exec(sgd_stability, y ~ x, outlier, !!!still)
  gap <- result[result$measure == "average_stability", ]
  expect_lt(abs(gap$estimate - var(outlier$y) / 40), 4 * gap$std_error)
  expect_lt(gap$std_error, gap$estimate / 10)
  expect_true(all(is.na(result$upper_bound)))

  # A row has an influence only once it has been drawn.
  still[c("steps", "step_size", "sampling")] <- list(100, 1e-12, "reshuffle")
  moved <- mean(outlier$y) - mean(outlier$y[-1])
  for (method in c("twins", "linear")) {
    rows <- quietly(rlang::exec(
      row_influence, y ~ x, rbind(outlier, outlier),
      method = method, !!!still
    ))
    y <- rep(outlier$y, 2)
    expect_equal(rows$divergence, abs(y - mean(y)) / 99, tolerance = 1e-6)
    expect_true(all(rows$upper_bound >= rows$divergence))
  }
  rows <- quietly(rlang::exec(row_influence, y ~ x, outlier, !!!still))
  expect_equal(rows$divergence[[1]], moved, tolerance = 1e-6)
})

test_that("no held-out row reaches the baseline", {
  noise <- data.frame(x = sin(1:40), y = factor(rep(1:8, 5)))
  result <- quietly(sgd_stability(
    y ~ x, noise,
    steps = 1, step_size = 1e-9, control = baseline, seed = 1
  ))
  loss <- result$estimate[result$measure == "test_loss"]
  expect_gt(loss, log(8))
  expect_equal(loss, result_detail(result, "intercept_loss"), tolerance = 1e-6)
})

# The constant at which the mean of `slope(m, y)` over some examples is 0. A
# class that they lack, or counts that are all 0, are half a row.
reference_constant <- function(problem, examples, slope) {
  table <- table_examples(problem$source, examples)
  y <- table$y
  weights <- row_shares(table) * length(examples)
  offset <- table$offset %||% numeric(length(y))
  if (problem$loss$outputs > 1) {
    totals <- vapply(1:problem$loss$outputs - 1, \(k) sum(weights[y == k]), 1)
    logs <- log(ifelse(totals > 0, totals, 0.5))
    return(logs - mean(logs))
  }
  if (problem$loss$response == "binary" && all(y == y[[1]])) {
    offset <- c(offset, weighted.mean(offset, weights))
    weights <- c(weights, 0.5)
    y <- c(y, -y[[1]])
  } else if (all(y == 0)) {
    y[[1]] <- 0.5 / weights[[1]]
  }
  total <- function(m) sum(weights * mapply(slope, m + offset, y))
  uniroot(total, c(-100, 100), tol = 1e-13)$root
}

test_that("each twin's baseline is the best constant on its own rows", {
  cars <- transform(mtcars, rare = seq_len(32) == 7, few = seq_len(32) %/% 30)
  log_cosh <- loss_custom(\(m, y) log(cosh(m - y)), \(m, y) tanh(m - y))
  problems <- list(
    problem_data(mpg ~ wt + offset(qsec), cars, weights = carb),
    problem_data(mpg ~ wt, cars, loss = loss_huber(4), group = rep(1:16, 2)),
    problem_data(drat ~ wt, cars, loss = log_cosh, weights = carb),
    problem_data(am ~ wt + offset(drat), cars),
    problem_data(am ~ wt, cars, loss = "hinge", weights = qsec),
    problem_data(rare ~ wt, cars),
    problem_data(rare ~ wt + offset(drat), cars),
    problem_data(factor(carb) ~ wt, cars, loss = loss_network(2)),
    problem_data(few ~ wt + offset(log(drat)), cars, loss = "poisson")
  )
  slopes <- c(
    lapply(reference_heads, `[[`, "slope"),
    custom = log_cosh$gradient, poisson = function(m, y) exp(m) - y
  )
  slopes$huber <- function(m, y) max(-4, min(4, m - y))
  for (problem in problems) {
    setting <- resolve_one_setting(
      problem,
      n = 6, steps = 1, control = baseline
    )
    plan <- new_plan(problem, setting, 4L, "weights", positions = 1:6)
    report <- run_chunk(plan, list(first = 1, count = 4, threads = 1))
    expected <- vapply(1:4, function(replicate) {
      order <- draw_dataset(plan$source, 4L, replicate)$order
      sets <- lapply(1:6, function(k) replace(order[1:6], k, order[[6 + k]]))
      unlist(lapply(c(rep(list(order[1:6]), 6), sets), function(examples) {
        reference_constant(problem, examples, slopes[[problem$loss$head]])
      }))
    }, numeric(12 * problem$loss$outputs))
    found <- read_slots(report, c("baseline", "baseline_twin"))
    expect_equal(c(found), c(expected), label = problem$label)
  }
})

test_that("a lacking class is half a row", {
  rows <- data.frame(x = 1:5, y = c(1, 0, 0, 0, 0))
  problem <- problem_data(y ~ x, rows, row = 1, replacement = rows[2, ])
  pair <- coupled_sgd(problem, steps = 1, control = baseline, seed = 1)
  expect_equal(c(pair$baseline, pair$baseline_twin), log(c(1 / 4, 0.5 / 5)))
})

# Divergence and gap after two steps on 2 of 4 examples, whose rows are `sets`.
enumerate_baseline <- function(x, y, sets) {
  train <- function(examples, visits, members) {
    b <- mean(vapply(sets[examples], function(rows) mean(y[rows]), 1))
    w <- c(0, 0)
    for (t in 1:2) {
      row <- sets[[examples[[visits[[t]]]]]][[members[[t]]]]
      w <- 0.9 * w - 0.2 * (b + sum(w * x[, row]) - y[[row]]) * x[, row]
    }
    w + c(b, 0)
  }
  size <- length(sets[[1]])
  grid <- as.matrix(expand.grid(
    c(rep(list(1:4), 3), rep(list(1:2), 2), rep(list(seq_len(size)), 4))
  ))
  grid <- grid[!apply(grid[, 1:3], 1, anyDuplicated), ]
  rowMeans(apply(grid, 1, function(g) {
    w <- train(g[1:2], g[4:5], g[6:7])
    twin <- train(g[3:2], g[4:5], ifelse(g[4:5] == 1, g[8:9], g[6:7]))
    rows <- sets[[g[[1]]]]
    loss <- function(w) mean((w %*% x[, rows] - y[rows])^2) / 2
    c(sqrt(sum((w - twin)^2)), loss(twin) - loss(w), sum((w - twin)^2))
  }))
}

test_that("baselines, counts and groups agree with enumeration", {
  rows <- data.frame(x = sin(1:8), y = c(-2, 3, -1, 2, 0, 4, -3, 1))
  cases <- list(
    list(problem_data(y ~ x, rows[1:4, ]), as.list(1:4)),
    list(problem_data(y ~ x, rows[1:3, ], counts = c(2, 1, 1)), as.list(1:4)),
    list(
      problem_data(y ~ x, rows, group = rep(1:4, each = 2)),
      split(1:8, rep(1:4, each = 2))
    )
  )
  for (case in cases) {
    table <- case[[1]]$source
    result <- quietly(sgd_stability(
      case[[1]],
      n = 2, steps = 2, record = 2, step_size = 0.2, weight_decay = 0.5,
      measures = c("divergence", "average_stability", "squared_divergence"),
      control = baseline, replicates = 4000, seed = 1
    ))
    truth <- enumerate_baseline(table$x, table$y, case[[2]])
    expect_lt(max(abs(result$estimate - truth) / result$std_error), 4)
    expect_gt(result$measured_bound[[1]], truth[[1]])
  }
})

test_that("the order of the rows inside a group does not matter", {
  rows <- withr::with_seed(1, data.frame(x = rnorm(300), y = rnorm(300)))
  rows$g <- rep(1:30, each = 10)
  results <- lapply(list(rows, rows[order(rows$g, rows$y), ]), function(rows) {
    sgd_stability(
      y ~ x, rows,
      group = g, steps = 300, record = 300, step_size = 0.02,
      measures = "divergence", bounds = "none", seed = 1
    )
  })
  results <- do.call(rbind, results)
  expect_lt(abs(diff(results$estimate)), 4 * sqrt(sum(results$std_error^2)))
})

test_that("a measured bound is never far below its estimate", {
  skip_on_cran()
  rows <- withr::with_seed(1, data.frame(x = rnorm(300), y = 1:300 <= 45))
  for (start in c("zero", "baseline")) {
    for (seed in 1:25) {
      result <- quietly(sgd_stability(
        y ~ x, rows,
        steps = 5, record = 1:5, control = sgd_control(start = start),
        measures = c("divergence", "average_stability"), seed = seed
      ))
      errors <- hypot(result$std_error, result$measured_bound_std_error)
      below <- (result$estimate - result$measured_bound) / errors
      expect_lt(max(below, na.rm = TRUE), 4)
    }
  }
})

test_that("linear influence follows a row through the baseline", {
  rows <- withr::with_seed(2, data.frame(x = rnorm(200), z = rnorm(200)))
  rows$y <- rows$x + sin(1:200)
  losses <- list(squared = y ~ x, huber = y ~ x, logistic = y > 1 ~ offset(z))
  for (loss in names(losses)) {
    for (average in c(FALSE, TRUE)) {
      both <- lapply(c("twins", "linear"), function(method) {
        row_influence(
          update(losses[[loss]], . ~ . + x), rows,
          loss = loss, step_size = 0.001, weight_decay = 1, epochs = 3,
          control = sgd_control(average = average, start = "baseline"),
          test = rows[1:20, ], method = method, replicates = 2, seed = 1
        )
      })
      for (name in c("divergence", "test_loss_change")) {
        expect_equal(both[[2]][[name]], both[[1]][[name]], tolerance = 0.02)
      }
    }
  }
})
