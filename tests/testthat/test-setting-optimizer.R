optimizer_controls <- function(...) {
  list(
    sgd_control(...),
    sgd_control(..., momentum = 0.7),
    sgd_control(..., momentum = 0.7, optimizer = "nesterov"),
    sgd_control(..., optimizer = "adam"),
    sgd_control(..., optimizer = optimizer_adam(0.5, 0.9, 0.01))
  )
}

expect_reference_optimizers <- function(case, ..., weight_decay = 0,
                                        radius = Inf) {
  for (control in optimizer_controls(...)) {
    pair <- coupled_sgd(
      case$problem,
      n = 9, steps = 15, step_size = schedule_inverse_sqrt(0.2), seed = 3,
      weight_decay = weight_decay, radius = radius, control = control
    )
    size <- min(control$batch_size, 9)
    expected <- reference_pair(
      case$model, pair, function(t) 0.2 / sqrt(t),
      batches = split(pair$indices, rep(1:15, each = size)),
      weight_decay = weight_decay, radius = radius, control = control
    )
    testthat::expect_equal(
      pair[c("w", "w_twin")], expected,
      tolerance = 1e-10, ignore_attr = TRUE,
      label = paste(case$problem$loss$label, names(control$optimizer))
    )
  }
  pair
}

test_on_kernels("every optimizer equals plain R", {
  for (case in loss_cases()[c("squared", "softmax", "relu", "trimmed")]) {
    start <- cos(seq_along(weight_names(case$problem))^2) / 2
    expect_reference_optimizers(case)
    pair <- expect_reference_optimizers(case, Inf, weight_decay = 0.2)
    expect_identical(pair$indices, rep(1:9, 15))
    pair <- expect_reference_optimizers(
      case, 4,
      start = start, clip = 1, average = TRUE, weight_decay = 0.2,
      radius = 0.6
    )
    expect_equal(unname(pair$w[1, ]), start)
  }
})

test_that("heavy ball, Nesterov, Adam and AdamW end where PyTorch does", {
  # Made by tools/torch-paths.py.
  torch <- utils::read.csv(test_path("fixtures", "torch-paths.csv"))
  x <- outer(1:12, 1:3, function(i, j) sin(i * j + j))
  k <- 1:60
  runs <- list(
    heavy_ball = list(momentum = 0.9),
    nesterov = list(momentum = 0.9, optimizer = "nesterov"),
    adam = list(optimizer = "adam"),
    adamw = list(optimizer = optimizer_adam(0.8, 0.95, 1e-3))
  )
  losses <- list(network = loss_network(c(4, 3), activation = "relu"))
  expect_setequal(torch$optimizer, names(runs))
  for (stored in split(torch, torch[c("model", "optimizer")])) {
    name <- stored$optimizer[[1]]
    problem <- problem_matrix(
      x, 1:12 %% 3 == 0,
      loss = losses[[stored$model[[1]]]], standardize = FALSE,
      intercept = FALSE, row = 1, replacement = x[2, ]
    )
    start <- cos(seq_len(nrow(stored))^2)
    pair <- coupled_sgd(
      problem,
      indices = (k^2 + k %/% 2) %% 12 + 1, step_size = 0.05,
      weight_decay = if (name == "adamw") 0.3 else 0,
      control = do.call(sgd_control, c(2, runs[[name]], list(start = start)))
    )
    expect_equal(unname(pair$w[31, ]), stored$weight, tolerance = 1e-10)
  }
})

test_that("an optimizer has its own label and default step", {
  result <- stability_bounds(
    am ~ wt, mtcars,
    control = optimizer_controls()[1:5], record = 500, measures = "divergence"
  )
  settings <- unique(as.data.frame(result)[setting_names])
  expect_identical(settings$optimizer, c(
    "sgd", "sgd", "nesterov", "adam",
    "adam(beta1 = 0.5, beta2 = 0.9, epsilon = 0.01)"
  ))
  safe <- 4 / (1 + max(scale(mtcars$wt)^2))
  expect_equal(settings$step_size, c(safe * c(1, 0.3, 0.3), 0.001, 0.001))
  expect_false(any(result$applies[startsWith(result$optimizer, "adam")]))
  expect_output(print(optimizer_adam(0.5)), "beta1 = 0.5, beta2 = 0.999")
})

test_that("Adam follows a quadratic's own coordinates, or refuses it", {
  run <- function(form) {
    problem <- problem_quadratic(form, cbind(1:3, 3:1), 1:3, 1, c(-1, 0))
    coupled_sgd(problem, steps = 9, step_size = 0.1, control = adam, seed = 1)
  }
  adam <- sgd_control(optimizer = "adam")
  pair <- run(diag(1:2))
  expected <- reference_pair(
    reference_quadratic(diag(1:2)), pair, function(t) 0.1,
    control = adam
  )
  expect_equal(pair[c("w", "w_twin")], expected, ignore_attr = TRUE)
  expect_refusal(run(diag(2) + 0.5), "diagonal", "argument")
})
