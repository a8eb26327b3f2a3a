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
