# What the learners of a fit and of a glm() share. Their rows are a table, which
# is resampled and encoded again. A *model* is weights `w`, and any `baseline`.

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
    size = if (has_learnt_terms(problem$encoding)) {
      length(shown$rows) * loss$outputs
    } else {
      length(methods$own$w)
    },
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
    if (anyNA(relearnt$x)) {
      return(list(lacks_rows = TRUE))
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
  most <- clamp(2^18 %/% ncol(models$w), 8, 64)
  table <- table_rows(table, spread_rows(length(table$y), most))
  mean_losses <- function(models) {
    colMeans(stacked_losses(loss, stacked_outputs(loss, models, table), table))
  }
  losses <- mean_losses(models)
  models$w[] <- 0
  growth <- mapply(loss_growth, losses, mean_losses(models))
  !is.finite(losses) | is_blow_up(growth)
}
