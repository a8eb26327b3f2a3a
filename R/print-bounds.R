#' @export
lay_out.sgd_bounds <- function(x, # nolint: object_name_linter.
                               max_rows, figures) {
  rows <- plain_frame(x)
  # A setting's rows are together, and begin where the bound changes.
  starts <- which(c(TRUE, rows$bound[-1] != rows$bound[-nrow(rows)]))
  settings <- group_ids(rows[starts, setting_names])
  first <- seq_len(c(starts[settings > 1], nrow(rows) + 1)[[1]] - 1)
  last <- rows[first[rows$step[first] == max(rows$step[first])], ]
  # Each bound appears once: where it applies, and if it can, under the measure
  # that it is most often quoted for.
  is_quoted <- last$measure == quoted_measures()[last$bound]
  last <- last[order(!last$applies, !is_quoted), ]
  last <- last[!duplicated(last$bound), ]
  last <- last[order(match(last$bound, names(bound_table()))), ]
  applying <- last[last$applies, ]
  withheld <- unique(stats::na.omit(applying$reason))

  list(lines = c(
    wrap_line(format_bounds_header(last[1, ], nrow(x), max(settings))),
    unlist(lapply(
      split(applying, factor(applying$measure, unique(applying$measure))),
      format_applying_bounds, figures
    )),
    format_theorem_names(applying$bound),
    format_missing_exact(last),
    wrap_line(sprintf("No verdict: %s.", withheld)),
    format_violations(rows), count_failed_bounds(sum(!last$applies))
  ))
}

# A bound that has a formula of its own for the gap is not made for `stability`.
quoted_measures <- function() {
  vapply(bound_table(), function(bound) {
    has_both <- all(c("divergence", "average_stability") %in% names(bound))
    if (has_both) "divergence" else "stability"
  }, "")
}

format_bounds_header <- function(row, rows, settings) {
  plain <- setting_defaults()
  changed <- names(plain)[row[names(plain)] != plain]
  constants <- unlist(row[constant_names])
  constants <- constants[is.finite(constants)]
  c(
    sprintf(
      "<sgd_bounds> %s rows; showing step %s%s",
      format_count(rows), format_count(row$step),
      if (settings > 1) paste(" of setting 1 of", settings) else ""
    ),
    format_parameters(row[c("problem", "loss", "n")]),
    format_parameters(row[c("sampling", "schedule", "step_size", changed)], 4),
    format_parameters(constants, 4)
  )
}

format_applying_bounds <- function(rows, figures) {
  observed <- unlist(rows[1, c("exact", "estimate", "std_error")])
  observed <- observed[!is.na(observed)]
  errors <- sprintf("(std_error %s)", figures(rows$value_std_error, 2, "NA"))
  values <- mark_huge(
    figures(rows$value), rows$value,
    ifelse(is.na(rows$exact), rows$estimate, rows$exact)
  )
  cells <- list(
    bound = paste0("  ", rows$bound),
    value = paste(ifelse(rows$side == "upper", "<=", ">="), values),
    status = rows$status,
    verdict = replace(rows$verdict, is.na(rows$verdict), ""),
    error = ifelse(rows$status == "measured", errors, "")
  )
  c(
    "",
    paste0(
      rows$measure[[1]], if (length(observed)) ": ",
      toString(paste(names(observed), figures(observed), sep = " = "))
    ),
    format_table(cells, left = names(cells))[-1]
  )
}

format_missing_exact <- function(rows) {
  reason <- stats::na.omit(rows$exact_reason)
  if (length(reason)) c("", wrap_line(paste0("No exact value: ", reason[[1]])))
}

count_failed_bounds <- function(count) {
  wrap_line(sprintf(
    "%d other bounds do not apply here; the column `reason` says why.", count
  ))
}

format_violations <- function(rows) {
  violated <- unique(rows$bound[which(rows$verdict == "violated")])
  c("", wrap_line(c(
    if (length(violated)) paste("Violated in some row:", list_bounds(violated)),
    "Only a proved bound is a guarantee."
  )))
}

format_theorem_names <- function(bounds) {
  lines <- describe_theorems(bounds)
  if (length(lines)) c("", wrap_line(lines))
}

# Writes the prefix that neighbours share once: "zhang2021_theorem_4, _9".
list_bounds <- function(bounds) {
  bounds <- as.character(bounds)
  prefixes <- sub("(_theorem)_.*", "\\1", bounds)
  repeats <- c(FALSE, prefixes[-1] == prefixes[-length(prefixes)])
  toString(ifelse(repeats, substring(bounds, nchar(prefixes) + 1), bounds))
}
