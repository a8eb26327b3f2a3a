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

fit_learner <- function(fit, call) {
  problem <- fit$problem
  loss <- problem$loss
  table <- training_table(fit)
  usual <- if (has_classes(loss) && loss$outputs <= 2) {
    head_of(loss)$mean(matrix(0, 1, loss$outputs))[[1]]
  }
  methods <- list(
    own = own_model(fit), train = fit_trainer(fit),
    reseed = reseeding_trainer(fit, call), mean = head_of(loss)$mean,
    observe = function(data) observe_response(problem, data),
    may_blow_up = TRUE
  )
  list(
    table = table, data = fit$data, weights = length(fit$w),
    work = retraining_work(fit), threshold = usual, seed = fit$seed,
    classes = if (has_classes(loss)) problem$source$classes,
    is_old = is.null(fit$search),
    functions = user_functions(weights_plan(problem, fit$training, 0L)),
    aim = function(rows) aim_table(problem, table, methods, rows, call)
  )
}

# What `aim` returns for a model of a `problem`, whose `table` has the user's
# row numbers. `methods` has what differs between SGD and glm().
aim_table <- function(problem, table, methods, rows, call) {
  loss <- problem$loss
  shown <- if (is.null(rows$newdata)) {
    table
  } else {
    encode_newdata(problem, rows$newdata, call = call)
  }
  places <- match(rows$numbers, shown$rows)
  shown_at <- function(at) table_rows(shown, places[at][!is.na(places[at])])
  train <- resample_trainer(problem, table, shown, methods, rows$newdata, call)
  list(
    own = methods$own,
    observed = methods$observe(rows$newdata)[rows$numbers, , drop = FALSE],
    train = function(sample, run) {
      if (is.null(sample)) methods$reseed(table, run) else train(sample, run)
    },
    predict = function(models, at) {
      is_known <- !is.na(places[at])
      known <- if (is.null(models[[1]]$outputs)) {
        stacked_outputs(loss, bind_models(models, loss), shown_at(at))
      } else {
        stack_kept(models, places[at][is_known])
      }
      predicted <- matrix(NA_real_, length(at) * length(models), loss$outputs)
      predicted[is_known, ] <- methods$mean(known)
      predicted
    },
    troubles = function(models) {
      troubles <- vapply(models, \(model) model$trouble %||% NA_character_, "")
      if (methods$may_blow_up && is.null(models[[1]]$outputs)) {
        troubles[have_blown_up(loss, models, table)] <- blown_trouble
      }
      troubles
    }
  )
}

blown_trouble <- "SGD blew up."

# Where terms learn again, each model has its own columns. So it keeps its
# `outputs` at the rows `shown`, in place of its weights.
resample_trainer <- function(problem, table, shown, methods, newdata, call) {
  encoding <- problem$encoding
  take <- function(table, sample) {
    part <- table_rows(table, sample$rows)
    part$group_ends <- sample$group_ends
    part
  }
  if (!is.null(encoding$terms)) {
    check_relearnable(encoding, call)
  }
  if (!has_learnt_terms(encoding) || is.null(encoding$data)) {
    return(function(sample, run) {
      model <- train_on_rows(problem, take(table, sample), methods$train, run)
      model[c("w", "baseline", "trouble")]
    })
  }
  columns <- stack_columns(encoding, table$rows, newdata, shown$rows, call)
  at <- seq_along(shown$rows) + if (is.null(newdata)) 0 else length(table$rows)
  function(sample, run) {
    relearnt <- relearn_table(encoding, columns, sample$rows, call)
    part <- take(replace(table, names(relearnt), relearnt), sample)
    if (anyNA(part$x)) {
      stop_sgd("data", "A term has no value for some of its rows.", call = NULL)
    }
    model <- train_on_rows(problem, part, methods$train, run)
    is_blown <- methods$may_blow_up &&
      have_blown_up(problem$loss, list(model), part)
    list(
      outputs = model_outputs(
        problem$loss, model$w, table_rows(relearnt, at), model$baseline
      ),
      trouble = if (is_blown) blown_trouble else model$trouble
    )
  }
}

stack_kept <- function(models, at) {
  do.call(rbind, lapply(models, \(model) model$outputs[at, , drop = FALSE]))
}

# A matrix with a row for each of the user's: the mean of its response or, with
# classes, of each output's 0 or 1. NULL if `newdata` has no response to read.
observe_response <- function(problem, newdata) {
  table <- problem$source
  table$rows <- table$member_rows %||% table$rows
  if (!is.null(newdata)) {
    table <- if (has_response(problem$encoding, newdata)) {
      tryCatch(
        suppressMessages(
          encode_newdata(problem, newdata, TRUE, scored = FALSE)
        ),
        sgdstability_error = function(cause) NULL
      )
    }
  }
  if (length(table$y) == 0) {
    return(NULL)
  }
  loss <- problem$loss
  y <- if (loss$outputs > 1) {
    outer(table$y + 1, seq_len(loss$outputs), `==`)
  } else if (has_classes(loss)) {
    table$y > 0
  } else {
    table$y
  }
  means <- rowsum(y + 0, table$rows) / c(rowsum(rep(1, NROW(y)), table$rows))
  take_rows(means, match(seq_len(table$row_count), sort(unique(table$rows))))
}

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
      own = own, predict = stack_kept,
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
