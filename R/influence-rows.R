# Which examples row_influence() skips, as positions in the table.

# The copies that a count makes have one effect, so the first stands for all.
tried_examples <- function(source) {
  is_success <- (source$outcomes %||% "") == "success"
  which(!duplicated(2 * source$rows + is_success))
}

resolve_rows <- function(source, rows, call) {
  tried <- tried_examples(source)
  if (is.null(rows)) {
    return(tried)
  }
  find <- if (is.logical(rows)) flagged_positions else named_positions
  # A row of successes and failures brings both.
  ranks <- match(source$rows[tried], source$rows[find(source, rows, call)])
  tried[order(ranks, na.last = NA)]
}

named_positions <- function(source, rows, call) {
  if (is.character(rows) && length(rows) > 0) {
    positions <- match(rows, source$row_names)
  } else {
    rows <- check_count(rows, several = TRUE, call = call)
    positions <- example_positions(source, rows)
  }
  if (anyNA(positions)) {
    stop_argument(
      "rows", "complete rows of the data", rows[is.na(positions)][[1]], call
    )
  }
  positions
}

flagged_positions <- function(source, flags, call) {
  size <- source$row_count %||% length(source$rows)
  if (length(flags) != size) {
    rule <- sprintf("of length %d if it is logical", size)
    stop_argument("rows", rule, flags, call)
  }
  positions <- sort(example_positions(source, which(flags)))
  if (length(positions) == 0) {
    stop_sgd("argument", "{.arg rows} selects no complete row.", call = call)
  }
  positions
}
