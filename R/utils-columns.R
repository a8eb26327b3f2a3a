# A data frame from `parts`: lists of columns, in which a single value stands
# for all rows. Past `most_written` rows, a column is held as its pieces until
# it is needed whole (src/ffi_columns.c).
bind_parts <- function(parts, names, most_written = 1e6) {
  rows <- vapply(parts, function(part) max(lengths(part)), 1)
  list2DF(lapply(rlang::set_names(names), function(name) {
    pieces <- lapply(parts, `[[`, name)
    if (sum(rows) <= most_written) {
      is_short <- lengths(pieces) != rows
      if (any(is_short)) {
        pieces[is_short] <- Map(rep_len, pieces[is_short], rows[is_short])
      }
      return(unlist(pieces, use.names = FALSE))
    }
    type <- typeof(unlist(lapply(pieces, `[`, 0)))
    .Call(ffi_column, lapply(pieces, as.vector, type), unname(cumsum(rows)))
  }))
}

# The single value that can stand for all of `x` in a part, or else `x`.
collapse_constant <- function(x) {
  is_constant <- if (anyNA(x)) all(is.na(x)) else all(x == x[[1]])
  if (is_constant) x[[1]] else x
}
