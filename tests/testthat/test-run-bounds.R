run_cars <- function(..., formula = am ~ wt + hp, replicates = 20) {
  quietly(
    sgd_stability(formula, mtcars, ..., replicates = replicates, seed = 1)
  )
}

# The rows of stability_bounds() for one measured bound, at the last step.
measured_row <- function(result, bound, measure = "divergence") {
  rows <- as.data.frame(stability_bounds(result))
  at_last_step(rows[rows$bound == bound, ], measure)
}

measured_columns <- c("measured_bound", "measured_bound_std_error")

test_that("the default on Pima is the curvature bound, at 6 and 11 times", {
  skip_if_not_installed("MASS")
  result <- sgd_stability(type ~ ., MASS::Pima.tr, seed = 1)
  last <- at_last_step(result, "divergence")
  expect_equal(last$measured_bound / last$estimate, 6.1, tolerance = 0.1)
  expect_identical(last$measured_bound, measured_row(result, "curvature")$value)
  gap <- at_last_step(result, "average_stability")
  expect_equal(gap$measured_bound / gap$estimate, 11, tolerance = 0.2)
  expect_lt(gap$measured_bound_std_error, gap$measured_bound / 10)

  plain <- measured_row(result, "gradient_norms")
  expect_equal(plain$value / plain$estimate, 31, tolerance = 0.1)
  expect_identical(c(plain$status, plain$verdict), c("measured", "consistent"))
  has_bound <- !result$measure %in% c("train_loss", "test_loss")
  late <- result$step > 1
  expect_identical(!is.na(result$measured_bound[late]), has_bound[late])
})

test_that("no choice of bounds changes another column", {
  others <- function(bounds, ...) {
    result <- as.data.frame(run_cars(bounds = bounds, ...))
    result[setdiff(names(result), measured_columns)]
  }
  for (bounds in c("auto", "gradient", "curvature")) {
    expect_identical(others(bounds), others("none"))
  }
  expect_identical(
    others("auto", precision = 0.1, replicates = 500),
    others("none", precision = 0.1, replicates = 500)
  )
  expect_true(all(is.na(run_cars(bounds = "none")[measured_columns])))
  expect_refusal(run_cars(bounds = TRUE), "bounds", "argument")
})

test_that("what no proof covers gets NA and a reason", {
  skip_on_cran()
  with_control <- function(...) list(control = sgd_control(...))
  cases <- list(
    "cover momentum" = with_control(momentum = 0.5),
    "cover Adam" = with_control(optimizer = "adam"),
    "cover clipping" = with_control(clip = 0.1),
    "cover projection" = list(radius = 0.1),
    "is above 2 / \\(beta \\+ 2 mu\\)" = list(step_size = 2),
    # Without the decay this step would do.
    "2 / \\(beta \\+ 2 mu\\) =" = list(step_size = 0.1, weight_decay = 10),
    "no known smoothness" = list(loss = "hinge"),
    "not known to be convex" = list(loss = "sigmoid"),
    "one output" = list(loss = loss_network(2)),
    "with one output" = list(formula = factor(cyl) ~ wt),
    "full batches of groups" =
      c(with_control(batch_size = Inf), list(group = rep(1:16, 2)))
  )
  for (reason in names(cases)) {
    result <- rlang::inject(run_cars(!!!cases[[reason]], bounds = "curvature"))
    others <- result[result$measure != "stability", measured_columns]
    expect_true(all(is.na(others)), label = reason)
    expect_match(measured_row(result, "gradient_norms")$reason, reason)
    expect_false(measured_row(result, "curvature")$applies)
    expect_output(print(summary(result)), "No measured bound on divergence: ")
  }
})

test_that("gradient norms stand in where only curvature declines", {
  cases <- list(
    "it does not cover averaging" = list(control = sgd_control(average = TRUE)),
    "it does not cover minibatches" = list(control = sgd_control(4)),
    "it does not cover full batches" = list(control = sgd_control(Inf)),
    "it needs the squared or the logistic loss" = list(loss = "huber"),
    "bounds = \"gradient\" leaves it out" = list(bounds = "gradient")
  )
  for (reason in names(cases)) {
    result <- rlang::inject(run_cars(!!!cases[[reason]]))
    expect_identical(measured_row(result, "curvature")$reason, reason)
    row <- measured_row(result, "gradient_norms")
    expect_identical(row$verdict, "consistent")
    last <- at_last_step(result, "divergence")
    expect_identical(last$measured_bound, row$value)
  }
})

