# Trains a fit's setting again, `run$replicates` times, on its own rows or, if
# `is_resampled`, on a bootstrap sample of its examples. Returns the models' `w`
# and `baseline`, each with a column for each model.
#
# Model m is the engine's replicate m + 1, since replicate 1 made the fit.
retrain_models <- function(fit, is_resampled, run) {
  count <- run$replicates
  check_limit(
    count * length(fit$w), "cells", "`replicates` times the weights", run$call
  )
  problem <- fix_dataset(fit$problem, NULL, run)
  plan <- new_plan(
    problem, fit$training, run$seed, "weights",
    lanes = "independent"
  )
  if (is_resampled) {
    plan$source$ordering <- "resampled"
    warn_of_lacking_levels(problem, plan$source, run)
  }
  run$replicates <- ceiling(count / block_lanes)
  values <- simulate_draws(plan, run)
  # In each replicate, the weights of all its models come before the baselines.
  is_weight <- seq_len(nrow(values)) <= block_lanes * length(fit$w)
  by_model <- function(rows, size) {
    matrix(values[rows, , ][seq_len(size * count)], size, count)
  }
  outputs <- problem$loss$outputs
  models <- list(w = by_model(is_weight, length(fit$w)))
  models$baseline <- if (all(is_weight)) {
    matrix(0, outputs, count)
  } else {
    by_model(!is_weight, outputs)
  }
  warn_of_blown_models(fit, models, is_resampled)
  models
}

# The outputs of all `models` at the rows of a table, with a column for each
# output. The first model's rows come first, then the second's.
retrained_outputs <- function(loss, models, table) {
  count <- ncol(models$w)
  if (!model_of(loss)$is_linear) {
    return(do.call(rbind, lapply(seq_len(count), function(m) {
      model_outputs(loss, models$w[, m], table, models$baseline[, m])
    })))
  }
  d <- nrow(table$x)
  rows <- ncol(table$x)
  outputs <- vapply(seq_len(loss$outputs), function(k) {
    w <- models$w[(k - 1) * d + seq_len(d), , drop = FALSE]
    table_products(table, w) + rep(models$baseline[k, ], each = rows) +
      (table$offset %||% 0)
  }, numeric(rows * count))
  dim(outputs) <- c(rows * count, loss$outputs)
  outputs
}

warn_of_blown_models <- function(fit, models, is_resampled) {
  loss <- fit$problem$loss
  table <- fit$problem$source
  count <- ncol(models$w)
  most <- max(8, min(most_probes, 2^20 %/% count))
  table <- table_rows(table, spread_rows(length(table$y), most))
  mean_losses <- function(outputs) {
    y <- rep_len(table$y, nrow(outputs))
    is_finite <- is.finite(rowSums(outputs))
    losses <- rep(Inf, length(y))
    if (any(is_finite)) {
      losses[is_finite] <-
        row_losses(loss, outputs[is_finite, , drop = FALSE], y[is_finite])
    }
    colMeans(matrix(losses * (table$weights %||% 1), length(table$y)))
  }
  start <- model_outputs(loss, 0 * fit$w, table, fit$training$baseline)
  start <- mean_losses(start)
  losses <- mean_losses(retrained_outputs(loss, models, table))
  is_sound <- is.finite(losses) & !is_blow_up(loss_growth(losses, start))
  if (!all(is_sound)) {
    warn_sgd("diverged", c(
      "SGD blew up in {sum(!is_sound)} of {count} model{?s} trained on
       {if (is_resampled) 'resamples' else 'the same rows'}. They count in the
       result, as the others do.",
      i = "{advise_step(fit$problem, fit$training)}"
    ))
  }
}

warn_of_lacking_levels <- function(problem, source, run) {
  rare <- rare_levels(problem)
  if (length(rare) == 0) {
    return(invisible())
  }
  examples <- unlist(rare)
  levels <- rep(seq_along(rare), lengths(rare))
  lacking <- lapply(seq_len(run$replicates) + 1, function(replicate) {
    drawn <- tabulate(draw_dataset(source, run$seed, replicate)$order, source$n)
    setdiff(levels, levels[drawn[examples] > 0])
  })
  count <- sum(lengths(lacking) > 0)
  if (count > 0) {
    warn_sgd("data", c(
      "{count} of {run$replicates} resamples lack a class or a level, most often
       {.val {names(rare)[[which.max(tabulate(unlist(lacking)))]]}}.",
      i = "They count in the result, as the others do."
    ))
  }
}

# The examples of each class, and of each level of a factor, that is so rare
# that a resample may lack it. One of 20 is lacking once in 500 million times.
rare_levels <- function(problem) {
  table <- problem$source
  factors <- problem$encoding$levels
  labels <- Map(level_labels, names(factors), factors, list(table$x))
  if (has_classes(problem$loss)) {
    classes <- class_numbers(problem$loss, table$y)
    labels <- c(labels, list(table$classes[classes]))
  }
  examples <- row_examples(table)
  members <- lapply(unname(Filter(length, labels)), split, x = examples)
  members <- lapply(unlist(members, recursive = FALSE), unique)
  members[lengths(members) < 20]
}

# Each row's level of the factor `name`, read back from its 0/1 columns. It is
# NULL for a factor that enters only through interactions.
level_labels <- function(name, levels, x) {
  labels <- paste0(name, levels)
  columns <- match(labels, rownames(x))
  if (all(is.na(columns))) {
    return(NULL)
  }
  found <- rep(1L, ncol(x))
  for (level in which(!is.na(columns))) {
    found[x[columns[[level]], ] > 0] <- level
  }
  factor(found, seq_along(levels), paste(name, "=", levels))[, drop = TRUE]
}
