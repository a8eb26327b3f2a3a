#' @export
lay_out.sgd_stability_summary <- function(x, # nolint: object_name_linter.
                                          max_rows, figures) {
  rows <- result_rows(x, NULL, also = summary_names)
  rows <- rows[order(match(rows$measure, rows$measure)), ]
  keys <- printed_keys(rows)
  decimals <- function(values, digits) {
    ifelse(is.na(values), "", sprintf("%.*f", digits, values))
  }
  cells <- Filter(function(cell) any(cell != ""), list(
    estimate = figures(rows$estimate, missing = "NaN"),
    conf_low = figures(rows$conf_low),
    conf_high = figures(rows$conf_high),
    exact = figures(rows$exact),
    measured_bound = figures(rows$measured_bound, 3) |>
      mark_huge(rows$measured_bound, rows$estimate),
    z = decimals(rows$z, 1L),
    bound_ratio = mark_huge(figures(rows$bound_ratio, 2), rows$bound_ratio, 1),
    growth = decimals(rows$growth, 2L)
  ))
  others <- setdiff(added_names(rows), keys)
  cells[column_title(others)] <- lapply(rows[others], format_values)
  meanings <- c(
    z = "z is the estimate minus the exact value, in standard errors.",
    bound_ratio = "bound_ratio is the upper bound over the estimate.",
    growth = "growth is the late exponent in steps: 1 is linear, 0 a plateau."
  )
  list(
    lines = c(
      format_result_header(x, rows, keys), "",
      describe_coverage(rows, rows, is_wide = FALSE),
      format_keyed_table(
        rows, c("measure", keys), c(cells, blow_up_cells(rows))
      )
    ),
    notes = c(
      meanings[names(meanings) %in% names(cells)], describe_intercept(x),
      describe_bounds(x, rows),
      if (any(rows$measure == "stability" & is.na(rows$exact))) {
        "stability is a maximum over some rows: a lower estimate of the
         supremum."
      },
      describe_missing_errors(rows)
    )
  )
}