test_that("a bound ends at the first step that is past the limit", {
  result <- run_cars(
    step_size = function(t) ifelse(t == 50, 5, 0.1), steps = 100,
    record = c(49, 50), measures = "divergence"
  )
  expect_identical(is.na(result$measured_bound), c(FALSE, TRUE, TRUE))
})

test_that("a feature that theory has not heard of is declined", {
  problem <- problem_data(am ~ wt, mtcars)
  problem$features <- "censoring"
  rows <- stability_bounds(problem, measures = "divergence")
  expect_setequal(
    rows$reason[rows$bound == "curvature"], "it does not cover censoring"
  )
  expect_error(sgd_stability(problem), "No stepper covers")
})

test_that("a path past the limit is refused, or left to gradient norms", {
  long <- function(bounds) {
    run_cars(steps = 2e6 + 1, record = 1, replicates = 2, bounds = bounds)
  }
  expect_refusal(long("curvature"), "stores the path", "limit")
  result <- long("auto")
  expect_match(measured_row(result, "curvature")$reason, "past the limits")
  expect_true(measured_row(result, "gradient_norms")$applies)
  expect_refusal(
    sgd_stability(problem_gaussian(501), bounds = "curvature"),
    "number of weights", "limit"
  )
})

test_that("auto leaves out sweeps that are slow", {
  sweeps <- function(d, ...) {
    result <- quietly(sgd_stability(
      problem_gaussian(d, loss = "logistic"),
      n = 100, epochs = 10, replicates = 8, seed = 1, ...
    ))
    rows <- stability_bounds(result)
    rows <- rows[rows$step > 15, ]
    rows$reason[rows$bound == "curvature" & rows$measure == "divergence"]
  }
  expect_true(all(is.na(sweeps(4))))
  expect_identical(
    unique(sweeps(32)), c("it was taken at the last step only, for speed", NA)
  )
  expect_match(sweeps(100), "needs bounds = \"curvature\"")
})

test_that("curvature runs on until its standard error is a tenth", {
  frame <- data.frame(x = c(6, cos(1:19)), y = c(9, sin(1:19)))
  result <- quietly(sgd_stability(
    y ~ x, frame,
    epochs = 2, replicates = 2000, seed = 1, bounds = "curvature"
  ))
  runs <- result_detail(result, "cases")[[1]]$measured$curvature$replicates
  expect_true(runs > 8 && runs < 2000)
  gap <- measured_row(result, "curvature", "average_stability")
  expect_lte(gap$value_std_error, gap$value / 10)
})

test_that("a verdict allows for the standard errors of both sides", {
  verdict <- function(estimate) {
    bound_verdicts(list(
      status = "measured", side = "upper", applies = TRUE, exact = NA,
      value = 1, value_std_error = 0.04, estimate = estimate, std_error = 0.03
    ))
  }
  expect_identical(c(verdict(1.24), verdict(1.26)), c("consistent", "violated"))
})

test_that("groups of equal rows, and sparse rows, give the same bounds", {
  skip_if_not_installed("Matrix")
  x <- cbind(mtcars$vs, mtcars$wt * mtcars$am, mtcars$carb - 2)
  bounds <- function(x, y, ...) {
    result <- sgd_stability(
      problem_matrix(x, y, ...),
      steps = 200, record = 50, replicates = 12, seed = 1, bounds = "curvature"
    )
    rows <- stability_bounds(result)
    rows$value[rows$status == "measured"]
  }
  y <- mtcars$mpg > 20
  expect_false(anyNA(bounds(x, y)))
  expect_equal(bounds(Matrix::Matrix(x, sparse = TRUE), y), bounds(x, y))
  group <- rep(1:32, rep_len(1:3, 32))
  expect_equal(
    bounds(x[group, ], y[group], group = group, standardize = FALSE),
    bounds(x, y, standardize = FALSE)
  )
})

test_that("a fixed pair's bound is the mean of its two runs' bounds", {
  x <- rbind(c(1, 2), c(-1, 1), c(2, 0), c(0.5, -2))
  y <- c(1, -2, 0.5, 3)
  pair <- problem_matrix(
    x[1:3, ], y[1:3],
    intercept = FALSE, standardize = FALSE, row = 2,
    replacement = list(x = x[4, ], y = y[[4]])
  )
  result <- sgd_stability(
    pair,
    steps = 3, step_size = 0.2, replicates = 1000, seed = 1, bounds = "gradient"
  )
  sums <- apply(all_sequences("uniform", 3), 1, function(rows) {
    sum(vapply(list(1:3, c(1, 4, 3)), function(dataset) {
      path <- new_path(x[dataset, ], y[dataset], as.list(rows), 0.2, "squared")
      reference_gradient_bound(path)[[2]]
    }, 1))
  })
  row <- measured_row(result, "gradient_norms")
  expect_lt(abs(row$value - mean(sums)), 4 * row$value_std_error)
  expect_lt(row$value_std_error, row$value / 20)

  few <- sgd_stability(pair, steps = 3, replicates = 1, seed = 1)
  expect_true(all(is.na(few$measured_bound)))
})

