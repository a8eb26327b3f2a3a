# Gradient descent draws nothing, so one replicate is the whole answer.
descend <- function(..., start = "zero", steps = 600, step_size = 0.5) {
  row_influence(
    ...,
    steps = steps, step_size = step_size, replicates = 1, seed = 1,
    control = sgd_control(Inf, start = start), bounds = "none"
  )
}

test_that("a coefficient's change is that of dfbeta(), by both methods", {
  rows <- fit_frame(130)
  reference <- lm(amount ~ size + kind, rows, weights = weight)
  for (name in names(coef(reference))) {
    for (start in c("zero", "baseline")) {
      change <- function(method) {
        descend(
          amount ~ size + kind, rows,
          weights = weight, target = name, method = method, start = start,
          steps = 150
        )
      }
      exact <- -unname(dfbeta(reference)[, name])
      expect_equal(change("twins")$target_change, exact, tolerance = 1e-7)
      linear <- change("linear")
      errors <- abs(linear$target_change / exact - 1)
      expect_gt(sum(!linear$confirmed), 30)
      expect_true(all(linear$confirmed[order(-abs(exact))[1:20]]))
      expect_lt(max(errors[linear$confirmed]), 1e-6)
      # First order alone falls short by a row's leverage.
      expect_lt(max(errors / hatvalues(reference)), 1 / 2)
    }
  }
})

test_that("a prediction's change is that of a refit by glm()", {
  rows <- fit_frame(130)
  new <- data.frame(size = 58, kind = "b", exposure = 2)
  formulas <- list(
    binomial = sick ~ size + kind,
    poisson = count ~ size + kind + offset(log(exposure))
  )
  for (family in names(formulas)) {
    predict_from <- function(rows) {
      predict(glm(formulas[[family]], family, rows), new, type = "response")
    }
    change <- function(method, target = new) {
      descend(
        formulas[[family]], rows,
        loss = if (family == "poisson") family, target = target,
        test = rows[1:30, ], method = method, start = "baseline",
        step_size = if (family == "poisson") 0.05 else 2
      )
    }
    twins <- change("twins")
    exact <- sapply(1:5, \(i) predict_from(rows[-i, ]) - predict_from(rows))
    expect_equal(twins$target_change[1:5], unname(exact), tolerance = 1e-4)
    linear <- change("linear")
    left <- !linear$confirmed
    expect_gt(sum(left), 0)
    ratios <- linear$target_change[left] / twins$target_change[left]
    expect_equal(ratios, rep(1, sum(left)), tolerance = 0.05)
    # The test rows have a backward pass of their own.
    expect_equal(
      linear$test_loss_change[left],
      change("linear", target = NULL)$test_loss_change[left]
    )
  }
})

test_that("a target follows the model that skips the row, in any model", {
  rows <- fit_frame(40)
  for (loss in list(NULL, loss_network(2))) {
    fit <- quick_fit(
      grade ~ size, rows,
      loss = loss, step_size = 0.05,
      control = sgd_control(start = "baseline", average = TRUE)
    )
    problem <- fix_dataset(fit$problem, NULL, list(seed = 1L))
    plan <- new_plan(
      problem, fit$training, 1L, "weights",
      lanes = "skip", positions = 7
    )
    report <- run_once(plan, list())
    twin <- fit
    twin$w <- c(read_slots(report, "w_twin"))
    twin$training$baseline <- c(read_slots(report, "baseline_twin"))
    change <- function(target) {
      row_influence(fit, rows = 7, target = target, replicates = 1)
    }
    moved <- flat_coefficients(coef(twin) - coef(fit))
    for (name in names(moved)) {
      expect_equal(change(name)$target_change, moved[[name]], label = name)
    }
    chances <- lapply(list(twin, fit), predict, rows[2, ], "response")
    expect_equal(
      change(rows[2, "size", drop = FALSE])$target_change,
      (chances[[1]] - chances[[2]])[[which.max(chances[[2]])]]
    )
  }
})

test_that("the linear method follows a target on averaged and sparse runs", {
  skip_if_not_installed("Matrix")
  rows <- fit_frame(200)
  x <- cbind(b = rows$kind == "b", size = rows$size * (rows$weight > 1))
  for (target in list("top:(Intercept)", "mid:size", c(1, 60))) {
    change <- function(x, method) {
      row_influence(
        x, rows$grade,
        target = target, method = method, replicates = 2, seed = 1,
        step_size = 0.02,
        control = sgd_control(start = "baseline", average = TRUE)
      )
    }
    linear <- change(Matrix::Matrix(x, sparse = TRUE), "linear")
    expect_equal(linear$target_change, change(x, "linear")$target_change)
    left <- !linear$confirmed
    expect_equal(
      linear$target_change[left], change(x, "twins")$target_change[left],
      tolerance = 0.05
    )
  }
})

test_that("a target that is no coefficient or single row is refused", {
  refuses <- function(target, pattern) {
    expect_refusal(
      row_influence(mpg ~ wt, mtcars, target = target), pattern, "argument"
    )
  }
  refuses("{hp}", "Intercept.*wt")
  refuses(NA_character_, "wt")
  refuses(c("wt", "wt"), "one coefficient")
  refuses(2, "one coefficient")
  refuses(mtcars, "32 rows")
  refuses(mtcars[0, ], "0 rows")
  refuses(data.frame(wt = NA_real_), "cannot be predicted")
  expect_refusal(row_influence("convex", target = "x1"), "needs", "argument")
})
