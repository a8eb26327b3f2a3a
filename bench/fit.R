# The default sgd_fit() against cv.glmnet()'s ridge, on rows that neither saw:
# its loss and its time. `SPLITS` sets the number of splits.
common <- new.env()
sys.source("bench/common.R", common)
data <- new.env()
sys.source("bench/fit-data.R", data)

splits <- as.integer(Sys.getenv("SPLITS", 5))

timed <- function(expr) {
  seconds <- system.time(value <- expr)[["elapsed"]]
  list(value = value, seconds = seconds)
}

# Both methods train on the same 70% of the rows, and are scored on the rest.
compare_on_split <- function(case, split) {
  set.seed(split)
  train <- sample(nrow(case$data), 0.7 * nrow(case$data))
  design <- data$case_design(case)
  rows <- case$data[train, ]
  ours <- timed(data$fit_case(case, rows, split))
  ridge <- timed(data$fit_glmnet(case, design, train))
  score <- function(means) {
    mean(
      data$family_losses[[case$family]](means, design$y[-train]), na.rm = TRUE
    )
  }
  c(
    sgd = score(
      suppressMessages(predict(ours$value, case$data[-train, ], "response"))
    ),
    ridge = score(ridge$value(-train)), converged = ours$value$converged,
    weights = length(coef(ours$value)), seconds = ours$seconds,
    ridge_seconds = ridge$seconds
  )
}

compare <- function(name) {
  case <- data$cases[[name]]
  scores <- vapply(seq_len(splits), compare_on_split, numeric(6), case = case)
  means <- rowMeans(scores)
  ratio <- means[["sgd"]] / means[["ridge"]]
  residuals <- scores["sgd", ] - ratio * scores["ridge", ]
  seconds <- apply(scores[c("seconds", "ridge_seconds"), ], 1, median)
  data.frame(
    data = name, family = case$family, rows = nrow(case$data),
    weights = means[["weights"]], sgd_fit = means[["sgd"]],
    ridge = means[["ridge"]], ratio = ratio,
    std_error = signif(sd(residuals) / sqrt(splits) / means[["ridge"]], 1),
    converged = paste(sum(scores["converged", ]), "of", splits),
    t(seconds), time_ratio = seconds[[1]] / seconds[[2]]
  )
}

invisible(compare_on_split(data$cases$Pima, 1)) # loads both packages
compared <- do.call(rbind, lapply(names(data$cases), compare))
common$show_table(
  sprintf(
    "The default fit and ridge at lambda.min: geometric mean time ratio %.2f",
    data$geometric_mean(compared$time_ratio)
  ),
  compared
)

sizes <- c(1e4, 1e5, 1e6)
seconds <- common$best_seconds(rounds = 2, lapply(sizes, function(rows) {
  table <- common$make_data(rows, 20, "logistic")
  function() sgd_fit(table$x, table$y, seed = 1, threads = 1)
}))
common$show_table(
  "Rows of 20 columns (target: a growth of at most 12)",
  data.frame(rows = sizes, seconds, growth = seconds / c(NA, seconds[-3]))
)
