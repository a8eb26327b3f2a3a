#' Decaying step sizes
#'
#' Schedules for the `step_size` argument of [sgd_stability()].
#' `schedule_inverse()` takes the step `scale / t` at update `t`, and
#' `schedule_inverse_sqrt()` takes `scale / sqrt(t)`. For a constant step give
#' a number, and for anything else a formula or a function.
#'
#' @section Formulas and functions:
#' A one-sided formula, such as `~ 1 / sqrt(T)` or `~ 0.1 * (1 - t / T)`, may
#' read the update `t`, the number of updates `T`, and the number of examples
#' `n`. [sgdstability-formulas] describes the language. One that is constant in
#' `t`, or a multiple of `1 / t` or `1 / sqrt(t)`, gets the exact values and
#' bounds of that schedule. A number of your own called `T` is refused as
#' ambiguous, unless it is the number of updates.
#'
#' In a result, `schedule` is the formula, or its name in the list; `step_size`
#' is the first step; and `horizon` is `T`, if the formula reads that.
#'
#' A vectorised `function(t)` may run any R. It is called on a few steps at a
#' time, so its value at `t` must depend on `t` alone.
#'
#' @param scale A positive number: the step size at `t = 1`.
#' @param ... Must be empty.
#' @return An object of class `sgd_schedule`.
#' @export
#' @examples
#' sgd_stability(
#'   step_size = list(0.5, schedule_inverse(0.5), schedule_inverse_sqrt(0.5)),
#'   seed = 1
#' )
#'
#' sgd_stability(
#'   n = c(25, 100), steps = function(n) 4 * n, step_size = ~ 1 / sqrt(T),
#'   seed = 1
#' )
schedule_inverse <- function(scale, ...) {
  check_dots_empty()
  scale <- check_number(scale, above = 0)
  new_schedule("inverse", scale)
}

#' @rdname schedule_inverse
#' @export
schedule_inverse_sqrt <- function(scale, ...) {
  check_dots_empty()
  scale <- check_number(scale, above = 0)
  new_schedule("inverse_sqrt", scale)
}

# The built-in kinds of schedule: the step at t is scale / t^power.
schedule_powers <- c(constant = 0, inverse = 1, inverse_sqrt = 0.5)

# `kind` is a name in `schedule_powers`, or "function". A schedule that the user
# wrote as a formula also has that `formula`: see bind_schedule().
new_schedule <- function(kind, scale, label = kind, fn = NULL) {
  structure(
    list(kind = kind, scale = scale, label = label, fn = fn),
    class = "sgd_schedule"
  )
}

# The steps that a fit chooses fall to 0 over its `steps`, so that the order of
# the last rows hardly shows. The engine computes them itself.
falling_schedule <- function(scale, steps) {
  force(list(scale, steps))
  fn <- function(t) scale * (1 - (t - 1) / steps)^2
  schedule <- new_schedule("function", scale, "falling", fn)
  schedule$falls_over <- steps
  schedule
}

#' @export
print.sgd_schedule <- function(x, ...) {
  check_print_dots()
  divisors <- c(inverse = " / t", inverse_sqrt = " / sqrt(t)", constant = "")
  is_built_in <- x$label %in% names(divisors)
  shown <- if (is_built_in) c(format(x$scale), divisors[[x$kind]]) else x$label
  cat("<sgd_schedule> ", shown, "\n", sep = "")
  invisible(x)
}

# The step sizes at the updates `t`.
schedule_values <- function(schedule, t) {
  if (schedule$kind == "function") {
    schedule$fn(as.double(t))
  } else {
    schedule$scale / t^schedule_powers[[schedule$kind]]
  }
}

# A run may have 1e12 steps, so a function is checked as it is used.
checked_schedule <- function(fn, call) {
  force(fn)
  # A frame would travel to workers with all its data; its call is enough.
  call <- rlang::error_call(call)
  function(t) {
    sizes <- call_schedule(fn, t, call)
    if (length(t) > 1) {
      for (i in unique(c(1, length(t) %/% 2, length(t)))) {
        check_step_alone(fn, t[[i]], sizes[[i]], call)
      }
    }
    sizes
  }
}

call_schedule <- function(fn, t, call) {
  sizes <- call_user_function(fn(t), "step_size", call)
  if (!is.numeric(sizes) || length(sizes) != length(t)) {
    stop_sgd(
      "argument",
      c(
        "The {.arg step_size} function must return one number for each
         {.code t}.",
        x = "For {length(t)} value{?s} it returned {describe_value(sizes)}.",
        i = "Vectorise it, with {.fn ifelse} or {.fn Vectorize}."
      ),
      call = call
    )
  }
  check_step_sizes(as.double(sizes), t, "function", call)
}

# `form` is how the user gave them.
check_step_sizes <- function(sizes, t, form, call) {
  bad <- which(!is.finite(sizes) | sizes < 0)
  if (length(bad)) {
    stop_sgd(
      "argument",
      "The {.arg step_size} {form} must return finite numbers of at least
       0, not {sizes[[bad[[1]]]]} at t = {format_count(t[[bad[[1]]]])}.",
      call = call
    )
  }
  sizes
}

# `size` is what `fn` gave for `t` among other steps.
check_step_alone <- function(fn, t, size, call) {
  alone <- call_user_function(fn(t), "step_size", call)
  is_same <- is.numeric(alone) && isTRUE(abs(alone - size) <= 1e-12 * size)
  if (!is_same) {
    stop_sgd(
      "argument",
      c(
        "The {.arg step_size} function must depend on each {.code t} alone,
         since it is called on a few steps at a time.",
        x = "At t = {format_count(t)} it gave {signif(size, 7)} among other
             steps, and {describe_value(alone)} by itself.",
        i = "For the number of steps, use {.var T} in a formula, as in
             {.code ~ 0.1 * (1 - t / T)}."
      ),
      call = call
    )
  }
}
