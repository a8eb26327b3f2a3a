# The engine's gradients are the reference's (test-study-coupled.R), and its
# values are the reference's (below), so the reference stands for it here.

# Calls f(w, x, y) at random weights and at the rows of the case's dataset.
at_random_points <- function(case, f, count = 30) {
  withr::local_seed(1)
  data <- twin_datasets(case$problem, seed = 1)
  size <- count_weights(case$problem$loss, ncol(data$x))
  vapply(rep_len(seq_along(data$y), count), function(i) {
    f(rnorm(size, sd = 10^runif(1, -1.5, 0.3)), data$x[i, ], data$y[[i]])
  }, 1)
}

norm_of <- function(v) sqrt(sum(v^2))

finite_differences <- function(f, w, h = 1e-6) {
  sapply(seq_along(w), function(j) {
    shift <- h * (seq_along(w) == j)
    (f(w + shift) - f(w - shift)) / (2 * h)
  })
}

test_that("gradients agree with finite differences", {
  skip_if_not_installed("withr")
  for (case in loss_cases()) {
    errors <- at_random_points(case, function(w, x, y) {
      slopes <- finite_differences(function(w) case$model$value(w, x, y), w)
      norm_of(slopes - case$model$gradient(w, x, y))
    })
    expect_lt(max(errors), 1e-6, label = case$problem$loss$label)
  }
})

test_that("the stated constants bound what random points give", {
  skip_on_cran()
  skip_if_not_installed("withr")
  count <- sweep_size(sample = 25, full = 100)
  for (case in loss_cases()) {
    constants <- case$problem$constants
    hessian <- function(w, x, y) {
      as.matrix(finite_differences(function(w) case$model$gradient(w, x, y), w))
    }
    excess <- at_random_points(case, count = count, function(w, x, y) {
      curvatures <- eigen(hessian(w, x, y), symmetric = TRUE)$values
      change <- norm(hessian(w, x, y) - hessian(0.9 * w, x, y), "2")
      max(
        norm_of(case$model$gradient(w, x, y)) - constants$lipschitz,
        norm_of(case$model$gradient(0 * w, x, y)) - constants$gradient_at_zero,
        max(abs(curvatures)) - constants$smoothness,
        constants$curvature - min(curvatures),
        norm(hessian(0 * w, x, y), "2") - constants$hessian_at_zero,
        change - constants$hessian_lipschitz * norm_of(0.1 * w),
        if (constants$unit_range) abs(case$model$value(w, x, y) - 0.5) - 0.5
      )
    })
    expect_lt(max(excess), 1e-6, label = case$problem$loss$label)
  }
})

test_on_kernels("reported losses are the reference's", {
  for (case in loss_cases()) {
    if (!has_random_datasets(case$problem)) next
    settings <- list(case$problem, steps = 40, weight_decay = 0.1, seed = 2)
    pair <- do.call(coupled_sgd, settings)
    expected <- apply(pair$w[-1, , drop = FALSE], 1, function(w) {
      data <- pair$datasets
      mean(mapply(case$model$value, list(w), asplit(data$x, 1), data$y))
    })
    # More recorded steps than one pass over the data can score.
    result <- do.call(sgd_stability, c(settings, list(
      measures = "train_loss", record = 1:40, replicates = 1
    )))
    expect_equal(result$estimate, expected, tolerance = 1e-12)
  }
})

test_that("extreme margins give finite losses and gradients", {
  data <- data.frame(x = c(-800, 800, -800, 800, 800), y = c(0, 1, 0, 1, 0))
  for (loss in c("logistic", "sigmoid", "softmax")) {
    problem <- problem_data(y ~ x, data, loss = loss, standardize = FALSE)
    result <- suppressWarnings(
      sgd_stability(problem, step_size = 1, seed = 1),
      classes = "sgdstability_warning"
    )
    expect_true(all(is.finite(result$estimate)))
  }
})

test_that("an unknown loss is refused with the known ones", {
  expect_error(
    problem_gaussian(loss = "square"), "\"squared\"",
    class = "sgdstability_error_argument"
  )
  expect_error(loss_huber(0), "delta", class = "sgdstability_error_argument")
  expect_error(loss_network(1.5), "1.5", class = "sgdstability_error_argument")
})
