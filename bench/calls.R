# A short call for each time that docs/performance.md reports, for
# bench/beside.R, which has read bench/common.R already. Each entry is code that
# builds its data and returns the function to time. A name starts with the part
# of the benchmarks that it stands for. Only exported functions are used, so
# that any release from 0.3.0 on can run them.
# nolint start: object_usage_linter.

simulation <- function(data, ..., steps = 2e5, replicates = 10) {
  stability_call(
    make_problem(data), ...,
    steps = steps, replicates = replicates, must_learn = FALSE
  )
}

public <- function(f, ..., threads = 1) {
  arguments <- list(..., seed = 1, threads = threads)
  function() suppressMessages(suppressWarnings(do.call(f, arguments)))
}

with_kernel <- function(kernel, call) {
  function() rlang::with_options(call(), sgdstability.simd = kernel)
}

# An entry for each of the `cases`, which takes the place of `case` in `code`.
entries <- function(part, cases, code) {
  code <- substitute(code)
  fill <- function(case) do.call(substitute, list(code, list(case = case)))
  stats::setNames(lapply(cases, fill), paste0(part, ": ", names(cases)))
}

logistic <- function(d = 20, rows = 1250) make_data(rows, d, "logistic")
squared <- function(d = 100, rows = 1250) make_data(rows, d, "squared")
softmax <- function(d = 100, rows = 1250) make_classes(rows, d, 10)
with_loss <- function(data, loss) replace(data, "loss", list(loss))
network <- function(d) with_loss(softmax(d), loss_network(64))
spam <- get(utils::data("spam", package = "kernlab"))
pima <- MASS::Pima.tr

fixed_pair <- function(data) {
  make_problem(data, row = 1, replacement = list(x = data$x[2, ], y = 1))
}

centre <- function(d) {
  problem_custom(
    ~ sqrt(1 + sum((w - z)^2)),
    d = d, rows = function(n) matrix(runif(d * n, -1, 1), n),
    lipschitz = 1, smoothness = 1, convex = TRUE
  )
}

formula_adam <- optimizer_custom(
  m ~ 0.9 * m + 0.1 * g, v ~ 0.999 * v + 0.001 * g^2,
  w ~ w - a * m / (1 - 0.9^t) / (sqrt(v / (1 - 0.999^t)) + 1e-8)
)

bassily <- function(d = 400) {
  nu <- 0.1 * seq_len(d) / (d * (d + 1))
  problem_custom(
    ~ ifelse(z == 1, -mean(w), max(0, w - nu)),
    d = d, pair = function(n) c(1, numeric(n)), lipschitz = 1, convex = TRUE
  )
}

options_tried <- alist(
  "weight decay" = list(weight_decay = 0.01),
  reshuffling = list(sampling = "reshuffle"),
  projection = list(radius = 1),
  clipping = list(control = sgd_control(clip = 1)),
  averaging = list(control = sgd_control(average = TRUE)),
  momentum = list(control = sgd_control(1, 0.9)),
  Nesterov = list(control = sgd_control(1, 0.9, optimizer = "nesterov")),
  Adam = list(control = sgd_control(optimizer = "adam"), steps = 4e4),
  "20 recorded steps" = list(steps = 5e4, replicates = 40, record = NULL),
  "two threads" = list(threads = 2)
)
batches <- alist(
  SGD = sgd_control(32), momentum = sgd_control(32, 0.9),
  Adam = sgd_control(32, optimizer = "adam"),
  noise = sgd_control(32, gradient_noise = 0.01)
)
unbounded <- function(data, arguments) {
  do.call(simulation, c(list(data, bounds = "none"), arguments))
}

