# Checks a user's `value` and `gradient`, and the constants stated for them,
# along straight lines in the `variable`. A line is a list:
#
#   at         increasing positions on it
#   direction  its unit vector
#   evaluate   function(arg, at): the results of `arg`, a column for each `at`
#   where      function(at): a point, in words
#   own        what one result may depend on, in words
#   hint       advice on a failure, or NULL
#
# Returns the points that were tried.
check_lines <- function(lines, loss, stated, variable, call) {
  points <- do.call(rbind, Map(function(line, index) {
    cbind(line = index, sample_line(line, loss))
  }, lines, seq_along(lines)))
  refuse <- point_refuser(points, lines, call)
  for (arg in c("value", "gradient")) {
    refuse(
      points[[paste0(arg, "_varies")]],
      "The {.arg {arg}} function must depend only on {lines[[1]]$own}.",
      "it gave two different results"
    )
    # Far from the data, a sound loss such as exp(margin) may overflow.
    refuse(
      abs(points$at) < 3 & !is.finite(points[[arg]]),
      "The {.arg {arg}} {loss_form(loss)} must return finite numbers.",
      "it returns {point[[arg]]}"
    )
  }
  points <- points[is.finite(points$gradient + points$left + points$right), ]
  refuse <- point_refuser(points, lines, call)
  if (!is.null(loss$gradient)) {
    check_derivative(points, variable, refuse)
  }
  check_stated_constants(points, stated, refuse)
  invisible(points)
}

# The arguments that state a loss's constants, with Inf for none.
check_stated <- function(lipschitz, smoothness, convex, call = caller_env()) {
  list(
    lipschitz = check_number(
      lipschitz %||% Inf,
      above = 0, infinite = TRUE, arg = "lipschitz", call = call
    ),
    smoothness = check_number(
      smoothness %||% Inf,
      min = 0, infinite = TRUE, arg = "smoothness", call = call
    ),
    convex = check_flag(convex, call = call)
  )
}

# Dense near zero, and not round, so that they miss the usual kinks.
line_offsets <- function(count) {
  sinh(seq(-3.7, 3.7, length.out = count) + 0.0137)
}

# A row for each point. `gradient` is the slope along the line, and `left` and
# `right` are finite differences. `turn` is how fast the gradient changes on the
# way to the next point, and `bend` the part of that which is along the line.
sample_line <- function(line, loss) {
  at <- line$at
  values <- line$evaluate("value", at)
  gradients <- line$evaluate("gradient", at)
  slopes <- drop(line$direction %*% gradients)
  run <- c(diff(at), NA)
  run[run < 1e-4] <- NA
  changes <- gradients[, c(seq_along(at)[-1], NA), drop = FALSE] - gradients
  points <- data.frame(
    at = at, step = 1e-6 * pmax(1, abs(at)), run = run, value = c(values),
    gradient = slopes, left = slopes + 0 * c(values), right = slopes,
    norm = sqrt(colSums(gradients^2)), turn = sqrt(colSums(changes^2)) / run,
    bend = c(diff(slopes), NA) / run,
    value_varies = FALSE, gradient_varies = FALSE
  )
  # What the compiler guarantees needs no test.
  if (!is.null(loss$gradient)) {
    step <- points$step
    points$left <- c(values - line$evaluate("value", at - step)) / step
    points$right <- c(line$evaluate("value", at + step) - values) / step
  }
  if (!is_formula_loss(loss)) {
    points$value_varies <- varies_with_others(line, "value", values)
    points$gradient_varies <- varies_with_others(line, "gradient", gradients)
  }
  points
}

# The engine passes unrelated runs side by side, so none may affect another.
varies_with_others <- function(line, arg, results) {
  some <- round(seq(length(line$at), 1, length.out = 32))
  then <- results[, some, drop = FALSE]
  change <- colSums(abs(line$evaluate(arg, line$at[some]) - then))
  seq_along(line$at) %in% some[which(change > 1e-9 * colSums(abs(then)))]
}

