#' Plot any result
#'
#' `ggplot2::autoplot()` returns the ggplot of a result, for you to add to.
#' `plot()` takes the same arguments, and draws it. Both need ggplot2.
#'
#' | result of | shows | help |
#' |---|---|---|
#' | [sgd_stability()] | estimates, beside theory | [plot.sgd_stability] |
#' | [stability_bounds()] | each bound | [plot.sgd_bounds] |
#' | [stability_rates()] | the exponents | [plot.sgd_rates] |
#' | [stability_draws()] | the tail | [plot.sgd_draws] |
#' | [hitting_times()] | a hit, and none | [plot.sgd_hitting_times] |
#' | [coupled_sgd()] | one pair of runs | [plot.sgd_coupled] |
#' | [worst_pair()] | the two rows | [plot.sgd_worst_pair] |
#' | [worst_loss()] | the runs, and the loss | [plot.sgd_worst_loss] |
#' | [row_influence()] | each row | [plot.sgd_row_influence] |
#' | [sgd_fit()] | the candidates | [plot.sgd_fit] |
#' | [prediction_stability()] | predictions | [plot.sgd_prediction_stability] |
#' | [stability_table()] | Table 1 | [plot.sgd_table] |
#'
#' @param x,object A result.
#' @param ... The arguments of that result's plot.
#' @return A ggplot, which `plot()` returns invisibly.
#' @export
#' @evalNamespace released_methods("plot", "plot.sgd_result")
#' @rawNamespace S3method(plot,sgd_coupled,plot.sgd_result)
#' @rawNamespace S3method(plot,sgd_fit,plot.sgd_result)
#' @rawNamespace S3method(plot,sgd_worst_pair,plot.sgd_result)
#' @examplesIf rlang::is_installed("ggplot2")
#' result <- sgd_stability("convex", seed = 1)
#' plot(result, measures = "divergence")
#' ggplot2::autoplot(result) + ggplot2::labs(title = "The convex construction")
plot.sgd_result <- function(x, ...) {
  rlang::check_installed("ggplot2", "to draw plots.", version = "3.4.0")
  # An error blames the call that the user wrote.
  call <- sys.call()
  call[[1]] <- quote(plot)
  plot <- withCallingHandlers(
    ggplot2::autoplot(x, ...),
    sgdstability_error = function(error) {
      error$call <- call
      rlang::cnd_signal(error)
    }
  )
  print(plot)
  invisible(plot)
}

#' @rdname plot.sgd_result
#' @exportS3Method ggplot2::autoplot
#' @rawNamespace S3method(ggplot2::autoplot,sgd_audit,autoplot.sgd_result)
autoplot.sgd_result <- function(object, ...) { # nolint: object_name_linter.
  stop_sgd(
    "result",
    c(
      "An {.cls {class(object)[[1]]}} has no plot.",
      i = "Use {.fn print} to read it, or {.fn as.data.frame} to draw your own."
    ),
    call = current_env()
  )
}
