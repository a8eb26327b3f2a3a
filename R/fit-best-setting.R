#' Choose a setting and a length of training
#'
#' Picks one setting and one recorded step from a result, by its test loss and
#' its stability. Steps at which SGD blew up are passed over.
#'
#' @param x A result of [sgd_stability()] with the measures `test_loss` and
#'   `stability`, or some of its rows. For a fit from [sgd_fit()] it gives the
#'   fit's own choice or, if you name another `rule`, what that would have been.
#' @param ... Must be empty.
#' @param rule `"one_se"` takes the most stable of those whose test loss is
#'   within one standard error of the least. `"min"` takes the least test loss,
#'   and needs no `stability`.
#' @return A data frame with one row: the setting's columns, `step`, `epoch`,
#'   `test_loss`, `stability`, `test_loss_std_error` and `stability_std_error`.
#' @seealso [sgd_fit()], which also trains the model. The `"tradeoff"` plot of
#'   [plot.sgd_stability()] rings this row.
#' @export
#' @examples
#' grid <- sgd_stability(
#'   am ~ wt + hp, mtcars,
#'   step_size = c(0.03, 0.3), weight_decay = c(0, 0.1), seed = 1
#' )
#' best_setting(grid)
#' best_setting(grid, rule = "min")
best_setting <- function(x, ..., rule = "one_se") {
  check_dots_empty()
  check_supplied(x)
  call <- current_env()
  is_own_rule <- missing(rule)
  rule <- check_choice(rule, names(choice_rules))
  if (inherits(x, "sgd_fit")) {
    fit <- check_fit(x, call)
    if (is_own_rule || rule == fit$rule) {
      return(fit$setting)
    }
    if (!is.null(fit$search)) {
      return(report_again(fit, rule, call)$setting)
    }
    x <- fit$stability
  }
  if (!is.data.frame(x)) {
    stop_argument("x", "a result of sgd_stability()", x, call)
  }
  rows <- result_rows(x, call)
  setting_row(require_best_row(rows, rule, call), rows)
}