# At a kink, anything between the slopes on its two sides is a subgradient.
check_derivative <- function(points, variable, refuse) {
  rounding <- 8 * .Machine$double.eps *
    pmax(abs(points$value), stats::median(abs(points$value))) / points$step
  typical <- stats::median(abs(points$gradient))
  slack <- rounding + 1e-4 * (abs(points$gradient) + typical) + 1e-8
  wrong <- points$gradient < pmin(points$left, points$right) - slack |
    points$gradient > pmax(points$left, points$right) + slack
  # Formulas such as log(1 - plogis(m)) lose digits in the tails.
  if (any(wrong & abs(points$at) < 10) || mean(wrong) > 1 / 5) {
    refuse(
      wrong,
      "{.arg gradient} must be the derivative of {.arg value} in {variable}.",
      "it is {signif(point$gradient, 4)}, but finite differences give
       {signif((point$left + point$right) / 2, 4)}"
    )
  }
}

# Runs begin at position 0 of these `lines`, which is where kinks tend to be. A
# wrong gradient there can keep a run from ever moving. At a true kink the two
# sides differ, and any gradient passes.
check_start <- function(lines, loss, call) {
  step <- 1e-6
  points <- do.call(rbind, Map(function(line, index) {
    # A vectorized function is given as many points as the engine gives it.
    count <- if (isTRUE(loss$vectorized)) 32 else 3
    at <- rep_len(c(0, -step, step), count)
    values <- line$evaluate("value", at)
    gradient <- line$evaluate("gradient", at[if (count == 3) 1 else TRUE])[, 1]
    data.frame(
      line = index, at = 0, value = values[[1]],
      gradient = sum(gradient * line$direction),
      left = (values[[1]] - values[[2]]) / step,
      right = (values[[3]] - values[[1]]) / step
    )
  }, lines, seq_along(lines)))
  slope <- (points$left + points$right) / 2
  rounding <- 64 * .Machine$double.eps * pmax(abs(points$value), 1) / step
  slack <- rounding + 1e-4 * abs(slope) + 100 * abs(points$right - points$left)
  lines <- lapply(lines, replace, "hint", if (is.null(loss$gradient)) {
    "Kinks meet there. Write them with {.fn pmax}, {.fn pmin} and {.fn abs}, or
     give the {.arg gradient}."
  } else {
    "Look at how {.arg gradient} treats a tie, such as {.code sign(0)}."
  })
  point_refuser(points, lines, call)(
    abs(points$gradient - slope) > slack,
    "The gradient must be right where the runs start.",
    "it is {signif(point$gradient, 4)}, but finite differences on both sides
     give {signif((point$left + point$right) / 2, 4)}"
  )
}

check_stated_constants <- function(points, stated, refuse) {
  refuse(
    points$norm > stated$lipschitz * (1 + 1e-6),
    "{.arg lipschitz} must bound the gradient, and {stated$lipschitz} does
     not.",
    "the gradient's size is {signif(point$norm, 4)}"
  )
  slack <- 1e-7 * pmax(points$norm, 1e-2) / points$run
  refuse(
    points$turn > stated$smoothness * (1 + 1e-6) + slack,
    "{.arg smoothness} must bound the slope of the gradient, and
     {stated$smoothness} does not.",
    "the slope is about {signif(point$turn, 4)}"
  )
  refuse(
    stated$convex & points$bend < -slack,
    "{.arg convex} is TRUE, but the loss is not convex.",
    "the gradient falls, with slope about {signif(point$bend, 4)}"
  )
  refuse(
    points$bend < (stated$strong_convexity %||% -Inf) * (1 - 1e-6) - slack,
    "{.arg strong_convexity} must bound the slope of the gradient from below,
     and {stated$strong_convexity} does not.",
    "the slope is about {signif(point$bend, 4)}"
  )
}

# A function that reports the `failed` point nearest to zero, if any. `rule` and
# `finding` are templates that see its caller's variables, and that `point`.
point_refuser <- function(points, lines, call) {
  function(failed, rule, finding, env = caller_env()) {
    failures <- points[which(failed), ]
    if (nrow(failures) == 0) {
      return(invisible())
    }
    point <- failures[which.min(abs(failures$at)), ]
    line <- lines[[point$line]]
    stop_sgd(
      "loss", c(rule, x = paste0("At {where}, ", finding, "."), i = line$hint),
      call = call,
      env = rlang::env(env, point = point, where = line$where(point$at))
    )
  }
}
