# Checks the loss at a few of the rows, which are the columns of `x`.
check_custom_problem <- function(loss, x, call) {
  rows <- trial_rows(x, loss)
  # Kinks and curvature can lie at any scale. With many weights, each scale gets
  # one row and fewer points, to keep the check short.
  grid <- expand.grid(row = seq_along(rows), scale = c(0.01, 0.1, 1))
  is_large <- loss$size > 3000
  if (is_large) {
    grid <- data.frame(row = rep_len(seq_along(rows), 3), scale = 10^-(0:2))
  }
  # A vectorized function takes 32 points at a time.
  count <- if (!is_large) 64 else if (loss$vectorized) 32 else 16
  points <- with_seed(1, {
    lines <- Map(function(z, scale) {
      line <- weight_line(loss, z, scale * stats::rnorm(loss$size), call)
      c(line, list(at = scale * line_offsets(count)))
    }, rows[grid$row], grid$scale)
    check_lines(lines, loss, loss$stated, "the weights", call)
  })
  check_start_weights(loss, rows[unique(grid$row)], numeric(loss$size), call)
  points
}

# A start of the user's own, for any problem.
check_custom_start <- function(problem, start, call) {
  source <- problem$source
  is_custom <- problem$loss$head == "none" && problem$loss$name == "custom"
  if (is_custom && !identical(problem$loss$longest_checked, Inf)) {
    x <- source[["x"]] %||%
      t(with_seed(1, call_rows(source, problem$defaults$n, call)))
    check_start_weights(problem$loss, trial_rows(x, problem$loss), start, call)
  }
}

check_start_weights <- function(loss, rows, start, call) {
  lines <- with_seed(1, lapply(rows, function(z) {
    weight_line(loss, z, start, call)
  }))
  check_start(lines, loss, call)
}

# A list of up to six distinct rows: the ends, the longest, and some between.
trial_rows <- function(x, loss) {
  chosen <- c(1, ncol(x), which.max(colSums(x^2)), spread_rows(ncol(x), 100))
  rows <- unique(lapply(unique(chosen), function(i) x[, i]))
  lapply(utils::head(rows, 6), stats::setNames, loss$columns)
}

# A loss is checked when its problem is made. Rows may depend on n, so a study
# checks it again only at rows that are much longer than those. A problem saved
# by release 0.3.0 or earlier has no `longest_checked`. It is Inf for a loss of
# worst_loss(), which is right by construction.
check_longer_rows <- function(loss, x, call) {
  is_new <- sqrt(colSums(x^2)) > 1.5 * (loss$longest_checked %||% -1)
  if (any(is_new)) {
    check_custom_problem(loss, x[, is_new, drop = FALSE], call)
  }
}

# A line through `origin`, in a random direction. See check_lines().
weight_line <- function(loss, z, origin, call) {
  force(origin)
  direction <- stats::rnorm(loss$size)
  direction <- direction / sqrt(sum(direction^2))
  weights <- function(at) origin + outer(direction, at)
  list(
    direction = direction,
    evaluate = function(arg, at) evaluate_runs(loss, arg, weights(at), z, call),
    where = function(at) {
      paste0(describe_point(weights(at), z), ", along one direction")
    },
    own = "its own run's weights and the row, and not on chance"
  )
}

# The results for the columns of `w`, called for as the engine calls for them.
evaluate_runs <- function(loss, arg, w, z, call) {
  if (is_formula_loss(loss)) {
    program <- loss_program(loss, arg, length(z), call)
    size <- if (arg == "value") 1 else loss$size
    return(run_program(program, size, list(w, cbind(z)), call))
  }
  width <- if (loss$vectorized) 32 else 1
  results <- call_user_function(
    lapply(seq(1, ncol(w), by = width), function(first) {
      runs <- w[, first - 1 + seq_len(width), drop = !loss$vectorized]
      result <- loss[[arg]](runs, z)
      check_result_shape(arg, runs, result, call)
      result
    }),
    arg, call,
    kind = "loss"
  )
  matrix(as.double(unlist(results)), ncol = ncol(w))
}

# For a vector `w`, and for a matrix.
result_shapes <- list(
  value = c("one number", "a number for each column of `w`"),
  gradient = c("a number for each weight", "a matrix like `w`")
)

check_result_shape <- function(arg, w, result, call) {
  size <- if (arg == "gradient") NROW(w) else 1
  is_laid_out <- size == 1 || !is.matrix(w) || NROW(result) == size
  if (is.numeric(result) && length(result) == size * NCOL(w) && is_laid_out) {
    return(invisible())
  }
  stop_sgd(
    "loss",
    c(
      "The {.arg {arg}} function must return
       {result_shapes[[arg]][[1 + is.matrix(w)]]}.",
      x = "For {.arg w} of size {paste(dim(w) %||% length(w), collapse = ' x ')}
           it returned {describe_value(result)}."
    ),
    call = call
  )
}

# The function by which the engine reports a result that it cannot use.
result_refuser <- function(loss, call) {
  function(arg, w, z, result) {
    if (arg == "optimizer") {
      stop_rule_nan(call)
    }
    check_result_shape(arg, w, result, call)
    norms <- sqrt(colSums(matrix(result, ncol = NCOL(w))^2))
    w <- as.matrix(w)[, order(-norms, na.last = FALSE)[[1]]]
    stop_sgd("loss", call = call, if (anyNA(norms)) {
      c(
        "The {.arg {arg}} {loss_form(loss)} returned {.val {NaN}} or
         {.val {NA}}.",
        x = "That was at {describe_point(w, z)}.",
        i = "If SGD should not get so far, lower {.arg step_size}."
      )
    } else {
      c(
        "{.arg lipschitz} must bound the gradient, and {loss$stated$lipschitz}
         does not.",
        x = "At {describe_point(w, z)}, the gradient's size is
             {signif(max(norms), 4)}."
      )
    })
  }
}

describe_point <- function(w, z) {
  brief <- function(x) {
    toString(c(signif(utils::head(c(x), 3), 3), if (length(x) > 3) "..."))
  }
  sprintf("w = (%s) and z = (%s)", brief(w), brief(z))
}
