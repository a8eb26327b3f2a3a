influence_names <- c(
  "row", "row_name", "divergence", "std_error", "loss_change",
  "loss_change_std_error", "rank", "blew_up"
)

#' @rdname print.sgd_stability
#' @export
print.sgd_row_influence <- function(x, ..., max_rows = 10) {
  max_rows <- check_number(max_rows, min = 1, whole = TRUE, infinite = TRUE)
  if (nrow(x) == 0 || !all(influence_names %in% names(x))) {
    print(as.data.frame(x), ...)
    return(invisible(x))
  }
  rows <- as.data.frame(x)
  top <- top_rows(rows, max_rows)
  cells <- list(
    rank = paste(top$rank),
    row = paste(top$row),
    row_name = shorten_names(top$row_name),
    divergence = format_figures(top$divergence, missing = "NaN"),
    std_error = format_figures(top$std_error, 2, missing = "NA"),
    loss_change = format_figures(top$loss_change, missing = "NaN")
  )
  if (identical(cells$row, cells$row_name)) {
    cells$row_name <- NULL
  }
  writeLines(c(
    paste0(
      "<sgd_row_influence> ", cli::format_inline("{nrow(rows)} row{?s}"),
      if (nrow(top) < nrow(rows)) {
        sprintf("; showing the %d with most influence", nrow(top))
      }
    ),
    "", format_table(cells, left = "row_name"),
    format_notes(influence_notes(rows))
  ))
  invisible(x)
}

top_rows <- function(rows, count) {
  rows[order(-rows$divergence)[seq_len(min(count, nrow(rows)))], ]
}

shorten_names <- function(names, width = 24) {
  names <- encodeString(as.character(names))
  long <- nchar(names, "width") > width
  replace(names, long, paste0(strtrim(names[long], width - 3), "..."))
}

influence_notes <- function(rows) {
  finite <- is.finite(rows$divergence)
  c(
    "divergence is how far the weights move when the row is skipped.",
    "loss_change is how much the row's own loss then rises.",
    if (sum(finite) > 2) {
      sprintf(
        "The median divergence of these rows is %s.",
        format_figures(stats::median(rows$divergence[finite]), 3)
      )
    },
    if (any(rows$blew_up, na.rm = TRUE)) {
      sprintf(
        "SGD blew up for %d of them: lower step_size.",
        sum(rows$blew_up, na.rm = TRUE)
      )
    },
    if (isTRUE(stats::sd(rows$divergence) < 2 * mean(rows$std_error))) {
      "The rows differ by little more than their errors, so the ranks are noisy:
       lower step_size or raise replicates."
    },
    if (anyNA(rows$std_error[finite])) {
      "std_error is NA with one replicate, or where a row was never drawn."
    }
  )
}
