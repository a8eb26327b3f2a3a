#' @rdname print.sgd_stability
#' @export
print.sgd_row_influence <- function(x, ..., max_rows = 10, digits = NULL) {
  is_limited <- !missing(max_rows)
  max_rows <- check_number(max_rows, min = 1, whole = TRUE, infinite = TRUE)
  figures <- figures_formatter(digits)
  if (is_reshaped(x, influence_columns(x))) {
    limit <- if (is_limited) max_rows
    return(print_plainly(x, ..., digits = digits, max_rows = limit))
  }
  rows <- as.data.frame(upgrade_frame(x))
  about <- attr(x, "about") %||% list(unit = "row")
  units <- c(row = "Rows", group = "Groups")[[about$unit]]
  section <- function(view, count, title, columns) {
    top <- top_rows(rows, count, view)
    if (nrow(top) > 0) {
      cells <- influence_cells(top, columns, figures, !all(rows$confirmed))
      table <- format_table(cells, left = "row_name")
      c("", wrap_line(paste(units, title)), table)
    }
  }
  fewer <- ceiling(max_rows / 2)
  writeLines(c(
    influence_header(rows, about$unit), wrap_line(about$notes),
    section(
      "divergence", max_rows, "that move the model most:",
      c(
        "rank", "divergence", "std_error", "loss_change",
        if (!all(is.na(rows$upper_bound))) "upper_bound"
      )
    ),
    if (!all(is.na(rows$loss))) {
      section(
        "loss", fewer, "that look wrong, by their own loss:",
        c("loss", "divergence")
      )
    },
    if (!is.null(rows$test_loss_change)) {
      section(
        "test_loss_change", fewer,
        "that hurt, by the fall in test loss when they are skipped:",
        c(harm_names, "loss")
      )
    },
    format_notes(c(
      influence_notes(rows, about$unit),
      describe_row_bounds(rows, about$unbounded), influence_doubts(rows, about)
    ))
  ))
  invisible(x)
}

influence_header <- function(rows, unit) {
  confirmed <- sum(rows$confirmed)
  wrap_line(paste0(
    "<sgd_row_influence> ", format_count(nrow(rows)), " ", unit,
    if (nrow(rows) != 1) "s",
    if (confirmed < nrow(rows)) {
      sprintf(", of which %s confirmed by real twins", format_count(confirmed))
    }
  ))
}

influence_cells <- function(top, columns, figures, marks_confirmed) {
  cells <- Map(function(name, values) {
    if (endsWith(name, "std_error")) {
      figures(values, 2, missing = "NA")
    } else if (name == "rank") {
      paste(values)
    } else {
      figures(values, missing = "NaN")
    }
  }, columns, top[columns])
  names(cells)[endsWith(columns, "std_error")] <- "std_error"
  cells$confirmed <- if (marks_confirmed) ifelse(top$confirmed, "yes", "no")
  cells$row <- paste(top$row)
  room <- getOption("width") - sum(column_widths(cells) + 1)
  if (!identical(cells$row, top$row_name)) {
    cells$row_name <- shorten_names(top$row_name, min(24, max(8, room)))
  }
  cells[order(match(names(cells), c("rank", "row", "row_name")))]
}

shorten_names <- function(names, width = 24) {
  names <- encodeString(as.character(names))
  long <- nchar(names, "width") > width
  replace(names, long, paste0(strtrim(names[long], width - 3), "..."))
}

influence_notes <- function(rows, unit) {
  finite <- rows[is.finite(rows$divergence), c("divergence", "loss")]
  medians <- format_figures(vapply(finite, stats::median, 1), 3)
  c(
    sprintf(
      "divergence is how far the weights move when the %s is skipped, and
       loss_change how much its own loss then rises.",
      unit
    ),
    if (nrow(finite) > 2) {
      paste0(
        "The median divergence is ", medians[[1]],
        if (nzchar(medians[[2]])) paste(", and the median loss", medians[[2]]),
        "."
      )
    },
    if (!is.null(rows$test_loss_change)) {
      sprintf(
        "Skipping a %s lowers the test loss for %s of the %s.",
        unit, format_count(sum(rows$test_loss_change < 0, na.rm = TRUE)),
        format_count(nrow(rows))
      )
    } else if (!all(is.na(rows$loss))) {
      sprintf("To see which %ss hurt, give held-out data as test.", unit)
    },
    if (!all(rows$confirmed)) {
      "Where confirmed is no, changes are first-order estimates; loss is exact."
    }
  )
}

influence_doubts <- function(rows, about) {
  c(
    if (isTRUE(about$understated > 0)) describe_understated(about),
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
    if (anyNA(rows$std_error[is.finite(rows$divergence)])) {
      "std_error is NA with one replicate, or where a row was never drawn."
    }
  )
}
