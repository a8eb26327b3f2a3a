#' Tidy a result
#'
#' Methods for `tidy()` of the generics and broom packages. Results are tidy
#' already, so these drop the class and use broom's names.
#'
#' @param x A data frame from [sgd_stability()] or its `summary()`,
#'   [stability_draws()], [prediction_stability()], [row_influence()],
#'   [hitting_times()], [stability_bounds()], [stability_rates()],
#'   [stability_table()] or [stability_audit()].
#' @param ... Not used. Anything but `conf.int = TRUE` is ignored, with a
#'   warning.
#' @return A plain data frame with every row and column of `x`. `std_error`,
#'   `conf_low` and `conf_high` become `std.error`, `conf.low` and `conf.high`.
#' @exportS3Method generics::tidy
#' @examplesIf rlang::is_installed("generics")
#' result <- sgd_stability("nonconvex", record = 1000, seed = 1)
#' generics::tidy(result)[c("step", "measure", "estimate", "std.error")]
# nolint start: object_name_linter.
tidy.sgd_stability <- function(x, ...) {
  # Intervals are always given.
  if (!identical(list(...), list(conf.int = TRUE))) {
    warn_dots_ignored()
  }
  names <- sub("^(std|conf)_(error|low|high)$", "\\1.\\2", names(x))
  structure(
    lapply(x, identity),
    names = names, row.names = .set_row_names(nrow(x)), class = "data.frame"
  )
}

#' @exportS3Method generics::tidy
tidy.sgd_stability_summary <- tidy.sgd_stability

#' @exportS3Method generics::tidy
tidy.sgd_row_influence <- tidy.sgd_stability

#' @exportS3Method generics::tidy
tidy.sgd_hitting_times <- tidy.sgd_stability

#' @exportS3Method generics::tidy
tidy.sgd_bounds <- tidy.sgd_stability

#' @exportS3Method generics::tidy
tidy.sgd_rates <- tidy.sgd_stability

#' @exportS3Method generics::tidy
tidy.sgd_table <- tidy.sgd_stability

#' @exportS3Method generics::tidy
tidy.sgd_audit <- tidy.sgd_stability
# nolint end
