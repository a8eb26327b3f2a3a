#' @rdname sgd_fit-methods
#' @export
model.frame.sgd_fit <- function(formula, ...) {
  check_dots_empty()
  call <- current_env()
  fit <- check_fit(formula, call)
  terms <- fit_terms(fit, globalenv(), call)
  encoding <- fit$problem$encoding
  if (is.null(encoding$data)) {
    stop_sgd(
      "result",
      c(
        "This fit is from an earlier release, which did not keep its columns.",
        i = "Fit it again with {.fn sgd_fit}."
      ),
      call = call
    )
  }
  table <- training_table(fit)
  rows <- sort(unique(table$rows))
  frame <- own_frame(terms, encoding$data, table$row_count, call)
  frame <- lapply(frame, take_rows, rows)
  factors <- Filter(Negate(is.logical), frame[names(encoding$levels)])
  for (name in names(factors)) {
    frame[[name]] <- factor(frame[[name]], encoding$levels[[name]])
  }
  if (!is.null(table$weights)) {
    frame$`(weights)` <- unname(stats::weights(fit))
  }
  structure(
    own_copy(frame),
    class = "data.frame", row.names = table_row_names(table)[rows],
    terms = terms
  )
}

#' @rdname sgd_fit-methods
#' @export
model.matrix.sgd_fit <- function(object, ...) {
  check_dots_empty()
  fit <- check_fit(object, current_env())
  encoding <- fit$problem$encoding
  table <- training_table(fit)
  rows <- sort(unique(table$rows))
  check_table_size(length(rows), length(encoding$names), current_env())
  x <- if (is.null(encoding$terms)) {
    decode_rows(encoding, table, match(rows, table$rows))
  } else {
    use <- list(scored = TRUE, arg = "data", call = current_env())
    design_rows(encoding, stats::model.frame(fit), seq_along(rows), use)$x
  }
  ones <- seq_len(encoding$intercept)
  structure(
    cbind(matrix(1, nrow(x), length(ones)), x),
    dimnames = list(
      table_row_names(table)[rows], c("(Intercept)"[ones], encoding$names)
    ),
    assign = c(0L[ones], attr(x, "assign") %||% seq_len(ncol(x)))
  )
}

# A fit to a matrix keeps only its table, which this undoes.
decode_rows <- function(encoding, table, rows) {
  x <- matrix(0, length(encoding$names), length(rows))
  x[dropped_columns(encoding), ] <- encoding$dropped_values %||% NA
  features <- dense_rows(table, rows) * encoding$scale + encoding$center
  kept <- encoding$intercept + seq_along(encoding$columns)
  x[encoding$columns, ] <- features[kept, ]
  t(x)
}
