# Settings and values in words, for tables, titles and legends.

# For each row, text such as "n = 100, step_size = 0.5". A `brief` label leaves
# out the settings that are at their plain value, if any other remains.
label_settings <- function(rows, names, brief = FALSE) {
  bare <- intersect(c("problem", "measure", "optimizer"), names)
  names <- union(bare, names)
  parts <- vapply(names, function(name) {
    prefix <- if (!name %in% bare) paste(column_title(name), "= ")
    paste0(prefix, format_values(rows[[name]]))
  }, character(nrow(rows)))
  is_said <- vapply(names, function(name) {
    !brief | name %in% bare | !is_plain_value(rows, name)
  }, logical(nrow(rows)))
  dim(parts) <- dim(is_said) <- c(nrow(rows), length(names))
  is_said[rowSums(is_said) == 0, ] <- TRUE
  vapply(seq_len(nrow(rows)), function(i) toString(parts[i, is_said[i, ]]), "")
}

is_plain_value <- function(rows, name) {
  rows[[name]] %in% c(list(schedule = "constant"), setting_defaults())[[name]]
}

# What the settings share, without the columns in `except` and those that are at
# their plain value. A column that varies is given as a range.
describe_shared <- function(rows, except = NULL) {
  candidates <- setdiff(setting_names, c("problem", except))
  shown <- Filter(function(name) !all(is_plain_value(rows, name)), candidates)
  if (length(shown)) paste(shown, "=", vapply(rows[shown], format_span, ""))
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

format_ratios <- function(ratios) {
  ends <- unique(signif(range(ratios), 2))
  text <- ifelse(ends > 1e6, "over a million", format_values(ends))
  paste(unique(text), collapse = " to ")
}
