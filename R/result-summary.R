#' @rdname print.sgd_result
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
  # A summary's own columns are worked out afresh.
  added <- setdiff(added_names(last), added_name(summary_names))
  last <- last[c(setting_names, result_names, summary_names, added)]
  names(last) <- column_title(names(last))
  origin <- row_origins(object)[match(row.names(last), row.names(object))]
  row.names(last) <- NULL
  calls <- attr(object, "sgdstability")$calls
  as_result("sgd_stability_summary", last, calls, origin, TRUE)
}

# `rows` are the steps of one setting and measure.
late_growth <- function(rows) {
  late <- rows[rows$step >= max(rows$step) / 4, ]
  is_positive <- all(is.finite(late$estimate) & late$estimate > 0)
  if (nrow(late) < 2 || is_signed(rows$measure[[1]]) || !is_positive) {
    return(NA_real_)
  }
  stats::cov(log(late$step), log(late$estimate)) / stats::var(log(late$step))
}
