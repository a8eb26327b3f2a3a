# The test loss of an intercept-only model, on the splits that a run's
# replicates train and test on; NA for a model that makes no predictions.
# Strata weight their splits, so a run that has them is not `is_paired`, and is
# compared with the mean over all splits.
intercept_test_loss <- function(problem, n, run, is_paired = TRUE) {
  loss <- problem$loss
  if (!model_of(loss)$has_outputs || is.null(head_of(loss)$value)) {
    NA_real_
  } else if (source_of(problem$source)$is_drawn) {
    drawn_intercept_loss(problem, n, run)
  } else {
    split_intercept_loss(problem, n, run, is_paired)
  }
}

# Only so many rows are scored in R. Past that, splits hardly differ.
most_scored_rows <- 2e5

split_intercept_loss <- function(problem, n, run, is_paired) {
  table <- problem$source
  loss <- problem$loss
  source <- engine_source(problem, n)
  responses <- pooled_responses(table, loss)
  fit <- constant_fitter(loss)
  collect_garbage(table)
  count <- min(run$replicates, ceiling(most_scored_rows / length(table$y)))
  # On average, the splits that are not scored hold out rows like all others.
  unscored <- 1 - is_paired * count / run$replicates
  everything <- responses(seq_len(example_count(table)))
  whole <- fit(everything)
  overall <- constant_loss(everything, whole, loss)
  collect_garbage(table)
  on.exit(collect_garbage(table))
  mean(vapply(seq_len(count), function(replicate) {
    order <- draw_dataset(source, run$seed, replicate)$order
    test <- responses(order[-seq_len(n)])
    fitted <- constant_loss(test, fit(responses(order[seq_len(n)]), n), loss)
    if (unscored == 0) {
      return(fitted)
    }
    fitted + unscored * (overall - constant_loss(test, whole, loss))
  }, 1))
}

drawn_intercept_loss <- function(problem, n, run) {
  n <- min(n, most_scored_rows / 10)
  source <- engine_source(problem, n)
  cells <- (n + source$held_out) * source$d
  count <- min(run$replicates, ceiling(10 * most_scored_rows / cells))
  fit <- constant_fitter(problem$loss)
  mean(vapply(seq_len(count), function(replicate) {
    table <- draw_dataset(source, run$seed, replicate)
    responses <- pooled_responses(table, problem$loss)
    test <- responses(seq_along(table$y)[-seq_len(n)])
    constant_loss(test, fit(responses(seq_len(n)), n), problem$loss)
  }, 1))
}

# As example_responses(). With two classes and no offset, only each class's
# total weight matters, so the rows are pooled into two.
pooled_responses <- function(table, loss) {
  if (loss$response != "binary" || !is.null(table$offset)) {
    return(example_responses(table))
  }
  first <- example_means(table, table$y < 0)
  second <- example_means(table, table$y > 0)
  function(examples) {
    weight <- c(sum(first[examples]), sum(second[examples])) / length(examples)
    list(
      y = c(-1, 1), offset = c(0, 0), weight = weight,
      share = weight / sum(weight)
    )
  }
}

# best_constant() for many sets of rows. Finding a root is slow, and with two
# classes and no offset it depends only on their shares, which recur.
constant_fitter <- function(loss) {
  known <- new.env()
  function(rows, count = NULL) {
    if (loss$response != "binary" || any(rows$offset != 0)) {
      return(best_constant(rows, loss, count))
    }
    key <- sprintf("%.12f", sum(rows$share[rows$y > 0]))
    constant <- known[[key]] %||% best_constant(rows, loss, count)
    assign(key, constant, envir = known)
    constant
  }
}