calls <- c(
  entries("speed", alist(
    "logistic, d = 5" = logistic(5), "logistic, d = 20" = logistic(),
    "logistic, d = 100" = logistic(100), "squared, d = 5" = squared(5),
    "squared, d = 20" = squared(20), "squared, d = 100" = squared()
  ), simulation(case)),
  entries("speed, n = 100,000", alist(
    logistic = logistic(20, 125000), squared = squared(20, 125000)
  ), simulation(case, steps = 1e6, replicates = 2)),
  "speed: a fixed pair" = quote(public(
    sgd_stability, fixed_pair(logistic()),
    steps = 2e5, record = 2e5, replicates = 10
  )),
  entries("costs, logistic", options_tried, unbounded(logistic(), case)),
  entries("costs, squared", options_tried, unbounded(squared(), case)),
  entries(
    "costs, kernel", list(AVX2 = "avx2", portable = "baseline"),
    with_kernel(case, simulation(logistic(), bounds = "none"))
  ),
  entries("batches, logistic", batches, unbounded(logistic(), list(
    control = case, step_size = 0.001, steps = 6250
  ))),
  entries("batches, softmax", batches, unbounded(softmax(), list(
    control = case, step_size = 0.001, steps = 1250, replicates = 2
  ))),
  "batches, softmax: one row" = quote(unbounded(softmax(), list(
    step_size = 0.001, steps = 4e4, replicates = 2
  ))),
  entries("networks", list("100-64-10" = 100, "784-64-10" = 784), simulation(
    network(case),
    control = sgd_control(32, 0.9), step_size = 0.001,
    steps = round(4e4 / case), replicates = 2
  )),
  entries("sparse", alist(
    plain = sgd_control(), momentum = sgd_control(1, 0.9),
    averaging = sgd_control(average = TRUE), both = sgd_control(1, 0.9, TRUE)
  ), simulation(
    make_sparse(2e4, 5e4, 50),
    control = case, step_size = 1e-4, steps = 8e4, replicates = 2
  )),
  "sparse: standardized" = quote(public(
    sgd_stability, with(make_sparse(2e4, 5e4, 50), problem_matrix(x, y)),
    step_size = 1e-6, steps = 8e4, record = 8e4, replicates = 2
  )),
  entries("formulas", alist(
    logistic = simulation(step_size = 0.01, with_loss(logistic(), loss_custom(
      ~ log1p(exp(-y * margin)),
      lipschitz = 1, smoothness = 1 / 4, convex = TRUE
    ))),
    "a loss of the weights" = public(
      sgd_stability, centre(20),
      n = 1600, step_size = 0.01, steps = 1e5, record = 1e5, replicates = 5
    ),
    Adam = simulation(
      logistic(100),
      step_size = 0.001, steps = 2000,
      control = sgd_control(32, optimizer = formula_adam)
    ),
    "Bassily's construction" = public(
      sgd_stability, bassily(),
      n = 25, steps = 400, step_size = 0.1, measures = "divergence"
    )
  ), case),
  entries("fit", alist(
    Pima.tr = list(type ~ ., pima), Boston = list(medv ~ ., MASS::Boston),
    iris = list(Species ~ ., iris), spam = list(type ~ ., spam),
    quine = list(Days ~ ., MASS::quine, loss = "poisson")
  ), do.call(public, c(sgd_fit, case))),
  entries("retrain", alist(
    Pima.tr = public(prediction_stability, sgd_fit(type ~ ., pima, seed = 1)),
    "20,000 new rows" = with(logistic(20, 2e4), public(
      prediction_stability,
      sgd_fit(
        x[1:200, ], y[1:200],
        epochs = 2, step_size = 0.01, weight_decay = 0, seed = 1
      ),
      x
    ))
  ), case),
  entries("beyond", alist(
    "the default call" = public(sgd_stability, type ~ ., pima),
    draws = public(stability_draws, type ~ ., pima),
    "draws, convex" = public(stability_draws, "convex"),
    "worst pair" = public(worst_pair, type ~ ., pima),
    "and its probe" = public(worst_pair, type ~ ., pima, measure = "stability"),
    "worst rows" = public(worst_pair, centre(10), lower = -1, upper = 1)
  ), case),
  entries("influence", alist(
    "squared, d = 10" = squared(10, 5000),
    "logistic, d = 50" = logistic(50, 5000),
    "softmax, 20 by 10" = softmax(20, 1000)
  ), public(row_influence, make_problem(case), method = "linear", threads = 2))
)
# nolint end
