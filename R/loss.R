#' Losses
#'
#' The `loss` of a data or Gaussian problem is one of the names below, or an
#' object made by `loss_huber()`, `loss_network()` or [loss_custom()]. Write
#' `m` for the margin `x'w`, `e` for the residual `m - y`, and `R` for the
#' largest norm of a row. A two-class response is coded -1 and +1.
#'
#' | name | loss | Lipschitz `L` | smoothness `beta` |
#' |---|---|---|---|
#' | `"squared"` | `e^2 / 2` | on a ball only | `R^2` |
#' | `"huber"` | `e^2 / 2`, linear past `delta` | `delta R` | `R^2` |
#' | `"logistic"` | `log(1 + exp(-y m))` | `R` | `R^2 / 4` |
#' | `"hinge"` | `max(0, 1 - y m)` | `R` | none |
#' | `"sigmoid"` | `1 / (1 + exp(y m))` | `R / 4` | `R^2 / (6 sqrt(3))` |
#' | `"softmax"` | cross-entropy, a margin a class | `sqrt(2) R` | `R^2 / 2` |
#' | `"poisson"` | `exp(m) - y m + y log(y) - y` | none | none |
#'
#' The Poisson loss is half the deviance, and needs your own data with counts as
#' the response. With `weights`, each power of `R` is that of a row's norm times
#' its weight, at the row where this is largest.
#'
#' All but the sigmoid loss are convex. `loss = NULL` picks `"logistic"` for a
#' response with two distinct values, `"softmax"` for a factor or text with
#' more, and `"squared"` otherwise.
#'
#' `loss_network()` has a layer of units for each number in `hidden`, and a
#' linear output layer. Every layer after the first has a bias. The outputs go
#' to the loss that `NULL` would pick. Each replicate draws one set of initial
#' weights, which all its runs share: normal, with variance one over the number
#' of inputs to the layer. It has no global constants, so it has bounds only
#' under `clip`: `linear_optimizer` and, with noise, `noisy_gradients`.
#'
#' @section Default step size:
#' `1 / (beta + weight_decay)`. With momentum, that is multiplied by
#' `1 - momentum`. Adam's is 0.001.
#'
#' A loss with no `beta` takes a guess in its place, from the rows' norms and
#' from a network's size, the likely Poisson means, or a [loss_custom()]'s
#' curvature near the start. A guess can be too bold, and a warning says if SGD
#' blows up. A large offset makes the Poisson step small, unless
#' `sgd_control(start = "baseline")` takes the offset's level out.
#'
#' @param delta The size of residual at which the Huber loss turns linear, in
#'   the units of the response.
#' @param hidden The number of units in each hidden layer: `c(64, 32)` is two
#'   layers.
#' @param activation What the hidden units apply: `"tanh"` or `"relu"`.
#' @param ... Must be empty.
#' @return An object of class `sgd_loss`.
#' @name losses
#' @examples
#' sgd_stability(mpg ~ wt + hp, mtcars, loss = loss_huber(delta = 2), seed = 1)
#' sgd_stability(
#'   Species ~ ., iris,
#'   loss = loss_network(hidden = 4), replicates = 50, seed = 1
#' )
NULL

#' @rdname losses
#' @export
loss_huber <- function(delta = 1, ...) {
  check_dots_empty()
  delta <- check_number(delta, above = 0)
  new_loss(
    "huber", "numeric",
    parameters = list(delta = delta),
    margin = margin_constants(lipschitz = delta, smoothness = 1, convex = TRUE)
  )
}

#' @rdname losses
#' @export
loss_network <- function(hidden = 8, ..., activation = "tanh") {
  check_dots_empty()
  hidden <- check_count(hidden, limit = "weights", several = TRUE)
  activation <- check_choice(activation, names(activations))
  loss <- new_loss(
    "network", "any",
    model = "network", hidden = hidden, activation = activation
  )
  loss$label <- label_without(
    "network", loss[c("hidden", "activation")], list(activation = "tanh")
  )
  loss
}

activations <- list(tanh = tanh, relu = function(x) pmax(x, 0))

# Bounds on the loss's derivatives in the margin; Inf where there is none.
margin_constants <- function(lipschitz = Inf, smoothness = Inf, convex = FALSE,
                             third_derivative = Inf,
                             curvature_at_zero = smoothness,
                             unit_range = FALSE) {
  list(
    lipschitz = lipschitz,
    smoothness = smoothness,
    convex = convex,
    third_derivative = third_derivative,
    curvature_at_zero = curvature_at_zero,
    unit_range = unit_range
  )
}

# `response` is the coding of y that the loss needs: "numeric", "binary" (-1 and
# +1), "classes" (0 to K - 1), or "any" until bind_loss() settles it. `model`
# and `head` name entries of `model_table` and `head_table`, and the engine's
# head reads `parameters` in order.
new_loss <- function(name, response, ..., model = "linear", head = name,
                     parameters = list(), margin = margin_constants()) {
  structure(
    list(
      name = name, label = format_label(name, parameters), response = response,
      model = model, head = head, parameters = parameters, margin = margin,
      outputs = 1, ...
    ),
    class = "sgd_loss"
  )
}

#' @export
print.sgd_loss <- function(x, ...) {
  check_print_dots()
  cat("<sgd_loss> ", x$label, "\n", sep = "")
  invisible(x)
}

# Settles the `loss` argument for a response whose `kind` is "numeric", "binary"
# or "classes", with that many `classes`.
bind_loss <- function(loss, kind, classes, call) {
  natural <- c(numeric = "squared", binary = "logistic", classes = "softmax")
  loss <- as_loss(loss %||% natural[[kind]], call)
  if (model_of(loss)$any_head) {
    loss$head <- natural[[kind]]
  }
  if (loss$response == "any") {
    loss$response <- kind
  }
  if (head_of(loss)$per_class) {
    loss$outputs <- classes
  }
  loss
}

as_loss <- function(loss, call) {
  if (inherits(loss, "sgd_loss")) {
    return(upgrade_loss(loss))
  }
  named <- names(Filter(function(head) !is.null(head$loss), head_table))
  name <- check_choice(
    loss, named,
    or = "made by a loss_*() function", call = call
  )
  head_table[[name]]$loss()
}

has_classes <- function(loss) {
  loss$response %in% c("binary", "classes") && model_of(loss)$has_outputs
}

upgrade_loss <- function(loss) {
  fill_additions(loss, list(activation = if (!is.null(loss$hidden)) "tanh"))
}
