# The search of sgd_fit(), which is all that it takes to make the model. What
# the fit says about itself is in fit-report.R, and a resample does without it.
#
# A `search` is what the user asked for. It has their `settings`, for a split;
# `is_free`, which says which of "step", "decay" and "epochs" they left open;
# whether that `leaves_training` wholly to us; their `weight_decay`, if it is a
# function; and the `rule`.

# Returns the model of train_on_all(), and `judged`: a data frame of candidates
# with their `test_loss` and its `std_error`. `setting_of(i)` is the setting of
# the candidate in row i, for a split, and `chosen` is the row of the model's.
search_model <- function(problem, search, run) {
  found <- if (has_exact_path(problem, search)) {
    search_exactly(problem, search, run)
  }
  found %||% search_on_folds(problem, search, run)
}

# NULL if Newton's method turns out not to serve.
search_exactly <- function(problem, search, run) {
  whole <- lapply(search$settings, whole_setting, problem, search, run$call)
  ridge <- new_ridge(problem, whole[[1]]$baseline)
  narrow <- narrow_ridge(ridge)
  path <- if (search$is_free[["decay"]]) {
    walk_decays(narrow$ridge, search$rule)
  } else {
    judge_decays(narrow$ridge, vapply(whole, `[[`, 1, "weight_decay"))
  }
  if (is.null(path)) {
    return(NULL)
  }
  judged <- path_frame(path)
  optimum_of <- function(i) {
    decay <- judged$weight_decay[[i]]
    near <- ridge_point(ridge, narrow$widen(path[[i]]$w), decay)
    find_optimum(ridge, decay, near, tolerance = 0.01)
  }
  with_decay <- function(i) {
    replace(whole[[1]], "weight_decay", judged$weight_decay[[i]])
  }
  chosen <- choose_candidate(judged, search$rule)
  optimum <- optimum_of(chosen)
  if (is.null(optimum)) {
    return(NULL)
  }
  model <- train_to_optimum(problem, with_decay(chosen), ridge, optimum, run)
  # A user's formula only looked convex, so folds may yet do better.
  if (!model$is_settled && !has_ridge(problem)) {
    return(NULL)
  }
  setting_of <- function(i) {
    training <- if (i == chosen) {
      model$training
    } else {
      trainings_to(problem, with_decay(i), ridge, optimum_of(i))[[1]]()
    }
    if (!search$is_free[["decay"]]) {
      training$weight_decay <- search$settings[[i]]$weight_decay
    }
    resize_setting(training, problem, problem$defaults$n, run$call)
  }
  c(model, list(
    judged = judged, chosen = chosen, setting_of = setting_of,
    optimum = optimum,
    left_out = function(i) {
      at <- if (i == chosen) optimum else optimum_of(i)
      list(train = at$outputs, test = leave_each_out(ridge, at)$outputs)
    }
  ))
}

search_on_folds <- function(problem, search, run) {
  parts <- split_run(run, 2)
  rounds <- unlist(recursive = FALSE, map_settings(
    as_families(problem, search$settings), parts[[1]],
    function(family, run) train_in_rounds(problem, family, search$is_free, run)
  ))
  judged <- lapply(rounds, `[[`, "judged")
  round_of <- rep(seq_along(rounds), vapply(judged, nrow, 1))
  judged <- do.call(rbind, judged)
  setting_of <- function(at) {
    i <- at[[1]]
    setting <- rounds[[round_of[[i]]]]$setting
    setting <- candidate_setting(setting, judged$step[[i]], judged$decay[[i]])
    setting$record <- judged$steps[at]
    set_steps(setting, max(setting$record), run$call)
  }
  judged$weight_decay <- judged$decay
  judged$round <- round_of
  chosen <- choose_candidate(judged, search$rule, run$call)
  training <- whole_setting(setting_of(chosen), problem, search, run$call)
  c(train_on_all(problem, training, parts[[2]]), list(
    judged = judged, chosen = chosen, setting_of = setting_of,
    is_settled = all(vapply(rounds, `[[`, NA, "is_settled"))
  ))
}

# The number of the candidate that a rule takes. More decay, and then less
# training, makes a model more stable.
choose_candidate <- function(judged, rule, call = NULL) {
  least <- which.min(judged$score %||% judged$test_loss)
  if (!is.finite(judged$test_loss[[least]])) {
    stop_sgd(
      "result",
      c(
        "There is nothing to choose from: SGD blew up under every candidate.",
        i = "Try a smaller {.arg step_size}."
      ),
      call = call
    )
  }
  if (rule == "min") {
    return(least)
  }
  limit <- judged$test_loss[[least]] + judged$std_error[[least]]
  near <- union(least, which(judged$test_loss <= limit))
  training <- (judged[["step"]] %||% 1) * (judged$steps %||% 1)
  training <- rep_len(training, nrow(judged))
  near[[order(-judged$weight_decay[near], training[near])[[1]]]]
}
