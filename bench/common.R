# Shared by the benchmarks, each of which reads it into an environment.

# Each function's shortest time in ten. They take turns, so that a slow spell of
# the machine does not fall on one of them alone.
best_seconds <- function(functions) {
  times <- replicate(10, vapply(functions, function(f) {
    system.time(f())[["elapsed"]]
  }, 1))
  apply(rbind(times), 1, min)
}

# Standard normal columns with no intercept, labelled by a noisy linear model.
make_data <- function(rows, d, loss) {
  set.seed(1)
  x <- rnorm(rows * d)
  dim(x) <- c(rows, d)
  y <- drop(x %*% rep(1 / sqrt(d), d)) + rnorm(rows)
  list(x = x, y = if (loss == "logistic") sign(y) else y, loss = loss)
}

# The same columns, with the class of the largest noisy linear score.
make_classes <- function(rows, d, classes) {
  x <- make_data(rows, d, "squared")$x
  scores <- x %*% matrix(rnorm(d * classes, sd = 1 / sqrt(d)), d)
  y <- max.col(scores + rnorm(length(scores)))
  list(x = x, y = factor(y), loss = "softmax")
}

make_problem <- function(data, ...) {
  sgdstability::problem_matrix(
    data$x, data$y,
    loss = data$loss, intercept = FALSE, standardize = FALSE, ...
  )
}

# A function that makes the public call, recording the last step alone.
stability_call <- function(problem, ..., steps = 2e5, record = steps,
                           replicates = 20, threads = 1) {
  arguments <- list(
    problem, ...,
    steps = steps, record = record, replicates = replicates,
    threads = threads, seed = 1
  )
  function() {
    suppressWarnings(
      do.call(sgdstability::sgd_stability, arguments),
      classes = "sgdstability_warning_few_twins"
    )
  }
}

show_table <- function(title, table) {
  is_number <- vapply(table, is.numeric, NA)
  table[is_number] <- lapply(table[is_number], function(column) {
    digits <- ifelse(column == round(column), 15, 3)
    trimws(prettyNum(signif(column, digits), big.mark = ",", scientific = 9))
  })
  rows <- c(
    paste(names(table), collapse = " | "),
    paste(rep("---", ncol(table)), collapse = " | "),
    do.call(paste, c(table, sep = " | "))
  )
  writeLines(c("", paste("##", title), "", paste("|", rows, "|")))
}
