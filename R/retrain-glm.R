# The learner of a glm() or an lm(). Its rows are encoded as a fit's are, so
# that resamples, new rows and terms that learn all go the same way. Only the
# trainer is another. Its whole weights are counts if it stands `beside_counts`.
glm_learner <- function(model, data, beside_counts, call) {
  family <- stats::family(model)
  frame <- stats::model.frame(model)
  data <- glm_data(model, frame, data, call)
  rows <- match(rownames(frame), rownames(data))
  check_glm_rows(model, data, rows, call)
  problem <- glm_problem(model, frame, data, rows, beside_counts, call)
  table <- problem$source
  control <- model$control %||% list()
  train <- function(table, run) {
    y <- if (has_classes(problem$loss)) as.double(table$y > 0) else table$y
    fit_from <- function(start) {
      suppressWarnings(stats::glm.fit(
        t(table$x), y, table$weights, start,
        offset = table$offset, family = family, control = control
      ))
    }
    # A link such as the binomial's log may need a start. The user's is for
    # other columns, but the intercept alone will do.
    fitted <- tryCatch(fit_from(NULL), error = function(cause) {
      fit_from(c(family$linkfun(mean(y)), numeric(nrow(table$x) - 1)))
    })
    list(
      w = replace(fitted$coefficients, is.na(fitted$coefficients), 0),
      trouble = if (!fitted$converged) "glm() did not converge."
    )
  }
  own <- glm_weights(model, table, rows, call)
  methods <- list(
    own = own, train = train, reseed = function(table, run) own,
    mean = function(link) if (length(link)) family$linkinv(link) else link,
    may_blow_up = FALSE
  )
  is_binary <- is_binomial(model)
  list(
    table = table, data = data, weights = length(own$w),
    work = 10 * length(table$y) * length(own$w)^2,
    classes = if (is_binary) glm_classes(frame[[1]]),
    threshold = if (is_binary) 0.5,
    aim = function(rows) {
      observed <- observe_glm(model, rows$newdata %||% data)
      observe <- function(newdata) observed
      rows$newdata <- settle_labels(rows$newdata, model)
      aim_table(problem, table, c(methods, observe = observe), rows, call)
    }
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
