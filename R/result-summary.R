#' @rdname print.sgd_stability
#' @export
summary.sgd_stability <- function(object, ...) {
  if (!is_complete_result(object)) {
    return(NextMethod())
  }
  check_dots_empty()
  object <- upgrade_frame(object)
  rows <- result_rows(object, current_env())
  series <- group_ids(rows[c("setting", "measure")])
  rows$growth <- vapply(split(rows, series), late_growth, 1)[series]
  last <- last_steps(rows)
  # A run with no randomness left has a standard error that is only rounding.
  is_noisy <- last$std_error > 1e-9 * abs(last$estimate)
  last$z <- ifelse(
    is_noisy %in% TRUE, (last$estimate - last$exact) / last$std_error, NA_real_
  )
  last$bound_ratio <- bound_ratio(last)
  names <- c(setting_names, result_names, summary_names)
  # A summary's own columns are worked out afresh.
  added <- setdiff(added_names(last), added_name(summary_names))
  last <- last[c(old_columns_first(names, "sgd_stability"), added)]
  structure(
    mark_rows(last, c("measure", "estimate")),
    names = column_title(names(last)), row.names = seq_len(nrow(last)),
    class = c("sgd_stability_summary", "data.frame"),
    sgdstability = attr(object, "sgdstability"), added = column_title(added)
  )
}

summary_names <- c("z", "bound_ratio", "growth")

# `rows` are the steps of one setting and measure.
late_growth <- function(rows) {
  signed <- rownames(measure_table)[measure_table$signed]
  late <- rows[rows$step >= max(rows$step) / 4, ]
  is_positive <- all(is.finite(late$estimate) & late$estimate > 0)
  if (nrow(late) < 2 || rows$measure[[1]] %in% signed || !is_positive) {
    return(NA_real_)
  }
  stats::cov(log(late$step), log(late$estimate)) / stats::var(log(late$step))
}

#' @export
print.sgd_stability_summary <- function(x, ..., digits = NULL) {
  figures <- figures_formatter(digits)
  columns <- c(setting_names, result_names, summary_names, attr(x, "added"))
  if (is_reshaped(x, columns)) {
    return(print_plainly(x, ..., digits = digits))
  }
  rows <- result_rows(x, current_env(), also = summary_names)
  rows <- rows[order(match(rows$measure, rows$measure)), ]
  record <- own_record(x, rows)
  keys <- distinguishing_names(rows)
  decimals <- function(values, digits) {
    ifelse(is.na(values), "", sprintf("%.*f", digits, values))
  }
  cells <- Filter(function(cell) any(cell != ""), list(
    estimate = figures(rows$estimate, missing = "NaN"),
    conf_low = figures(rows$conf_low),
    conf_high = figures(rows$conf_high),
    exact = figures(rows$exact),
    z = decimals(rows$z, 1L),
    bound_ratio = figures(rows$bound_ratio, 2),
    growth = decimals(rows$growth, 2L)
  ))
  others <- setdiff(added_names(rows), keys)
  cells[column_title(others)] <- lapply(rows[others], format_values)
  meanings <- c(
    z = "z is the estimate minus the exact value, in standard errors.",
    bound_ratio = "bound_ratio is the upper bound over the estimate.",
    growth = "growth is the late exponent in steps: 1 is linear, 0 a plateau."
  )
  writeLines(c(
    format_result_header("sgd_stability_summary", record, rows, keys),
    "", format_keyed_table(rows, c("measure", keys), cells),
    format_notes(c(
      describe_coverage(rows, rows, is_wide = FALSE),
      meanings[names(meanings) %in% names(cells)],
      describe_step_sizes(rows), describe_blow_up(rows),
      describe_review(rows, record), describe_missing_errors(rows)
    ))
  ))
  invisible(x)
}
