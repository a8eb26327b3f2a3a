# Terms such as ns(x, 3) and I(x > mean(x)) learn from the training rows, so on
# a resample they must learn again.

has_learnt_terms <- function(encoding) {
  terms <- encoding$terms
  !is.null(terms) &&
    !identical(unname(frozen_variables(terms))[-1], term_variables(terms)[-1])
}

check_relearnable <- function(encoding, call) {
  dependent <- setdiff(
    encoding$dependent, names(frozen_variables(encoding$terms))[[1]]
  )
  if (length(dependent)) {
    stop_sgd(
      "data",
      c(
        "{.var {dependent}} depend{?s/} on the other rows, so a model of a
         resample could not predict these.",
        i = "Compute it first, as a column, and fit again."
      ),
      call = call
    )
  }
}

# The columns that the predictors read, at the user's `rows` and then at the
# `new_rows` of any `newdata`.
stack_columns <- function(encoding, rows, newdata, new_rows, call) {
  needed <- unlist(lapply(term_variables(encoding$terms)[-1], all.vars))
  columns <- encoding$data[intersect(needed, names(encoding$data))]
  Map(function(column, name) {
    own <- take_rows(column, rows)
    if (is.null(newdata)) {
      return(own)
    }
    new <- conform_values(newdata[[name]], column, name, "newdata", call)
    append_values(own, take_rows(new, new_rows))
  }, columns, names(columns))
}

# The `x` and `offset` of all rows of `columns`, when the terms have learnt from
# the rows `learnt_from`. The columns are not standardized. A row is NA if a
# term has no value for it, as cut() has none outside its breaks.
relearn_table <- function(encoding, columns, learnt_from, call) {
  size <- NROW(columns[[1]])
  terms <- relearn_terms(encoding$terms, columns, learnt_from)
  frame <- evaluate_variables(
    frozen_variables(terms)[-1], environment(terms), columns, size, "data", call
  )
  rows <- rows_without(size, find_gaps(frame))
  # Levels that no term made keep their order, and so their reference.
  levels <- learn_levels(c(list(NULL), frame), rows)
  is_new <- !vapply(names(levels), function(name) {
    all(levels[[name]] %in% encoding$levels[[name]])
  }, NA)
  encoding$levels[names(levels)[is_new]] <- levels[is_new]
  use <- list(scored = FALSE, call = call)
  design <- design_rows(encoding, frame, rows, use)
  at <- match(seq_len(size), rows)
  x <- t(design$x[at, encoding$columns, drop = FALSE])
  list(x = rbind(if (encoding$intercept) 1, x), offset = design$offset[at])
}

relearn_terms <- function(terms, columns, learnt_from) {
  sample <- lapply(columns, take_rows, learnt_from)
  for (j in seq_along(term_variables(terms))[-1]) {
    code <- term_variables(terms)[[j]]
    attr(terms, "predvars")[[j + 1]] <- freeze(
      code, sample, environment(terms), length(learnt_from),
      all_levels = FALSE
    )
  }
  terms
}
