# Text that would be used as labels, but is probably something else. Each rule
# takes a tally_values(), and returns NULL or a new_misreading().

# A factor is labels on purpose. But read.csv() can make factors too, so one
# with many levels is held to the rules for numbers, and one with few draws a
# warning where text would be refused. No reader makes an ordered factor.
check_labels <- function(column, name, call) {
  tally <- tally_values(code_column(column, name, call), length(column))
  if (length(tally$values) < 2 || is.ordered(column)) {
    return(invisible())
  }
  is_text <- is.character(column)
  is_numbered <- !is_text && all(reads_as_number(tally$values))
  if (is_text || (length(tally$values) > 12 && !is_numbered)) {
    rules <- c(misread_numbers, misread_digits, misread_identifier)
    refuse_misreading(first_misreading(tally, rules), name, call)
  }
  rules <- c(misread_markers, misread_spellings, misread_markup)
  found <- first_misreading(tally, rules)
  if (is_text) {
    refuse_misreading(found, name, call)
  } else if (!is.null(found)) {
    warn_sgd("data", misreading_message)
  }
}

# For text `columns` that a formula does arithmetic on, or puts in order.
check_not_numbers <- function(columns, call) {
  for (name in names(Filter(is.character, columns))) {
    labels <- code_column(c(columns[[name]]), name, call)
    tally <- tally_values(labels, length(labels))
    found <- first_misreading(tally, c(misread_numbers, misread_digits))
    refuse_misreading(found, name, call)
  }
}

first_misreading <- function(tally, rules) {
  for (rule in if (length(tally$values)) rules) {
    found <- rule(tally)
    if (!is.null(found)) {
      return(c(found, shown = format_tally(tally, found$values, most = 3)))
    }
  }
}

# `values` picks those of the tally that are shown.
new_misreading <- function(finding, values, advice) {
  list(finding = finding, values = values, advice = advice)
}

misreading_message <- c(
  "Column {.var {name}} {found$finding}: {found$shown}.",
  i = "{found$advice}",
  i = "If they are labels as they stand, put {.fn factor} around it in the
       formula."
)

refuse_misreading <- function(found, name, call) {
  if (!is.null(found)) {
    stop_sgd("data", misreading_message, call = call)
  }
}

misread_numbers <- function(tally) {
  plain <- reads_as_number(tally$values)
  # Distinct values count too, since many rows may have one "n/a".
  is_mostly <- share_of(tally, plain) > 3 / 4 || mean(plain) > 3 / 4
  if (is_mostly && !all(plain | is_band(tally$values))) {
    new_misreading(
      "holds numbers, but for", !plain,
      "Correct that or, if it means a missing value, name it in `na.strings`."
    )
  }
}

# Numbers, dates and times alike: digits, with no letters but a short unit.
misread_digits <- function(tally) {
  labels <- tally$values
  # Labels such as "<25" are bands too.
  pattern <- "^(?![<>\u2264\u2265])\\PL*[0-9]\\PL*([eET]\\PL+Z?|\\h\\pL{1,3})?$"
  digits <- grepl(pattern, labels, perl = TRUE) & !is_band(labels)
  # A few codes, such as 4, 6 and 8 cylinders, make a reasonable factor.
  are_codes <- length(labels) <= 12 && all(grepl("^[-+]?\\d+$", labels[digits]))
  if (mean(digits) > 1 / 2 && !are_codes) {
    new_misreading(
      "is text written in digits", order(reads_as_number(labels)),
      "If it holds numbers, dates or times, convert it: see `dec` and
       `na.strings` of `read.csv()`, and `as.Date()`. If it is an identifier,
       leave it out."
    )
  }
}

misread_identifier <- function(tally) {
  if (length(tally$values) > max(sum(tally$counts) / 2, 4)) {
    new_misreading(
      "has too many different labels to learn from", TRUE,
      "If it is an identifier, leave it out. If it holds numbers or dates,
       convert it."
    )
  }
}

misread_markers <- function(tally) {
  markers <- c("na", "n/a", "n.a.", "#n/a", "nan", "null", "?", ".", "--", "-")
  found <- fold_case(tally$values) %in% markers
  if (any(found) && !"+" %in% tally$values) {
    new_misreading(
      "has a label that may mean a missing value", found,
      "If so, name it in `na.strings` when you read the file."
    )
  }
}

# Punctuation counts before a digit and in a grade, as in "-1" and "A-".
misread_spellings <- function(tally) {
  # In one call, `map_compat` leaves accented capitals as they are.
  folded <- tally$values |>
    utf8::utf8_normalize(map_compat = TRUE, remove_ignorable = TRUE) |>
    utf8::utf8_normalize(map_case = TRUE)
  folded <- gsub("\\h|(?![-#]$)\\pP(?![0-9])", "", folded, perl = TRUE)
  again <- anyDuplicated(folded, incomparables = "")
  if (again > 0) {
    new_misreading(
      "has labels that differ only in case, punctuation or encoding",
      folded == folded[[again]], "If they mean the same, write them alike."
    )
  }
}

misread_markup <- function(tally) {
  marked <- grepl("\\p{Cc}|</\\pL+>|&[a-z]+;", tally$values, perl = TRUE)
  if (any(marked) && share_of(tally, marked) <= 1 / 20) {
    new_misreading(
      "has a rare label with a control character or markup", marked,
      "If it stands for one of the others, write them alike."
    )
  }
}

# Such as "18-24", "65+", and the intervals of cut().
is_band <- function(labels) {
  pattern <- "^[0-9.]+\\h?\\p{Pd}\\h?[0-9.]+\\D*$|[]+]$|^\\[.*\\)$"
  grepl(pattern, labels, perl = TRUE)
}

reads_as_number <- function(labels) {
  !is.na(suppressWarnings(as.numeric(labels)))
}

share_of <- function(tally, chosen) {
  sum(tally$counts[chosen]) / sum(tally$counts)
}
