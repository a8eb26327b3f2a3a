# `fn` is a function(data) that returns a function(newdata) of predictions.
function_learner <- function(fn, name, call) {
  aim <- function(rows) {
    newdata <- rows$newdata %||% take_rows(rows$data, rows$numbers)
    model_of_rows <- function(numbers) {
      predict <- fn(take_rows(rows$data, numbers))
      if (!is.function(predict)) {
        stop_argument(
          paste0(name, "(data)"), "a function(newdata)", predict, call
        )
      }
      predicted <- predict(newdata)
      list(outputs = as_predictions(predicted, NROW(newdata), name, call))
    }
    own <- with_seed(rows$seed, call_user_function(
      model_of_rows(rows$trained), name, call
    ))
    list(
      own = own, size = length(own$outputs), predict = stack_kept,
      train = function(sample, run) {
        model <- model_of_rows(sample$numbers %||% rows$trained)
        if (ncol(model$outputs) != ncol(own$outputs)) {
          stop_sgd(
            "argument",
            "It gave {ncol(model$outputs)} column{?s} of predictions, not
             {ncol(own$outputs)}.",
            call = NULL
          )
        }
        model
      },
      troubles = function(models) {
        vapply(models, \(model) model$trouble %||% NA_character_, "")
      }
    )
  }
  list(
    weights = NA, work = NA, is_function = TRUE, functions = list(fn),
    aim = aim
  )
}

as_predictions <- function(predicted, count, name, call) {
  values <- if (is.data.frame(predicted)) as.matrix(predicted) else predicted
  if (!(is.numeric(values) || is.logical(values)) || NROW(values) != count) {
    stop_sgd(
      "argument",
      c(
        "{.arg {name}} must predict a number for each of {count} row{?s}, not
         {describe_value(predicted)}.",
        i = "For classes, give the chance of the second, or a column of chances
             for each."
      ),
      call = call
    )
  }
  matrix(as.double(values), count, dimnames = list(NULL, colnames(values)))
}

# A function has the classes of the other models or, alone, of its columns.
guess_classes <- function(learner, learners) {
  outputs <- learner$own$outputs
  others <- Filter(function(other) !isTRUE(other$is_function), learners)
  classes <- Find(length, lapply(others, `[[`, "classes"))
  are_chances <- all(outputs >= 0 & outputs <= 1, na.rm = TRUE) &&
    (length(others) == 0 || !is.null(classes))
  if (ncol(outputs) > 1) {
    learner$classes <- colnames(outputs) %||% classes %||%
      seq_len(ncol(outputs))
  } else if (are_chances) {
    learner$classes <- classes
  }
  learner$threshold <- if (are_chances && ncol(outputs) <= 2) 0.5
  learner
}

# To leave out the resamples on which a user's function fails would flatter it,
# so that is an error. Its warnings are counted.
train_function <- function(learner, sample, run, name, replicate) {
  warned <- NULL
  # Its random numbers must not depend on the models that came before it.
  set.seed(run$seed %/% 2)
  model <- withCallingHandlers(
    learner$train(sample, run),
    message = function(cause) tryInvokeRestart("muffleMessage"),
    warning = function(cause) {
      warned <<- warned %||% paste("Warning:", condition_text(cause))
      tryInvokeRestart("muffleWarning")
    },
    error = function(cause) {
      stop_sgd(
        "argument",
        "The function {.arg {name}} failed on {retraining_unit(sample)}
         {replicate}.",
        parent = cause, call = run$call
      )
    }
  )
  is_lost <- is.na(model$outputs) & !is.na(learner$own$outputs)
  model$trouble <- if (any(is_lost)) "Some predictions are NA." else warned
  model
}
