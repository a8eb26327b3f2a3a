# What printing and plotting both need to know about the rows of a result. All
# of it comes from the columns, so it holds after filtering or rbind().

is_complete_result <- function(x) {
  x <- upgrade_frame(x)
  nrow(x) > 0 && all(c(setting_names, result_names) %in% names(x)) &&
    !anyNA(x$step)
}

# A plain data frame, with `setting` numbering the settings in order.
result_rows <- function(x, call) {
  x <- upgrade_frame(x)
  check_columns(x, c(setting_names, result_names), call)
  rows <- as.data.frame(x)[!is.na(x$step), c(setting_names, result_names)]
  if (nrow(rows) == 0) {
    stop_sgd("result", "The result has no rows.", call = call)
  }
  rows[] <- lapply(rows, as.vector)
  # rbind() of two runs of one setting repeats its keys.
  rows$run <- occurrence(group_ids(rows[c(setting_names, "step", "measure")]))
  rows$setting <- group_ids(rows[c(setting_names, "run")])
  rows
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

# Numbers the distinct rows of a data frame, in order of first appearance.
group_ids <- function(columns) {
  ids <- rep(1, nrow(columns))
  for (column in columns) {
    pairs <- ids + max(ids) * match(column, unique(column))
    ids <- as.double(match(pairs, unique(pairs)))
  }
  ids
}

occurrence <- function(ids) {
  stats::ave(ids, ids, FUN = seq_along)
}

last_steps <- function(rows) {
  ids <- group_ids(rows[c("setting", "measure")])
  rows[rows$step == stats::ave(rows$step, ids, FUN = max), ]
}

# The columns that tell the settings apart, beyond those `given`. One that only
# follows others, as the default step follows the weight decay, is left out.
distinguishing_names <- function(rows, given = NULL) {
  rows <- rows[!duplicated(rows$setting), ]
  late <- c("schedule", "step_size", "run")
  kept <- given
  for (name in c(setdiff(setting_names, late), late)) {
    if (max(group_ids(rows[c(kept, name)])) > max(group_ids(rows[kept]))) {
      kept <- c(kept, name)
    }
  }
  setdiff(kept, given)
}

# Enough digits to keep distinct values distinct.
format_values <- function(values) {
  if (!is.numeric(values)) {
    return(as.character(values))
  }
  distinct <- unique(values)
  for (digits in 3:17) {
    text <- sprintf("%.*g", digits, distinct)
    if (!anyDuplicated(text)) break
  }
  whole <- which(distinct == round(distinct) & abs(distinct) < 1e15)
  text[whole] <- format_count(distinct[whole])
  text[match(values, distinct)]
}

# For each row, text such as "n = 100, step_size = 0.5".
label_settings <- function(rows, names) {
  parts <- lapply(names, function(name) {
    bare <- name %in% c("problem", "measure")
    paste0(if (!bare) paste(name, "= "), format_values(rows[[name]]))
  })
  do.call(paste, c(parts, sep = ", "))
}

# What the settings share, without the columns in `except` and those that are at
# their plain default. A column that varies is given as a range.
describe_shared <- function(rows, except = NULL) {
  plain <- c(list(schedule = "constant"), setting_defaults())
  is_plain <- function(name) {
    name %in% names(plain) && isTRUE(all(rows[[name]] == plain[[name]]))
  }
  candidates <- setdiff(setting_names, c("problem", except))
  shown <- Filter(Negate(is_plain), candidates)
  if (length(shown)) paste(shown, "=", vapply(rows[shown], format_span, ""))
}

format_span <- function(values) {
  if (is.numeric(values)) {
    paste(format_values(unique(range(values))), collapse = " to ")
  } else {
    toString(paste(unique(values), collapse = " or "), width = 60)
  }
}

# Joins phrases with commas, and breaks lines only between them.
wrap_phrases <- function(phrases, width) {
  lines <- utils::head(phrases, 1)
  for (phrase in phrases[-1]) {
    last <- length(lines)
    lines[[last]] <- paste0(lines[[last]], ",")
    if (nchar(lines[[last]]) + nchar(phrase) + 2 <= width) {
      lines[[last]] <- paste(lines[[last]], phrase)
    } else {
      lines <- c(lines, phrase)
    }
  }
  lines
}

# How many times the estimate its upper bound is; NA where that means nothing.
bound_ratio <- function(rows) {
  ratio <- rows$upper_bound / rows$estimate
  replace(ratio, !is.finite(ratio) | ratio <= 0, NA)
}

format_ratios <- function(ratios) {
  ends <- unique(signif(range(ratios), 2))
  text <- ifelse(ends < 1e7, format_values(ends), sprintf("%.2g", ends))
  paste(text, collapse = " to ")
}
