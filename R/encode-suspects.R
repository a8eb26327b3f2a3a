# Columns that can be encoded, but probably not as their owner meant.

# `column` is coded, and its first `size` rows are the data's. `origin` is
# "text", "factor", or "formula" for a factor that was made there on purpose.
warn_suspect_column <- function(column, name, size, origin, picks_loss) {
  if (!is.factor(column) && !(picks_loss && NCOL(column) == 1)) {
    return(invisible())
  }
  tally <- tally_values(column, size)
  rules <- c(
    if (is.factor(column)) {
      c(
        if (origin != "formula") c(suspect_digits, suspect_identifier),
        suspect_markers, suspect_spellings
      )
    },
    if (picks_loss) suspect_third_value
  )
  for (rule in rules) {
    suspicion <- if (length(tally$values) > 1) rule(tally, origin)
    if (!is.null(suspicion)) {
      return(warn_sgd("data", c(
        "Column {.var {name}} {suspicion$finding}:
         {format_tally(tally, suspicion$values, most = 3)}.",
        "!" = if (is.factor(column)) "It is used as {nlevels(column)} labels.",
        i = "{suspicion$advice}"
      )))
    }
  }
}

label_origin <- function(column) {
  if (is.character(column)) "text" else "factor"
}

# Each suspect_*() returns NULL or this: text, and which values to show.
new_suspicion <- function(finding, values, advice) {
  list(finding = finding, values = values, advice = advice)
}

# Numbers, dates and times alike: digits, with no letters but a short unit.
suspect_digits <- function(tally, origin) {
  labels <- tally$values
  band <- grepl("^[0-9.]+\\h?\\p{Pd}\\h?[0-9.]+\\D*$|[]+]$", labels, perl = TRUE)
  pattern <- "^\\PL*[0-9]\\PL*([eET]\\PL+Z?|\\h\\pL{1,3})?$"
  digits <- grepl(pattern, labels, perl = TRUE) & !band
  plain <- !is.na(suppressWarnings(as.numeric(labels)))
  share <- function(chosen) sum(tally$counts[chosen]) / sum(tally$counts)
  if (any(!plain & !band) && share(plain) > 3 / 4) {
    return(new_suspicion(
      "holds numbers, but for", !plain,
      "Correct that or, if it means a missing value, name it in `na.strings`."
    ))
  }
  # A few codes, such as 4, 6 and 8 cylinders, make a reasonable factor.
  code <- grepl(if (origin == "text") "^[-+]?[0-9]+$" else "^[^,]*$", labels)
  if (mean(digits) > 1 / 2 && (length(labels) > 12 || !all(code[digits]))) {
    new_suspicion(
      "is text written in digits", order(plain),
      "If it holds numbers, dates or times, convert it: see `dec` and
       `na.strings` of `read.csv()`, and `as.Date()`. If it holds categories,
       write `factor()` in the formula."
    )
  }
}

suspect_identifier <- function(tally, origin) {
  if (length(tally$values) > max(sum(tally$counts) / 2, 4)) {
    new_suspicion(
      "has too many different labels to learn from", TRUE,
      "If it is an identifier, leave it out. If it holds numbers or dates,
       convert it."
    )
  }
}

suspect_markers <- function(tally, origin) {
  markers <- c("na", "n/a", "n.a.", "#n/a", "nan", "null", "?", ".", "--", "-")
  found <- fold_case(tally$values) %in% markers
  if (any(found) && !"+" %in% tally$values) {
    new_suspicion(
      "has a label that may mean a missing value", found,
      "If so, name it in `na.strings` when you read the file."
    )
  }
}

# Punctuation counts before a digit and in a grade, as in "-1" and "A-".
suspect_spellings <- function(tally, origin) {
  # In one call, `map_compat` leaves accented capitals as they are.
  folded <- tally$values |>
    utf8::utf8_normalize(map_compat = TRUE, remove_ignorable = TRUE) |>
    utf8::utf8_normalize(map_case = TRUE)
  folded <- gsub("\\h|(?![-#]$)\\pP(?![0-9])", "", folded, perl = TRUE)
  again <- anyDuplicated(folded, incomparables = "")
  if (again > 0) {
    new_suspicion(
      "has labels that differ only in case, punctuation or encoding",
      folded == folded[[again]], "If they mean the same, write them alike."
    )
  }
}

# A response of two values, but for a few strays or a code such as -99.
suspect_third_value <- function(tally, origin) {
  counts <- tally$counts
  if (!sum(counts > 0) %in% 3:5) {
    return(NULL)
  }
  strays <- order(-counts)[-(1:2)]
  is_stray <- sum(counts[strays]) <=
    min(max(2, 0.03 * sum(counts)), min(counts[-strays]) / 4)
  if (is.numeric(tally$values)) {
    sizes <- abs(tally$values)
    far <- which(sizes > 4 * sort(sizes)[[2]])
    # Counts of a rare event fall off from 0, and are numbers.
    is_count <- all(sizes == seq_along(sizes) - 1) && counts[1] > 2 * counts[2]
    is_code <- length(far) == length(sizes) - 2
    strays <- if (is_code) far else strays
    is_stray <- is_code || (is_stray && !is_count)
  }
  if (is_stray) {
    new_suspicion(
      "would be two classes, but for", strays,
      "That keeps the loss from being logistic. Correct it or, if it is meant,
       name the `loss`."
    )
  }
}
