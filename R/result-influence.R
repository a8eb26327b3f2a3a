influence_names <- c(
  "row", "row_name", "divergence", "std_error", "loss_change",
  "loss_change_std_error", "rank", "blew_up", "loss", "confirmed", "upper_bound"
)
# Those that come with `test`.
harm_names <- c("test_loss_change", "test_loss_change_std_error")

# `rows` is from twin_influence() or linear_influence().
new_row_influence <- function(problem, positions, rows, base_blew_up) {
  source <- problem$source
  bounds <- attr(rows, "bounds")
  about <- list(
    unit = example_unit(source),
    notes = problem$notes, unbounded = bounds$reason,
    understated = if (!base_blew_up) attr(rows, "understated")
  )
  is_unseen <- rows$is_hit == 0
  warn_of_estimates(sum(is_unseen), about)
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
    class = c("sgd_row_influence", "data.frame"), about = about
  )
  mark_rows(rows, "row")
}

warn_of_estimates <- function(unseen, about) {
  if (unseen > 0) {
    warn_sgd("few_twins", c(
      "{unseen} {about$unit}{cli::qty(unseen)}{?s} {?was/were} never drawn, so
       {?its/their} influence of 0 says nothing.",
      i = "Raise {.arg epochs} or {.arg replicates}."
    ))
  }
  if (isTRUE(about$understated > 0)) {
    warn_sgd("leverage", c(
      "{describe_understated(about)}",
      i = "Raise {.arg weight_decay}, or give the rows of interest as
           {.arg rows} with {.code method = \"twins\"}."
    ))
  }
}

describe_understated <- function(about) {
  sprintf(
    paste(
      "The estimates may be too low for %s of the %ss with no twin: the",
      "model can fit each of them apart from the rest."
    ),
    format_count(about$understated), about$unit
  )
}

# The columns that the package gave the influence `x`.
influence_columns <- function(x) {
  c(influence_names, if (any(harm_names %in% names(x))) harm_names)
}

# The questions that an influence answers. Each is named after the column that
# it sorts by, of which only values `below` a limit answer it, if it has one.
influence_views <- list(
  divergence = list(decreasing = TRUE, error = "std_error"),
  loss = list(decreasing = TRUE),
  test_loss_change = list(
    decreasing = FALSE, below = 0, error = "test_loss_change_std_error"
  )
)

# The `count` rows that lead in a view.
top_rows <- function(rows, count, name) {
  view <- influence_views[[name]]
  if (!is.null(view$below)) {
    rows <- rows[which(rows[[name]] < view$below), ]
  }
  ranked <- order(rows[[name]], decreasing = view$decreasing)
  rows[ranked[seq_len(min(count, nrow(rows)))], ]
}
