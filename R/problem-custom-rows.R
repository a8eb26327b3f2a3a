# The rows of problem_custom(), which come from a user's function.

custom_source <- function(rows, pair, call) {
  given <- Filter(Negate(is.null), list(rows = rows, pair = pair))
  if (length(given) != 1) {
    stop_sgd(
      "argument",
      "Give exactly one of {.arg rows} and {.arg pair}, not
       {if (length(given)) 'both' else 'neither'}.",
      call = call
    )
  }
  check_function(given[[1]], arg = names(given), call = call)
  arg <- names(given)
  list(kind = paste0("custom_", arg), arg = arg, fn = given[[1]])
}

# The problem with its pair drawn, as any other fixed pair.
realise_pair <- function(problem, n, seed, call) {
  x <- with_seed(seed, custom_table(problem, n, n + 1, call))
  check_longer_rows(problem$loss, x, call)
  problem$source <- with_few_probes(
    list(kind = "pair", x = x, y = numeric(n + 1), position = 1)
  )
  # Such a loss has no global Lipschitz constant, but gets one on a ball.
  if (!is.null(problem$loss$stated$strong_convexity)) {
    problem$constants$gradient_at_zero <- steepest_start(problem$loss, x, call)
  }
  problem
}

# The longest gradient at zero, over the rows that are the columns of `x`.
steepest_start <- function(loss, x, call) {
  if (is_formula_loss(loss)) {
    program <- loss_program(loss, "gradient", nrow(x), call)
    zero <- matrix(0, loss$size)
    gradients <- run_program(program, loss$size, list(zero, x))
    return(sqrt(max(colSums(gradients^2))))
  }
  zero <- matrix(0, loss$size, if (loss$vectorized) 32 else 1)
  max(apply(x, 2, function(z) {
    sqrt(sum(evaluate_runs(loss, "gradient", zero, z, call)[, 1]^2))
  }))
}

# Rows may depend on n, so the probes and the checks need it too.
realise_rows <- function(problem, n, seed, call) {
  x <- with_seed(seed, custom_table(problem, n, n, call))
  check_longer_rows(problem$loss, x, call)
  problem$source$n <- n
  problem
}

# What the engine's "custom" generator reads. `fn` is there for future to find
# the globals that it uses.
custom_recipe <- function(problem, n, held_out) {
  draw <- function(seed, count) {
    size <- problem$source$n %||% n
    with_seed(seed, {
      calls <- seq_len(ceiling(count / size))
      parts <- lapply(calls, \(i) custom_table(problem, size, size, NULL))
      unlist(parts, use.names = FALSE)[seq_len(count * problem$geometry$d)]
    })
  }
  list(
    n = n, d = problem$geometry$d, generator = "custom", held_out = held_out,
    draw = draw, fn = problem$source$fn
  )
}

custom_probes <- function(problem, seed) {
  pool <- draw_dataset(custom_recipe(problem, 1024, 0), seed, replicate = 0)
  with_few_probes(pool)
}

# Each probe costs a call at every recorded step, so they are few: the longest
# of the distinct rows, and some ordinary ones.
with_few_probes <- function(table, each = 12) {
  longest <- order(row_squares(table), decreasing = TRUE)
  first_distinct <- function(rows) {
    rows <- utils::head(rows, 1024)
    is_repeat <- duplicated(table$x[, rows, drop = FALSE], MARGIN = 2)
    utils::head(rows[!is_repeat], each)
  }
  table$probe_rows <- c(first_distinct(longest), first_distinct(sort(longest)))
  table
}

# One call's `count` rows, as the `x` of a table.
custom_table <- function(problem, n, count, call) {
  rows <- call_rows(problem$source, n, call)
  if (nrow(rows) != count || ncol(rows) != problem$geometry$d) {
    rule <- sprintf("a %.0f x %.0f matrix", count, problem$geometry$d)
    stop_rows(problem$source, n, rule, describe_value(rows), call)
  }
  t(rows)
}

call_rows <- function(source, n, call) {
  result <- call_user_function(source$fn(n), source$arg, call, kind = "loss")
  is_plain <- is.data.frame(result) || rlang::is_bare_atomic(result)
  if (is.data.frame(result)) {
    result[] <- lapply(result, decode_numbers)
  }
  rows <- if (is_plain) as.matrix(result)
  if (!is.numeric(rows) || length(rows) == 0 || length(dim(result)) > 2) {
    stop_rows(source, n, "a numeric matrix", describe_value(result), call)
  }
  if (!all(is.finite(rows))) {
    stop_rows(source, n, "finite numbers", rows[!is.finite(rows)][[1]], call)
  }
  rownames(rows) <- NULL
  rows + 0
}

stop_rows <- function(source, n, rule, received, call) {
  stop_sgd(
    "loss", "{.code {source$arg}({n})} must return {rule}, not {received}.",
    call = call
  )
}
