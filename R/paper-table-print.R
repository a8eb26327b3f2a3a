#' @export
print.sgd_table <- function(x, ...) {
  is_own <- all(names(x) %in% c(table_names, "rests_on")) &&
    !is.unsorted(match(x$loss_class, rownames(table_columns)), na.rm = TRUE)
  if (!is_own || !has_table_layout(x)) {
    return(print_plainly(x, ...))
  }
  cells <- rbind(
    c("Step", table_columns$step), c("Loss", table_columns$title),
    do.call(rbind, lapply(table_bands(x), band_as_text))
  )
  writeLines(c(
    "<sgd_table> Table 1 of Zhang et al., with exponents of (T, n)", "",
    format_cells(cells), "",
    wrap_line(paste(
      source_key(x$source), "z is zeta. 'exact' is the fit to exact values on
      the same grid.", limit_key, "Caveats are in the note column."
    ))
  ))
  invisible(x)
}

band_as_text <- function(rows) {
  pair <- function(prefix, digits = 2) {
    values <- rows[paste0(prefix, c("_t", "_n"))]
    text <- lapply(values, format_decimals, digits)
    ifelse(is.na(values[[1]]), "", paste0(text[[1]], ", ", text[[2]]))
  }
  errors <- c("std_error_t", "std_error_n")
  rows[errors] <- ceiling(rows[errors] * 1000) / 1000
  order <- paste(rows$bound, source_marks(rows$source))
  cells <- rbind(
    "", ifelse(is.na(rows$source), "", order),
    pair("claimed"), pair("fitted"), pair("std_error", 3), pair("exact"),
    pair("limit"), describe_verdicts(rows)
  )
  labels <- c("claimed", "fitted", "+-", "exact", "limit", "verdict")
  cbind(c("", side_titles[[rows$side[[1]]]], labels), cells)
}
