# Columns that can be encoded, but probably not as their owner meant.

# Only columns used as they are: `factor(x)` in a formula is deliberate.
# `wildcard` is whether the formula has a dot, which takes in columns unseen.
warn_suspect_columns <- function(frame, data, wildcard) {
  for (name in intersect(names(frame), names(data))) {
    column <- frame[[name]]
    warn_suspect_labels(column, name, is.character(data[[name]]))
    is_predictor <- name != names(frame)[[1]]
    if (wildcard && is_predictor && is_row_number(data[[name]], name)) {
      warn_sgd("data", c(
        "Column {.var {name}} looks like an identifier or a row number, and is
         used as a predictor.",
        i = "Leave it out, as in {.code y ~ . - {name}}."
      ))
    }
  }
}

# write.csv() saves row numbers, which come back as `X` or `...1`.
is_row_number <- function(column, name) {
  pattern <- paste0(
    "^(X|[.]{3}1)$|[a-z](Id|ID)$|",
    "(?i)(^|[._ ])id$|^(index|row|row[._ ]?(id|names?|number))$"
  )
  is.numeric(column) && grepl(pattern, name, perl = TRUE) &&
    !anyDuplicated(column, incomparables = NA) &&
    all(column == round(column), na.rm = TRUE)
}

# `column` is coded; `was_text` is FALSE if the user made it a factor.
warn_suspect_labels <- function(column, name, was_text) {
  labels <- levels(column)
  if (length(labels) < 2) {
    return(invisible())
  }
  doubt <- doubt_numbers(labels, was_text) %||%
    doubt_dates(labels, was_text) %||%
    doubt_identifier(labels, length(column)) %||%
    doubt_markers(labels) %||%
    doubt_case(labels)
  if (!is.null(doubt)) {
    warn_sgd("data", c(
      "Column {.var {name}} {doubt$finding}.",
      "!" = "It is used as {length(labels)} categories.",
      i = "{doubt$advice}"
    ))
  }
}

# Each doubt_*() returns NULL, or a finding and advice as plain text.
new_doubt <- function(finding, examples, advice) {
  examples <- describe_value(utils::head(examples, 3))
  list(finding = sprintf("%s (%s)", finding, examples), advice = advice)
}

doubt_numbers <- function(labels, was_text) {
  # Digits with separators, and at most a sign, a currency or a short unit.
  pattern <- paste0(
    "^[-+(\\p{Pd}\\p{Sm}\\p{Sc}'\\h]*[.,]?[0-9][0-9.,'\\h]*([eE][-+]?[0-9]+)?",
    "([-%)\\p{Sc}]|\\h\\p{L}{1,3})?$"
  )
  numeric <- grepl(pattern, labels, perl = TRUE)
  plain <- !is.na(suppressWarnings(as.numeric(labels)))
  # A few codes, such as 4, 6 and 8 cylinders, make a reasonable factor.
  is_code <- if (was_text) grepl("^[-+]?[0-9]+$", labels) else plain
  few_codes <- length(labels) <= 12 && all(is_code[numeric])
  if (mean(numeric) <= 1 / 2 || few_codes) {
    return(NULL)
  }
  advice <- if (any(grepl("[0-9],[0-9]", labels))) {
    "If the comma is a decimal mark, read the file with `dec = \",\"`; if it
     groups thousands, remove it."
  } else if (all(plain)) {
    "Convert it with `as.numeric(as.character())`, or write `factor()` in the
     formula if you mean categories."
  } else {
    "Remove units and symbols, and name missing values in `na.strings`."
  }
  new_doubt("looks like numbers read as text", labels[order(plain)], advice)
}

doubt_dates <- function(labels, was_text) {
  dated <- grepl("^[0-9]{1,4}[-/.][0-9]{1,2}[-/.][0-9]{1,4}", labels)
  if (mean(dated) > 1 / 2 && (was_text || length(labels) > 12)) {
    new_doubt(
      "looks like dates read as text", labels, "Convert it with `as.Date()`."
    )
  }
}

doubt_identifier <- function(labels, size) {
  if (length(labels) > max(size / 2, 4)) {
    new_doubt(
      "looks like an identifier", labels,
      "Most of its labels occur once. Leave it out of the model."
    )
  }
}

doubt_markers <- function(labels) {
  markers <- c("na", "n/a", "n.a.", "#n/a", "nan", "null", "?", ".", "--")
  found <- labels[fold_case(labels) %in% markers]
  if (length(found)) {
    new_doubt(
      "has a label that may mean a missing value", found,
      "If so, name it in `na.strings` when you read the file."
    )
  }
}

doubt_case <- function(labels) {
  folded <- fold_case(labels)
  if (anyDuplicated(folded)) {
    new_doubt(
      "has labels that differ only in case",
      labels[folded == folded[[anyDuplicated(folded)]]],
      "If they mean the same, apply `tolower()` to it."
    )
  }
}
