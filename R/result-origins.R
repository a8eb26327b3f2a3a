# Which call and setting made each row of a result. `[`, rbind() and dplyr's
# verbs move a row's `origin` along with it, so this does not depend on the
# row's numbers.

# Notes the `origin` of the rows that `x` has now.
track_rows <- function(x, origin, is_whole) {
  kind <- kind_of(x)
  marks <- unclass(x)[intersect(c(kind$key, kind$answer[[1]]), names(x))]
  stored <- attr(x, "sgdstability")
  stored[c("origin", "marks", "is_whole")] <- list(origin, marks, is_whole)
  structure(x, sgdstability = stored)
}

# NA for a row of unknown origin. `x` must be upgraded, here and below.
row_origins <- function(x) {
  stored <- attr(x, "sgdstability")
  if (is.null(stored) || !all(names(stored$marks) %in% names(x))) {
    return(rep(NA_integer_, nrow(x)))
  }
  if (is_in_step(x)) {
    return(stored$origin)
  }
  # Something moved the rows without telling us, as a tibble's `[` does, or
  # added some, as bind_rows() does. Only a row that is unchanged is then known.
  stored$origin[match_rows(unclass(x), stored$marks)]
}

is_in_step <- function(x) {
  key <- kind_of(x)$key
  identical(unclass(x)[key], attr(x, "sgdstability")$marks[key])
}

# match(), for rows. Equal rows are paired off in order.
match_rows <- function(columns, table) {
  both <- Map(function(name, values) {
    c(as.vector(columns[[name]]), as.vector(values))
  }, names(table), table)
  ids <- group_ids(list2DF(both))
  is_table <- seq_along(ids) > length(ids) - length(table[[1]])
  numbered <- function(ids) complex(0, ids, occurrence(ids))
  match(numbered(ids[!is_table]), numbered(ids[is_table]))
}

# For each row of `x`: the number of its `call`, and within that call the
# numbers of its `setting` and of the `row` itself.
row_sources <- function(x) {
  origin <- row_origins(x)
  sizes <- lapply(attr(x, "sgdstability")$calls, `[[`, "sizes")
  firsts <- function(sizes) cumsum(sizes) - sizes + 1
  call_firsts <- firsts(vapply(sizes, sum, 1))
  call <- findInterval(origin, call_firsts)
  setting <- findInterval(origin, firsts(as.double(unlist(sizes))))
  list(
    call = call, setting = sequence(lengths(sizes))[setting],
    row = origin - call_firsts[call] + 1
  )
}

# For each setting of a known call that `x` has rows of: the `details` of that
# call, its `number` there, and where those rows are `at`.
rows_by_setting <- function(x) {
  sources <- list2DF(row_sources(x))
  known <- which(!is.na(sources$call))
  ids <- group_ids(sources[known, c("call", "setting")])
  lapply(unname(split(known, ids)), function(at) {
    list(
      details = attr(x, "sgdstability")$calls[[sources$call[[at[[1]]]]]],
      number = sources$setting[[at[[1]]]], at = at
    )
  })
}

# A matrix of each row's error_shares(). They are NA for a row whose numbers
# were edited, or whose call kept none.
row_error_shares <- function(x) {
  x <- upgrade_frame(x)
  sources <- row_sources(x)
  shares <- matrix(NA_real_, nrow(x), subsample_count)
  for (call in unique(stats::na.omit(sources$call))) {
    parts <- attr(x, "sgdstability")$calls[[call]]$error_shares
    if (length(parts) == 0) next
    at <- which(sources$call == call)
    made <- bind_parts(parts, share_names())[sources$row[at], ]
    is_same <- made$estimate == x$estimate[at] &
      made$std_error == x$std_error[at]
    shares[at[which(is_same)], ] <- as.matrix(made[which(is_same), -(1:2)])
  }
  shares
}

# Whether `x` still has the rows that were made, in order, and no others.
has_made_rows <- function(x) {
  isTRUE(attr(x, "sgdstability")$is_whole) && is_in_step(x)
}

# One string for each row, equal only if the settings are.
setting_keys <- function(columns) {
  exactly <- function(x) {
    if (is.numeric(x)) sprintf("%a", as.double(x)) else as.character(x)
  }
  do.call(paste, c(unname(lapply(columns[setting_names], exactly)), sep = "\r"))
}
