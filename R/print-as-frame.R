# as.data.frame() of the objects that are lists. data.frame() passes on
# `optional` and `stringsAsFactors`, which mean nothing to a frame of numbers.

# nolint start: object_name_linter.

#' @export
as.data.frame.sgd_coupled <- function(x, row.names = NULL, optional = FALSE,
                                      ..., stringsAsFactors = FALSE) {
  check_dots_empty()
  if (!has_paths(x)) {
    stop_sgd(
      "result", "{.arg x} must keep its matrices {.field w} and
       {.field w_twin}.",
      call = current_env()
    )
  }
  weights <- cbind(x$w, x$w_twin)
  colnames(weights) <- paste0(
    rep(c("w.", "w_twin."), each = ncol(x$w)), colnames(x$w)
  )
  step <- seq_len(nrow(weights)) - 1
  data.frame(
    step = step, hit = step %in% x$hits, divergence = path_divergences(x),
    weights,
    row.names = row.names, check.names = FALSE
  )
}

#' @export
as.data.frame.sgd_problem <- function(x, row.names, optional, ...) {
  stop_no_frame("A problem", c(
    i = "{.fn twin_datasets} gives its rows.",
    i = if (!is.null(x[["found"]])) "{.code x$found} is what the search found."
  ))
}

#' @export
as.data.frame.sgd_fit <- function(x, row.names, optional, ...) {
  stop_no_frame("A fit", c(
    i = "{.fn tidy} gives its coefficients, {.fn augment} its predictions, and
         {.fn model.frame} its rows."
  ))
}

# nolint end

stop_no_frame <- function(what, hints, call = caller_env()) {
  stop_sgd("result", c("{what} is not a data frame.", hints), call = call)
}
