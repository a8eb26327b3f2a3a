# The linear method of row_influence(): its agreement with twins, its speed, and
# how well it finds flipped labels.
common <- new.env()
sys.source("bench/common.R", common)

# SCALE=0.1 gives a quick trial of this file.
scale <- as.numeric(Sys.getenv("SCALE", 1))
package_data <- function(name, package) {
  get(utils::data(list = name, package = package, envir = environment()))
}
set.seed(1)
shuffled <- function(rows, count = nrow(rows)) {
  rows[sample(nrow(rows), min(nrow(rows), max(600, scale * count))), ]
}
spam <- shuffled(package_data("spam", "kernlab"))

problems <- list(
  spam = problem_data(type ~ ., spam),
  diamonds = problem_data(price ~ ., shuffled(ggplot2::diamonds, 3000)),
  Boston = problem_data(medv ~ ., MASS::Boston),
  Sonar = problem_data(Class ~ ., package_data("Sonar", "mlbench")),
  Vehicle = problem_data(Class ~ ., package_data("Vehicle", "mlbench")),
  quakes = problem_data(stations ~ ., quakes, loss = "poisson"),
  Cars93 = problem_data(Price ~ Manufacturer + Weight, MASS::Cars93),
  softmax = common$make_problem(common$make_classes(2000 * scale, 100, 10)),
  sparse = common$make_problem(common$make_sparse(3000 * scale, 500, 10))
)
agreement <- function(problem) {
  twins <- row_influence(problem, method = "twins", seed = 1)
  linear <- row_influence(problem, method = "linear", seed = 1)
  top <- function(x) x[order(x$rank)[1:20], c("row", "divergence")]
  data.frame(
    rows = nrow(twins), confirmed = sum(linear$confirmed),
    spearman = sprintf(
      "%.4f", cor(twins$divergence, linear$divergence, method = "spearman")
    ),
    same_top_20 = isTRUE(all.equal(top(twins), top(linear)))
  )
}
show_agreement <- function(title, problems) {
  rows <- do.call(rbind, lapply(problems, agreement))
  common$show_table(title, cbind(data = names(problems), rows))
}
show_agreement("Linear influence against twins, by default", problems)
show_agreement("The same on a default fit", lapply(problems, sgd_fit, seed = 1))

influence_call <- function(rows, d, loss, method) {
  problem <- common$make_problem(common$make_data(rows * scale, d, loss))
  function() row_influence(problem, method = method, seed = 1)
}
cases <- data.frame(loss = c("squared", "logistic"), d = c(10, 20, 50, 50))
seconds <- t(mapply(function(loss, d) {
  c(
    twins = system.time(influence_call(5000, d, loss, "twins")())[["elapsed"]],
    common$best_seconds(list(
      linear = influence_call(5000, d, loss, "linear"),
      `at 50,000 rows` = influence_call(50000, d, loss, "linear")
    ))
  )
}, cases$loss, cases$d))
common$show_table(
  "Seconds at 5,000 rows, on two threads, with the confirming twins",
  cbind(
    cases, seconds,
    lead = seconds[, 1] / seconds[, 2], growth = seconds[, 3] / seconds[, 2]
  )
)

numeric_problem <- function(rows, d) {
  common$make_problem(common$make_data(rows * scale, d, "logistic"))
}
factor_problem <- function(rows, levels) {
  set.seed(1)
  level <- sample(levels, rows * scale, replace = TRUE)
  y <- rnorm(levels)[level] + rnorm(length(level))
  problem_data(y ~ level, data.frame(y, level = factor(level)))
}
growth <- function(small, large) {
  calls <- lapply(list(small, large), function(problem) {
    function() row_influence(problem, method = "linear", seed = 1, threads = 1)
  })
  seconds <- common$best_seconds(calls, 3)
  data.frame(seconds = seconds[[1]], growth = seconds[[2]] / seconds[[1]])
}
common$show_table("Ten times the size, on one thread", cbind(
  `ten times the` = c("rows", "columns", "levels"),
  from = c("5,000 by 20", "2,000 by 50", "50, on 2,000 rows"),
  rbind(
    growth(numeric_problem(5000, 20), numeric_problem(50000, 20)),
    growth(numeric_problem(2000, 50), numeric_problem(2000, 500)),
    growth(factor_problem(2000, 50), factor_problem(2000, 500))
  )
))

# With 1,000 weights, the smallest of these has few rows of low leverage.
softmax <- vapply(c(500, 2000, 5000, 20000) * scale, function(rows) {
  problem <- common$make_problem(common$make_classes(rows, 100, 10))
  seconds <- system.time(
    result <- row_influence(problem, method = "linear", seed = 1)
  )[["elapsed"]]
  c(
    rows = rows, confirmed = sum(result$confirmed), seconds = seconds,
    `ms a row` = 1000 * seconds / rows
  )
}, numeric(4))
common$show_table(
  "Linear influence for softmax, with 100 columns and 10 classes",
  as.data.frame(t(softmax))
)

large <- bquote(row_influence(
  make_problem(make_data(.(2e5 * scale), 20, "logistic")),
  method = "linear"
))
seconds <- system.time(megabytes <- common$peak_megabytes(large))[["elapsed"]]
common$show_table(
  "A whole R process, for a logistic model with d = 20",
  data.frame(rows = 2e5 * scale, seconds, megabytes)
)

flip <- function(rows) {
  flipped <- sample(nrow(rows), round(0.05 * nrow(rows)))
  rows$type[flipped] <- rev(levels(rows$type))[rows$type[flipped]]
  list(rows = rows, flipped = flipped)
}
log_losses <- function(fit, rows) {
  margins <- ifelse(rows$type == "spam", 1, -1) * stats::predict(fit, rows)
  -stats::plogis(margins, log.p = TRUE)
}

precisions <- replicate(5, {
  noisy <- flip(spam)
  precision <- function(losses) {
    mean(order(-losses)[seq_along(noisy$flipped)] %in% noisy$flipped)
  }
  reference <- suppressWarnings(glm(type ~ ., binomial, noisy$rows))
  own_losses <- function(...) row_influence(..., method = "linear")$loss
  c(
    `row_influence()` = precision(own_losses(type ~ ., noisy$rows)),
    `on a fit` = precision(own_losses(sgd_fit(type ~ ., noisy$rows))),
    `glm()` = precision(log_losses(reference, noisy$rows))
  )
})
common$show_table(
  "Precision of ranking by loss, with 5% of spam's labels flipped (5 draws)",
  data.frame(
    losses = rownames(precisions), mean = rowMeans(precisions),
    least = apply(precisions, 1, min), most = apply(precisions, 1, max)
  )
)

third_losses <- replicate(5, {
  sets <- split(spam, sample(rep_len(c(1, 1, 2, 3), nrow(spam))))
  noisy <- flip(sets[[1]])
  harm <- row_influence(
    type ~ ., noisy$rows,
    test = sets[[2]], method = "linear"
  )$test_loss_change
  dropped <- list(
    none = 0, `the most harmful` = order(harm)[seq_along(noisy$flipped)],
    `at random` = sample(length(harm), length(noisy$flipped))
  )
  vapply(dropped, function(rows) {
    fit <- sgd_fit(type ~ ., noisy$rows[!seq_along(harm) %in% rows, ])
    mean(log_losses(fit, sets[[3]]))
  }, 1)
})
common$show_table(
  "Loss of sgd_fit() on a third set, after dropping 5% of the rows (5 splits)",
  data.frame(
    dropped = rownames(third_losses), mean = rowMeans(third_losses),
    splits_improved = colSums(t(third_losses) < third_losses["none", ])
  )
)
