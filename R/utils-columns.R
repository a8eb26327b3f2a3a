# A data frame from `parts`: lists of columns, in which a single value stands
# for all rows.
bind_parts <- function(parts, names) {
  rows <- vapply(parts, function(part) max(lengths(part)), 1)
  list2DF(lapply(rlang::set_names(names), function(name) {
    unlist(Map(rep_len, lapply(parts, `[[`, name), rows), use.names = FALSE)
  }))
}
