# Rules of warn_suspect_column() for a few values that are unlike the rest.

suspect_non_number <- function(tally, origin) {
  plain <- reads_as_number(tally$values)
  if (share_of(tally, plain) > 3 / 4 && !all(plain | is_band(tally$values))) {
    new_suspicion(
      "holds numbers, but for", !plain,
      "Correct that or, if it means a missing value, name it in `na.strings`."
    )
  }
}

suspect_markup <- function(tally, origin) {
  marked <- grepl("\\p{Cc}|</\\pL+>|&[a-z]+;", tally$values, perl = TRUE)
  if (any(marked) && share_of(tally, marked) <= 1 / 20) {
    new_suspicion(
      "has a rare label with a control character or markup", marked,
      "If it stands for one of the others, write them alike."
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

reads_as_number <- function(labels) {
  !is.na(suppressWarnings(as.numeric(labels)))
}

share_of <- function(tally, chosen) {
  sum(tally$counts[chosen]) / sum(tally$counts)
}
