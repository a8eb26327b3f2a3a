# A data frame from `parts`: lists of columns, in which a single value stands
# for all rows.
bind_parts <- function(parts, names) {
  rows <- vapply(parts, function(part) max(lengths(part)), 1)
  list2DF(lapply(rlang::set_names(names), function(name) {
    pieces <- lapply(parts, `[[`, name)
    unlist(Map(rep_len, pieces, rows), use.names = FALSE)
  }))
}

# The single value that can stand for all of `x` in a part, or else `x`.
collapse_constant <- function(x) {
  is_constant <- if (anyNA(x)) all(is.na(x)) else all(x == x[[1]])
  if (is_constant) x[[1]] else x
}
