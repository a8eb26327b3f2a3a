# From a frame to its *design*: the numeric columns of the model, before they
# are standardized.

# The levels of each of a frame's predictors that holds labels, among its
# `rows`. A level that only the frame `extra` has comes last.
learn_levels <- function(frame, rows, extra = NULL) {
  labelled <- Filter(holds_labels, frame[-1])
  Map(function(column, name) {
    union(label_levels(column[rows]), as.character(extra[[name]]))
  }, labelled, names(labelled))
}

# The design of a frame's `rows`: they are the rows `at` of the matrix `x`,
# which has no intercept, and have an `offset` or NULL. The frame may lack its
# response. `use` is described at encode_newdata().
design_rows <- function(encoding, frame, rows, use) {
  if (is.null(encoding$terms)) {
    return(list(x = frame$x, at = rows))
  }
  terms <- encoding$terms
  names <- names(frozen_variables(terms))
  offsets <- names[attr(terms, "offset")]
  coded <- lapply(rlang::set_names(names[-1]), function(name) {
    column <- take_rows(frame[[name]], rows)
    levels <- encoding$levels[[name]]
    if (name %in% offsets) {
      code_offset(column, name, use)
    } else if (is.null(levels)) {
      code_numbers(column, name, use$call)
    } else {
      at <- match_levels(column, levels, name, use$arg, use$call)
      structure(at, levels = levels, class = "factor")
    }
  })
  terms <- stats::delete.response(terms)
  check_design_size(terms, coded, length(rows), use$call)
  list(
    x = design_matrix(terms, coded, length(rows)), at = seq_along(rows),
    offset = Reduce(`+`, coded[offsets])
  )
}

code_offset <- function(column, name, use) {
  if (holds_labels(column) || NCOL(column) > 1) {
    stop_sgd(
      "data",
      "{.var {name}} must hold one number a row, not {column_kind(column)}.",
      call = use$call
    )
  }
  # An exposure of 0 has an infinite offset, and a prediction all the same.
  if (use$scored) code_numbers(column, name, use$call) else as.double(column)
}

# Counts the columns that design_matrix() would make, without making them.
check_design_size <- function(terms, coded, size, call) {
  factors <- attr(terms, "factors")
  if (length(factors) == 0) {
    return(invisible())
  }
  categorical <- vapply(coded, is.factor, NA)
  widths <- pmax(vapply(coded, nlevels, 0), vapply(coded, NCOL, 0))
  # In `factors`, 1 codes a factor by contrasts, and 2 by all of its levels.
  term_widths <- vapply(seq_len(ncol(factors)), function(term) {
    code <- factors[, term]
    prod((widths - (categorical & code == 1))[code > 0])
  }, 1)
  widest <- which.max(term_widths)
  hint <- if (term_widths[[widest]] > 100) {
    sprintf(
      "`%s` alone makes %s columns. Is it an identifier, or numbers read as
       text?",
      gsub("`", "", colnames(factors)[[widest]]),
      format_count(term_widths[[widest]])
    )
  }
  check_table_size(size, sum(term_widths) + 1, call, hint)
}

# The columns of model.matrix(), under its names, but without the intercept.
design_matrix <- function(terms, coded, size) {
  # model.matrix() refuses a factor with one level. As a column of ones it
  # leaves a term as it is; where it has contrasts, it has none to give.
  single <- vapply(coded, nlevels, 0) == 1
  coded[single] <- list(rep(1, size))
  categorical <- names(Filter(is.factor, coded))
  contrasts <- rlang::rep_named(categorical, list("contr.treatment"))
  frame <- structure(as_plain_frame(coded, size), terms = terms)
  x <- stats::model.matrix(terms, frame, if (length(contrasts)) contrasts)
  term <- attr(x, "assign")
  factors <- attr(terms, "factors")
  if (any(single) && length(factors)) {
    void <- colSums(factors[single, , drop = FALSE] == 1) > 0 &
      attr(terms, "order") > 1
    x[, term %in% which(void)] <- 0
  }
  rownames(x) <- NULL
  structure(x[, term > 0, drop = FALSE], assign = term[term > 0])
}
