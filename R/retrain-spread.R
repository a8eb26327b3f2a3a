# A *spread* is how one set of retrained models predicts some rows. `values` has
# a row for each of those. `totals` has a row for each model, with its changes
# and its flips summed over the `count` rows that could be predicted.
#
# `models` is a list of sets from retrain_models(), and `reading` has the
# `threshold` and `level`.

# A spread for each set, at the rows that were trained on.
own_spreads <- function(fit, models, reading, run) {
  table <- training_table(fit)
  at <- match(sort(unique(table$rows)), table$rows)
  map_settings(models, run_part(run, 0.8, 1), function(set, run) {
    spread <- table_spread(fit, set, table, at, reading, run)
    spread$values <- cbind(row = table$rows[at], spread$values)
    spread
  })
}

# The same for every row of `newdata`.
new_spreads <- function(fit, newdata, models, reading, run) {
  done <- 0
  pieces <- map_new_rows(fit, newdata, call = run$call, function(table, piece) {
    ends <- (done + c(0, table$row_count)) / max(NROW(newdata), table$row_count)
    done <<- done + table$row_count
    part <- run_part(run_part(run, 0.8, 1), ends[[1]], ends[[2]])
    places <- match(seq_len(table$row_count), table$rows)
    map_settings(models, part, function(set, run) {
      at <- seq_along(table$rows)
      spread <- table_spread(fit, set, table, at, reading, run)
      spread$values <- spread$values[places, , drop = FALSE]
      spread
    })
  })
  lapply(seq_along(models), function(set) {
    spread <- join_spreads(lapply(pieces, `[[`, set))
    spread$values <- cbind(row = seq_len(nrow(spread$values)), spread$values)
    spread
  })
}

# At the rows `at` of a table, a piece at a time.
table_spread <- function(fit, models, table, at, reading, run) {
  pieces <- row_pieces(length(at), length(models$baseline), cells = 2^18)
  columns <- setdiff(prediction_names, c("row", "vary"))
  nothing <- list(
    values = matrix(0, 0, length(columns), dimnames = list(NULL, columns)),
    totals = matrix(0, ncol(models$w), 2), count = 0
  )
  join_spreads(c(list(nothing), lapply(pieces, function(piece) {
    run$progress(piece[[1]] / length(at))
    piece_spread(fit, models, table_rows(table, at[piece]), reading)
  })))
}

join_spreads <- function(spreads) {
  field <- function(name) lapply(spreads, `[[`, name)
  list(
    values = do.call(rbind, field("values")),
    totals = Reduce(`+`, field("totals")), count = sum(unlist(field("count")))
  )
}

piece_spread <- function(fit, models, table, reading) {
  loss <- fit$problem$loss
  outputs <- fit_outputs(fit, table)
  count <- nrow(outputs)
  followed <- followed_outputs(outputs)
  own <- read_outputs(outputs, loss, followed, reading$threshold)
  others <- read_outputs(
    retrained_outputs(loss, models, table), loss, followed, reading$threshold
  )
  predictions <- matrix(others$prediction, count)
  changes <- abs(predictions - own$prediction)
  flips <- matrix(others$decision != own$decision, count, ncol(predictions))
  means <- rowMeans(predictions)
  ends <- row_quantiles(predictions, (1 + c(-1, 1) * reading$level) / 2)
  list(
    values = cbind(
      class = own$decision, prediction = own$prediction, mean = means,
      sd = row_sds(predictions, means), low = ends[[1]], high = ends[[2]],
      mean_change = rowMeans(changes), flip_rate = rowMeans(flips)
    ),
    totals = cbind(colSums(changes), colSums(flips)), count = count
  )
}

# Each row's `prediction` for the output that is `followed`, and its `decision`
# as the number of a class.
read_outputs <- function(outputs, loss, followed, threshold) {
  prediction <- head_of(loss)$mean(outputs)
  if (ncol(outputs) > 1) {
    prediction <- prediction[cbind(seq_len(nrow(outputs)), followed)]
  }
  decision <- if (!is.null(threshold)) {
    1L + (prediction > threshold)
  } else if (ncol(outputs) > 1) {
    predicted_classes(outputs)
  }
  list(prediction = c(prediction), decision = c(decision %||% NA_integer_))
}

# quantile() of every row, for each of `probs`, from one sort of them all.
row_quantiles <- function(values, probs) {
  size <- ncol(values)
  ranked <- order(row(values), values, method = "radix")
  before <- size * (seq_len(nrow(values)) - 1)
  ranked_at <- function(rank) values[ranked[before + rank]]
  is_unknown <- is.na(ranked_at(size))
  lapply(1 + probs * (size - 1), function(rank) {
    below <- ranked_at(floor(rank))
    above <- ranked_at(ceiling(rank))
    between <- (1 - rank %% 1) * below + rank %% 1 * above
    replace(ifelse(below == above, below, between), is_unknown, NaN)
  })
}

# The standard errors of the means over the rows. The rows share their models,
# and only the models are independent.
spread_errors <- function(spread) {
  errors <- standard_errors(new_moments(t(spread$totals) / spread$count))
  stats::setNames(errors, c("mean_change", "flip_rate"))
}
