# Does a fit's call again, on other rows or with another seed. A *model* is its
# weights `w` and any `baseline`.

# The model that `train` makes of a table of some rows, once their columns are
# standardized and their weights scaled as the `problem`'s were. Its weights are
# for the columns as they came. Other fields that `train` returns are kept.
train_on_rows <- function(problem, table, train, run, counted = NULL) {
  if (!is.null(table$weights)) {
    table$weights <- table$weights / mean(table$weights[counted %||% TRUE])
  }
  if (!isTRUE(problem$encoding$standardize)) {
    return(train(table, run))
  }
  again <- standardize_again(table, has_intercept(problem), counted)
  model <- train(again$table, run)
  units <- c(problem$loss$hidden, problem$loss$outputs)[[1]]
  model$w <- weights_before(model$w, again, units)
  model
}

# A `train(table, run)` that does all that the fit did after encoding.
fit_trainer <- function(fit) {
  prepare <- if (has_search(fit)) search_trainer else setting_trainer
  last <- list(n = 0)
  function(table, run) {
    n <- as.double(example_count(table))
    if (n != last$n) {
      last <<- list(n = n, train = prepare(fit, n, run$call))
    }
    last$train(table, run)
  }
}

# A fit from an earlier release does not know what it was free to choose.
has_search <- function(fit) {
  !is.null(fit$search) && is_searched(fit)
}

# The trainer of the fit's own setting, for tables of `n` examples.
setting_trainer <- function(fit, n, call) {
  training <- follow_decay(fit$training, n, fit$search, call)
  training <- resize_setting(training, fit$problem, n, call)
  plan <- weights_plan(fit$problem, training, 0L)
  function(table, run) {
    plan$source <- whole_source(table)
    plan$seed <- run$seed
    run_weights(plan, run)
  }
}

# The trainer that searches first. It also returns the `training` that it chose.
search_trainer <- function(fit, n, call) {
  problem <- fit$problem
  problem$defaults$n <- floor(0.8 * n)
  search <- fit$search
  search$settings <- lapply(search$settings, function(setting) {
    setting <- follow_decay(setting, problem$defaults$n, search, call)
    resize_setting(setting, problem, problem$defaults$n, call)
  })
  function(table, run) {
    problem$source[names(table)] <- table
    baseline <- best_constant(own_responses(table), problem$loss)
    search$settings <- lapply(search$settings, function(setting) {
      setting$baseline <- if (!is.null(setting$baseline)) baseline
      setting
    })
    if (search$is_free[["step"]]) {
      problem <- scale_network(problem)
    }
    found <- search_model(problem, search, run)
    list(
      w = rescale_outputs(found$w, problem$loss, fit$problem$loss),
      baseline = found$training$baseline, training = found$training,
      loss = problem$loss
    )
  }
}

# The weights `w` of a network under the loss `from`, for the loss `to`.
rescale_outputs <- function(w, from, to) {
  if (identical(from$output_scale, to$output_scale)) {
    return(w)
  }
  last <- utils::tail(seq_along(w), utils::tail(from$hidden, 1) + 1)
  w[last] <- w[last] * (from$output_scale %||% 1) / (to$output_scale %||% 1)
  w
}

# A `train(table, run)` for the fit's own table, under another seed. No seed
# sways an exact path of decays, so it is not walked again.
reseeding_trainer <- function(fit, call) {
  if (has_search(fit) && !fit$is_exact) {
    return(fit_trainer(fit))
  }
  if (is_deterministic(weights_plan(fit$problem, fit$training, 0L))) {
    return(function(table, run) own_model(fit))
  }
  setting_trainer(fit, fit$training$n, call)
}

own_model <- function(fit) {
  list(w = fit$w, baseline = fit$training$baseline)
}

# Roughly the work of doing the fit again: see run-work.R.
retraining_work <- function(fit) {
  problem <- fit$problem
  work <- count_epochs(fit$training) * epoch_work(problem, fit$training)
  if (!has_search(fit)) {
    work
  } else if (fit$is_exact) {
    work + 8 * length(problem$source$y) * length(fit$w)^2
  } else {
    work * 5 * count_folds(problem)
  }
}

# A list of models as one, with a column of `w` and of `baseline` for each.
bind_models <- function(models, loss) {
  w <- matrix(unlist(lapply(models, `[[`, "w")), ncol = length(models))
  baselines <- unlist(lapply(models, `[[`, "baseline")) %||% 0
  list(w = w, baseline = matrix(baselines, loss$outputs, ncol(w)))
}

# Whether each of the `models` does far worse than no training, on some rows of
# a table.
have_blown_up <- function(loss, models, table) {
  models <- bind_models(models, loss)
  most <- clamp(2^18 %/% ncol(models$w), 8, 256)
  table <- table_rows(table, spread_rows(length(table$y), most))
  mean_losses <- function(models) {
    colMeans(stacked_losses(loss, stacked_outputs(loss, models, table), table))
  }
  losses <- mean_losses(models)
  start <- list(w = 0 * models$w[, 1, drop = FALSE], baseline = models$baseline)
  start$w[] <- 0
  start$baseline <- cbind(apply(models$baseline, 1, stats::median))
  !is.finite(losses) | is_blow_up(loss_growth(losses, mean_losses(start)))
}
