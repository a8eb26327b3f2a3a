# The spread that prediction_stability() reports, over the true one. A spread is
# the root mean square, over 100 new rows, of the standard deviation of a row's
# prediction. The true one is between default fits to 100 fresh training sets.
# The reported one is from 25 resamples of each of the first 20 of those sets.
common <- new.env()
sys.source("bench/common.R", common)

# SCALE=0.1 gives a quick trial of this file.
scale <- as.numeric(Sys.getenv("SCALE", 1))
fresh_sets <- ceiling(100 * scale)
reporting_sets <- ceiling(20 * scale)

# `n` rows of `d` standard normal columns, of which the first `active` share a
# margin of standard deviation `signal`. With `size`, rows come in groups, which
# share half of each column's variance and have a normal effect of their own.
new_design <- function(n, d, signal, active = d, intercept = 0, size = 1,
                       is_binary = TRUE, times = 1) {
  slopes <- signal * (seq_len(d) <= active) / sqrt(active)
  draw <- function(n) {
    site <- rep(seq_len(n / size), each = size)
    normals <- function(rows) matrix(rnorm(rows * d), rows)
    x <- (normals(n) + normals(n / size)[site, ]) / sqrt(2)
    margin <- intercept + c(x %*% slopes) + (size > 1) * rnorm(n / size)[site]
    y <- if (is_binary) margin > rlogis(n) else margin + rnorm(n)
    data.frame(x = I(x), y, site)
  }
  list(n = n, d = d, draw = draw, is_grouped = size > 1, times = times)
}

designs <- list(
  "a clear signal" = new_design(400, 8, 1.5),
  "a small sample" = new_design(60, 5, 1.5),
  "mostly noise" = new_design(200, 20, 1, active = 2),
  "a rare outcome, 6%" = new_design(500, 6, 1, intercept = -3.2),
  "60 groups of 5" = new_design(300, 5, 1.5, size = 5),
  "four times the rows, by `n`" = new_design(150, 8, 1.5, times = 4),
  "least squares" = new_design(100, 10, 1, is_binary = FALSE),
  "few rows" = new_design(60, 20, 1.5),
  "few rows, least squares" = new_design(60, 20, 1, is_binary = FALSE),
  "the same, a weak signal" = new_design(60, 20, 0.4, is_binary = FALSE),
  "a row a column, a weak signal" = new_design(30, 30, 0.4, is_binary = FALSE)
)

fit_fresh <- function(design, n) {
  rows <- design$draw(n)
  suppressMessages(suppressWarnings(sgd_fit(
    y ~ x, rows,
    group = if (design$is_grouped) rows$site, replicates = 2, threads = 1
  )))
}

compare_spreads <- function(design) {
  set.seed(1)
  new <- design$draw(100)
  n <- design$n * design$times
  fits <- replicate(fresh_sets, fit_fresh(design, n), simplify = FALSE)
  predicted <- vapply(fits, predict, numeric(100), new, type = "response")
  squares <- colMeans((predicted - rowMeans(predicted))^2)
  true <- sqrt(sum(squares) / (fresh_sets - 1))
  reported <- vapply(fits[seq_len(reporting_sets)], function(fit) {
    if (design$times > 1) fit <- fit_fresh(design, design$n)
    result <- prediction_stability(
      fit, new,
      vary = "data", n = fit$training$n * design$times, replicates = 25
    )
    sqrt(mean(result$sd^2))
  }, 1)
  ratios <- reported / true
  relative_error <- function(x) sd(x) / mean(x) / sqrt(length(x))
  data.frame(
    rows = design$n, weights = design$d + 1, true, ratio = mean(ratios),
    std_error = mean(ratios) *
      sqrt(relative_error(ratios)^2 + relative_error(squares)^2 / 4),
    least = min(ratios), most = max(ratios)
  )
}

spreads <- do.call(rbind, lapply(designs, compare_spreads))
common$show_table(
  "Reported over true spread (target: 0.85 to 1.4; with few rows, over 0.85)",
  cbind(design = names(designs), spreads)
)
