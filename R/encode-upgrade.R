# Brings the encoding of a problem that 0.2.0 or 0.3.0 saved up to date. Those
# did not keep the training `data`, and did not freeze summaries.
upgrade_encoding <- function(problem) {
  encoding <- problem$encoding
  if (is.null(encoding) || !is.null(encoding$standardize)) {
    return(encoding)
  }
  encoding$standardize <- any(encoding$scale != 1 | encoding$center != 0)
  code <- encoding$recipes %||% lapply(encoding$roles, function(expr) {
    list(expr = expr, env = globalenv(), needs = all.vars(expr))
  })
  encoding$in_force <- encoding$in_force %||% names(code)
  encoding$role_code <- code[setdiff(names(code), "tallies")]
  if (!is.null(code$tallies)) {
    encoding <- restore_tallies(encoding, code$tallies)
  } else if (!is.null(problem$source$outcomes)) {
    encoding$tallies <- "columns"
  }
  if (is.null(encoding$dropped_values) && !is.null(encoding$terms)) {
    encoding$dropped_values <-
      sample_design(encoding)[dropped_columns(encoding)]
  }
  encoding[setdiff(names(encoding), c("recipes", "roles", "globals"))]
}

# The terms had a column of outcomes in place of a cbind() response.
restore_tallies <- function(encoding, tallies) {
  terms <- encoding$terms
  attr(terms, "variables")[[2]] <- terms[[2]] <- tallies$expr
  attr(terms, "predvars")[[2]] <- tallies$expr
  env <- environment(terms)
  environment(terms) <- rlang::new_environment(
    c(as.list(env), as.list(tallies$env)),
    rlang::env_clone(parent.env(tallies$env), parent.env(env))
  )
  encoding$terms <- terms
  encoding$values[1] <- list(
    as.vector(try_code(tallies$expr, encoding$sample, environment(terms)))
  )
  c(encoding, list(tallies = "columns"))
}

# The design of the one training row whose `values` were kept.
sample_design <- function(encoding) {
  frame <- lapply(encoding$values, function(x) if (length(x) > 1) t(x) else x)
  names(frame) <- names(frozen_variables(encoding$terms))
  use <- list(scored = FALSE, arg = "data", call = NULL)
  design_rows(encoding, frame, 1, use)$x[1, ]
}

# An older fit holds the `data` that its encoding lacks, so its summaries can be
# frozen after all. `rows` are those that it was trained on.
restore_data <- function(encoding, data, rows) {
  is_lacking <- !is.null(encoding$terms) && is.null(encoding$data) &&
    !is.null(data) && length(encoding$outside) == 0
  if (!is_lacking) {
    return(encoding)
  }
  encoding$data <- used_columns(attr(encoding$terms, "variables"), data, NULL)
  # Under counts the summaries were of the examples, and otherwise of all rows.
  rows <- if (anyDuplicated(rows)) rows else seq_len(nrow(data))
  columns <- lapply(encoding$data, take_rows, rows)
  env <- environment(encoding$terms)
  code <- frozen_variables(encoding$terms)
  for (j in which(names(code) %in% encoding$dependent)) {
    frozen <- freeze(code[[j]], columns, env, length(rows))
    value <- try_code(frozen, columns, env)
    if (!reads_other_rows(frozen, value, columns, env)) {
      attr(encoding$terms, "predvars")[[j + 1]] <- frozen
      encoding$dependent <- setdiff(encoding$dependent, names(code)[[j]])
    }
  }
  encoding
}
