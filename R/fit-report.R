# What a fit says about itself, once search_model() has `found` the model.

# The fields `stability` and `setting`. They show the choice, with any `others`
# that were judged, or else all of a grid that the user gave.
report_candidates <- function(problem, search, found, run, others = NULL) {
  judged <- found$judged
  is_grid <- !any(search$is_free[c("step", "decay")])
  shown <- c(found$chosen, others, if (is_grid) seq_len(nrow(judged)))
  # Those that differ only in when they stop are one run.
  keys <- judged[intersect(c("round", "step", "weight_decay"), names(judged))]
  runs <- split(seq_len(nrow(judged)), group_ids(keys))
  runs <- unname(Filter(function(at) any(at %in% shown), runs))
  probes <- choose_probes(problem, run$seed)
  studies <- map_settings(runs, run, function(at, run) {
    setting <- found$setting_of(at)
    scores <- if (is.null(found$left_out)) {
      scores_on_folds(problem, setting, unwatched(run))
    } else {
      lapply(found$left_out(at), score_outputs, problem)
    }
    study_candidate(problem, setting, scores, probes, run)
  })
  stability <- join_studies(studies, problem, run)
  own <- studies[[Position(function(at) found$chosen %in% at, runs)]]
  step <- judged$steps[found$chosen] %||% own$parts[[1]]$step
  list(stability = stability, setting = chosen_setting(own$parts, step))
}

# The row that best_setting() would give for one `step` of a study's `parts`.
chosen_setting <- function(parts, step) {
  names(parts) <- vapply(parts, `[[`, "", "measure")
  at <- match(step, parts$test_loss$step)
  measured <- function(column) {
    lapply(parts[c("test_loss", "stability")], \(part) part[[column]][[at]])
  }
  figures <- c(measured("estimate"), measured("std_error"))
  list2DF(c(
    parts$test_loss[setting_names],
    list(step = step, epoch = parts$test_loss$epoch[[at]]),
    stats::setNames(figures, choice_names)
  ))
}

# The same, after searching a fit again under a `rule`. Beside the choice are up
# to `count` others, from its path of decays.
report_again <- function(fit, rule, call, count = 0,
                         splits = fit$stability$replicates[[1]]) {
  search <- replace(fit$search, "rule", rule)
  run <- new_run(splits, NULL, fit$seed, call)
  parts <- split_run(run, 2)
  found <- search_model(fit$problem, search, parts[[1]])
  path <- path_candidates(found)
  losses <- found$judged$test_loss[path]
  path <- path[losses <= max(fit$intercept_only[["loss"]], min(losses))]
  others <- path[spread_rows(length(path), count)]
  report_candidates(fit$problem, search, found, parts[[2]], others)
}

# The candidates that differ from the choice in their decay alone, in its order.
path_candidates <- function(found) {
  judged <- found$judged
  others <- judged[intersect(c("round", "step", "steps"), names(judged))]
  is_like <- lapply(others, function(column) column == column[[found$chosen]])
  path <- which(Reduce(`&`, is_like, rep(TRUE, nrow(judged))))
  path[order(judged$weight_decay[path])]
}

report_path <- function(found) {
  columns <- found$judged[c("weight_decay", "test_loss", "std_error")]
  list2DF(lapply(columns, `[`, path_candidates(found)))
}

# The chances of survey_rows(), from the trained model, if some rows are gross.
report_gross <- function(problem, found) {
  table <- problem$source
  loss <- problem$loss
  outputs <- model_outputs(loss, found$w, table, found$training$baseline)
  slopes <- as.matrix(row_slopes(loss, outputs, table$y))
  squares <- (table$weights %||% 1) * rowSums(slopes^2)
  fitted <- cbind(
    stacked_losses(loss, outputs, table), example_means(table, squares)
  )
  survey <- survey_rows(problem, fit = fitted)
  # Many such rows, as a rare class has, are no outliers.
  are_few <- sum(survey$chances >= max(survey$chances) / 10) <= 5
  if (max(survey$tails) > 8 && are_few) survey$chances
}

