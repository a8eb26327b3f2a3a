# The test loss of an intercept-only model, on the splits that a run's
# replicates train and test on; NA for a model that makes no predictions.
# Strata weight their splits, so a run that has them is not `is_paired`, and is
# compared with the mean over all splits.
intercept_test_loss <- function(problem, n, run, is_paired = TRUE) {
  loss <- problem$loss
  if (!makes_predictions(loss)) {
    NA_real_
  } else if (source_of(problem$source)$is_drawn) {
    drawn_intercept_loss(problem, n, run)
  } else {
    split_intercept_loss(problem, n, run, is_paired)
  }
}

# Only so many rows are scored. Past that, splits hardly differ.
most_scored_rows <- 2e5

split_intercept_loss <- function(problem, n, run, is_paired) {
  table <- problem$source
  loss <- problem$loss
  count <- min(run$replicates, ceiling(most_scored_rows / length(table$y)))
  source <- response_source(table, n, engine_source(problem, n)$ordering)
  unscored <- 1 - is_paired * count / run$replicates
  if (unscored == 0) {
    return(mean(fit_intercepts(loss, source, run$seed, count)$test_loss))
  }
  # On average, the splits that are not scored hold out rows like all others.
  # The whole table's fit shows how far the scored ones are from that average.
  rows <- own_responses(table)
  whole <- best_constant(rows, loss)
  fits <- fit_intercepts(loss, source, run$seed, count, reference = whole)
  luck <- mean(fits$reference_loss) - constant_loss(rows, whole, loss)
  mean(fits$test_loss) - unscored * luck
}

drawn_intercept_loss <- function(problem, n, run) {
  n <- min(n, most_scored_rows / 10)
  source <- engine_source(problem, n)
  cells <- (n + source$held_out) * source$d
  count <- min(run$replicates, ceiling(10 * most_scored_rows / cells))
  mean(fit_intercepts(problem$loss, source, run$seed, count)$test_loss)
}
