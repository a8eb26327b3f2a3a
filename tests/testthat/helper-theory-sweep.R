pick <- function(...) {
  choices <- list(...)
  choices[[sample.int(length(choices), 1)]]
}

log_uniform <- function(low, high) {
  exp(stats::runif(1, log(low), log(high)))
}

random_problem <- function() {
  scale <- function() log_uniform(0.2, 3)
  loss <- pick(
    "squared", "squared", "logistic", "logistic", "sigmoid", "sigmoid",
    "softmax", "hinge", loss_huber(scale())
  )
  # Rows of equal length keep the bounds as tight as data allows.
  x <- matrix(sample(c(-1, 1), 120, replace = TRUE) * scale(), 40)
  x <- x[, seq_len(pick(1, 3)), drop = FALSE]
  y <- rep_len(if (identical(loss, "softmax")) letters[1:3] else c(-1, 1), 40)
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
    problem_matrix(x, y, loss = loss, standardize = FALSE, intercept = FALSE)
  )
  eval(sample(makers, 1, prob = c(rep(1, 8), 3, 4))[[1]])
}

# Arguments for sgd_stability(). Each departure from the paper's SGD is rare, so
# that the named theorems often apply.
random_arguments <- function() {
  sometimes <- function(rare, usual) if (stats::runif(1) < 0.15) rare else usual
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
    control = sgd_control(
      batch_size = sometimes(pick(2, 3), 1),
      momentum = sometimes(pick(0, 0.5), 0),
      average = sometimes(TRUE, FALSE),
      clip = sometimes(log_uniform(0.05, 3), Inf)
    )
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
