# A *set* is how one learner's retrained models predict the rows, for one `n`
# and `vary`. It has the `columns` of the result, and `details` for its summary:
#
#   replicates  the numbers of the models
#   means       for each model, its mean change and its share of flips
#   errors      the standard errors of the means of those two
#   prediction  the own model's, and `observed`, the response on that scale
#   draws       a row of predictions for each row, if it `keeps_draws`
#   flips       the same for flips, if no threshold can give them
#
# `reading` has the `threshold`, the `level`, `keeps_draws`, and `is_resized`
# if the models were trained on another number of examples than the user's.
new_set <- function(learner, trained, count, reading, run) {
  width <- length(trained$models) * ncol(learner$predict(list(learner$own), 1))
  pieces <- lapply(row_pieces(count, width, cells = 2^18), function(at) {
    run$progress(at[[1]] / count)
    spread_piece(learner, trained$models, at, reading)
  })
  field <- function(name) lapply(pieces, `[[`, name)
  columns <- as.data.frame(do.call(rbind, field("columns")))
  means <- Reduce(`+`, field("totals")) / sum(unlist(field("count")))
  list(columns = columns, details = list(
    replicates = trained$replicates, means = means, errors = mean_errors(means),
    prediction = columns$prediction, observed = unlist(field("observed")),
    draws = do.call(rbind, field("draws")),
    flips = do.call(rbind, field("flips")),
    threshold = reading$threshold
  ))
}

# The rows share their models, and only the models are independent.
mean_errors <- function(means) {
  standard_errors(new_moments(t(means)))
}

spread_piece <- function(learner, models, at, reading) {
  count <- length(at)
  retrained <- learner$predict(models, at)
  # More rows would give the user another model, such as a less shrunk one. The
  # distance to today's would never fall to 0, so the models' mean stands in.
  predicted <- if (reading$is_resized) {
    unname(rowsum(retrained, rep(seq_len(count), length(models)))) /
      length(models)
  } else {
    learner$predict(list(learner$own), at)
  }
  followed <- followed_outputs(predicted)
  own <- read_predictions(predicted, followed, reading$threshold)
  others <- read_predictions(retrained, followed, reading$threshold)
  draws <- matrix(others$prediction, count)
  changes <- abs(draws - own$prediction)
  flips <- matrix(others$decision != own$decision, count, ncol(draws))
  means <- rowMeans(draws)
  ends <- row_quantiles(draws, (1 + c(-1, 1) * reading$level) / 2)
  is_known <- !is.na(own$prediction)
  observed <- learner$observed
  list(
    columns = cbind(
      class = own$decision, prediction = own$prediction, mean = means,
      sd = row_sds(draws, means), low = ends[[1]], high = ends[[2]],
      mean_change = rowMeans(changes), flip_rate = rowMeans(flips)
    ),
    totals = cbind(
      colSums(changes[is_known, , drop = FALSE]),
      colSums(flips[is_known, , drop = FALSE])
    ),
    count = sum(is_known),
    observed = if (!is.null(observed)) {
      observed[cbind(at, pmin(followed, ncol(observed)))]
    },
    draws = if (reading$keeps_draws) draws,
    flips = if (reading$keeps_draws && ncol(predicted) > 2) flips
  )
}

# Each row's `prediction` in the column that is `followed`, and its `decision`
# as the number of a class.
read_predictions <- function(predicted, followed, threshold) {
  prediction <- if (ncol(predicted) > 1) {
    predicted[cbind(seq_len(nrow(predicted)), followed)]
  } else {
    c(predicted)
  }
  decision <- if (!is.null(threshold)) {
    1L + (prediction > threshold)
  } else if (ncol(predicted) > 1) {
    predicted_classes(predicted)
  }
  list(prediction = prediction, decision = decision %||% NA_integer_)
}

row_sds <- function(values, means = rowMeans(values)) {
  sqrt(rowSums((values - means)^2) / (ncol(values) - 1))
}

# quantile() of every row, for each of `probs`, from one sort of them all.
row_quantiles <- function(values, probs) {
  size <- ncol(values)
  ranked <- order(row(values), values, method = "radix")
  before <- size * (seq_len(nrow(values)) - 1)
  ranked_at <- function(rank) values[ranked[before + rank]]
  last <- ranked_at(size)
  lapply(1 + probs * (size - 1), function(rank) {
    below <- ranked_at(floor(rank))
    above <- ranked_at(ceiling(rank))
    between <- (1 - rank %% 1) * below + rank %% 1 * above
    ifelse(is.na(last), last, ifelse(below == above, below, between))
  })
}
