#' A loss of your own
#'
#' A loss for a linear model, written as a formula in `margin`, which is `x'w`,
#' and the response `y`. It is differentiated and compiled for you: see
#' [sgdstability-formulas]. For a loss that this language lacks, give two R
#' functions instead. They run on one thread, and much more slowly.
#'
#' A response with two distinct values, whether labels or numbers such as 0 and
#' 1, reaches the loss as -1 and +1, unless `recode` is `FALSE`. Any other
#' numeric response reaches it unchanged. More than two classes are refused,
#' and so is a loss that is bounded below for 0 and 1 but not for -1.
#'
#' When the loss is given to a problem, and before any run, a `gradient` is
#' compared with finite differences of `value`, on a grid of margins and some of
#' the responses. Kinks, as in the hinge loss, are allowed, but where the loss
#' is smooth at a margin of 0, the gradient there must be its slope. The
#' constants that you state are checked at the same points. That can expose a
#' wrong constant, but cannot prove a right one: the bounds are only as true as
#' your constants.
#'
#' A formula whose slope has no jump also gets the `"linear"` method of
#' [row_influence()], from its second derivative.
#'
#' @param value,gradient The loss, and its derivative in the margin. Either
#'   one-sided formulas for one `margin` and one `y`, and then `gradient` may be
#'   left out; or functions of `(margin, y)`, two vectors of the same length,
#'   that work element by element. In functions use [pmax()] and [ifelse()], not
#'   `max()` and `if`.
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
#'   ~ log(cosh(margin - y)),
#'   lipschitz = 1, smoothness = 1, convex = TRUE
#' )
#' sgd_stability(mpg ~ wt, mtcars, loss = log_cosh, replicates = 20, seed = 1)
#'
#' # The language has no pnorm().
#' probit <- loss_custom(
#'   value = function(margin, y) -pnorm(y * margin, log.p = TRUE),
#'   gradient = function(margin, y) {
#'     -y * exp(dnorm(margin, log = TRUE) - pnorm(y * margin, log.p = TRUE))
#'   }
#' )
loss_custom <- function(value, gradient = NULL, ..., lipschitz = NULL,
                        smoothness = NULL, convex = FALSE, recode = TRUE) {
  check_dots_empty()
  call <- current_env()
  parts <- check_loss_parts(value, gradient, c("margin", "y"), call)
  stated <- check_stated(lipschitz, smoothness, convex)
  loss <- new_loss(
    "custom", "any",
    head = if (is.function(value)) "custom" else "formula",
    margin = do.call(margin_constants, stated),
    value = parts$value, gradient = parts$gradient, recode = check_flag(recode)
  )
  for (part in if (is_formula_loss(loss)) names(parts)) {
    loss_program(loss, part, call = call)
  }
  loss
}

# `y` holds the responses, coded as the loss will get them.
check_custom_loss <- function(loss, y, call) {
  if (loss$name != "custom") {
    return(invisible())
  }
  lines <- lapply(typical_responses(y), margin_line, loss = loss, call = call)
  check_lines(lines, loss, loss$margin, "the margin", call)
  check_start(lines, loss, call)
}

# Whether the loss falls for ever at y = -1, but not at 0 or 1, as the usual
# likelihood of 0s and 1s does.
is_for_zero_one <- function(loss, call) {
  falls <- function(y) {
    margins <- c(-15, 15, -30, 30)
    values <- evaluate_loss(loss, "value", margins, rep(y, 4), call)
    any(values[3:4] < pmin(values[1:2], 0) - 1)
  }
  isTRUE(suppressWarnings(falls(-1) && !falls(1) && !falls(0)))
}

typical_responses <- function(y) {
  unique(stats::quantile(y, 0:6 / 6, type = 1, names = FALSE))
}

# Around zero and around the response.
trial_margins <- function(y) {
  offsets <- line_offsets(61)
  sort(c(offsets, y + 0.9871 * offsets))
}

margin_line <- function(y, loss, call) {
  list(
    at = trial_margins(y), direction = 1,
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
  if (is_formula_loss(loss)) {
    inputs <- list(matrix(margin, 1), matrix(y, 1))
    return(c(run_program(loss_program(loss, arg), 1, inputs, call)))
  }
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
