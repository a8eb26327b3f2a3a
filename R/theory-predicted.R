# A bound on the gradient norms along a run, and so on stability, that needs no
# run. vignette("bounds") proves it. For any centre v and any lambda > 0,
#
#   sum_t c_t k_j |s_t| <= lambda |v|^2 + sum_t c_t K_j
#
# on every path, where step t draws row j and finds the slope s_t. Each step's
# row is uniform over the table, so the mean is a line in C = sum_t c_t. A poor
# v or lambda only loosens it, so both are chosen from a sample of the rows.
predicted_bounds <- list(
  predicted_gradient_norms = list(
    side = "upper", status = "proved",
    statement = "`divergence <= (lambda |v|^2 + C mean(K_j)) / n`, where `v` is
      a ridge fit to the whole table, `C` is the sum of the steps discounted by
      the decay, and `K_j` grows with the norm of row `j` and its loss at `v`.
      For the logistic loss the same form bounds `average_stability`. The
      proof is this package's and is unrefereed.",
    covers = c(
      "weight decay", "averaging", batch_features,
      setdiff(loss_features, "a given start")
    ),
    needs = c(
      "random_datasets", "current_case", "split_table", "known_excess",
      "contracting_step", "predicted"
    ),
    divergence = function(x) x$predicted_divergence,
    average_stability = function(x) {
      pmin(x$predicted_gap, x$L * x$predicted_divergence, na.rm = TRUE)
    }
  )
)

predicted_hypotheses <- list(
  split_table = hypothesis(
    "random splits of one table",
    function(x) x$split_table,
    "it needs random splits of one table of data",
    essential = TRUE
  ),
  known_excess = hypothesis(
    "the squared or the logistic loss",
    function(x) x$known_excess,
    "it needs the squared or the logistic loss",
    essential = TRUE
  ),
  predicted = hypothesis(
    "a value that does not overflow",
    function(x) is.finite(x$predicted_divergence),
    "its value overflows",
    essential = TRUE
  )
)

# Fills in the bound for the recorded steps of `case` at which it applies.
add_prediction <- function(case, problem, setting) {
  x <- case_symbols(case)
  usable <- holds("contracting_step", x)
  size <- max(x$largest_step[usable])
  rows <- prediction_rows(problem, setting, size / (1 - size * x$mu))
  totals <- ifelse(usable, x$expansion, NA)

  # Each choice of v and lambda gives a line that is tight at one C, so a few
  # values of C are tried. A large table gets only the largest, to save time.
  shrinks <- if (length(rows$y) > 2e4) 1 else c(1, 1 / 12, 1 / 144)
  anchors <- utils::tail(totals[usable], 1) * shrinks
  centres <- ridge_fits(problem$loss, rows$sample, anchors)
  margins <- table_products(problem$source, centres) + rows$offset
  lines <- lapply(seq_along(anchors), function(i) {
    norm_lines(problem$loss, rows, margins[, i], centres[, i], anchors[[i]])
  })
  for (field in names(rows$scales)) {
    values <- lapply(lines, function(line) {
      (line[[field]][[1]] + line[[field]][[2]] * totals) / x$n
    })
    case[[field]] <- do.call(pmin, c(values, na.rm = TRUE))
  }
  case
}

# What the bound reads from each row of the table. `stretch` is the largest
# a_t / (1 - a_t mu), and `scales` holds the k_j of each measure.
prediction_rows <- function(problem, setting, stretch) {
  table <- problem$source
  squares <- row_squares(table)
  norms <- sqrt(squares)
  scales <- list(predicted_divergence = 2 * norms)
  slope <- problem$loss$margin$lipschitz
  if (is.finite(slope)) {
    # An example's own Lipschitz constant, plus that of any held-out mean.
    own <- slope * example_means(table, norms)
    held_out <- mean(sort(own, partial = setting$n)[-seq_len(setting$n)])
    scales$predicted_gap <- norms * (own[row_examples(table)] + held_out)
  }
  table$offset <- rep_len(table$offset %||% 0, length(norms))
  picked <- spread_rows(length(norms), 2000)
  sample <- table_rows(table, picked)
  shares <- row_shares(table)
  sample$shares <- shares[picked] * length(norms) / length(picked)
  list(
    y = table$y, offset = table$offset, shares = shares, scales = scales,
    overshoot = stretch * squares * (table$weights %||% 1), sample = sample
  )
}

# For each measure, the intercept and slope of the line through `centre` that is
# least at C = `total`.
norm_lines <- function(loss, rows, margins, centre, total) {
  excess <- head_of(loss)$excess
  line <- function(lambda, scale, pick = identity) {
    terms <- excess(
      pick(scale) / lambda, pick(rows$overshoot), pick(margins), pick(rows$y)
    )
    slope <- mean(pick(rows$shares) * terms) * length(margins)
    lambda * c(sum(centre^2), slope)
  }
  # One search serves every measure, whose scales are nearly in proportion.
  picked <- spread_rows(length(margins), 250)
  unit <- function(scale) mean(scale) / sqrt(sum(centre^2) / total + residual)
  residual <- mean(excess(0, 0, margins[picked], rows$y[picked]))
  first <- rows$scales[[1]]
  if (!is.finite(log(unit(first)))) {
    return(lapply(rows$scales, line, lambda = 1))
  }
  height <- function(power) {
    lambda <- unit(first) * exp(power)
    sum(line(lambda, first, function(values) values[picked]) * c(1, total))
  }
  best <- exp(stats::optimize(height, c(-5, 0), tol = 0.3)$minimum)
  lapply(rows$scales, function(scale) line(unit(scale) * best, scale))
}

# A column for each C of `totals`: roughly the minimiser of the mean loss plus
# |v|^2 / (2 C). Accelerated descent needs no d by d matrix and, unlike a
# quasi-Newton method, does not amplify rounding errors.
ridge_fits <- function(loss, table, totals) {
  slope <- head_of(loss)$slope
  mean_row <- function(values) table_sums(table, table$shares * values)
  direction <- cos(seq_len(nrow(table$x)))
  for (i in 1:8) {
    direction <- direction / sqrt(sum(direction^2))
    direction <- mean_row(table_products(table, direction))
  }
  steepest <- 1.1 * loss$margin$smoothness * sqrt(sum(direction^2))
  fits <- vapply(totals, FUN.VALUE = c(direction), function(total) {
    root <- sqrt(1 + steepest * total)
    ahead <- v <- numeric(nrow(table$x))
    for (i in seq_len(min(ceiling(2 * root), 60, na.rm = TRUE))) {
      margins <- c(table_products(table, ahead)) + table$offset
      gradient <- c(mean_row(slope(margins, table$y, loss))) + ahead / total
      step <- ahead - gradient * total / root^2 - v
      v <- v + step
      ahead <- v + min((i - 1) / (i + 2), (root - 1) / (root + 1)) * step
    }
    v
  })
  matrix(replace(fits, !is.finite(fits), 0), ncol = length(totals))
}
