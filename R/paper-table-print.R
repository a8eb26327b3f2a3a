#' @export
lay_out.sgd_table <- function(x, # nolint: object_name_linter.
                              max_rows, figures) {
  lay_out_table(x, band = function(rows) {
    band_cells(rows, rows$bound, "T^%s n^%s")
  }, key = c(table_key(x), "summary() has the errors, limits and caveats."))
}

#' @rdname stability_table
#' @param object A result of `stability_table()`, or some of its rows.
#' @export
summary.sgd_table <- function(object, ...) {
  if (!is_printable_table(object)) {
    return(NextMethod())
  }
  check_dots_empty()
  class(object) <- union("sgd_table_summary", class(object))
  object
}

#' @export
lay_out.sgd_table_summary <- function(x, # nolint: object_name_linter.
                                      max_rows, figures) {
  lay_out_table(x, band = band_in_full, key = c(
    source_key(x$source),
    "Pairs are the exponents of T and n. 'exact' is the fit to exact values on
     the same grid, and 'limit' has them for large T and n. A verdict marked
     (limit) rests on that, and not on the fit alone.",
    entry_notes(x)
  ))
}

# `band` lays out one line of the paper's table.
lay_out_table <- function(x, band, key) {
  if (!is_printable_table(x)) {
    return(NULL)
  }
  bands <- lapply(table_bands(x), function(rows) rbind("", band(rows)))
  cells <- rbind(
    c("Step", table_columns$step), c("Loss", table_columns$title),
    do.call(rbind, bands)
  )
  list(lines = c(
    paste0("<sgd_table> Table 1 of Zhang et al., fitted", describe_a(x)), "",
    format_cells(cells), "", wrap_line(key)
  ))
}

is_printable_table <- function(x) {
  all(names(x) %in% table_names) && has_table_layout(x) &&
    !is.unsorted(match(x$loss_class, rownames(table_columns)))
}

band_in_full <- function(rows) {
  pair <- function(prefix, ...) describe_exponents(rows, prefix, "%s, %s", ...)
  errors <- c("std_error_t", "std_error_n")
  rows[errors] <- ceiling(rows[errors] * 1000) / 1000
  order <- paste(rows$bound, source_marks(rows$source))
  verdicts <- paste0(
    chartr("_", " ", rows$verdict),
    ifelse(rows$rests_on %in% "limit", " (limit)", "")
  )
  cells <- rbind(
    ifelse(is.na(rows$source), "", order),
    pair("claimed"), pair("fitted"), pair("std_error", 3), pair("exact"),
    pair("limit"), ifelse(is.na(rows$verdict), "", verdicts)
  )
  labels <- c("claimed", "fitted", "+-", "exact", "limit", "verdict")
  cbind(c(side_titles[[rows$side[[1]]]], labels), cells)
}

entry_notes <- function(x) {
  rows <- as.data.frame(x)[!is.na(x$note), ]
  sprintf(
    "%s, %s %s: %s", table_columns[rows$loss_class, "title"], rows$side,
    source_marks(rows$source), rows$note
  )
}
