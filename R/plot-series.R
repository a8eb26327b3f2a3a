# How a plot tells the settings of a grid apart: by colour, then by panel.
# `keys` are the names of the columns in which the settings differ.

# More than these cannot be read.
most_colours <- 20
most_panels <- 12

# Adds `mark`, which colours points; `series`, which colours lines, and is NA if
# the marks change along them; and `panel`. `colour` is the column that the user
# chose, if any. Returns the `rows` that there is room for, their colour
# `scale`, the columns that are `shown` by these means, and a `caption`.
arrange_series <- function(rows, keys, colour = NULL) {
  settings <- rows[!duplicated(rows$setting), keys, drop = FALSE]
  colour <- colour %||% default_colour(settings)
  is_steady <- is_constant_in(rows, colour, c("setting", "measure"))
  panels <- untold_keys(rows, keys, if (is_steady) colour)
  rows$mark <- colour_values(rows, colour, is_steady)
  rows$series <- replace(rows$mark, !is_steady, NA)
  rows$panel <- panel_factor(rows, panels)

  has_room <- as.integer(rows$panel) <= most_panels &
    (is.numeric(rows$mark) | as.integer(rows$mark) <= most_colours)
  kept <- droplevels(rows[has_room, ])
  list(
    rows = kept, scale = colour_scale(kept, colour), shown = c(colour, panels),
    caption = if (!all(has_room)) {
      describe_first(length(unique(kept$setting)), nrow(settings))
    }
  )
}

describe_first <- function(shown, total) {
  sprintf(
    "These are the first %d of %s settings: filter the rows to see others.",
    shown, format_count(total)
  )
}

# The name in `rows` of the column that the user asked for, if any.
choose_colour <- function(rows, colour, call) {
  if (!is.null(colour)) {
    names <- setdiff(names(rows), c("call", "run", "setting"))
    titles <- column_title(names)
    names[[match(check_choice(colour, titles, call = call), titles)]]
  }
}

# Lines of one panel are the easiest to compare, so algorithms take the colour
# before the amount of data does.
by_claim_to_colour <- function(keys) {
  first <- intersect(c("optimizer", "momentum", "schedule", "step_size"), keys)
  c(first, setdiff(keys, c(first, "n")), intersect("n", keys))
}

# The columns that take the colour, from a row for each of the `settings`.
default_colour <- function(settings) {
  keys <- by_claim_to_colour(names(settings))
  colour <- utils::head(keys, 1)
  for (key in keys[-1]) {
    if (joins_colour(settings, key, colour)) {
      colour <- c(colour, key)
    }
  }
  colour
}

# Whether `key` is better told along with the `colour` than by panels.
joins_colour <- function(settings, key, colour) {
  keys <- names(settings)
  count <- function(keys) count_groups(settings[keys])
  colours <- count(c(colour, key))
  # A default step size only follows the other keys.
  is_default <- key == "step_size" &&
    is_constant_in(settings, key, setdiff(keys, key))
  # As with an optimizer and its momentum, whose panels would be half empty.
  is_tied <- colours < count(colour) * count(key) && !is_default
  is_crowded <- count(untold_keys(settings, keys, colour)) > 4
  room <- if (is_tied) most_colours else if (is_crowded) length(sgd_colours)
  colours <= max(room, count(colour))
}

# The keys that are still needed once an axis or the colour has `told` some
# columns. One that those and the other keys decide, as they may a default step
# size, is dropped: it would only scatter the points.
untold_keys <- function(rows, keys, told) {
  count <- function(keys) count_groups(rows[keys])
  keys <- Filter(\(key) !is_constant_in(rows, key, told), keys)
  for (key in union(intersect("step_size", keys), by_claim_to_colour(keys))) {
    others <- setdiff(keys, key)
    is_decided <- is_constant_in(rows, key, c(told, others))
    if (is_decided && count(others) < count(keys)) {
      keys <- others
    }
  }
  keys
}

# Many numbers get a colour bar, and anything else a factor of labels.
colour_values <- function(rows, colour, is_steady) {
  values <- if (length(colour) == 1) rows[[colour]]
  is_many <- length(unique(values)) > if (is_steady) 10 else 6
  if (is_many && is.numeric(values) && all(is.finite(values))) {
    values
  } else if (length(colour) > 1) {
    ordered_labels(label_settings(rows, colour, brief = TRUE), rows[colour])
  } else {
    ordered_labels(paste(format_values(values %||% "")), rows[colour])
  }
}

colour_scale <- function(rows, colour) {
  is_single <- length(colour) == 1
  name <- if (is_single && colour != "measure") column_title(colour)
  if (is.numeric(rows$mark)) {
    is_wide <- min(rows$mark) > 0 && max(rows$mark) > 100 * min(rows$mark)
    return(ggplot2::scale_colour_viridis_c(
      name,
      labels = format_breaks, aesthetics = c("colour", "fill"), end = 0.9,
      trans = if (is_wide) "log10" else "identity", na.value = "black",
      guide = ggplot2::guide_colourbar(order = 1, barwidth = 12)
    ))
  }
  scale_colour_sgd(
    if (length(colour)) levels(rows$mark) else "", name,
    ordered = is_single && is.numeric(rows[[colour]])
  )
}

# A panel's title is narrow, so each key takes a line.
panel_factor <- function(rows, keys) {
  lines <- lapply(keys, label_settings, rows = rows)
  titles <- if (length(keys)) do.call(paste, c(lines, sep = "\n")) else ""
  ordered_labels(titles, rows[keys])
}

# The `labels` as a factor, in the order of the `columns` that they describe:
# numbers by size, and text as it comes.
ordered_labels <- function(labels, columns) {
  labels <- rep_len(labels, nrow(columns))
  ranks <- lapply(unname(as.list(columns)), function(values) {
    if (is.character(values)) match(values, values) else values
  })
  at <- do.call(order, c(ranks, list(seq_along(labels))))
  factor(labels, unique(labels[at]))
}

# The columns of the setting that differ among the `rows`.
varying_settings <- function(rows) {
  present <- intersect(setting_names, names(rows))
  Filter(function(name) length(unique(rows[[name]])) > 1, present)
}
