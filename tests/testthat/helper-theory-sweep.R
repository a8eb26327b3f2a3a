pick <- function(...) {
  choices <- list(...)
  choices[[sample.int(length(choices), 1)]]
}

log_uniform <- function(low, high) {
  exp(stats::runif(1, log(low), log(high)))
}

sometimes <- function(rare, usual = NULL, chance = 0.15) {
  if (stats::runif(1) < chance) rare else usual
}

random_problem <- function() {
  scale <- function() log_uniform(0.2, 3)
  loss <- pick(
    "squared", "squared", "logistic", "logistic", "sigmoid", "sigmoid",
    "softmax", "hinge", loss_huber(scale())
  )
  form <- matrix(stats::rnorm(9), 3)
  makers <- alist(
    problem_convex(), problem_linear(scale()), problem_exponential(scale() / 9),
    problem_strongly_convex(1, 1 + scale()), problem_nonconvex(scale() / 9),
    problem_worst_case(scale(), scale(), scale()),
    problem_cosine(scale(), scale()),
    problem_quadratic(
      pick(crossprod(form), form + t(form)), matrix(stats::rnorm(15), 5),
      stats::rnorm(5), 2, stats::rnorm(3)
    ),
    problem_gaussian(pick(1, 4, 12), loss = loss, scales = scale()),
    random_table(sometimes("poisson", loss), scale())
  )
  eval(sample(makers, 1, prob = c(rep(1, 8), 3, 8))[[1]])
}

# Rows of equal length keep the bounds as tight as data allows. A fixed pair
# flips the response of the heaviest row.
random_table <- function(loss, scale) {
  name <- if (is.character(loss)) loss else loss$name
  responses <- switch(name,
    softmax = letters[1:3],
    poisson = c(0, 3, 1),
    c(-1, 1)
  )
  signs <- function() sample(c(-1, 1), 64, replace = TRUE) * scale
  data <- data.frame(
    y = rep_len(responses, 64), a = signs(), b = signs(), shift = signs()
  )
  terms <- c(
    pick("0", "1"), "a", pick("b", NULL),
    if (name != "softmax") sometimes("offset(shift)", chance = 0.3)
  )
  weights <- sometimes(I(c(4, rep_len(1:2, 63))), chance = 0.3)
  group <- sometimes(c(1:32, rep(17:32, 2)), chance = 0.3)
  row <- sometimes(1, chance = 0.3)
  twin <- replace(data[1, ], "y", responses[[2]])
  suppressWarnings(suppressMessages(problem_data(
    stats::reformulate(terms, "y"), data,
    loss = loss, standardize = FALSE, weights = !!weights, group = !!group,
    row = row, replacement = if (!is.null(row)) twin
  )))
}

random_control <- function(problem) {
  momentum <- sometimes(pick(0.5, 0.9), 0)
  # Adam refuses a quadratic that the engine has rotated.
  optimizer <- if (momentum > 0) {
    pick("sgd", "nesterov")
  } else {
    sometimes("adam", "sgd", chance = 0.04 * is.null(problem$given))
  }
  weights <- stats::rnorm(length(weight_names(problem)), sd = pick(0.1, 2))
  start <- sometimes(weights, "zero")
  if (is.null(baseline_lack(problem))) {
    start <- sometimes("baseline", start, chance = 0.4)
  }
  sgd_control(
    batch_size = sometimes(pick(2, 3, Inf), 1, chance = 0.2),
    momentum = momentum,
    average = sometimes(TRUE, FALSE),
    clip = sometimes(log_uniform(0.05, 3), Inf),
    optimizer = optimizer, start = start
  )
}

# Arguments for sgd_stability(). Each departure from the paper's SGD is rare, so
# that the named theorems often apply.
random_arguments <- function() {
  problem <- random_problem()
  beta <- problem$constants$smoothness
  size <- log_uniform(0.02, 2.5) / if (is.finite(beta) && beta > 0) beta else 1
  list(
    problem,
    n = if (problem$source$kind != "pair") pick(3, 8, 30),
    steps = pick(5, 40, 150),
    step_size = pick(
      NULL, NULL, size, schedule_inverse(size), schedule_inverse(size),
      schedule_inverse_sqrt(size), function(t) size / (t + 2),
      function(t) size * (t %% 3) / 2
    ),
    sampling = pick("uniform", "uniform", "reshuffle", "permutation"),
    weight_decay = sometimes(log_uniform(0.001, 2.5) / size, 0),
    radius = pick(log_uniform(0.05, 5), Inf, Inf),
    control = random_control(problem)
  )
}

# Theorems 3 and 4 need too much at once for random_arguments() to meet them.
narrow_arguments <- function() {
  pick(
    list(
      problem_gaussian(pick(1, 2), loss = pick("squared", "logistic")),
      n = pick(8, 30), steps = 150, radius = log_uniform(0.2, 2),
      weight_decay = log_uniform(0.5, 2), step_size = log_uniform(1e-4, 1e-2)
    ),
    list(problem_nonconvex(log_uniform(0.01, 0.09)), n = pick(3, 30))
  )
}

# Some runs blow up or have few hits, and warn: their bounds must hold too.
sweep_results <- function(seeds, replicates = 50) {
  lapply(seeds, function(seed) {
    withr::local_seed(seed)
    draw <- if (seed %% 25 == 0) narrow_arguments else random_arguments
    arguments <- c(draw(), replicates = replicates, seed = seed)
    suppressMessages(suppressWarnings(
      do.call(sgd_stability, arguments),
      classes = "sgdstability_warning"
    ))
  })
}
