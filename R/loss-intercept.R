# The intercept-only model. The engine fits it, as it does each run's baseline.

# The constant outputs that fit a problem's table best, under its weights,
# groups and offset; NULL if there is no table, or no finite such fit.
intercept_fit <- function(problem) {
  table <- problem$source
  if (is.null(table$y) || !makes_predictions(problem$loss)) {
    return(NULL)
  }
  source <- response_source(table, own_examples(table))
  fit <- fit_intercepts(problem$loss, source)
  if (fit$is_best && all(is.finite(fit$constants))) c(fit$constants)
}

# The same for `rows` from own_responses(), but always finite. A class that they
# lack, or counts that are all 0, are taken to be half a row. Where the loss
# falls for ever, as the sigmoid does, a far constant stands in.
best_constant <- function(rows, loss) {
  count <- length(rows$y)
  table <- list(y = rows$y, weights = rows$weight * count)
  table$offset <- if (any(rows$offset != 0)) rows$offset
  c(fit_intercepts(loss, response_source(table, count))$constants)
}

# Fits the first `count` replicates of an engine's `source`, and scores them on
# their held-out examples: src/ffi_intercept.c describes the result.
fit_intercepts <- function(loss, source, seed = 0, count = 1,
                           reference = NULL) {
  job <- list(
    source = source, seed = seed, count = count, reference = reference
  )
  job <- c(job, engine_head(loss))
  if (!head_of(loss)$calls_r) {
    return(.Call(ffi_intercept, job))
  }
  call_user_function(.Call(ffi_intercept, job), "loss", NULL, kind = "loss")
}

# A table as a source that trains on `n` examples. The fit reads no predictors,
# so the response stands in for them and nothing is copied.
response_source <- function(table, n, ordering = "fixed") {
  y <- as.double(table$y)
  list(
    n = n, d = 1, x = y, y = y, weights = table$weights,
    offset = if (!is.null(table$offset)) rep_len(table$offset, length(y)),
    group_ends = table$group_ends, ordering = ordering
  )
}

# The mean loss at some responses of outputs that are `constant`.
constant_loss <- function(rows, constant, loss) {
  outputs <- rows$offset + rep(constant, each = length(rows$y))
  sum(rows$weight * row_losses(loss, outputs, rows$y))
}

# The number of a table's examples, without a pair's replacement.
own_examples <- function(table) {
  example_count(table) - length(table$position)
}

# The responses of those examples. `weight` is each row's factor in their mean
# loss, and `share` is that scaled to sum to 1.
own_responses <- function(table) {
  count <- own_examples(table)
  rows <- example_rows(table, seq_len(count))
  weight <- row_shares(table)[rows] * (example_count(table) / count)
  list(
    y = table$y[rows], offset = table$offset[rows] %||% numeric(length(rows)),
    weight = weight, share = weight / sum(weight)
  )
}