# For stacked_outputs(), an array of example x model x score. The scores are the
# loss, and the share of wrong classes.
score_outputs <- function(outputs, problem) {
  table <- problem$source
  loss <- problem$loss
  is_wrong <- has_classes(loss) &
    predicted_classes(outputs) != class_numbers(loss, table$y)
  losses <- stacked_losses(loss, outputs, table)
  errors <- example_means(table, matrix(is_wrong, length(table$y)))
  array(c(losses, errors), c(dim(losses), 2))
}

# Those arrays for a setting's recorded steps: the means over the folds that
# `train` on each example, and over those that `test` on it.
scores_on_folds <- function(problem, setting, run) {
  table <- problem$source
  candidate <- own_candidate(setting)
  sums <- sum_over_folds(problem, setting, candidate, run, \(models, held_out) {
    outputs <- stacked_outputs(problem$loss, models, table)
    scores <- score_outputs(outputs, problem)
    scores <- cbind(1, matrix(scores, nrow(scores)))
    is_held <- seq_len(nrow(scores)) %in% held_out
    cbind(scores * !is_held, scores * is_held)
  })
  width <- ncol(sums) / 2
  lapply(c(train = 0, test = width), function(before) {
    means <- sums[, before + 2:width] / sums[, before + 1]
    array(means, c(nrow(sums), length(setting$record), 2))
  })
}

# A study for join_studies(). Twins on a few splits measure the stability. The
# losses and errors are the means of `scores`, and so cover every example.
study_candidate <- function(problem, setting, scores, probes, run) {
  has_spare <- example_count(problem$source) - setting$n > 1
  design <- list(twins = block_twins, measures = c(
    "divergence", "stability", "average_stability",
    if (has_spare) "prediction_change"
  ))
  plan <- measures_plan(
    problem, setting, run$seed, design$measures,
    probes = probes, twins = design$twins
  )
  case <- theory_case(problem, setting)
  case$measured <- unmeasured_bounds()
  collected <- collect_measures(plan, run, design)
  study <- new_study(problem, setting, design, case, collected)
  shape <- dim(scores$test)[1:2]
  scores <- list(
    generalization_gap = scores$test[, , 1] - scores$train[, , 1],
    train_loss = scores$train[, , 1], test_loss = scores$test[, , 1],
    train_error = scores$train[, , 2], test_error = scores$test[, , 2]
  )[seq_len(if (has_classes(problem$loss)) 5 else 3)]
  values <- array(
    unlist(scores, FALSE, FALSE), c(shape, length(scores)),
    list(NULL, NULL, names(scores))
  )
  moments <- widen_test_error(array_moments(aperm(values)), problem$loss)
  # The bounds are about twins on splits, and not about these.
  part <- study$parts[[1]]
  part[grep("exact|bound", names(part))] <- NA_real_
  scored <- lapply(names(scores), function(measure) {
    columns <- c(measure = measure, estimate_columns(moments, measure, FALSE))
    replace(part, names(columns), columns)
  })
  study$parts <- c(study$parts, scored)
  study$details$error_shares <- NULL
  study
}

# Held-out examples are not quite independent, since each helps to train the
# others' models. For least squares that adds the variance of the noise, times
# the generalization gap, to the variance of a loss. Twice the loss stands for
# the former.
#
# Squared residuals are also skewed, so a low mean comes with a low error. For
# normal noise, Edgeworth's series puts 95% of means within 2 + 20 / n errors.
widen_test_error <- function(moments, loss) {
  shared <- 2 * abs(moments$mean["test_loss", ]) *
    pmax(moments$mean["generalization_gap", ], 0)
  skew <- if (has_classes(loss)) 1 else 1 + 10 / moments$count
  moments$spread["test_loss", ] <- skew *
    hypot(moments$spread["test_loss", ], sqrt(shared * (moments$count - 1)))
  moments
}

# The intercept-only model's held-out `loss` and, with classes, its `error`.
intercept_scores <- function(problem, run) {
  loss <- problem$loss
  table <- problem$source
  source <- response_source(table, problem$defaults$n, "folds")
  fits <- fit_intercepts(loss, source, run$seed, count_folds(problem))
  scores <- c(loss = mean(fits$test_loss))
  if (!has_classes(loss)) {
    return(scores)
  }
  rows <- own_responses(table)
  outputs <- outer(rows$offset, best_constant(rows, loss), `+`)
  is_wrong <- predicted_classes(outputs) != class_numbers(loss, rows$y)
  c(scores, error = sum(rows$share[is_wrong]))
}
