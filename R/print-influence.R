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
  section <- function(view, count, title, columns) {
    top <- top_rows(rows, count, view)
    if (nrow(top) > 0) {
      cells <- influence_cells(top, columns, figures, !all(rows$confirmed))
      c("", wrap_line(title), format_table(cells, left = "row_name"))
    }
  }
  fewer <- ceiling(max_rows / 2)
  writeLines(c(
    influence_header(rows),
    section(
      "divergence", max_rows, "Rows that move the model most:",
      c(
        "rank", "divergence", "std_error", "loss_change",
        if (!all(is.na(rows$upper_bound))) "upper_bound"
      )
    ),
    if (!all(is.na(rows$loss))) {
      section(
        "loss", fewer, "Rows that look wrong, by their own loss:",
        c("loss", "divergence")
      )
    },
    if (!is.null(rows$test_loss_change)) {
      section(
        "test_loss_change", min(fewer, count_harmful(rows)),
        "Rows that hurt, by the fall in test loss when they are skipped:",
        c(harm_names, "loss")
      )
    },
    format_notes(c(
      influence_notes(rows), describe_row_bounds(rows, attr(x, "unbounded"))
    ))
  ))
  invisible(x)
}

influence_header <- function(rows) {
  confirmed <- sum(rows$confirmed)
  wrap_line(paste0(
    "<sgd_row_influence> ", format_count(nrow(rows)),
    if (nrow(rows) == 1) " row" else " rows",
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
  labels <- list(row = paste(top$row), row_name = shorten_names(top$row_name))
  c(
    cells[columns == "rank"], labels[!duplicated(labels)],
    cells[columns != "rank"],
    if (marks_confirmed) list(confirmed = ifelse(top$confirmed, "yes", "no"))
  )
}

shorten_names <- function(names, width = 24) {
  names <- encodeString(as.character(names))
  long <- nchar(names, "width") > width
  replace(names, long, paste0(strtrim(names[long], width - 3), "..."))
}

count_harmful <- function(rows) {
  sum(rows$test_loss_change < 0, na.rm = TRUE)
}

influence_notes <- function(rows) {
  finite <- is.finite(rows$divergence)
  middle <- function(values) {
    format_figures(stats::median(values[finite]), 3, missing = "NA")
  }
  c(
    "divergence is how far the weights move when the row is skipped, and
     loss_change how much the row's own loss then rises.",
    if (sum(finite) > 2) {
      paste0(
        "The median divergence of these rows is ", middle(rows$divergence),
        if (!anyNA(rows$loss[finite])) {
          paste(", and their median loss", middle(rows$loss))
        },
        "."
      )
    },
    if (!is.null(rows$test_loss_change)) {
      sprintf(
        "Skipping a row lowers the test loss for %s of %s.",
        format_count(count_harmful(rows)), format_count(nrow(rows))
      )
    } else if (!all(is.na(rows$loss))) {
      "To see which rows hurt, give held-out rows as test."
    },
    if (!all(rows$confirmed)) {
      "A row that is not confirmed has first-order estimates, but its true loss."
    },
    influence_doubts(rows)
  )
}

influence_doubts <- function(rows) {
  c(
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
