#' Variants of the SGD update
#'
#' Settings for the `control` argument of [sgd_stability()]. The defaults give
#' plain SGD, which is what the paper studies and what runs fastest.
#'
#' With `g` the mean of the batch's (clipped) row gradients, update `t` is
#'
#' ```
#' v <- momentum * v + g
#' w <- project((1 - a_t * weight_decay) * w - a_t * v)
#' ```
#'
#' An epoch is `ceiling(n / batch_size)` steps. Under `"reshuffle"` and
#' `"permutation"` sampling, the last batch of an epoch holds the rows that are
#' left, and is averaged over its own size. Under `"uniform"` sampling every
#' batch has `batch_size` rows, drawn with replacement.
#'
#' The recursion in [stability_bounds()] covers minibatches, averaging and
#' clipping. No bound covers momentum.
#'
#' @param batch_size Rows in a minibatch, at most `n`.
#' @param momentum Heavy-ball momentum, at least 0 and below 1.
#' @param average Whether to report the mean of the iterates after updates 1 to
#'   `t` in place of the last one. Training itself is unchanged.
#' @param clip The largest norm of one row's gradient; longer gradients are
#'   scaled down to it before the batch is averaged.
#' @param ... Must be empty.
#' @return An object of class `sgd_control`.
#' @export
#' @examples
#' sgd_stability(
#'   mpg ~ wt + hp,
#'   data = mtcars, control = sgd_control(batch_size = 5, average = TRUE),
#'   seed = 1
#' )
sgd_control <- function(batch_size = 1, momentum = 0, average = FALSE,
                        clip = Inf, ...) {
  check_dots_empty()
  control <- list(
    batch_size = check_count(batch_size, limit = "rows"),
    momentum = check_number(momentum, min = 0, below = 1),
    average = check_flag(average),
    clip = check_number(clip, above = 0, infinite = TRUE)
  )
  structure(control, class = "sgd_control")
}

#' @export
print.sgd_control <- function(x, ...) {
  cat("<sgd_control> ", format_parameters(x), "\n", sep = "")
  invisible(x)
}

# Fields may have been edited by hand, so they are checked again.
check_control <- function(control, call) {
  if (!inherits(control, "sgd_control") || !is.list(control)) {
    stop_argument("control", "made by sgd_control()", control, call)
  }
  sgd_control(
    control$batch_size, control$momentum, control$average, control$clip
  )
}
