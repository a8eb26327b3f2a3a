# The engine reports an array of number x recorded step x replicate. Its
# attribute "slots" has the widths of the named slots that those numbers fill.

# The slot of each row.
slot_names <- function(values) {
  widths <- attr(values, "slots")
  rep(names(widths), widths)
}

# The rows of some slots, one slot after another.
slot_rows <- function(values, slots) {
  widths <- attr(values, "slots")
  starts <- cumsum(widths) - widths + 1L
  sequence(unname(widths[slots]), from = unname(starts[slots]))
}

read_slots <- function(values, slots) {
  values[slot_rows(values, slots), , , drop = FALSE]
}

# Stacks named arrays of the same steps and replicates, for `derive`.
stack_rows <- function(...) {
  parts <- list(...)
  rows <- vapply(parts, nrow, 1)
  stacked <- array(
    0, c(sum(rows), dim(parts[[1]])[-1]),
    list(rep(names(parts), rows), NULL, NULL)
  )
  for (i in seq_along(parts)) {
    stacked[sum(rows[seq_len(i - 1)]) + seq_len(rows[[i]]), , ] <- parts[[i]]
  }
  stacked
}
