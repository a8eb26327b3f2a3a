# How a plot tells the settings of a grid apart: by colour, then by panel.

# Adds `mark`, which colours points; `series`, which colours lines, and is NA if
# the marks change along them; and `panel`, for the other `keys` that tell
# settings apart. Returns the `rows`, and the `layers` that go with them.
arrange_series <- function(rows, keys, colour, against = NULL) {
  is_chosen <- !is.null(colour)
  colour <- colour %||% default_colour(rows, keys)
  is_steady <- is_constant_in(rows, colour, c("setting", "measure"))
  # Colour that follows a key already shows it.
  panels <- Filter(function(key) {
    !is_steady || !is_constant_in(rows, key, colour)
  }, keys)
  if (count_groups(rows[panels]) > 4 && !identical(colour, "measure")) {
    colour <- c(colour, if (!is_chosen) panels)
    panels <- NULL
  }
  rows$mark <- colour_values(rows, colour, is_steady)
  rows$series <- replace(rows$mark, !is_steady, NA)
  rows$panel <- panel_factor(rows, panels)
  list(rows = rows, layers = list(
    colour_scale(rows, colour), result_titles(rows, c(colour, panels, against))
  ))
}

# The name in `rows` of the column that the user asked for, if any.
choose_colour <- function(rows, colour, call) {
  if (!is.null(colour)) {
    names <- setdiff(names(rows), c("run", "setting"))
    titles <- column_title(names)
    names[[match(check_choice(colour, titles, call = call), titles)]]
  }
}

# Step sizes, if they vary. Keys that do not cross, as an optimizer and its
# momentum do not, go together, since panels of them would be half empty.
default_colour <- function(rows, keys) {
  rows <- rows[!duplicated(rows$setting), keys, drop = FALSE]
  is_tied <- function(key) {
    others <- count_groups(rows[setdiff(keys, key)])
    count_groups(rows[key]) * others > count_groups(rows)
  }
  stepping <- intersect(c("schedule", "step_size"), keys)
  Find(length, list(stepping, Filter(is_tied, keys), utils::head(keys, 1)))
}

colour_values <- function(rows, colour, is_steady) {
  values <- if (length(colour) == 1) rows[[colour]]
  if (!is_steady && is.numeric(values) && length(unique(values)) > 6) {
    values
  } else {
    label_factor(rows, colour, named = length(colour) > 1, brief = TRUE)
  }
}

colour_scale <- function(rows, colour) {
  is_single <- length(colour) == 1
  name <- if (is_single && colour != "measure") column_title(colour)
  if (is.numeric(rows$mark)) {
    return(ggplot2::scale_colour_viridis_c(
      name,
      labels = format_breaks, aesthetics = c("colour", "fill")
    ))
  }
  labels <- levels(rows$mark)
  count <- length(labels)
  guide <- ggplot2::guide_legend(
    order = 1, byrow = TRUE,
    ncol = min(count, max(1, 85 %/% (max(nchar(labels)) + 9)))
  )
  scale_colour_sgd(
    count,
    name = name, breaks = labels,
    ordered = is_single && is.numeric(rows[[colour]]),
    guide = if (length(colour) && count <= 24) guide else "none"
  )
}

# A panel's title is narrow, so each value takes a line.
panel_factor <- function(rows, names) {
  panels <- label_factor(rows, names, named = TRUE)
  levels(panels) <- gsub(", (\\w+ = )", "\n\\1", levels(panels))
  panels
}

label_factor <- function(rows, names, named, brief = FALSE) {
  if (length(names) == 0) {
    return(factor(rep("", nrow(rows))))
  }
  labels <- if (named) {
    label_settings(rows, names, brief)
  } else {
    paste(format_values(rows[[names]]))
  }
  ranks <- lapply(rows[names], function(values) {
    if (is.character(values)) match(values, values) else values
  })
  factor(labels, unique(labels[do.call(order, unname(ranks))]))
}

# A table of data is named by its formula.
plot_title <- function(rows, subject = "Stability of SGD") {
  problems <- sub("^data[(](.*)[)]$", "\\1", unique(rows$problem))
  if (length(problems) > 1) {
    return(subject)
  }
  toString(paste0(subject, ": ", problems), width = 70)
}

result_titles <- function(rows, except, ...) {
  shared <- wrap_phrases(describe_shared(rows, except), 95)
  ggplot2::labs(
    title = plot_title(rows, ...), subtitle = paste(shared, collapse = "\n")
  )
}

# Whether each point shares its line with another, so that they can be joined.
has_company <- function(lines) {
  lines %in% lines[duplicated(lines)]
}
