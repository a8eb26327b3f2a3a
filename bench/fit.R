# The default sgd_fit() against cv.glmnet()'s ridge, on rows that neither saw.
# Needs glmnet, kernlab and mlbench. `SPLITS` sets the number of splits.
common <- new.env()
sys.source("bench/common.R", common)

splits <- as.integer(Sys.getenv("SPLITS", 10))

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

ridge_means <- function(case, frame, train) {
  x <- model.matrix(terms(frame), frame)[, -1]
  offset <- model.offset(frame)
  ridge <- glmnet::cv.glmnet(
    x[train, ], model.response(frame)[train],
    family = case$family, offset = offset[train], alpha = 0
  )
  drop(predict(
    ridge, x[-train, ],
    s = "lambda.min", type = "response", newoffset = offset[-train]
  ))
}

# Both methods train on the same 70% of the rows, and are scored on the rest.
compare_on_split <- function(case, split) {
  set.seed(split)
  train <- sample(nrow(case$data), 0.7 * nrow(case$data))
  fit <- suppressMessages(suppressWarnings(sgd_fit(
    case$formula, case$data[train, ],
    loss = if (case$family == "poisson") "poisson", seed = split
  )))
  frame <- model.frame(case$formula, case$data)
  score <- function(means) {
    mean(family_losses[[case$family]](means, model.response(frame)[-train]))
  }
  c(
    sgd = score(predict(fit, case$data[-train, ], "response")),
    ridge = score(ridge_means(case, frame, train)),
    converged = fit$converged, weights = length(coef(fit))
  )
}

compare <- function(name) {
  case <- cases[[name]]
  scores <- vapply(seq_len(splits), compare_on_split, numeric(4), case = case)
  means <- rowMeans(scores)
  ratio <- means[["sgd"]] / means[["ridge"]]
  residuals <- scores["sgd", ] - ratio * scores["ridge", ]
  data.frame(
    data = name, family = case$family, rows = nrow(case$data),
    weights = means[["weights"]], sgd_fit = means[["sgd"]],
    ridge = means[["ridge"]], ratio = ratio,
    std_error = signif(sd(residuals) / sqrt(splits) / means[["ridge"]], 1),
    converged = paste(sum(scores["converged", ]), "of", splits)
  )
}

seconds <- function(data, threads) {
  times <- replicate(3, system.time(
    sgd_fit(type ~ ., data, seed = 1, threads = threads)
  )[["elapsed"]])
  min(times)
}

timed <- list(Pima.tr = MASS::Pima.tr, spam = spam)
common$show_table("Seconds for a default fit", data.frame(
  data = names(timed),
  "1 thread" = vapply(timed, seconds, 1, threads = 1),
  "2 threads" = vapply(timed, seconds, 1, threads = 2),
  check.names = FALSE
))

common$show_table(
  "Loss on unseen rows: the default fit, and ridge at lambda.min",
  do.call(rbind, lapply(names(cases), compare))
)
