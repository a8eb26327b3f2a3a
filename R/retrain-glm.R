# The learner of a glm() or an lm(). Its rows are encoded as a fit's are, so
# that resamples, new rows and terms that learn all go the same way. Only the
# trainer is another. Its whole weights are counts if it stands `beside_counts`.
glm_learner <- function(model, data, beside_counts, call) {
  family <- stats::family(model)
  frame <- stats::model.frame(model)
  data <- glm_data(model, frame, data, call)
  rows <- match(rownames(frame), rownames(data))
  problem <- glm_problem(model, frame, data, rows, beside_counts, call)
  table <- problem$source
  control <- model$control %||% list()
  train <- function(table, run) {
    y <- if (has_classes(problem$loss)) as.double(table$y > 0) else table$y
    # The user's `start` is for other columns. A link that needs one, such as
    # the binomial's log, accepts the intercept alone.
    start <- if (!is.null(model$call$start)) {
      c(family$linkfun(mean(y)), numeric(nrow(table$x) - 1))
    }
    fitted <- suppressWarnings(stats::glm.fit(
      t(table$x), y, table$weights, start,
      offset = table$offset, family = family, control = control
    ))
    list(
      w = replace(fitted$coefficients, is.na(fitted$coefficients), 0),
      trouble = if (!fitted$converged) "glm() did not converge."
    )
  }
  own <- glm_weights(model, table, rows, call)
  methods <- list(
    own = own, train = train, reseed = function(table, run) own,
    mean = function(link) if (length(link)) family$linkinv(link) else link,
    may_blow_up = FALSE,
    observe = function(newdata) observe_glm(model, newdata %||% data)
  )
  is_binary <- is_binomial(model)
  list(
    table = table, data = data, weights = length(own$w),
    work = 10 * length(table$y) * length(own$w)^2,
    classes = if (is_binary) glm_classes(frame[[1]]),
    threshold = if (is_binary) 0.5,
    aim = function(rows) aim_table(problem, table, methods, rows, call)
  )
}

is_binomial <- function(model) {
  stats::family(model)$family %in% c("binomial", "quasibinomial")
}

glm_classes <- function(y) {
  if (is.factor(y) && nlevels(y) == 2) {
    levels(y)
  } else if (is.logical(y)) {
    c("FALSE", "TRUE")
  } else {
    c("0", "1")
  }
}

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
  are_trials <- is_binomial(model) && all(is_whole(c(weights, y * weights))) &&
    (is.matrix(frame[[1]]) || !all(y %in% 0:1))
  is_table <- is_binomial(model) &&
    are_frequencies(weights, frame[term_columns(model)])
  are_counts <- all(is_whole(weights)) && (beside_counts || is_table)
  at <- match(seq_len(nrow(data)), rows)
  data <- as.data.frame(data)
  data$.response <- unname(y[at])
  data$.weights <- unname(weights[at])
  formula <- stats::formula(stats::terms(model))
  formula[[2]] <- quote(.response)
  if (!is.null(model$call$offset)) {
    formula[[3]] <- bquote(.(formula[[3]]) + offset(.(model$call$offset)))
  }
  role <- if (are_counts) "counts" else "weights"
  roles <- stats::setNames(list(rlang::new_quosure(quote(.weights))), role)
  if (are_trials) {
    data$.response <- round(data$.weights * cbind(y[at], 1 - y[at]))
    roles <- list()
  }
  loss <- if (are_trials) "logistic" else "squared"
  suppressMessages(suppressWarnings({
    problem <- new_data_problem(formula, data, loss, roles, call = call)
    if (anyNA(at)) learn_from_all(problem, data, call) else problem
  }))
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

# The model's own weights, for the columns of `table`. They exist only if those
# are the columns that it was fitted to.
glm_weights <- function(model, table, rows, call) {
  outputs <- model$linear.predictors %||% model$fitted.values
  outputs <- outputs[match(table$rows, rows)] - (table$offset %||% 0)
  solved <- stats::lm.fit(t(table$x), outputs, tol = 1e-11)
  if (!isTRUE(max(abs(solved$residuals)) <= 1e-6 * max(abs(outputs)))) {
    stop_lost_data(call)
  }
  list(w = replace(solved$coefficients, is.na(solved$coefficients), 0))
}

# The response in `data`, as the model predicts it; NULL if it is not there.
observe_glm <- function(model, data) {
  response <- stats::formula(model)[[2]]
  if (!all(all.vars(response) %in% names(data))) {
    return(NULL)
  }
  y <- try_code(response, data, environment(stats::formula(model)))
  if (holds_labels(y) && !is.logical(y)) {
    y <- y != levels(stats::model.frame(model)[[1]])[1]
  }
  if (NROW(y) == nrow(data)) {
    cbind(if (NCOL(y) == 2) y[, 1] / rowSums(y) else as.double(y))
  }
}
