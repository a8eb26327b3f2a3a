# Every condition has a package-wide class and a specific one. Messages are cli
# templates, so users' text must enter through a `{variable}`, never pasted in.

#' Errors, warnings and messages
#'
#' Every error has class `sgdstability_error`, every warning
#' `sgdstability_warning` and every message `sgdstability_message`. A second
#' class gives the cause, for use with [tryCatch()]. What a simulation warned of
#' also stays in its result, and is printed as a note.
#'
#' | class | cause |
#' |---|---|
#' | `sgdstability_error_argument` | an argument breaks its rule |
#' | `sgdstability_error_data` | a column, response or row cannot be used |
#' | `sgdstability_error_limit` | a size is past the [sgdstability-limits] |
#' | `sgdstability_error_loss` | a custom loss or problem's function failed |
#' | `sgdstability_error_result` | a result is not what the call needs |
#' | `sgdstability_error_worker` | a parallel worker was lost |
#' | `sgdstability_warning_constants` | a loss's stated constants are false |
#' | `sgdstability_warning_convergence` | [sgd_fit()] needs more training |
#' | `sgdstability_warning_data` | a column is probably not what was meant |
#' | `sgdstability_warning_diverged` | runs blew up, or some retraining failed |
#' | `sgdstability_warning_few_twins` | too few twins are behind an estimate |
#' | `sgdstability_warning_heavy_tail` | rare events decide an estimate |
#' | `sgdstability_warning_poor_fit` | an intercept alone predicts better |
#' | `sgdstability_warning_leverage` | some influences cannot be approximated |
#' | `sgdstability_warning_precision` | `precision` was not reached |
#' | `sgdstability_message_data` | how the data was read |
#' | `sgdstability_message_precise` | `precision` was reached |
#'
#' @name sgdstability-conditions
NULL

stop_sgd <- function(kind, message, ..., call, env = caller_env()) {
  cli::cli_abort(
    message, ...,
    class = condition_classes("error", kind), call = call, .envir = env
  )
}

warn_sgd <- function(kind, message, env = caller_env()) {
  cli::cli_warn(
    message,
    class = condition_classes("warning", kind), .envir = env
  )
}

inform_sgd <- function(kind, message, env = caller_env()) {
  cli::cli_inform(
    message,
    class = condition_classes("message", kind), .envir = env
  )
}

condition_classes <- function(type, kind) {
  paste0("sgdstability_", type, c(paste0("_", kind), ""))
}

# `rule` completes "`arg` must be ...".
stop_argument <- function(arg, rule, received, call, hint = NULL) {
  stop_sgd(
    "argument",
    c(
      "{.arg {arg}} must be {rule}, not {describe_value(received)}.",
      i = if (!is.null(hint)) "{hint}"
    ),
    call = call
  )
}

describe_value <- function(x) {
  if (is.null(x)) {
    "NULL"
  } else if (is.function(x)) {
    "a function"
  } else if (is.matrix(x)) {
    sprintf("a %d x %d %s matrix", nrow(x), ncol(x), mode(x))
  } else if (is.object(x) || !is.atomic(x)) {
    sprintf("an object of class <%s>", class(x)[[1]])
  } else if (length(x) == 0 || length(x) > 5) {
    sprintf("a %s vector of length %s", mode(x), format_count(length(x)))
  } else if (is.character(x)) {
    toString(encodeString(x, quote = "\""))
  } else {
    toString(x)
  }
}

# Evaluates `expr`, a call of the user's function `arg`, and classes its errors.
call_user_function <- function(expr, arg, call, kind = "argument") {
  withCallingHandlers(expr, error = function(cause) {
    if (!inherits(cause, "sgdstability_error")) {
      stop_sgd(
        kind, "The {.arg {arg}} function failed.",
        parent = cause, call = call
      )
    }
  })
}
