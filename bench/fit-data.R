# The 14 data sets of the fit's benchmarks, and how to score and fit them. Needs
# glmnet, kernlab and mlbench.

load_data <- function(name, package) {
  found <- new.env()
  utils::data(list = name, package = package, envir = found)
  found[[name]]
}

new_case <- function(formula, data, family) {
  list(formula = formula, data = droplevels(na.omit(data)), family = family)
}

pima <- rbind(MASS::Pima.tr, MASS::Pima.te)
spam <- load_data("spam", "kernlab")
cases <- list(
  Pima = new_case(type ~ ., pima, "binomial"),
  birthwt = new_case(
    bwt ~ age + lwt + factor(race) + smoke + ptl + ht + ui + ftv,
    MASS::birthwt, "gaussian"
  ),
  Boston = new_case(medv ~ ., MASS::Boston, "gaussian"),
  quakes = new_case(mag ~ ., quakes, "gaussian"),
  Servo = new_case(Class ~ ., load_data("Servo", "mlbench"), "gaussian"),
  Sonar = new_case(Class ~ ., load_data("Sonar", "mlbench"), "binomial"),
  promotergene = new_case(
    Class ~ ., load_data("promotergene", "kernlab"), "binomial"
  ),
  musk = new_case(Class ~ ., load_data("musk", "kernlab"), "binomial"),
  spam = new_case(type ~ ., spam, "binomial"),
  iris = new_case(Species ~ ., iris, "multinomial"),
  Vehicle = new_case(Class ~ ., load_data("Vehicle", "mlbench"), "multinomial"),
  quine = new_case(Days ~ ., MASS::quine, "poisson"),
  epil = new_case(y ~ lbase * trt + lage + V4, MASS::epil, "poisson"),
  Insurance = new_case(
    Claims ~ District + Group + Age + offset(log(Holders)),
    MASS::Insurance, "poisson"
  )
)

# Each family's loss for each row, from predicted means.
family_losses <- list(
  gaussian = function(mean, y) (mean - y)^2 / 2,
  binomial = function(mean, y) -dbinom(unclass(y) - 1, 1, mean, log = TRUE),
  multinomial = function(mean, y) -log(mean[cbind(seq_along(y), y)]),
  poisson = function(mean, y) poisson()$dev.resids(y, mean, 1) / 2
)

# The default fit, on one thread.
fit_case <- function(case, rows, seed) {
  suppressMessages(suppressWarnings(sgdstability::sgd_fit(
    case$formula, rows,
    loss = if (case$family == "poisson") "poisson", seed = seed, threads = 1
  )))
}

# The `x`, `y` and `offset` of all a case's rows.
case_design <- function(case) {
  frame <- model.frame(case$formula, case$data)
  list(
    x = model.matrix(terms(frame), frame)[, -1], y = model.response(frame),
    offset = model.offset(frame)
  )
}

# cv.glmnet()'s ridge on the rows `train`, as a function of the rows to predict.
fit_glmnet <- function(case, design, train) {
  ridge <- suppressWarnings(glmnet::cv.glmnet(
    design$x[train, ], design$y[train],
    family = case$family, offset = design$offset[train], alpha = 0
  ))
  function(rows) {
    drop(predict(
      ridge, design$x[rows, ],
      s = "lambda.min", type = "response", newoffset = design$offset[rows]
    ))
  }
}

geometric_mean <- function(x) exp(mean(log(x)))