test_that("no row's divergence is above its upper_bound, on any one run", {
  cars <- transform(mtcars, pack = rep(1:8, 4))
  custom <- loss_custom(
    function(m, y) log(cosh(m - y)), function(m, y) tanh(m - y),
    smoothness = 1, convex = TRUE
  )
  baseline <- sgd_control(start = "baseline")
  cases <- alist(
    list(am ~ wt + hp), list(mpg ~ ., step_size = 0.05, sampling = "uniform"),
    list(am ~ wt + offset(qsec / 9), weights = cars$carb, weight_decay = 0.1),
    list(mpg ~ wt, group = cars$pack, control = baseline),
    list(am ~ wt, group = cars$pack, control = sgd_control(3, average = TRUE)),
    list(mpg ~ wt, control = sgd_control(Inf, start = c(30, -9))),
    list(mpg ~ wt, loss = custom)
  )
  for (case in cases) {
    for (bounds in c("gradient", "curvature")) {
      rows <- quietly(rlang::inject(row_influence(
        !!!eval(case),
        data = cars, replicates = 1, seed = 1, bounds = bounds
      )))
      # An outlier is measured by encoding again, which no bound covers.
      rows <- rows[!is.na(rows$upper_bound), ]
      expect_true(all(rows$divergence <= rows$upper_bound))
      expect_gt(max(rows$divergence / rows$upper_bound), 0.02)
    }
  }
})

test_that("the linear method bounds every row, and changes no estimate", {
  influence <- function(method, bounds) {
    row_influence(
      Petal.Width ~ ., iris,
      method = method, bounds = bounds, replicates = 3, seed = 1
    )
  }
  twins <- influence("twins", "curvature")
  linear <- influence("linear", "curvature")
  expect_equal(linear$upper_bound, twins$upper_bound)
  plain <- influence("twins", "gradient")
  expect_true(all(twins$upper_bound < plain$upper_bound))
  none <- influence("linear", "none")
  expect_identical(none$divergence, linear$divergence)
  expect_true(all(is.na(none$upper_bound)))
  expect_output(
    print(row_influence(mpg ~ wt, mtcars, radius = 1, bounds = "gradient")),
    "no upper_bound: it does not cover projection"
  )
})

test_that("a bound waits until its runs have met the gross rows", {
  frame <- data.frame(x = cos(1:100), y = c(1000, sin(2:100)))
  # So small a step remembers the gross row's last visit.
  result <- quietly(
    sgd_stability(y ~ x, frame, epochs = 10, step_size = 0.003, seed = 1)
  )
  rows <- stability_bounds(result)
  rows <- rows[rows$status == "measured", ]
  is_of_norms <- rows$step == 1 & rows$bound != "any_row"
  expect_match(rows$reason[is_of_norms], "gross rows too seldom")
  expect_setequal(rows$verdict[rows$step == 800], "consistent")
  expect_false("violated" %in% rows$verdict)
})

test_that("a result says how sharp its bound is, and draws it", {
  result <- run_cars(step_size = 0.05, record = 50)
  printed <- function(x) {
    gsub(" +", " ", paste(utils::capture.output(summary(x)), collapse = " "))
  }
  last <- at_last_step(result, "divergence")
  ratio <- signif(last$measured_bound / last$estimate, 2)
  expect_match(printed(result), paste("bound is", ratio, "times the estimate"))
  expect_match(printed(result), "from curvature, is a mean over 8 runs, so it")
  grid <- run_cars(control = sgd_control(momentum = c(0, 0.5), average = TRUE))
  expect_match(printed(grid), "from curvature: it does not cover averaging")
  expect_match(printed(grid), "these 2 settings: it does not cover momentum")

  skip_if_not_installed("ggplot2")
  drawn <- function(...) {
    layers <- ggplot2::ggplot_build(ggplot2::autoplot(result, log = "", ...))
    unlist(lapply(layers$data, `[[`, "y"))
  }
  bounds <- result$measured_bound[result$measure == "divergence"]
  expect_true(all(bounds %in% drawn(bounds = TRUE)))
  expect_false(any(bounds %in% drawn(bounds = FALSE)))
})
