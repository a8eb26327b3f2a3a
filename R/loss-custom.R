#' A loss of your own
#'
#' A loss for a linear model, written as two R functions of the margin `x'w` and
#' the response. It runs on one thread, and much more slowly than the built-in
#' [losses].
#'
#' A response with two distinct values, whether labels or numbers such as 0 and
#' 1, reaches your functions as -1 and +1. Any other numeric response reaches
#' them as it is. More than two classes are refused.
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
#' @inherit losses return
#' @export
#' @examples
#' log_cosh <- loss_custom(
#'   value = function(margin, y) log(cosh(margin - y)),
#'   gradient = function(margin, y) tanh(margin - y),
#'   lipschitz = 1, smoothness = 1, convex = TRUE
#' )
#' sgd_stability(mpg ~ wt, mtcars, loss = log_cosh, replicates = 20, seed = 1)
loss_custom <- function(value, gradient, ..., lipschitz = NULL,
                        smoothness = NULL, convex = FALSE) {
  check_dots_empty()
  check_function(value)
  check_function(gradient)
  margin <- margin_constants(
    lipschitz = check_number(
      lipschitz %||% Inf,
      above = 0, infinite = TRUE, arg = "lipschitz"
    ),
    smoothness = check_number(
      smoothness %||% Inf,
      min = 0, infinite = TRUE, arg = "smoothness"
    ),
    convex = check_flag(convex)
  )
  new_loss(
    "custom", "any",
    head = "custom", margin = margin, value = value, gradient = gradient
  )
}

# `y` holds the responses, coded as the functions will get them.
check_custom_loss <- function(loss, y, call) {
  if (!head_of(loss)$calls_r) {
    return(invisible())
  }
  points <- check_points(y)
  # Far from the data, a sound loss such as exp(margin) may overflow.
  usual <- abs(points$margin) < 3
  at <- function(arg, shift = 0) {
    evaluate_loss(loss, arg, points$margin + shift, points$y, call)
  }
  for (arg in c("value", "gradient")) {
    points[[arg]] <- at(arg)
    check_elementwise(loss, arg, points, call)
    stop_at_point(
      usual & !is.finite(points[[arg]]), points,
      "The {.arg {arg}} function must return finite numbers.",
      "it returns {point[[arg]]}", call
    )
  }
  points$step <- 1e-6 * pmax(1, abs(points$margin))
  points$left <- (points$value - at("value", -points$step)) / points$step
  points$right <- (at("value", points$step) - points$value) / points$step
  points <- points[is.finite(rowSums(points)), ]
  check_derivative(points, call)
  check_stated_constants(loss$margin, points, call)
}

# Margins around zero and around each of a few responses, in increasing order
# for each. Their offsets are not round, so that they miss the usual kinks.
check_points <- function(y) {
  responses <- unique(stats::quantile(y, 0:6 / 6, type = 1, names = FALSE))
  offsets <- sinh(seq(-3.7, 3.7, length.out = 61) + 0.0137)
  do.call(rbind, lapply(responses, function(y) {
    margin <- sort(c(offsets, y + 0.9871 * offsets))
    data.frame(margin = margin, y = y)
  }))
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

# The engine passes unrelated runs side by side, so none may affect another.
check_elementwise <- function(loss, arg, points, call) {
  some <- points[round(seq(nrow(points), 1, length.out = 32)), ]
  some$again <- evaluate_loss(loss, arg, some$margin, some$y, call)
  stop_at_point(
    abs(some$again - some[[arg]]) > 1e-9 * abs(some[[arg]]), some,
    "The {.arg {arg}} function must depend only on each element's own margin and
     response.",
    "it returned {signif(point[[arg]], 4)} and then {signif(point$again, 4)}",
    call
  )
}

# At a kink, anything between the slopes on its two sides is a subgradient.
check_derivative <- function(points, call) {
  rounding <- 8 * .Machine$double.eps *
    pmax(abs(points$value), stats::median(abs(points$value))) / points$step
  typical <- stats::median(abs(points$gradient))
  slack <- rounding + 1e-4 * (abs(points$gradient) + typical) + 1e-8
  wrong <- points$gradient < pmin(points$left, points$right) - slack |
    points$gradient > pmax(points$left, points$right) + slack
  # Formulas such as log(1 - plogis(m)) lose digits in the tails.
  if (any(wrong & abs(points$margin) < 10) || mean(wrong) > 1 / 5) {
    stop_at_point(
      wrong, points,
      "{.arg gradient} must be the derivative of {.arg value} in the margin.",
      "it is {signif(point$gradient, 4)}, but finite differences give
       {signif((point$left + point$right) / 2, 4)}",
      call
    )
  }
}

check_stated_constants <- function(stated, points, call) {
  stop_at_point(
    abs(points$gradient) > stated$lipschitz * (1 + 1e-6), points,
    "{.arg lipschitz} must bound the gradient, and {stated$lipschitz} does
     not.",
    "the gradient is {signif(point$gradient, 4)}", call
  )
  # The slope of the gradient, between neighbours with the same response.
  run <- c(diff(points$margin), NA)
  run[c(diff(points$y) != 0, TRUE) | run < 1e-4] <- NA
  points$slope <- c(diff(points$gradient), NA) / run
  slack <- 1e-7 * pmax(abs(points$gradient), 1e-2) / run
  stop_at_point(
    abs(points$slope) > stated$smoothness * (1 + 1e-6) + slack, points,
    "{.arg smoothness} must bound the slope of the gradient, and
     {stated$smoothness} does not.",
    "the slope is about {signif(point$slope, 4)}", call
  )
  stop_at_point(
    stated$convex & points$slope < -slack, points,
    "{.arg convex} is TRUE, but the loss is not convex.",
    "the gradient falls, with slope about {signif(point$slope, 4)}", call
  )
}

# Reports the failed point whose margin is nearest to zero. `rule` and `finding`
# are templates that see the caller's variables, and that `point`.
stop_at_point <- function(failed, points, rule, finding, call,
                          env = caller_env()) {
  points <- points[which(failed), ]
  if (nrow(points) == 0) {
    return(invisible())
  }
  where <- "At margin = {signif(point$margin, 4)} and y = {signif(point$y, 4)},"
  stop_sgd(
    "loss",
    c(
      rule,
      x = paste0(where, " ", finding, "."),
      i = if (all(abs(points$y) == 1)) "Two classes are coded -1 and +1."
    ),
    call = call,
    env = rlang::env(env, point = points[which.min(abs(points$margin)), ])
  )
}
