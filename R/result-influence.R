# The columns of release 0.1.0, those that every result has gained since, and
# those that need `test`.
influence_names <- c(
  "row", "row_name", "divergence", "std_error", "loss_change",
  "loss_change_std_error", "rank", "blew_up", "loss", "confirmed", "upper_bound"
)
harm_names <- c("test_loss_change", "test_loss_change_std_error")

# `rows` is from twin_influence() or linear_influence().
new_row_influence <- function(source, positions, rows, base_blew_up) {
  bounds <- attr(rows, "bounds")
  is_unseen <- rows$is_hit == 0
  if (any(is_unseen)) {
    warn_sgd("few_twins", c(
      "{sum(is_unseen)} row{?s} {?was/were} never drawn, so {?its/their}
       influence of 0 says nothing.",
      i = "Raise {.arg epochs} or {.arg replicates}."
    ))
  }
  rows[is_unseen, endsWith(names(rows), "std_error")] <- NA
  rows$row <- source$rows[positions]
  rows$row_name <- as.character(source$row_names[positions] %||% rows$row)
  rows$std_error <- rows$divergence_std_error
  rows$rank <- rank(-rows$divergence, ties.method = "min", na.last = "keep")
  rows$blew_up <- base_blew_up | !is.finite(rows$divergence)
  rows$loss[is.nan(rows$loss)] <- NA
  rows$upper_bound <- bounds$values
  rows <- structure(
    rows[influence_columns(rows)],
    class = c("sgd_row_influence", "data.frame"), unbounded = bounds$reason
  )
  mark_rows(rows, "row")
}

# The columns that the package gave the influence `x`.
influence_columns <- function(x) {
  c(influence_names, if (any(harm_names %in% names(x))) harm_names)
}

# The questions that an influence answers. Each is named after the column that
# it sorts by, and `sign` is that of the values that come first.
influence_views <- list(
  divergence = list(sign = 1, error = "std_error"),
  loss = list(sign = 1),
  test_loss_change = list(sign = -1, error = "test_loss_change_std_error")
)

# The `count` rows that lead in a view.
top_rows <- function(rows, count, view) {
  ranked <- order(-influence_views[[view]]$sign * rows[[view]])
  rows[ranked[seq_len(min(count, nrow(rows)))], ]
}
