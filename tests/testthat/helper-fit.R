# A fit of one candidate, on two splits: for what does not hang on the search.
quick_fit <- function(problem, ..., epochs = 20, step_size = 0.01,
                      weight_decay = 0, replicates = 2, seed = 1) {
  sgd_fit(
    problem, ...,
    epochs = epochs, step_size = step_size, weight_decay = weight_decay,
    replicates = replicates, seed = seed, threads = 1
  )
}

# Rows with a number, a factor, a weight, an exposure and four responses.
fit_frame <- function(rows = 80) {
  withr::local_seed(1)
  frame <- data.frame(
    size = stats::rnorm(rows, 50, 10),
    kind = factor(rep_len(c("a", "b", "c"), rows)),
    weight = rep_len(1:4, rows), exposure = stats::runif(rows, 1, 3)
  )
  margin <- (frame$size - 50) / 8 + (frame$kind == "b") / 2
  frame$amount <- 1000 + margin + frame$exposure + stats::rnorm(rows)
  frame$sick <- factor(ifelse(margin > stats::rlogis(rows), "yes", "no"))
  frame$count <- stats::rpois(rows, frame$exposure * exp(margin))
  frame$grade <- cut(margin + stats::rnorm(rows), 3, c("low", "mid", "top"))
  frame
}

printed_fit <- function(fit, ...) {
  gsub(
    "\\s+", " ", paste(utils::capture.output(print(fit, ...)), collapse = " ")
  )
}

# A small problem with a random loss, and some of weights, groups, an offset,
# sparse rows and correlated or skewed columns.
random_fit_problem <- function(seed) {
  withr::local_seed(seed)
  losses <- c("squared", "logistic", "poisson", "softmax", "huber")
  loss <- losses[[seed %% 5 + 1]]
  n <- sample(c(40, 120), 1)
  x <- matrix(stats::rnorm(n * 3), n) + sample(c(0, 1, 30), 1) * stats::rnorm(n)
  if (stats::runif(1) < 0.3) {
    x[, 3] <- exp(x[, 3] / stats::sd(x[, 3]))
  }
  margin <- drop(scale(x) %*% c(1, -0.5, 0.3))
  rows <- data.frame(x, exposure = stats::runif(n), w = stats::runif(n, 0.5, 2))
  rows$y <- switch(loss,
    logistic = margin > stats::rlogis(n),
    poisson = stats::rpois(n, exp(margin / 2)),
    softmax = factor(rank(margin + stats::rnorm(n)) %/% (n / 3 + 0.1)),
    margin + stats::rnorm(n)
  )
  weights <- if (stats::runif(1) < 0.4) rows$w
  group <- if (stats::runif(1) < 0.3) sample(n / 2, n, replace = TRUE)
  is_sparse <- stats::runif(1) < 0.25 && rlang::is_installed("Matrix")
  suppressMessages(if (is_sparse) {
    sparse <- Matrix::Matrix(x * (stats::runif(3 * n) < 0.6), sparse = TRUE)
    problem_matrix(
      sparse, rows$y, loss = loss, weights = weights, group = group
    )
  } else {
    formula <- y ~ X1 + X2 + X3
    if (loss != "softmax" && stats::runif(1) < 0.3) {
      formula <- y ~ X1 + X2 + X3 + offset(exposure)
    }
    problem_data(formula, rows, loss = loss, weights = weights, group = group)
  })
}

# The penalised loss of a fit's table in plain R, with its derivatives. `shares`
# are what each row counts for, and `decays` has one for each weight.
plain_ridge <- function(problem, baseline, decays,
                        shares = row_shares(problem$source)) {
  table <- problem$source
  x <- t(as.matrix(table$x) - (table$shift %||% 0))
  y <- table$y
  count <- problem$loss$outputs
  outputs <- function(w) {
    x %*% matrix(w, ncol(x)) + rep(baseline, each = nrow(x)) + (
      table$offset %||% 0
    )
  }
  slopes <- switch(problem$loss$head,
    squared = function(m) m - y,
    huber = function(m) pmin(pmax(m - y, -1), 1),
    logistic = function(m) stats::plogis(m) - (y > 0),
    poisson = function(m) exp(m) - y,
    softmax = function(m) proportions(exp(m), 1) - outer(y + 1, 1:count, `==`)
  )
  gradient <- function(w) {
    c(crossprod(x, shares * slopes(outputs(w)))) + decays * w
  }
  hessian <- function(w) {
    apply(1e-6 * diag(length(w)), 2, function(nudge) {
      (gradient(w + nudge) - gradient(w - nudge)) / 2e-6
    })
  }
  list(
    outputs = outputs, slopes = slopes, gradient = gradient, hessian = hessian
  )
}

# The weights after some steps of Newton's method on a plain_ridge().
plain_newton <- function(ridge, w, steps = 20) {
  for (step in seq_len(steps)) {
    w <- w - solve(ridge$hessian(w) + 1e-9 * diag(length(w)), ridge$gradient(w))
  }
  w
}
