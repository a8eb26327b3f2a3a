# `rows` is from twin_influence() or linear_influence(), and `found` is from
# diagnose().
new_row_influence <- function(study, positions, rows, found) {
  source <- study$problem$source
  bounds <- attr(rows, "bounds")
  details <- list(
    unit = example_unit(source), notes = study$problem$notes,
    target = study$target$label, has_counts = has_counts(source),
    unbounded = if (study$bounds %in% c("gradient", "curvature")) bounds$reason,
    diagnostics = bind_diagnostics(list(found))
  )
  rows$blew_up <- "blow_up" %in% names(found) | !is.finite(rows$divergence)
  rows <- withhold_influence(rows, names(found))
  rows$row <- source$rows[positions]
  rows$row_name <- as.character(source$row_names[positions] %||% rows$row)
  rows$std_error <- rows$divergence_std_error
  rows$rank <- rank(-rows$divergence, ties.method = "min", na.last = "keep")
  rows$loss[is.nan(rows$loss)] <- NA
  rows$upper_bound <- bounds$values
  rows$outcome <- source$outcomes[positions]
  new_result("sgd_row_influence", rows[influence_columns(rows)], details)
}

# Sets to NA what the diagnostics that `fired` show to be wrong.
withhold_influence <- function(rows, fired) {
  is_error <- endsWith(names(rows), "std_error")
  is_change <- names(rows) == "divergence" | endsWith(names(rows), "_change")
  is_unknown <- rows$is_hit == 0 | "leverage" %in% fired & lacks_twin(rows)
  rows[which(is_unknown), is_error | is_change] <- NA_real_
  if ("rare_visits" %in% fired) {
    rows[is_error] <- NA_real_
  }
  rows
}

# Whether each row needed a real twin, and had none.
lacks_twin <- function(rows) {
  if (all(rows$confirmed)) FALSE else is_levered(rows) & !rows$confirmed
}

influence_columns <- function(x) {
  own_columns(x, result_kinds()$sgd_row_influence)
}

# The questions that an influence answers. Each is named after the column whose
# `key` it sorts by. Only values `below` a limit answer it, if it has one.
influence_views <- list(
  divergence = list(key = `-`, error = "std_error"),
  loss = list(key = `-`),
  test_loss_change = list(
    key = identity, below = 0, error = "test_loss_change_std_error"
  ),
  target_change = list(
    key = function(change) -abs(change), error = "target_change_std_error"
  )
)

# The `count` rows that lead in a view.
top_rows <- function(rows, count, name) {
  view <- influence_views[[name]]
  if (!is.null(view$below)) {
    rows <- rows[which(rows[[name]] < view$below), ]
  }
  rows[utils::head(order(view$key(rows[[name]])), count), ]
}
