# A row with a count of k is k examples. It is written out k times before
# anything is encoded, so that all later steps see an ordinary table.

# An input (see new_input()) with a row for each example, and with `examples`
# from count_examples(). If the encoding has `tallies`, each row's `response`
# stands for some successes and some failures.
write_out <- function(input, response, encoding, use) {
  tallies <- response_tallies(response, input, encoding, use)
  if (identical(encoding$tallies, "proportions")) {
    input$roles$weights <- NULL
  }
  examples <- count_examples(
    input$roles, tallies, response_name(encoding), input$size, use$call,
    needs_some = use$scored
  )
  if (is.null(examples)) {
    return(input)
  }
  rows <- examples$origin
  cells <- vapply(input$columns, function(x) {
    if (!is_sparse(x)) {
      return(length(rows) * as.double(NCOL(x)))
    }
    sum(as.double(tabulate(x@i + 1L, input$size))[rows])
  }, 1)
  check_limit(
    sum(cells), "cells", "The number of entries, with counts,", use$call
  )
  input$columns <- lapply(input$columns, take_rows, rows)
  input$roles$weights <- input$roles$weights[rows]
  input$size <- length(rows)
  c(input, list(examples = examples))
}

response_name <- function(encoding) {
  if (is.null(encoding$terms)) "y" else deparse1(encoding$terms[[2]])
}

# A matrix of each row's successes and failures, or NULL.
response_tallies <- function(response, input, encoding, use) {
  if (is.null(encoding$tallies)) {
    return(NULL)
  }
  name <- response_name(encoding)
  if (encoding$tallies == "columns") {
    if (!is_tallies(response)) {
      stop_argument(name, "successes and failures", response, use$call)
    }
    return(response)
  }
  totals <- input$roles$weights
  if (is.null(totals) || !is.numeric(response)) {
    stop_sgd(
      "data",
      "{.var {name}} of {.arg {use$arg}} must hold proportions, and have their
       totals as {.arg weights}.",
      call = use$call
    )
  }
  successes <- round(response * totals)
  cbind(successes, totals - successes)
}

# The examples of `size` rows, or NULL if each row is one: the row that each
# comes from, in `origin`, and its label in `outcomes`. `tallies` is NULL, or
# the successes and failures of the response `name`.
count_examples <- function(roles, tallies, name, size, call, needs_some) {
  if (is.null(roles$counts) && is.null(tallies)) {
    return(NULL)
  }
  arg <- if (is.null(tallies)) "counts" else name
  if (!is.null(roles$group)) {
    stop_sgd(
      "argument",
      c(
        "{.arg {arg}} counts examples, so it cannot be used with {.arg group}.",
        i = "A count makes examples that a split can part, and a group keeps
             rows together."
      ),
      call = call
    )
  }
  counts <- roles$counts %||% rep(1, size)
  if (!is.null(tallies)) {
    counts <- counts * check_amounts(tallies, name, call, whole = TRUE)
  }
  counts <- matrix(counts, size, ncol(tallies) %||% 1)
  is_missing <- is.na(rowSums(counts))
  counts[is_missing, ] <- 0
  check_total(sum(counts), arg, needs_some, call)
  if (any(is_missing)) {
    inform_sgd(
      "data",
      "Dropped {sum(is_missing)} of {size} rows, for missing values in
       {.var {arg}}."
    )
  }
  counts <- t(counts)
  list(
    origin = rep(col(counts), counts), size = size,
    outcomes = if (!is.null(tallies)) {
      factor(rep(row(counts), counts), 2:1, c("failure", "success"))
    }
  )
}

check_total <- function(total, arg, needs_some, call) {
  check_limit(total, "rows", sprintf("The sum of `%s`", arg), call)
  if (needs_some && total == 0) {
    stop_sgd(
      "data",
      "{.arg {arg}} must be above 0 in some row, not 0 or missing in all.",
      call = call
    )
  }
}

# Whether a response holds successes and failures. A class of its own, as from
# Surv(), gives its two columns another meaning.
is_tallies <- function(y) {
  is.matrix(y) && ncol(y) == 2 && mode(y) %in% c("numeric", "logical") &&
    all(oldClass(y) %in% c("AsIs", "table", "xtabs"))
}

# The example that a replacement takes the place of: the first of its `row`.
replaced_example <- function(row, examples, call) {
  if (is.null(row) || is.null(examples)) {
    return(row)
  }
  if (!is.null(examples$outcomes)) {
    stop_sgd(
      "argument",
      c(
        "{.arg row} cannot name one of a row's successes and failures.",
        i = "Give each outcome a row of its own, and use {.arg counts}."
      ),
      call = call
    )
  }
  if (!row %in% examples$origin) {
    stop_sgd(
      "data", "{.arg row} must have a count above 0, but row {row} has none.",
      call = call
    )
  }
  match(row, examples$origin)
}

# The places among the `chosen` rows of the first example of each kind.
distinct_examples <- function(chosen) {
  if (is.null(chosen$examples)) {
    return(seq_along(chosen$rows))
  }
  outcomes <- as.integer(chosen$examples$outcomes[chosen$rows] %||% 0)
  which(!duplicated(2 * user_rows(chosen) + outcomes))
}
