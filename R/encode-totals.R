# A spreadsheet's row of totals is no example, and one is enough to flip the
# sign of a slope.

check_no_totals <- function(input, arg, call) {
  columns <- c(input$columns, input$roles[c("weights", "counts")])
  row <- totals_row(unlist(lapply(columns, summable_columns), FALSE, FALSE))
  if (!is.null(row)) {
    stop_sgd(
      "data",
      c(
        "Row {row} of {.arg {arg}}{describe_row_name(input, row)} holds the
         totals of other rows.",
        i = "Leave it out, as in {.code {arg}[-{row}, ]}."
      ),
      call = call
    )
  }
}

describe_row_name <- function(input, row) {
  name <- input$row_names[row]
  is_own <- length(name) == 1 && !identical(name, as.character(row))
  if (is_own) paste0(", ", describe_value(name), ",") else ""
}

# A list of numeric vectors, with 0 for a missing value. A few columns of a
# matrix are as telling as all.
summable_columns <- function(x) {
  if (!is_sparse(x) && !(is.numeric(x) && is.atomic(x))) {
    return(NULL)
  }
  columns <- if (is_sparse(x)) {
    utils::head(order(-diff(x@p)), 8)
  } else {
    spread_rows(NCOL(x), 8)
  }
  lapply(columns, function(j) {
    values <- as.double(if (length(dim(x)) == 2) x[, j] else x)
    replace(values, !is.finite(values), 0)
  })
}

# The row that is a total in at least half of the columns, or NULL. It must
# stand out in one of them, since small numbers add up to one another by chance.
totals_row <- function(columns) {
  columns <- Filter(function(x) sum(x != 0) > 3, columns)
  for (x in columns) {
    row <- which.max(abs(x))
    if (is_total(x, row) && abs(x[[row]]) >= 1.5 * max(abs(x[-row]))) {
      agree <- sum(vapply(columns, is_total, NA, row))
      is_alone <- length(columns) == 1 && sum(x != 0) > 8
      if (is_alone || agree >= max(2, length(columns) / 2)) {
        return(row)
      }
    }
  }
}

# Whether `x[row]` is the sum of all the other values, or of those above it.
is_total <- function(x, row) {
  adds_up <- function(others) {
    gap <- abs(sum(others) - x[[row]])
    # A total of fractions may have been rounded for print.
    rounding <- max(1e-3 * abs(x[[row]]), 1e-9 * sum(abs(others)))
    isTRUE(gap <= rounding) && sum(others != 0) >= 3 &&
      (!all(is_whole(x)) || (gap == 0 && abs(x[[row]]) >= 4))
  }
  adds_up(x[-row]) || adds_up(x[seq_len(row - 1)])
}
