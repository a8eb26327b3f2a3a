# The diagnostics that a result stores, as warnings and as notes.

# The sentences of each diagnostic, by its name. In a grid each begins with the
# setting that it is about.
diagnostic_sentences <- function(x) {
  x <- upgrade_frame(x)
  found <- result_diagnostics(x)
  if (NROW(found) == 0) {
    return(list())
  }
  sources <- row_sources(x)
  firsts <- which(!duplicated(complex(0, sources$call, sources$setting)))
  settings <- plain_frame(x)[firsts, names(x) %in% setting_names, drop = FALSE]
  varying <- names(Filter(\(values) length(unique(values)) > 1, settings))
  if (length(varying)) {
    labels <- label_settings(settings, varying)[match(found$first, firsts)]
    found$sentence <- paste0(labels, ": ", found$sentence)
  }
  names <- intersect(names(diagnostic_table()), found$name)
  split(found$sentence, factor(found$name, names))
}

# One condition for each diagnostic in `sentences`, a list or vector by name.
signal_diagnostics <- function(sentences) {
  for (name in names(sentences)) {
    entry <- diagnostic_table()[[name]]
    shown <- utils::head(sentences[[name]], 5)
    left <- length(sentences[[name]]) - length(shown)
    # The sentences hold users' text, so they enter as variables.
    bullets <- c(
      sprintf("{shown[[%d]]}", seq_along(shown)),
      if (left > 0) "And {left} more."
    )
    signal <- if (entry$is_news) inform_sgd else warn_sgd
    signal(
      entry$class,
      c(entry$headline, rlang::set_names(bullets, "*"), i = entry$advice)
    )
  }
}

# A short note for each diagnostic of `x`, for a print.
diagnostic_notes <- function(x) {
  sentences <- diagnostic_sentences(x)
  entries <- diagnostic_table()[names(sentences)]
  entries <- Filter(function(entry) !entry$is_news, entries)
  vapply(names(entries), USE.NAMES = FALSE, FUN.VALUE = "", function(name) {
    left <- length(sentences[[name]]) - 1
    squish(paste(c(
      entries[[name]]$headline, sentences[[name]][[1]],
      if (left > 0) sprintf("So too in %d more of the settings.", left)
    ), collapse = " "))
  })
}
