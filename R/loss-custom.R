#' A loss of your own
#'
#' A loss for a linear model, written as two R functions of the margin `x'w` and
#' the response. It runs on one thread, and much more slowly than the built-in
#' [losses].
#'
#' A response with two distinct values, whether labels or numbers such as 0 and
#' 1, reaches your functions as -1 and +1, unless `recode` is `FALSE`. Any other
#' numeric response reaches them as it is. More than two classes are refused.
#'
#' When the loss is given to a problem, and before any run, `gradient` is
#' compared with finite differences of `value`, on a grid of margins and some of
#' the responses. Kinks, as in the hinge loss, are allowed. The constants that
#' you state are checked at the same points. That can expose a wrong constant,
#' but cannot prove a right one: the bounds are only as true as your constants.
#'
#' @param value,gradient Functions of `(margin, y)`, two vectors of the same
#'   length, that return the loss and its derivative in the margin, element by
#'   element. Use [pmax()] and [ifelse()], not `max()` and `if`.
#' @param ... Must be empty.
#' @param lipschitz A bound on the absolute value of `gradient`, or `NULL`.
#' @param smoothness A bound on the absolute slope of `gradient` in the margin,
#'   or `NULL`. Like `lipschitz`, it is scaled by the rows' norms for you.
#' @param convex Whether the loss is convex in the margin.
#' @param recode Whether two numeric values become -1 and +1. `FALSE` passes
#'   them as they are. Two labels are always coded so.
#' @inherit losses return
#' @seealso [problem_custom()], for a loss of the whole weight vector.
#' @export
#' @examples
#' log_cosh <- loss_custom(
#'   value = function(margin, y) log(cosh(margin - y)),
#'   gradient = function(margin, y) tanh(margin - y),
#'   lipschitz = 1, smoothness = 1, convex = TRUE
#' )
#' sgd_stability(mpg ~ wt, mtcars, loss = log_cosh, replicates = 20, seed = 1)
loss_custom <- function(value, gradient, ..., lipschitz = NULL,
                        smoothness = NULL, convex = FALSE, recode = TRUE) {
  check_dots_empty()
  check_function(value)
  check_function(gradient)
  stated <- check_stated(lipschitz, smoothness, convex)
  new_loss(
    "custom", "any",
    head = "custom", margin = do.call(margin_constants, stated),
    value = value, gradient = gradient, recode = check_flag(recode)
  )
}

# `y` holds the responses, coded as the functions will get them.
check_custom_loss <- function(loss, y, call) {
  if (!head_of(loss)$calls_r) {
    return(invisible())
  }
  lines <- lapply(
    unique(stats::quantile(y, 0:6 / 6, type = 1, names = FALSE)),
    margin_line,
    loss = loss, call = call
  )
  check_lines(lines, loss$margin, "the margin", call)
}

# Margins around zero and around the response.
margin_line <- function(y, loss, call) {
  offsets <- line_offsets(61)
  margins <- sort(c(offsets, y + 0.9871 * offsets))
  list(
    at = margins, direction = 1,
    evaluate = function(arg, at) {
      rbind(evaluate_loss(loss, arg, at, rep(y, length(at)), call))
    },
    where = function(at) {
      sprintf("margin = %s and y = %s", signif(at, 4), signif(y, 4))
    },
    own = "each element's own margin and response",
    hint = if (abs(y) == 1) "Two classes are coded -1 and +1."
  )
}

evaluate_loss <- function(loss, arg, margin, y, call) {
  result <- call_user_function(loss[[arg]](margin, y), arg, call, kind = "loss")
  if (!is.numeric(result) || length(result) != length(margin)) {
    stop_sgd(
      "loss",
      c(
        "The {.arg {arg}} function must return one number for each margin.",
        x = "For {length(margin)} margin{?s} it returned
             {describe_value(result)}.",
        i = "Use {.fn pmax} and {.fn ifelse}, and take no sum or mean."
      ),
      call = call
    )
  }
  as.double(result)
}
