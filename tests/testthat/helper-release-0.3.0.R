# Calls and objects that release 0.3.0 documents. It saved their values in
# fixtures/release-0.3.0.rds, by tools/save-release.R, so the list is closed.
release_0_3_0 <- function() {
  small <- function(.fn, ...) {
    rlang::call2(.fn, !!!rlang::exprs(...), replicates = 12, seed = 3)
  }
  study <- function(...) small("sgd_stability", ..., steps = 120, record = 7)
  fit <- function(...) {
    small("sgd_fit", ..., epochs = 30, step_size = 0.02, weight_decay = 0.01)
  }
  retrain <- function(...) {
    rlang::call2(
      "prediction_stability", !!!rlang::exprs(...),
      replicates = 40, seed = 5
    )
  }
  binary <- fit(am ~ wt + hp, mtcars)
  numeric <- fit(mpg ~ wt + hp, mtcars)
  grid <- study("convex", n = c(10, 20))
  calls <- rlang::list2(
    grid = grid,
    summary = call("summary", grid),
    best = call("best_setting", study(am ~ wt, mtcars, step_size = 1:2 / 10)),
    rates = call("stability_rates", grid),
    bounds = call("stability_bounds", grid),
    noise = study(
      am ~ wt, mtcars,
      control = sgd_control(8, clip = 1, gradient_noise = 0.5),
      measures = c("error_gap", "squared_divergence")
    ),
    formula_loss = study(mpg ~ wt, mtcars, loss = formula_objects()$log_cosh),
    formula_problem = study(formula_objects()$centre, n = 10),
    optimizers = study(
      am ~ wt, mtcars,
      step_size = 0.01,
      control = sgd_control(optimizer = list("sgd", formula_objects()$signum))
    ),
    by_position = study(as.matrix(mtcars[5:6]), mtcars$am),
    of_fit = small("sgd_stability", !!numeric),
    fit_binary = binary,
    fit_numeric = numeric,
    fit_searched = small("sgd_fit", am ~ wt + hp, mtcars),
    fit_matrix = fit(as.matrix(mtcars[5:6]), mtcars$am),
    fit_table = fit(cbind(ncases, ncontrols) ~ agegp, esoph),
    fit_counts =
      fit(am ~ wt, mtcars, counts = carb), # nolint: object_usage_linter.
    fit_formula = fit(drat ~ wt, mtcars, loss = formula_objects()$log_cosh),
    fit_summary = call("summary", binary),
    predictions = retrain(!!binary),
    predictions_new = retrain(!!numeric, mtcars[1:3, ], threshold = 20),
    predictions_classes = retrain(!!fit(Species ~ ., iris), iris[1:3 * 50, ]),
    predictions_summary = call("summary", retrain(!!binary)),
    influence_target = small("row_influence", !!numeric, target = "wt"),
    draws = small("stability_draws", am ~ wt + hp, mtcars, steps = 60),
    draws_grid = small("stability_draws", "nonconvex", n = c(10, 20)),
    replay = quote(
      coupled_sgd(am ~ wt, mtcars, steps = 30, replicate = 2, seed = 3)
    ),
    worst = small("worst_pair", am ~ wt + hp, mtcars, steps = 60),
    worst_rows = small(
      "worst_pair", formula_objects()$centre,
      lower = -1, upper = 1, n = 10, steps = 20, step_size = 0.1
    ),
    hits = small("hitting_times", "nonconvex", n = 10, by = c(1, 9)),
    table = quote(stability_table(replicates = 50, seed = 2)),
    table_summary = quote(summary(stability_table(replicates = 50, seed = 2))),
    audit = quote(stability_audit(replicates = 100, seed = 2))
  )
  list(calls = calls, objects = formula_objects)
}

formula_objects <- function() {
  # Made in the global environment, so that no frame is saved with a formula.
  evalq(envir = globalenv(), list(
    log_cosh = loss_custom(
      ~ log(cosh(margin - y)),
      lipschitz = 1, smoothness = 1, convex = TRUE
    ),
    centre = problem_custom(
      ~ sqrt(1 + sum((w - z)^2)),
      d = 2, rows = function(n) matrix(stats::rnorm(2 * n), n),
      lipschitz = 1, smoothness = 1, convex = TRUE
    ),
    counts = problem_data(am ~ wt, mtcars, counts = mtcars$carb),
    signum = optimizer_custom(m ~ 0.9 * m + g, w ~ w - a * sign(m)),
    sam = sgd_control(optimizer = optimizer_custom(
      w ~ w - a * gradient(w + 0.05 * g / sqrt(sum(g^2))),
      name = "SAM"
    )),
    noise = sgd_control(8, clip = 1, gradient_noise = 0.5)
  ))
}
