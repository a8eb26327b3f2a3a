# A spreadsheet's row of totals is no example, and one is enough to flip the
# sign of a slope.

check_no_totals <- function(input, arg, call) {
  columns <- c(input$columns, input$roles[c("weights", "counts")])
  columns <- unlist(lapply(columns, summable_columns), FALSE, FALSE)
  columns <- Filter(function(x) sum(x != 0) > 3, columns)
  rows <- as.character(subtotal_rows(columns))
  if (length(rows)) {
    stop_sgd(
      "data",
      c(
        "Rows {rows} of {.arg {arg}} hold subtotals of other rows.",
        i = "Leave out every subtotal, and any grand total."
      ),
      call = call
    )
  }
  row <- totals_row(columns)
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
  for (x in columns) {
    row <- which.max(abs(x))
    summed <- summed_rows(x, row, can_confirm = length(columns) > 1)
    stands_out <- all(abs(x[[row]]) >= 1.5 * abs(x[summed]))
    if (stands_out && is_total(x, row, summed)) {
      agree <- sum(vapply(columns, is_total, NA, row, summed))
      is_alone <- length(columns) == 1 && sum(x != 0) > 8
      if (is_alone || agree >= max(2, length(columns) / 2)) {
        return(row)
      }
    }
  }
}

# The rows whose sum is nearest to `x[row]`: all others, or those above it. A
# total at either end of a long table may have more summaries, such as means,
# beside it. Leaving those out also finds sums that are chance, so it is tried
# only where another column `can_confirm` them.
summed_rows <- function(x, row, can_confirm) {
  is_at_end <- length(x) > 12 && min(row - 1, length(x) - row) <= 3
  skipped <- 0:(if (is_at_end && can_confirm) 3 else 0)
  firsts <- 1 + skipped
  lasts <- c(length(x) - skipped, row)
  sums <- c(0, cumsum(replace(x, row, 0)))
  gaps <- abs(outer(sums[lasts + 1], sums[firsts], `-`) - x[[row]])
  gaps[outer(lasts, firsts, `<`) | is.na(gaps)] <- Inf
  best <- arrayInd(which.min(gaps), dim(gaps))
  rows <- firsts[[best[[2]]]]:lasts[[best[[1]]]]
  rows[rows != row]
}

# Some rows that each sum a block of rows, above them or else below; or none.
# One such row alone could be chance.
subtotal_rows <- function(columns) {
  if (length(columns) < 2) {
    return(NULL)
  }
  columns <- columns[spread_rows(length(columns), 8)]
  rows <- block_ends(columns)
  if (length(rows) < 2) {
    rows <- length(columns[[1]]) + 1L - rev(block_ends(lapply(columns, rev)))
  }
  if (length(rows) >= 2) rows
}

# The first few rows that, in most columns, sum all rows since the last of them.
block_ends <- function(columns) {
  sizes <- integer()
  while (length(sizes) < 10) {
    votes <- tabulate(unlist(lapply(columns, running_totals)))
    size <- match(TRUE, votes > length(columns) / 2)
    if (is.na(size)) break
    sizes <- c(sizes, size)
    columns <- lapply(columns, function(x) x[-seq_len(size)])
  }
  cumsum(sizes)
}

# The places where `x` is the sum of the values before, and stands out of them.
running_totals <- function(x) {
  size <- abs(x)
  leaps <- which(size > 1.5 * c(0, cummax(size))[seq_along(x)])
  near <- leaps[which(abs(cumsum(x)[leaps] / x[leaps] - 2) < 0.01)]
  near[vapply(near, function(row) is_total(x, row, seq_len(row - 1)), NA)]
}

# Whether `x[row]` is the sum of `x[summed]`.
is_total <- function(x, row, summed) {
  total <- x[[row]]
  parts <- x[summed]
  gap <- abs(sum(parts) - total)
  # A total of fractions may have been rounded for print.
  rounding <- max(1e-3 * abs(total), 1e-9 * sum(abs(parts)))
  isTRUE(gap <= rounding) && sum(parts != 0) >= 3 &&
    (!all(is_whole(c(total, parts))) || (gap == 0 && abs(total) >= 4))
}
