# Every data frame that the package returns is a *result*: its kind's class, and
# then `sgd_result`. What is not in its columns is in the one attribute
# "sgdstability":
#
#   version   the format of this list
#   kind      a name in result_kinds(), which outlasts the class in a tibble
#   calls     the details of each call that made some of the rows: its `sizes`,
#             which count the rows of each setting; its `diagnostics`; and
#             whatever else its kind keeps, such as the `seed`
#   columns   the mode of each column as it was made, by name
#   origin    for each row, its number among the rows of all those calls
#   marks     the columns that show whether `origin` is still in step with the
#             rows: see R/result-origins.R
#   is_whole  whether the rows are all those that were made, in their order

# A release that changes that list raises this, and migrates older ones in
# upgrade_frame().
result_version <- 4L

# `rows` is a data frame with the columns of its `kind`, and those of a setting
# together.
new_result <- function(kind, rows, details = list()) {
  details$sizes <- details$sizes %||% nrow(rows)
  as_result(kind, rows, list(details), seq_len(nrow(rows)), is_whole = TRUE)
}

as_result <- function(kind, rows, calls, origin, is_whole) {
  class(rows) <- c(kind, "sgd_result", "data.frame")
  attr(rows, "sgdstability") <- list(
    version = result_version, kind = kind, calls = calls,
    columns = column_modes(rows)
  )
  track_rows(rows, origin, is_whole)
}

# In the order of their names, since moving a column changes nothing.
column_modes <- function(x) {
  vapply(x, mode, "")[order(names(x), method = "radix")]
}

# Whether `x` has the columns that were made, of the same modes, and no others.
has_made_columns <- function(x) {
  identical(column_modes(x), attr(x, "sgdstability")$columns)
}

# NULL for a frame that has lost it, as one does with some of its columns.
result_attribute <- function(x) {
  attr(upgrade_frame(x), "sgdstability")
}

# The value of a detail in all the calls behind the rows of `x`. It is NULL if
# they differ, or if some row is from an unknown call.
result_detail <- function(x, name) {
  x <- upgrade_frame(x)
  calls <- result_attribute(x)$calls[unique(row_sources(x)$call)]
  values <- unique(lapply(calls, `[[`, name))
  if (length(values) == 1) values[[1]]
}

# `x` as a plain data frame, for code that needs some rows and some columns.
result_frame <- function(x, needed, call) {
  x <- upgrade_frame(x)
  check_columns(x, needed, call)
  if (nrow(x) == 0) {
    stop_sgd("result", "The result has no rows.", call = call)
  }
  plain_frame(x)
}

plain_frame <- function(x) {
  attributes(x) <- list(
    names = names(x), row.names = .row_names_info(x, 0L), class = "data.frame"
  )
  x
}

check_columns <- function(x, needed, call) {
  absent <- setdiff(needed, names(x))
  if (length(absent)) {
    stop_sgd(
      "result", "The result lacks the column{?s} {.var {absent}}.",
      call = call
    )
  }
}
