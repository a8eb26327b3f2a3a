# A *sample* of stability_draws() is its rows for one setting and step. A call
# keeps the `upper_bounds` on its samples' means, in order.

# A row for each sample, with its `divergences` as a list.
draw_samples <- function(x) {
  x <- upgrade_frame(x)
  keys <- c(setting_names, "step")
  calls <- attr(x, "sgdstability")$calls
  bounds <- lapply(calls, `[[`, "upper_bounds")
  sizes <- vapply(calls, function(call) sum(call$sizes), 1) / lengths(bounds)
  sources <- row_sources(x)
  call <- sources$call
  sample <- (sources$row - 1) %/% sizes[call] + 1
  sample <- sample + (cumsum(lengths(bounds)) - lengths(bounds))[call]
  is_known <- !anyNA(sample) && all(is.finite(sizes))
  # The numbers save reading the setting of each of millions of rows.
  ids <- as.integer(group_ids(if (is_known) data.frame(sample) else x[keys]))
  first <- which(!duplicated(ids))
  rows <- plain_frame(x)[first, keys]
  rows$measure <- "divergence"
  rows$call <- call[first]
  rows <- number_settings(rows)
  rows$divergences <- unname(split(x$divergence, ids))
  # Part of a sample may have any mean, so only all of one has a bound.
  is_complete <- is_known & lengths(rows$divergences) == sizes[rows$call] &
    !anyDuplicated(row_origins(x))
  bounds <- unlist(bounds)[sample[first]]
  rows$upper_bound <- ifelse(is_complete, bounds, NA_real_)
  rows
}
