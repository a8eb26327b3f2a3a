# How often confint() holds a true coefficient, and the held-out loss, plus or
# minus two errors, the true loss. `SAMPLES` sets the number of samples.
common <- new.env()
sys.source("bench/common.R", common)

samples <- as.integer(Sys.getenv("SAMPLES", 300))
truth <- c(0.3, 0.5, 0, 0, -0.2, 0)

families <- list(
  squared = list(
    draw = function(m) m + rnorm(length(m)),
    loss = function(m, y) (m - y)^2 / 2
  ),
  logistic = list(
    draw = function(m) as.double(m > rlogis(length(m))),
    loss = function(m, y) log1p(exp(m)) - y * m
  ),
  poisson = list(
    draw = function(m) rpois(length(m), exp(m)),
    loss = function(m, y) poisson()$dev.resids(y, exp(m), 1) / 2
  )
)

# The rows of a group of five share half the variance of each column and, under
# the squared loss, an error of their own.
draw_rows <- function(design, rows) {
  group <- ceiling(seq_len(rows) / if (design$groups) 5 else 1)
  normal <- function() (rnorm(rows) + rnorm(rows)[group]) / sqrt(2)
  shared <- sqrt(design$correlation) * normal()
  x <- replicate(5, shared + sqrt(1 - design$correlation) * normal())
  y <- families[[design$loss]]$draw(drop(cbind(1, x) %*% truth))
  if (design$groups && design$loss == "squared") y <- y + rnorm(rows)[group]
  list(x = x, y = y, group = if (design$groups) group)
}

cover <- function(design) {
  set.seed(1)
  test <- draw_rows(design, 1e5)
  held <- vapply(seq_len(samples), function(seed) {
    set.seed(seed + 1)
    rows <- draw_rows(design, design$rows)
    fit <- sgd_fit(
      rows$x, rows$y,
      loss = design$loss, group = rows$group, seed = seed, threads = 1
    )
    ends <- confint(fit)
    margins <- coef(fit)[[1]] + drop(test$x %*% coef(fit)[-1])
    loss <- mean(families[[design$loss]]$loss(margins, test$y))
    c(
      ends[, 1] <= truth & truth <= ends[, 2],
      abs(fit$setting$test_loss - loss) <= 2 * fit$setting$test_loss_std_error
    )
  }, logical(7))
  shares <- 100 * rowMeans(held)
  data.frame(
    design,
    coefficients = mean(shares[1:6]), least = min(shares[1:6]),
    held_out_loss = shares[[7]]
  )
}

designs <- rbind(
  expand.grid(
    correlation = c(0, 0.9), loss = names(families), rows = 200, groups = FALSE,
    stringsAsFactors = FALSE
  ),
  list(0.9, "logistic", 2000, FALSE), list(0, "squared", 40, FALSE),
  data.frame(
    correlation = 0.5, loss = names(families), rows = 200, groups = TRUE
  )
)
common$show_table(
  "Percent of samples covered (targets: 92 for a coefficient, 90 for the loss)",
  do.call(rbind, lapply(split(designs, seq_len(nrow(designs))), cover))
)
