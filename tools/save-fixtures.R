# Usage: Rscript tools/save-fixtures.R
#
# Saves a small object of every class that the installed release can return, as
# tests/testthat/fixtures/saved-VERSION.rds. Later releases test that they open
# them whole. Run it once, with the release itself installed.
library(sgdstability)

version <- format(packageVersion("sgdstability"))
file <- sprintf("tests/testthat/fixtures/saved-%s.rds", version)
stopifnot("This release has its fixtures already." = !file.exists(file))
options(sgdstability.threads = 1)

study <- function(..., seed = 1) {
  sgd_stability(
    ..., steps = 60, record = c(5, 20), replicates = 30, seed = seed
  )
}
fit <- function(...) {
  sgd_fit(
    ...,
    epochs = 20, step_size = 0.02, weight_decay = 0.01, replicates = 5, seed = 1
  )
}

sparse <- Matrix::Matrix(as.matrix(mtcars[c("vs", "am", "wt")]), sparse = TRUE)
doses <- data.frame(dose = 1:4, ill = c(1, 2, 4, 7), well = c(8, 7, 5, 2))
rule <- optimizer_custom(m ~ 0.5 * m + g, w ~ w - a * m)
rows_problem <- problem_custom(
  ~ sqrt(1 + sum((w - z)^2)),
  d = 2, rows = function(n) matrix(stats::runif(2 * n, -1, 1), n),
  lipschitz = 1, smoothness = 1, convex = TRUE
)

# What sgd_stability() takes as an argument.
inputs <- list(
  construction = problem_nonconvex(),
  gaussian = problem_gaussian(d = 3),
  data = problem_data(mpg ~ poly(wt, 2) + factor(cyl), mtcars, weights = carb),
  counts = problem_data(am ~ wt, mtcars, counts = carb),
  matrix = problem_matrix(sparse, mtcars$mpg),
  custom = rows_problem,
  worst_of_table = worst_pair(
    am ~ wt, mtcars,
    steps = 30, replicates = 10, seed = 1
  ),
  worst_of_box = worst_pair(
    rows_problem,
    lower = -1, upper = 1, n = 6, steps = 12, step_size = 0.1,
    measure = "stability", replicates = 10, seed = 1
  ),
  huber = loss_huber(2),
  network = loss_network(3),
  formula_loss = loss_custom(~ log(cosh(margin - y))),
  function_loss = loss_custom(\(m, y) (m - y)^2 / 2, \(m, y) m - y),
  noisy = sgd_control(4, 0.5, clip = 2, gradient_noise = 0.1),
  custom_control = sgd_control(optimizer = rule),
  adam = optimizer_adam(0.5),
  rule = rule,
  schedule = schedule_inverse(0.1)
)

fits <- list(
  searched = sgd_fit(am ~ wt + hp, mtcars, replicates = 5, seed = 1),
  numbers = fit(mpg ~ scale(wt) + factor(cyl), mtcars, weights = carb),
  classes = fit(Species ~ ., iris),
  tallies = fit(cbind(ill, well) ~ dose, doses),
  offset = fit(carb ~ wt + offset(log(gear)), mtcars, loss = "poisson"),
  groups = fit(weight ~ Time, ChickWeight[1:60, ], group = Chick),
  sparse = fit(sparse, mtcars$mpg),
  network = fit(am ~ wt, mtcars, loss = inputs$network),
  formula_loss = fit(mpg ~ wt, mtcars, loss = inputs$formula_loss),
  custom_control = fit(am ~ wt, mtcars, control = inputs$custom_control)
)
# The rows that each fit can predict.
new_rows <- list(
  searched = mtcars, numbers = mtcars, classes = iris, tallies = doses,
  offset = mtcars, groups = ChickWeight[1:60, ], sparse = sparse,
  network = mtcars, formula_loss = mtcars, custom_control = mtcars
)

sizes <- study("convex", n = c(10, 20))
cars <- study(mpg ~ wt, mtcars)
draws <- function(n) {
  stability_draws(
    "convex",
    n = n, steps = 30, record = 10, replicates = 5, twins = 4, seed = 1
  )
}
table_1 <- stability_table(replicates = 20, seed = 1)
results <- list(
  sizes = sizes,
  cars = cars,
  blown = study(mpg ~ wt + hp, mtcars, step_size = c(0.01, 3)),
  # One label and setting, on another seed and on other data.
  bound = rbind(
    cars, study(mpg ~ wt, mtcars, seed = 2),
    study(mpg ~ wt, transform(mtcars, mpg = 9 * mpg)), sizes
  ),
  filtered = subset(sizes, n == 20 & step > 5),
  summary = summary(sizes),
  bounds = stability_bounds(sizes),
  rates = stability_rates(sizes),
  draws = draws(c(5, 10)),
  bound_draws = rbind(draws(5), draws(10)),
  hits = hitting_times("convex", n = 10, by = c(2, 5), steps = 20, seed = 1),
  influence = row_influence(
    mpg ~ wt, mtcars[1:22, ],
    test = mtcars[23:32, ], seed = 1
  ),
  target = row_influence(fits$tallies, target = "dose"),
  predictions = prediction_stability(fits$searched, replicates = 20),
  table = table_1,
  table_summary = summary(table_1),
  audit = stability_audit(replicates = 100, seed = 1)
)

saveRDS(compress = "xz", file = file, list(
  inputs = inputs, fits = fits, new_rows = new_rows, results = results,
  others = list(
    coupled = coupled_sgd(am ~ wt, mtcars, steps = 30, seed = 1),
    fit_summary = summary(fits$searched)
  ),
  # What the release itself made of them.
  answers = list(
    predictions = Map(predict, fits, new_rows),
    coefficients = lapply(fits, coef),
    bounds = lapply(results[c("sizes", "bound", "filtered")], function(x) {
      proved <- subset(stability_bounds(x), status == "proved" & applies)
      data.frame(proved)[c("n", "step", "measure", "bound", "value")]
    }),
    prediction_summary = summary(results$predictions)
  )
))
