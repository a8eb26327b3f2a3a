#' A fit as data frames
#'
#' Methods for `tidy()`, `glance()` and `augment()` of the generics and broom
#' packages.
#'
#' @param x A fit from [sgd_fit()].
#' @param data,newdata The rows to augment. By default they are those that the
#'   fit was given. `data` stands for the same rows, with any other columns.
#' @param type.predict The scale of `.fitted`: `"link"` or `"response"`.
#' @param exponentiate Whether to give `exp()` of each coefficient: an odds
#'   ratio under the logistic loss, and a rate ratio under the Poisson. As in
#'   broom, it applies to the interval too, but not to `std.error`.
#' @param conf.int,conf.level Whether to add the intervals of
#'   [confint()][vcov.sgd_fit], and their level.
#' @param replicates,seed,threads Not used, since the intervals are not random.
#' @param ... Must be empty.
#' @return A data frame. `augment()` keeps the class of your data. For a fit to
#'   a matrix or a problem it gives the new columns alone, unless `data` or
#'   `newdata` is a data frame.
#'
#' * `tidy()`: `term` and `estimate` from [coef()][coef.sgd_fit], after `class`
#'   for softmax. `conf.int` adds `std.error`, `conf.low` and `conf.high`, which
#'   are those of the same loss with no decay.
#' * `glance()`: one row, with `loss`, the chosen `step_size`, `weight_decay`
#'   and `epochs`; every measure of that candidate, such as `test_loss` and
#'   `stability`; `baseline_loss` and, with classes, `baseline_error`, for the
#'   intercept-only model; `converged`; and `nobs`, the rows trained on.
#'   Its `prediction_change` is what replacing one row does. For what a whole
#'   new sample does, see `mean_change` in [prediction_stability()].
#' * `augment()`: the rows with `.fitted` (for softmax, `.fitted_` and each
#'   class) and, with classes, `.class`. Rows that have the response also get
#'   `.loss` and, if the model has no classes, `.resid`. Rows that were dropped
#'   get `NA`. With counts, `.loss` is the mean over the row's examples.
#' @exportS3Method generics::tidy
#' @examplesIf rlang::is_installed("generics")
#' fit <- sgd_fit(am ~ wt + hp, mtcars, replicates = 10, seed = 1)
#' generics::tidy(fit)
#' generics::glance(fit)
#' head(generics::augment(fit, type.predict = "response"))
# nolint start: object_name_linter.
tidy.sgd_fit <- function(x, ..., exponentiate = FALSE, conf.int = FALSE,
                         conf.level = 0.95, replicates = NULL, seed = NULL,
                         threads = NULL) {
  check_dots_empty()
  call <- current_env()
  fit <- check_fit(x, call)
  exponentiate <- check_flag(exponentiate)
  level <- check_number(conf.level, above = 0, below = 1)
  estimates <- stats::coef(fit)
  rows <- if (is.matrix(estimates)) {
    data.frame(
      class = colnames(estimates)[col(estimates)],
      term = rownames(estimates)[row(estimates)], estimate = c(estimates)
    )
  } else {
    data.frame(term = names(estimates), estimate = unname(estimates))
  }
  if (check_flag(conf.int)) {
    found <- coefficient_intervals(fit, level, call)
    rows <- cbind(rows, found)
  }
  if (exponentiate) {
    scaled <- intersect(c("estimate", "conf.low", "conf.high"), names(rows))
    rows[scaled] <- exp(rows[scaled])
  }
  rows
}

#' @rdname tidy.sgd_fit
#' @exportS3Method generics::glance
glance.sgd_fit <- function(x, ...) {
  check_dots_empty()
  fit <- check_fit(x, current_env())
  measured <- chosen_rows(fit)
  baseline <- fit$intercept_only
  list2DF(c(
    fit$setting[c("loss", "step_size")],
    list(weight_decay = fit$training$weight_decay, epochs = fit$setting$epoch),
    stats::setNames(as.list(measured$estimate), measured$measure),
    stats::setNames(as.list(baseline), paste0("baseline_", names(baseline))),
    list(converged = fit$converged, nobs = length(fit$problem$source$y))
  ))
}

#' @rdname tidy.sgd_fit
#' @exportS3Method generics::augment
augment.sgd_fit <- function(x, data = NULL, newdata = NULL,
                            type.predict = "link", ...) {
  check_dots_empty()
  call <- current_env()
  fit <- check_fit(x, call)
  type <- check_choice(
    complete_type(type.predict, c("link", "response")), c("link", "response"),
    arg = "type.predict"
  )
  if (!is.null(newdata)) {
    return(add_columns(newdata, new_columns(fit, newdata, type, call)))
  }
  table <- training_table(fit)
  if (!is.null(data) && NROW(data) != table$row_count) {
    rule <- sprintf("the %d rows that the fit was given", table$row_count)
    stop_argument("data", rule, data, call, hint = "Use `newdata` for others.")
  }
  add_columns(
    data %||% fit$data,
    c(fitted_columns(fit, table, type), residual_columns(fit, table))
  )
}
# nolint end

fitted_columns <- function(fit, table, type) {
  fitted <- place_predictions(fit, table, type)
  columns <- if (is.matrix(fitted)) {
    stats::setNames(asplit(fitted, 2), paste0(".fitted_", colnames(fitted)))
  } else {
    list(.fitted = fitted)
  }
  columns <- lapply(columns, as.vector)
  if (has_classes(fit$problem$loss)) {
    columns$.class <- place_predictions(fit, table, "class")
  }
  columns
}

new_columns <- function(fit, newdata, type, call) {
  joined <- function(columns, response) {
    pieces <- map_new_rows(fit, newdata, columns, call, response)
    lapply(rlang::set_names(names(pieces[[1]])), function(name) {
      join_pieces(lapply(pieces, `[[`, name))
    })
  }
  c(
    joined(function(table) fitted_columns(fit, table, type), FALSE),
    if (has_response(fit$problem$encoding, newdata)) {
      # Rows without a response get NA, so they need no mention.
      suppressMessages(
        joined(function(table) residual_columns(fit, table), TRUE),
        classes = "sgdstability_message"
      )
    }
  )
}

residual_columns <- function(fit, table) {
  loss <- fit$problem$loss
  outputs <- fit_outputs(fit, table)
  # An exposure of 0 makes an infinite output, and 0 times that is NaN.
  largest <- .Machine$double.xmax
  losses <- row_losses(loss, pmin(pmax(outputs, -largest), largest), table$y)
  # The engine's exp() stops just short of 0.
  columns <- list(.loss = replace(losses, abs(losses) < 1e-300, 0))
  if (!has_classes(loss)) {
    columns$.resid <- table$y - head_of(loss)$mean(outputs[, 1])
  }
  at <- match(seq_len(table$row_count), sort(unique(table$rows)))
  lapply(columns, function(values) row_means(values, table$rows)[at])
}

# A matrix may be large or sparse, so it is not copied into the frame.
add_columns <- function(data, columns) {
  if (!is.data.frame(data)) {
    return(list2DF(columns))
  }
  data <- own_copy(data)
  data[names(columns)] <- columns
  data
}
