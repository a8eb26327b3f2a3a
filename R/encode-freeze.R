# A term may read all the training rows, as I(x - mean(x)) and poly(x, 2) do.
# What it learns from them is *frozen*: written into its code as a constant, so
# that a row has one value whatever rows come with it.

# The terms, with their frozen code as `predvars`. They learn from the rows of
# `columns` that are `counted`.
freeze_terms <- function(terms, columns, counted) {
  code <- attr(terms, "variables")
  calls <- which(vapply(code, is.call, NA))
  # poly() refuses missing values while it fits its basis, but not afterwards.
  if ("poly" %in% all.names(code) && anyNA(columns, recursive = TRUE)) {
    counted <- counted & do.call(stats::complete.cases, unname(columns))
  }
  if (length(calls) && !all(counted)) {
    columns <- lapply(columns, take_rows, counted)
  }
  for (j in calls) {
    code[[j]] <- freeze(code[[j]], columns, environment(terms), sum(counted))
  }
  structure(terms, predvars = code)
}

# `expr`, frozen on the `size` rows of `columns`. Code that fails is left as it
# is, for whoever evaluates it to report. A factor within it keeps the levels
# that it has on these rows, if they are `all_levels`.
freeze <- function(expr, columns, env, size, all_levels = TRUE) {
  evaluate <- function(expr) try_code(expr, columns, env)
  freeze_call <- function(expr, value) {
    for (i in which(vapply(expr, reads_columns, NA, names(columns)))) {
      expr[[i]] <- freeze_part(expr[[i]])
    }
    freeze_basis(expr, value)
  }
  freeze_part <- function(expr) {
    value <- evaluate(expr)
    if (is.null(value) || is.language(value)) {
      expr
    } else if (NROW(value) != size) {
      value # a summary
    } else if (all_levels && is.factor(value)) {
      call("factor", freeze_call(expr, value), levels = levels(value))
    } else {
      freeze_call(expr, value)
    }
  }
  value <- if (reads_columns(expr, names(columns))) evaluate(expr)
  frozen <- if (is.null(value)) expr else freeze_call(expr, value)
  # A function such as with() may give a column's name another meaning.
  is_same <- identical(frozen, expr) || same_values(evaluate(frozen), value)
  if (is_same) frozen else expr
}

reads_columns <- function(expr, columns) {
  is.call(expr) && !rlang::is_call(expr, c("function", "~", "quote")) &&
    any(all.names(expr) %in% columns)
}

# poly(), ns(), scale() and their like know how to freeze themselves.
freeze_basis <- function(expr, value) {
  if (rlang::is_call(expr, "scale", ns = c("", "base"))) {
    # R's method knows only this spelling.
    expr <- match.call(scale, expr)
    expr[[1]] <- quote(scale)
  }
  if (is.matrix(value)) stats::makepredictcall(value, expr) else expr
}

# The value of some code, or NULL if it fails.
try_code <- function(expr, columns, env) {
  tryCatch(
    suppressWarnings(eval(expr, columns, env)),
    error = function(cause) NULL
  )
}

same_values <- function(a, b) {
  a <- as.vector(a)
  b <- as.vector(b)
  identical(a, b) || isTRUE(all.equal(a, b, tolerance = 1e-9))
}

# Whether frozen code still reads other rows, as rank(x) does. Its `value` at
# all of `columns` is compared with its value at a few rows alone.
reads_other_rows <- function(expr, value, columns, env) {
  if (!is.call(expr)) {
    return(FALSE)
  }
  inputs <- columns[intersect(all.vars(expr), names(columns))]
  differs <- function(rows) {
    again <- try_code(expr, lapply(inputs, take_rows, rows), env)
    # A failure, as of relevel() without its level, shows nothing.
    is.atomic(again) && !is.null(again) &&
      !same_values(take_rows(value, rows), tidy_column(again, "", NULL))
  }
  trials <- unlist(lapply(inputs, extreme_rows), recursive = FALSE)
  length(inputs) == 0 || !is.null(Find(differs, trials))
}

# Sets of rows on which any summary of a column is far from that of all rows:
# each of its ends, and a sample of each half. Missing values come last. An end
# is there twice, since poly() misreads one row.
extreme_rows <- function(column) {
  key <- if (length(dim(column)) == 2) column[, 1] else column
  sorted <- order(key, method = "radix")
  sorted <- sorted[spread_rows(length(sorted), 100)]
  is_low <- seq_along(sorted) <= length(sorted) / 2
  ends <- lapply(sorted[c(1, length(sorted))], rep, 2)
  halves <- list(sorted[is_low], sorted[!is_low])
  c(ends, halves[lengths(halves) > 1])
}
