# A *learner* is a model of the user's, as prediction_stability() needs it. All
# kinds have these fields:
#
#   table      its examples, in the fields of a table; NULL if it holds none
#   data       the user's rows, if it holds them
#   weights    how many it has, and `work`, that of training it; NA if unknown
#   classes    their labels, and `threshold`, its default; or NULL
#   aim(rows)  returns the fields below, for the `rows` of resolve_rows_shown()
#
#   own                  the user's own model
#   size                 how many numbers a retrained model holds
#   train(sample, run)   the model of a resample or, for NULL, of the same rows
#   predict(models, at)  their predictions for some of `rows`, one model below
#                        another, with a column for each output
#   troubles(models)     for each, NA or what went wrong
#   observed             the response of each row as predict() would give it

# The `fit` argument as a named list of learners.
as_learners <- function(fit, data, call) {
  models <- if (rlang::is_bare_list(fit)) fit else list(fit = fit)
  names <- rlang::names2(models)
  if (length(models) == 0 || !all(nzchar(names)) || anyDuplicated(names)) {
    stop_sgd(
      "argument", "A list in {.arg fit} must give each model its own name.",
      call = call
    )
  }
  is_fit <- vapply(models, inherits, NA, "sgd_fit")
  models[is_fit] <- lapply(models[is_fit], check_fit, call)
  beside_counts <- any(vapply(models[is_fit], function(fit) {
    has_counts(fit$problem$source)
  }, NA))
  Map(function(model, name) {
    if (inherits(model, "sgd_fit")) {
      fit_learner(model, call)
    } else if (class(model)[[1]] %in% c("glm", "lm")) {
      glm_learner(model, data, beside_counts, call)
    } else if (is.function(model)) {
      function_learner(model, name, call)
    } else {
      stop_argument(
        "fit", "a model from sgd_fit(), glm() or lm(), or a function", model,
        call,
        hint = "Give any other model as a function(data) that returns a
          function(newdata) of predictions."
      )
    }
  }, models, names)
}

# The learners, ready to predict the `rows`, and each with its `threshold`.
aim_learners <- function(learners, rows, threshold, run) {
  learners <- lapply(learners, function(learner) c(learner$aim(rows), learner))
  if (length(rows$numbers) == 0) {
    stop_argument("newdata", "one row or more", rows$newdata, run$call)
  }
  observed <- Find(length, lapply(learners, `[[`, "observed"))
  lapply(learners, function(learner) {
    if (isTRUE(learner$is_function)) {
      learner <- guess_classes(learner, learners)
      learner$observed <- observed
    }
    learner$threshold <- resolve_threshold(threshold, learner, run$call)
    learner$aim <- NULL
    learner
  })
}

resolve_threshold <- function(threshold, learner, call) {
  if (is.null(threshold)) {
    learner$threshold
  } else if (length(learner$classes) > 2) {
    stop_argument(
      "threshold", "NULL with more than two classes", threshold, call
    )
  } else if (isTRUE(learner$threshold > 0)) { # the prediction is a chance
    check_number(threshold, above = 0, below = 1, call = call)
  } else {
    check_number(threshold, call = call)
  }
}
