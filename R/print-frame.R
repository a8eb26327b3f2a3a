# Prints any of the package's frames in a screenful, with its rows as they are.
# If its columns do not fit, those with one value are said once, above it, and
# then those that matter least are left out.
print_plainly <- function(x, ..., max_rows = NULL) {
  frame <- as.data.frame(x)
  max_rows <- max_rows %||% 20
  shown <- frame[seq_len(min(nrow(frame), max_rows)), , drop = FALSE]
  widths <- vapply(names(shown), function(name) {
    1 + max(nchar(c(name, format(shown[[name]], digits = 4)), "width", TRUE))
  }, 1)
  room <- getOption("width") - max(0, nchar(rownames(shown)))
  header <- left_out <- NULL
  if (nrow(shown) > 0 && sum(widths, na.rm = TRUE) > room) {
    kind <- kind_of(x)
    is_shared <- nrow(frame) > 1 & names(frame) != kind$answer[[1]] &
      vapply(frame, function(x) is.atomic(x) && NROW(unique(x)) == 1, NA)
    header <- describe_frame(x, frame[1, is_shared, drop = FALSE])
    ranked <- rank_columns(frame[!is_shared], kind)
    fits <- seq_along(ranked) == 1 | (cumsum(widths[ranked]) <= room) %in% TRUE
    left_out <- ranked[!fits]
    shown <- shown[intersect(names(shown), ranked[fits])]
  }
  writeLines(as.character(header))
  options <- list(...)
  options$digits <- options$digits %||% if (!is.null(header)) 4
  rlang::exec(print, shown, !!!options)
  writeLines(describe_unshown(nrow(frame) - nrow(shown), left_out))
  invisible(x)
}

# The columns, in the order in which they keep their place in a narrow print.
rank_columns <- function(frame, kind) {
  users <- setdiff(names(frame), own_columns(frame, kind))
  is_empty <- vapply(frame, function(values) all(is.na(values)), NA)
  ranked <- c(
    kind$answer[[1]], setdiff(kind$key, setting_names), users, kind$answer[2],
    setting_names, kind$answer, names(frame)[!is_empty], names(frame)
  )
  intersect(ranked, names(frame))
}

# `shared` is one row, of the columns that have one value.
describe_frame <- function(x, shared) {
  kind <- kind_of(x)
  minor <- setdiff(result_names, c(kind$key, kind$answer))
  said <- Filter(function(name) {
    !is.na(shared[[name]]) && !is_plain_value(shared, name)
  }, setdiff(names(shared), minor))
  c(
    sprintf("<%s> %s rows", class(x)[[1]], format_count(nrow(x))),
    if (length(said)) {
      values <- vapply(shared[said], format_values, "")
      wrap_phrases(paste(said, "=", values), getOption("width"))
    }
  )
}

describe_unshown <- function(rows, columns) {
  parts <- c(
    if (rows > 0) paste(format_count(rows), "more rows"),
    if (length(columns)) toString(columns, width = 100)
  )
  if (length(parts) == 0) {
    return(character())
  }
  wrap_line(sprintf("Not shown: %s.", paste(parts, collapse = "; ")))
}
