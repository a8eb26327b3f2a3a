# The rows of a glm() or an lm(), as a problem.

# The data frame that the model was given. An lm() keeps only its name.
glm_data <- function(model, frame, data, call) {
  formula <- stats::formula(model)
  found <- if (is.data.frame(model[["data"]])) {
    model[["data"]]
  } else {
    data %||% tryCatch(
      eval(model$call$data, environment(formula)) %||%
        stats::get_all_vars(formula),
      error = function(cause) NULL
    )
  }
  if (!is.data.frame(found) || !all(rownames(frame) %in% rownames(found))) {
    stop_lost_data(call)
  }
  found
}

# An lm()'s data may have been edited since, as by a change of units.
check_glm_rows <- function(model, data, rows, call) {
  terms <- stats::terms(model)
  outputs <- tryCatch(error = function(cause) NULL, {
    frame <- stats::model.frame(terms, data, na.action = stats::na.pass)
    frame <- frame[rows, , drop = FALSE]
    levels <- model$xlevels
    frame[names(levels)] <- Map(factor, frame[names(levels)], levels)
    x <- stats::model.matrix(terms, frame, model$contrasts)
    c(x %*% replace(model$coefficients, is.na(model$coefficients), 0))
  })
  own <- model$linear.predictors %||% model$fitted.values
  if (!isTRUE(all.equal(outputs + (model$offset %||% 0), unname(own), 1e-6))) {
    stop_lost_data(call)
  }
}

# The model has decided that its labels stand as they are. Quotes keep blanks
# from being trimmed, and an ordered factor is not checked for misreadings.
settle_labels <- function(data, model) {
  used <- all.vars(stats::delete.response(stats::terms(model)))
  for (name in if (is.data.frame(data)) intersect(used, names(data))) {
    column <- data[[name]]
    if (column_kind(column) == "labels") {
      labels <- levels(column) %||% as.vector(column)
      is_blank <- labels == "" | labels != tidy_labels(labels)
      labels[which(is_blank)] <- dQuote(labels[which(is_blank)], FALSE)
      if (is.factor(column)) levels(column) <- labels else column <- labels
      is_term <- name %in% names(model$xlevels)
      data[[name]] <- if (is_term) as.ordered(column) else column
    }
  }
  data
}

stop_lost_data <- function(call) {
  stop_sgd(
    "argument",
    c(
      "This model's rows have changed, or cannot be found.",
      i = "Give the data frame that it was fitted to as {.arg data}. Its formula
           must name the columns bare, with no {.code $}."
    ),
    call = call
  )
}

# `rows` are those of `data` in the model's `frame`. The others lack a response.
glm_problem <- function(model, frame, data, rows, beside_counts, call) {
  y <- glm_response(model)
  weights <- model$prior.weights %||% model$weights %||% rep(1, length(y))
  role <- glm_weight_role(model, frame, y, weights, beside_counts)
  at <- match(seq_len(nrow(data)), rows)
  data <- settle_labels(as.data.frame(data), model)
  data$.response <- unname(y[at])
  data$.weights <- as.double(weights[at])
  formula <- stats::formula(stats::terms(model))
  formula[[2]] <- quote(.response)
  if (!is.null(model$call$offset)) {
    formula[[3]] <- bquote(.(formula[[3]]) + offset(.(model$call$offset)))
  }
  roles <- stats::setNames(list(rlang::new_quosure(quote(.weights))), role)
  if (role == "trials") {
    data$.response <- round(data$.weights * cbind(y[at], 1 - y[at]))
    roles <- list()
  }
  loss <- if (role == "trials") "logistic" else "squared"
  suppressMessages(suppressWarnings({
    problem <- new_data_problem(formula, data, loss, roles, call = call)
    if (anyNA(at)) learn_from_all(problem, data, call) else problem
  }))
}

# What a row's weight is: its binomial "trials", "counts" of rows, or "weights".
glm_weight_role <- function(model, frame, y, weights, beside_counts) {
  # A quasi-likelihood does not take its trials to be independent.
  may_count <- all(
    !inherits(stats::model.weights(frame), "AsIs"), is_whole(weights),
    stats::family(model)$family == "binomial" || beside_counts
  )
  if (!may_count) {
    return("weights")
  }
  is_share <- is.matrix(frame[[1]]) || !all(y %in% 0:1)
  if (all(is_binomial(model), is_share, is_whole(y * weights))) {
    "trials"
  } else if (beside_counts ||
    are_frequencies(weights, frame[term_columns(model)])) {
    "counts"
  } else {
    "weights"
  }
}

# R's terms learn from every row of the data, even those that are then dropped.
learn_from_all <- function(problem, data, call) {
  encoding <- problem$encoding
  if (!has_learnt_terms(encoding)) {
    return(problem)
  }
  terms <- relearn_terms(encoding$terms, data, seq_len(nrow(data)))
  problem$encoding$terms <- terms
  problem$encoding$values[-1] <- evaluate_variables(
    frozen_variables(terms)[-1], environment(terms), encoding$sample,
    NROW(encoding$sample[[1]]), "data", call
  )
  trained <- encode_newdata(problem, data[problem$source$rows, ], call = call)
  problem$source$x <- trained$x
  problem$source$offset <- trained$offset
  problem
}

# One number a row, such as a proportion for `cbind()`.
glm_response <- function(model) {
  model$na.action <- NULL
  model[["y"]] %||%
    zapsmall(model$fitted.values + stats::residuals(model, "response"), 14)
}

term_columns <- function(model) {
  seq_along(term_variables(stats::terms(model)))
}
