# Plain-text tables. `cells` is a named list of character columns.

# `keys` name the columns of `rows` that identify them. Where those are too wide
# for the screen, the settings are numbered, and spelled out underneath.
format_keyed_table <- function(rows, keys, cells) {
  left <- column_title(names(Filter(is.character, rows[keys])))
  lines <- format_table(c(key_cells(rows, keys), cells), left)
  named <- setdiff(keys, "measure")
  if (max(nchar(lines, "width")) <= getOption("width") || !length(named)) {
    return(lines)
  }
  cells <- c(key_cells(rows, c(setdiff(keys, named), "setting")), cells)
  settings <- rows[!duplicated(rows$setting), ]
  labels <- label_settings(settings, named, brief = TRUE)
  c(
    format_table(cells, left), "",
    wrap_line(paste0(settings$setting, ": ", labels))
  )
}

key_cells <- function(rows, keys) {
  if (length(unique(rows$step)) > 1 && !is_timed_in_epochs(rows)) {
    keys <- c(keys, "step")
  }
  # An optimizer leads the settings that qualify it.
  keys <- union(intersect(c("measure", "optimizer"), keys), keys)
  cells <- lapply(rows[keys], format_values)
  if ("measure" %in% keys) {
    repeats <- c(FALSE, rows$measure[-1] == rows$measure[-nrow(rows)])
    cells$measure[repeats] <- ""
  }
  rlang::set_names(cells, column_title)
}

# Batch sizes take different numbers of steps to reach the same epoch.
is_timed_in_epochs <- function(rows) {
  length(unique(rows$epoch)) == 1 && length(unique(rows$batch_size)) > 1
}

# Columns are aligned to the right, except those named in `left`.
format_table <- function(cells, left = NULL) {
  columns <- Map(
    function(name, values) {
      format(c(name, values), justify = if (name %in% left) "left" else "right")
    },
    names(cells), cells
  )
  gap <- if (sum(column_widths(cells) + 2) - 2 > getOption("width")) 1 else 2
  lines <- do.call(paste, c(unname(columns), sep = strrep(" ", gap)))
  trimws(lines, which = "right")
}

# The same for a matrix of text, whose first row is the header.
format_cells <- function(cells) {
  header <- cells[1, ]
  columns <- asplit(cells[-1, , drop = FALSE], 2)
  format_table(stats::setNames(columns, header), left = header)
}

column_widths <- function(cells) {
  pmax(nchar(names(cells)), vapply(cells, function(x) max(nchar(x)), 1))
}

# format_figures() for a print method: the user's `digits` replace the `usual`
# ones, which otherwise move with R's option.
figures_formatter <- function(digits, call = caller_env()) {
  if (!is.null(digits)) {
    digits <- check_number(digits, min = 1, max = 22, whole = TRUE, call = call)
  }
  function(values, usual = 4, missing = "") {
    shown <- max(min(usual, 2), usual + getOption("digits") - 7)
    format_figures(values, digits %||% shown, missing)
  }
}

# Significant figures, with trailing zeros kept.
format_figures <- function(values, digits = 4, missing = "") {
  values <- as.double(values)
  text <- sub("[.]($|e)", "\\1", sprintf("%#.*g", digits, values))
  large <- which(abs(values) >= 10^digits - 0.5 & abs(values) < 1e5)
  text[large] <- sprintf("%.0f", signif(values[large], digits))
  text[which(values == 0)] <- "0"
  replace(text, is.na(values), missing)
}

# Adding 0 turns the -0 that rounding leaves into 0.
format_decimals <- function(values, digits) {
  sprintf("%.*f", digits, round(values, digits) + 0)
}

format_notes <- function(notes) {
  if (length(notes)) c("", wrap_line(paste("*", notes)))
}
