test_that("the gradient norms bound the effect of skipping any row", {
  set.seed(1)
  closest <- 0
  for (trial in 1:150) {
    head <- pick("squared", "logistic", "huber")
    path <- random_path(head, pick(1, 1, 2, 3), pick(TRUE, FALSE))
    bounds <- engine_bounds(path, swept = FALSE)
    effects <- skip_effects(path)
    expect_true(all(effects <= bounds))
    expect_equal(bounds, reference_gradient_bound(path), tolerance = 1e-7)
    closest <- max(closest, effects / bounds, na.rm = TRUE)
  }
  expect_gt(closest, 1 - 1e-6)
})

test_that("the curvature bounds the effect of skipping any row", {
  set.seed(2)
  gains <- vapply(1:300, function(trial) {
    path <- random_path(pick("squared", "logistic", "logistic"))
    bounds <- engine_bounds(path, swept = TRUE)
    plain <- engine_bounds(path, swept = FALSE)
    expect_true(all(skip_effects(path) <= bounds))
    expect_true(all(bounds <= plain * (1 + 1e-9)))
    sum(plain) / sum(bounds)
  }, 1)
  expect_gt(mean(gains > 1.5), 0.03)
})

test_that("the sweeps follow the plain algorithm on every instruction set", {
  set.seed(3)
  for (trial in 1:40) {
    path <- random_path(pick("squared", "logistic"))
    expected <- reference_curvature_bound(path)
    for (kernel in usable_kernels()) {
      bounds <- engine_bounds(path, swept = TRUE, kernel = kernel)
      # The engine allows for rounding, and overstates eigenvalues a little.
      expect_equal(bounds, expected, tolerance = 0.005)
      expect_true(all(bounds >= expected * (1 - 1e-6)))
    }
  }
})
