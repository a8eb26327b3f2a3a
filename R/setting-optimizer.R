#' The Adam optimizer
#'
#' Adam (Kingma and Ba, 2015), for the `optimizer` of [sgd_control()], as
#' PyTorch defines it. Weight decay is decoupled, so with `weight_decay` this is
#' AdamW (Loshchilov and Hutter, 2019). With `g` the batch's gradient, update
#' `t` moves along
#'
#' ```
#' m <- beta1 * m + (1 - beta1) * g
#' v <- beta2 * v + (1 - beta2) * g^2
#' direction <- m / (1 - beta1^t) / (sqrt(v / (1 - beta2^t)) + epsilon)
#' ```
#'
#' On data its default step size is 0.001. Only the bounds `noisy_gradients` and
#' `any_row` cover it.
#'
#' @param beta1,beta2 How slowly the means of the gradient and of its square
#'   forget: at least 0 and below 1.
#' @param epsilon A positive number that is added to the divisor.
#' @param ... Must be empty.
#' @return An object of class `sgd_optimizer`.
#' @export
#' @examples
#' sgd_stability(
#'   am ~ wt + hp, mtcars,
#'   step_size = 0.01, seed = 1,
#'   control = sgd_control(optimizer = list("adam", optimizer_adam(beta1 = 0)))
#' )
optimizer_adam <- function(beta1 = 0.9, beta2 = 0.999, epsilon = 1e-8, ...) {
  check_dots_empty()
  new_optimizer("adam", list(
    beta1 = check_number(beta1, min = 0, below = 1),
    beta2 = check_number(beta2, min = 0, below = 1),
    epsilon = check_number(epsilon, above = 0)
  ))
}

new_optimizer <- function(name, parameters = list()) {
  structure(list(name = name, parameters = parameters), class = "sgd_optimizer")
}

#' @export
print.sgd_optimizer <- function(x, ...) {
  check_print_dots()
  show <- function(captured) {
    squish(vapply(captured$expressions, deparse1, "", backtick = FALSE))
  }
  writeLines(c(
    paste("<sgd_optimizer>", format_label(x$name, x$parameters)),
    sprintf("%s ~ %s", x$rule$targets, show(x$rule)),
    sprintf("%s starts at %s", x$rule$init$targets, show(x$rule$init))
  ))
  invisible(x)
}

# `make` gives the optimizer from its parameters, and by default from none.
# `rule` names the engine's update, with its parameters in order. `momentum` is
# "optional", "needed" or "refused". `default_step` is NULL if the step follows
# from the loss's smoothness. `is_isotropic`: it commutes with a rotation.
optimizer_table <- list(
  sgd = list(
    make = function() new_optimizer("sgd"),
    rule = function(parameters, momentum) {
      if (momentum > 0) update_rule("momentum", momentum) else update_rule()
    },
    momentum = "optional", is_isotropic = TRUE
  ),
  nesterov = list(
    make = function() new_optimizer("nesterov"),
    rule = function(parameters, momentum) update_rule("nesterov", momentum),
    feature = "Nesterov momentum", momentum = "needed", is_isotropic = TRUE
  ),
  adam = list(
    make = optimizer_adam,
    rule = function(parameters, momentum) update_rule("adam", parameters),
    feature = "Adam", momentum = "refused", default_step = 0.001,
    is_isotropic = FALSE
  ),
  # Only a fit makes this one: see precondition().
  preconditioned = list(feature = "a preconditioner", is_isotropic = FALSE)
)

# The setting, with Nesterov's updates multiplied by the inverse of `hessian`
# plus its decay.
precondition <- function(setting, hessian) {
  rule <- update_rule("preconditioned", setting$momentum)
  rule$hessian <- hessian
  rule$preconditioner <- chol2inv(penalised_root(hessian, setting$weight_decay))
  replace(setting, c("optimizer", "update_rule"), list("preconditioned", rule))
}

is_preconditioned <- function(setting) {
  setting$optimizer == "preconditioned"
}

update_rule <- function(name = "sgd", parameters = NULL) {
  list(name = name, parameters = as.double(unlist(parameters)))
}

# The entry for a label in the `optimizer` column. No custom optimizer has the
# label of a built-in one.
optimizer_of <- function(label) {
  optimizer_table[[optimizer_kind(label)]] %||% custom_optimizer
}

# A saved result has only the label, such as "adam(beta1 = 0)", and its bounds
# are worked out from that.
optimizer_kind <- function(label) {
  sub("[(].*", "", label)
}

# The `optimizer` argument as a list of optimizers, named by their labels.
as_optimizers <- function(x, arg, call) {
  optimizers <- lapply(as_entries(x), function(entry) {
    if (inherits(entry, "sgd_optimizer") && !is.null(entry$rule)) {
      check_optimizer_name(entry$name, call)
      return(entry)
    }
    if (inherits(entry, "sgd_optimizer")) {
      return(do.call(optimizer_table[[entry$name]]$make, entry$parameters))
    }
    name <- check_choice(
      entry, setdiff(names(optimizer_table), "preconditioned"),
      or = "made by an optimizer_*() function", arg = arg, call = call
    )
    optimizer_table[[name]]$make()
  })
  labels <- vapply(optimizers, function(optimizer) {
    usual <- if (is.null(optimizer$rule)) optimizer_of(optimizer$name)$make()
    label_without(optimizer$name, optimizer$parameters, usual$parameters)
  }, "")
  label_distinct(optimizers, labels, arg, call)
}

# Adds the `update_rule` to a cell of a control: see engine_rule().
bind_optimizer <- function(cell, call) {
  optimizer <- cell$values$optimizer
  entry <- optimizer_of(optimizer$name)
  if (entry$momentum == (if (cell$momentum > 0) "refused" else "needed")) {
    stop_argument(
      "momentum",
      sprintf(
        "%s with optimizer = \"%s\"",
        if (cell$momentum > 0) "0" else "above 0", optimizer$name
      ),
      cell$momentum, call,
      hint = "Values are crossed. For some combinations only, give `control` a
        list of sgd_control()s."
    )
  }
  cell$update_rule <- optimizer$rule %||%
    entry$rule(optimizer$parameters, cell$momentum)
  cell
}

# The engine trains a user's quadratic in its eigenbasis.
check_coordinates <- function(problem, optimizer, call) {
  basis <- problem$given$basis
  if (!optimizer_of(optimizer)$is_isotropic && !all(basis %in% -1:1)) {
    stop_sgd(
      "argument",
      c(
        "{.arg optimizer} {.val {optimizer}} acts on each coordinate, so
         {.fn problem_quadratic} needs a diagonal {.arg A} for it.",
        i = "Write any other quadratic as a {.fn problem_custom}."
      ),
      call = call
    )
  }
}
