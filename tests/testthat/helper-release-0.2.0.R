# Calls and objects that release 0.2.0 documents. It saved their values in
# fixtures/release-0.2.0.rds, by tools/save-release.R, so the list is closed.
release_0_2_0 <- function() {
  carb <- Chick <- NULL # nolint: object_name_linter. Columns of the data.
  small <- function(...) {
    rlang::call2(
      "sgd_stability", !!!rlang::exprs(...),
      steps = 120, record = 7, replicates = 12, seed = 3
    )
  }
  under <- function(...) {
    control <- rlang::call2("sgd_control", !!!rlang::exprs(...))
    small(am ~ wt + hp, mtcars, step_size = 0.05, control = !!control)
  }
  fit <- function(...) {
    rlang::call2(
      "sgd_fit", !!!rlang::exprs(...),
      epochs = 30, step_size = 0.02, weight_decay = 0.01, replicates = 5,
      seed = 4
    )
  }
  calls <- c(
    list(
      adam = under(optimizer = "adam"),
      adam_batches = under(4, optimizer = optimizer_adam(0.5)),
      nesterov = under(momentum = 0.7, optimizer = "nesterov"),
      given_start = under(start = c(1, -1, 0.5)),
      weights = small(mpg ~ wt, mtcars, weights = carb),
      offset = small(carb ~ wt + offset(log(gear)), mtcars, loss = "poisson"),
      whole_groups = small(
        weight ~ Time, ChickWeight,
        group = Chick, control = sgd_control(Inf)
      ),
      errors = small(
        Species ~ ., iris,
        measures = c("train_error", "test_error")
      ),
      deep = small(
        Species ~ ., iris,
        loss = loss_network(c(4, 3), activation = "relu"),
        control = sgd_control(8, 0.5)
      ),
      sparse = small(sparse_cars(), weight_decay = 0.1),
      sparse_batches = small(sparse_cars(), control = sgd_control(4)),
      sparse_momentum = small(
        sparse_cars(),
        weight_decay = 0.1, control = sgd_control(1, 0.5, TRUE)
      ),
      gross = small(y ~ x, gross_table()),
      box = small(problem_box(3), n = 10),
      custom_rows = small(saved_objects()$custom_rows, n = 10),
      custom_pair = small(saved_objects()$custom_pair, n = 10),
      custom_full = small(
        saved_objects()$custom_pair,
        n = 10, control = sgd_control(Inf)
      ),
      curvature = small(am ~ wt + hp, mtcars, bounds = "curvature"),
      fit = fit(mpg ~ wt + hp, mtcars),
      fit_classes = fit(Species ~ ., iris),
      fit_binary = fit(am ~ wt, mtcars, weights = carb),
      fit_network = fit(am ~ wt, mtcars, loss = loss_network(3)),
      fit_groups = fit(weight ~ Time, ChickWeight, group = Chick),
      fit_counts = fit(carb ~ wt + offset(log(gear)), mtcars, loss = "poisson"),
      fit_sparse = fit(sparse_cars()),
      fit_averaged = fit(am ~ wt, mtcars, control = sgd_control(2, 0.5, TRUE))
    ),
    alist(
      fit_searched = sgd_fit(am ~ wt + hp, mtcars, replicates = 5, seed = 4),
      influence_test = row_influence(
        mpg ~ wt, mtcars[1:22, ],
        test = mtcars[23:32, ], weight_decay = 0.1, seed = 1
      ),
      influence_linear = row_influence(
        Species ~ ., iris,
        method = "linear", replicates = 5, seed = 1
      ),
      influence_groups = row_influence(
        weight ~ Time, ChickWeight,
        group = Chick, epochs = 20, seed = 1
      ),
      coupled_adam = coupled_sgd(
        am ~ wt, mtcars,
        steps = 30, control = sgd_control(optimizer = "adam"), seed = 2
      ),
      hits = hitting_times(
        am ~ wt, mtcars,
        steps = 60, control = sgd_control(momentum = 0.5), seed = 2
      ),
      rates = stability_rates(
        sgd_stability("convex", n = c(10, 20), replicates = 50, seed = 2)
      ),
      summary = summary(sgd_stability(steps = 20, replicates = 9, seed = 2)),
      bounds = stability_bounds(
        sgd_stability(am ~ wt, mtcars, record = 9, replicates = 9, seed = 2)
      ),
      table = stability_table(replicates = 50, seed = 2),
      audit = stability_audit(replicates = 100, seed = 2)
    )
  )
  list(calls = calls, objects = saved_objects)
}

saved_objects <- function() {
  list(
    roles = problem_data(mpg ~ poly(wt, 2), mtcars, weights = mtcars$carb),
    sparse = sparse_cars(),
    box = problem_box(3),
    custom_rows = problem_custom(
      in_global(function(w, z) sqrt(1 + sum((w - z)^2))),
      in_global(function(w, z) (w - z) / sqrt(1 + sum((w - z)^2))),
      d = 2, rows = in_global(function(n) matrix(stats::rnorm(2 * n), n)),
      lipschitz = 1, smoothness = 1, convex = TRUE
    ),
    custom_pair = problem_custom(
      in_global(function(w, z) colSums((w - z)^2) / 2),
      in_global(function(w, z) w - z),
      d = 1, pair = in_global(function(n) cbind(c(1, seq_len(n - 1) / n, -1))),
      vectorized = TRUE
    ),
    deep = loss_network(c(3, 2), activation = "relu"),
    adam = sgd_control(2, optimizer = optimizer_adam(0.5), start = c(1, 0))
  )
}

sparse_cars <- function() {
  x <- as.matrix(mtcars[c("vs", "gear", "carb", "wt")])
  problem_matrix(Matrix::Matrix(x * (x != 4), sparse = TRUE), mtcars$am)
}

gross_table <- function() {
  data.frame(x = sin(1:60), y = c(40, cos(2:60)))
}
