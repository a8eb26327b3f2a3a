# Calls that release 0.1.0 documents. It saved their values in
# fixtures/release-0.1.0.rds, by tools/save-release.R, so the list is closed.
release_calls <- function() {
  small <- function(...) {
    rlang::call2(
      "sgd_stability", !!!rlang::exprs(...),
      steps = 120, record = 7, replicates = 12, seed = 3
    )
  }
  c(
    list(
      convex = small(problem_convex(), n = 10),
      strongly_convex = small(problem_strongly_convex(), n = 10),
      nonconvex = small(problem_nonconvex(), n = c(10, 20)),
      exponential = small(problem_exponential(0.05)),
      linear = small(problem_linear(2), n = 10, twins = 40),
      worst_case = small(problem_worst_case(), sampling = "permutation"),
      quadratic = small(problem_quadratic(
        diag(c(0.5, 1)), cbind(c(1, 0, 0), c(0, 1, -1)), rep(1, 3), 1, c(-1, 0)
      )),
      gaussian = small(problem_gaussian(4), n = 30),
      gaussian_classes = small(problem_gaussian(4, loss = "logistic"), n = 30),
      matrix = small(problem_matrix(as.matrix(iris[2:4]), iris[[1]])),
      pair = small(
        problem_data(mpg ~ wt, mtcars, row = 5, replacement = mtcars[9, ])
      ),
      squared = small(mpg ~ wt + hp, mtcars),
      huber = small(mpg ~ wt + hp, mtcars, loss = loss_huber(2)),
      logistic = small(am ~ wt + hp, mtcars),
      hinge = small(am ~ wt + hp, mtcars, loss = "hinge"),
      sigmoid = small(am ~ wt + hp, mtcars, loss = "sigmoid"),
      softmax = small(Species ~ ., iris),
      network = small(Species ~ ., iris, loss = loss_network(3)),
      network_numeric = small(drat ~ wt, mtcars, loss = loss_network(3)),
      custom = small(mpg ~ wt, mtcars, loss = release_objects()$custom),
      named_measures = small(
        Species ~ ., iris,
        measures = c("prediction_change", "seed_divergence")
      ),
      grid = small(
        am ~ wt + hp, mtcars,
        sampling = c("uniform", "reshuffle", "permutation"),
        weight_decay = c(0, 0.1),
        step_size = list(
          0.1, schedule_inverse(1), schedule_inverse_sqrt(0.5), \(t) 1 / (t + 3)
        )
      ),
      radius = small(am ~ wt + hp, mtcars, radius = 0.5),
      batch = small(am ~ wt, mtcars, control = sgd_control(batch_size = 4)),
      momentum = small(am ~ wt, mtcars, control = sgd_control(momentum = 0.8)),
      average = small(am ~ wt, mtcars, control = sgd_control(average = TRUE)),
      clip = small(mpg ~ wt, mtcars, control = sgd_control(clip = 2)),
      every_control = small(
        Species ~ ., iris,
        sampling = "reshuffle", weight_decay = 0.1, radius = 1,
        control = sgd_control(7, 0.5, TRUE, 0.8)
      )
    ),
    alist(
      default_data = sgd_stability(mpg ~ ., mtcars, seed = 1),
      default_pima = sgd_stability(type ~ ., MASS::Pima.tr, seed = 1),
      default_boston = sgd_stability(
        medv ~ ., MASS::Boston,
        record = 100, replicates = 20, seed = 1
      ),
      precision = sgd_stability(steps = 50, precision = 0.05, seed = 1),
      influence = row_influence(mpg ~ wt + hp, mtcars, seed = 1),
      influence_some = row_influence(Species ~ ., iris, rows = 1:5, seed = 1),
      coupled = coupled_sgd(am ~ wt, mtcars, steps = 30, seed = 2),
      coupled_network = coupled_sgd(
        Species ~ ., iris,
        loss = loss_network(2), steps = 10, seed = 2
      ),
      datasets = twin_datasets("gaussian", n = 3, seed = 2),
      hits = hitting_times("nonconvex", n = 10, by = c(1, 9), seed = 2),
      bounds = stability_bounds("worst_case", steps = 200, record = 200),
      rayleigh = rayleigh_quotient(mpg ~ ., mtcars),
      rayleigh_gaussian = rayleigh_gaussian(22, 11, replicates = 50, seed = 2),
      table = stability_table(replicates = 50, seed = 2),
      audit = stability_audit(replicates = 100, seed = 2)
    )
  )
}

# Things that a user may have saved.
release_objects <- function() {
  list(
    data = problem_data(mpg ~ wt + hp, mtcars),
    classes = problem_data(Species ~ ., iris, loss = loss_network(2)),
    pair = problem_data(am ~ wt, mtcars, row = 5, replacement = mtcars[9, ]),
    logistic = problem_matrix(as.matrix(mtcars[5:6]), mtcars$am),
    gaussian = problem_gaussian(3),
    convex = problem_convex(),
    worst_case = problem_worst_case(),
    quadratic = problem_quadratic(diag(2), diag(2), 1:2, 1, c(-1, 0)),
    huber = loss_huber(2),
    network = loss_network(3),
    custom = loss_custom(
      in_global(function(m, y) log(cosh(m - y))),
      in_global(function(m, y) tanh(m - y)),
      lipschitz = 1, smoothness = 1, convex = TRUE
    ),
    control = sgd_control(2, 0.5, TRUE, 3),
    schedule = schedule_inverse(0.1)
  )
}
