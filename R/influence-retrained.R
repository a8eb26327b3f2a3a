# A twin skips a row's gradient, but the row has still set the columns' scales
# and swayed a fit's search. Where that matters, the row is measured by doing
# all of it again without the row.

# The `rows` of twin_influence() or linear_influence(), with such rows replaced.
# `fit` is NULL if the user gave a problem and a setting.
retrain_outliers <- function(rows, study, fit, positions, run) {
  searched <- if (!is.null(fit) && has_search(fit)) fit
  work <- run$replicates * count_epochs(study$setting) *
    epoch_work(study$problem, study$setting)
  work <- work + if (is.null(searched)) 0 else retraining_work(searched)
  count <- min(search_work %/% work, 200)
  outliers <- find_outliers(study$problem, searched, positions, count)
  if (length(outliers) == 0) {
    return(rows)
  }
  base <- replicate_models(study$problem, study$setting, unwatched(run))
  measured <- map_settings(outliers, run, function(position, run) {
    models <- models_without(study, searched, position, run)
    changes <- compare_models(study, position, base, models)
    relearnt <- relearn_study(study, position, run$call)
    if (!is.null(relearnt)) {
      models <- models_without(relearnt, searched, position, run)
      changes[, "target_change"] <-
        predict_target(relearnt, models) - predict_target(study, base)
    }
    moments <- new_moments(t(changes))
    errors <- standard_errors(moments)
    names(errors) <- paste0(names(errors), "_std_error")
    c(moments$mean, errors)
  })
  at <- match(outliers, positions)
  measured <- do.call(rbind, measured)
  rows[at, colnames(measured)] <- measured
  rows$confirmed[at] <- TRUE
  rows$is_hit[at] <- 1
  # The bounds are for twins.
  bounds <- attr(rows, "bounds")
  bounds$values <- replace(rep_len(bounds$values, nrow(rows)), at, NA)
  structure(rows, bounds = bounds)
}

# Each replicate's model, as bind_models() has them.
replicate_models <- function(problem, setting, run) {
  setting$record <- setting$steps
  values <- simulate_draws(lone_plan(problem, setting, run$seed), run)
  values <- matrix(values, ncol = run$replicates)
  is_weight <- seq_len(count_weights(problem$loss, problem$geometry$d))
  baseline <- if (is.null(setting$baseline)) 0 else values[-is_weight, ]
  list(
    w = values[is_weight, , drop = FALSE],
    baseline = matrix(baseline, problem$loss$outputs, run$replicates)
  )
}

# The example stays in the table with no weight, so that each run visits the
# rows as its base run does, and their difference is not SGD's noise.
models_without <- function(study, searched, position, run) {
  problem <- study$problem
  count <- example_count(problem$source)
  out <- example_rows(problem$source, position)
  train <- function(table, run) {
    setting <- study$setting
    weights <- rep_len(table$weights %||% 1, length(table$y))
    if (!is.null(searched)) {
      others <- table_examples(table, seq_len(count)[-position])
      found <- fit_trainer(searched)(others, unwatched(run))
      setting <- resize_setting(found$training, problem, count, run$call)
      problem$loss <- found$loss
      weights <- weights * count / (count - 1)
    }
    table$x[, out] <- 0
    table$weights <- replace(weights, out, 0)
    problem$source[names(table)] <- table
    problem$features <- union(problem$features, "weights")
    models <- replicate_models(problem, setting, run)
    models$w[] <-
      apply(models$w, 2, rescale_outputs, problem$loss, study$problem$loss)
    models
  }
  table <- table_examples(problem$source, seq_len(count))
  train_on_rows(problem, table, train, run, counted = -out)
}

# The study with terms that have learnt without the example, if they can learn
# and its target is a prediction. Weights are not comparable between the two.
relearn_study <- function(study, position, call) {
  encoding <- study$problem$encoding
  newdata <- study$target$newdata
  if (is.null(newdata) || !has_learnt_terms(encoding) ||
        is.null(encoding$data)) {
    return(NULL)
  }
  table <- study$problem$source
  rows <- seq_along(table$y)
  columns <-
    stack_columns(encoding, table$member_rows %||% table$rows, newdata, 1, call)
  others <- rows[-example_rows(table, position)]
  relearnt <- relearn_table(encoding, columns, others, call)
  trained <- table_rows(relearnt, rows)
  study$target$row <- table_rows(relearnt, length(rows) + 1)
  study$problem$source[names(trained)] <- trained
  if (!anyNA(relearnt$x[, c(others, length(rows) + 1)])) study
}

predict_target <- function(study, models) {
  loss <- study$problem$loss
  outputs <- stacked_outputs(loss, models, study$target$row)
  head_of(loss)$mean(outputs)[, study$target$output]
}

# A row for each replicate, and a column for each change that the study wants.
compare_models <- function(study, position, base, models) {
  problem <- study$problem
  loss <- problem$loss
  change <- function(read) read(models) - read(base)
  mean_loss_at <- function(table) {
    function(models) {
      outputs <- stacked_outputs(loss, models, table)
      colMeans(stacked_losses(loss, outputs, table))
    }
  }
  moves <- change(function(models) weights_with_baseline(problem, models))
  target <- study$target
  own <- table_examples(problem$source, position)
  test <- study$test
  cbind(
    divergence = sqrt(colSums(moves^2)),
    loss_change = change(mean_loss_at(own)),
    test_loss_change = if (!is.null(test)) change(mean_loss_at(test)),
    target_change = if (!is.null(target$direction)) {
      colSums(moves * target$direction)
    } else if (!is.null(target)) {
      change(function(models) predict_target(study, models))
    }
  )
}

# A baseline counts with a linear model's intercept, or a network's last bias.
weights_with_baseline <- function(problem, models) {
  loss <- problem$loss
  before <- seq_len(loss$outputs) - 1
  at <- if (model_of(loss)$is_linear) {
    before * problem$geometry$d + 1
  } else {
    nrow(models$w) - rev(before) * (utils::tail(loss$hidden, 1) + 1)
  }
  models$w[at, ] <- models$w[at, ] + models$baseline
  models$w
}
