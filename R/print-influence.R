#' @export
lay_out.sgd_row_influence <- function(x, # nolint: object_name_linter.
                                      max_rows, figures) {
  rows <- plain_frame(x)
  about <- attr(x, "sgdstability")$calls[[1]]
  about$unit <- about$unit %||% "row"
  units <- c(row = "Rows", group = "Groups")[[about$unit]]
  section <- function(view, count, title, columns) {
    top <- top_rows(rows, count, view)
    if (!all(is.na(top[[view]]))) {
      table <- format_table(
        influence_cells(top, columns, figures),
        left = c("row_name", "outcome")
      )
      c("", wrap_line(paste0(units, " that ", title, ":")), table)
    }
  }
  typical <- function(view) {
    values <- rows[[view]][is.finite(rows[[view]])]
    if (length(values) > 2) {
      sprintf(" (median %s)", format_figures(stats::median(values), 3))
    }
  }
  fewer <- ceiling(max_rows / 2)
  has_target <- "target_change" %in% names(rows)
  tables <- c(
    if (has_target) {
      section(
        "target_change", max_rows,
        paste("move", encodeString(about$target %||% "the target"), "most"),
        c(target_names, "loss")
      )
    } else {
      c(
        section(
          "divergence", max_rows,
          paste0("move the model most", typical("divergence")),
          c(
            "rank", "divergence", "std_error", "loss_change",
            if (!all(is.na(rows$upper_bound))) "upper_bound"
          )
        ),
        section(
          "loss", fewer,
          paste0("look wrong, by their own loss", typical("loss")),
          c("loss", "divergence")
        )
      )
    },
    if ("test_loss_change" %in% names(rows)) {
      harmful <- format_count(sum(rows$test_loss_change < 0, na.rm = TRUE))
      section(
        "test_loss_change", fewer,
        sprintf("hurt (skipping lowers the test loss for %s)", harmful),
        c(harm_names, "loss")
      )
    }
  )
  has_marks <- any(grepl(" ~", tables, fixed = TRUE))
  list(
    lines = c(
      influence_header(rows, about$unit), wrap_line(about$notes), tables
    ),
    notes = influence_notes(rows, about, has_target, has_marks)
  )
}

influence_header <- function(rows, unit) {
  plural <- if (nrow(rows) != 1) "s"
  estimated <- sum(!rows$confirmed)
  blown <- sum(rows$blew_up, na.rm = TRUE)
  wrap_line(paste0(
    "<sgd_row_influence> ", format_count(nrow(rows)), " ",
    if ("outcome" %in% names(rows)) "outcome" else unit, plural,
    if (estimated > 0) {
      sprintf(
        ": %s by retraining, %s approximate",
        format_count(nrow(rows) - estimated), format_count(estimated)
      )
    },
    if (blown > 0) paste("; SGD blew up for", format_count(blown))
  ))
}

influence_cells <- function(top, columns, figures) {
  cells <- Map(function(name, values) {
    if (endsWith(name, "std_error")) {
      figures(values, 2, missing = "NA")
    } else if (name == "rank") {
      paste(values)
    } else if (name == "upper_bound") {
      mark_huge(figures(values, missing = "NaN"), values, top$divergence)
    } else {
      figures(values, missing = "NaN")
    }
  }, columns, top[columns])
  names(cells)[endsWith(columns, "std_error")] <- "std_error"
  if (!all(top$confirmed)) {
    changes <- intersect(columns, c(
      "divergence", "loss_change", "test_loss_change", "target_change"
    ))
    cells[changes] <- lapply(cells[changes], function(text) {
      paste0(ifelse(top$confirmed, "", "~"), text)
    })
  }
  cells$outcome <- top[["outcome"]]
  cells$row <- paste(top$row)
  room <- getOption("width") - sum(column_widths(cells) + 1)
  if (!identical(cells$row, top$row_name)) {
    cells$row_name <- shorten_names(top$row_name, min(24, max(8, room)))
  }
  cells[order(match(names(cells), c("rank", "row", "row_name", "outcome")))]
}

shorten_names <- function(names, width = 24) {
  names <- encodeString(as.character(names))
  long <- nchar(names, "width") > width
  replace(names, long, paste0(strtrim(names[long], width - 3), "..."))
}

# At most three: what the numbers mean, what is proved, and how noisy they are.
influence_notes <- function(rows, about, has_target, has_marks) {
  skipped <- paste(
    if (isTRUE(about$has_counts)) "one example of the" else "the", about$unit
  )
  meaning <- if (has_target) {
    "target_change is how much it rises when %s is skipped."
  } else {
    "divergence is how far the weights move when %s is skipped, and
     loss_change how much its own loss then rises."
  }
  c(
    paste(c(
      sprintf(meaning, skipped),
      if (has_marks) "A ~ marks an approximate value."
    ), collapse = " "),
    if (!is.null(about$unbounded)) {
      paste0("There is no upper_bound: ", about$unbounded, ".")
    } else if (!has_target && !all(is.na(rows$upper_bound))) {
      "upper_bound is proved: on these runs, no divergence can exceed it."
    },
    if (isTRUE(stats::sd(rows$divergence) < 2 * mean(rows$std_error))) {
      "The rows differ by little more than their errors, so the ranks are noisy:
       raise replicates."
    }
  )
}
