# The look that all the package's plots share.

# The last layers of every plot: its words, and the theme. `caption` is a vector
# of sentences, and `...` goes to ggplot2::labs().
finish_plot <- function(caption, ...) {
  lines <- strwrap(paste(caption, collapse = " "), 105)
  caption <- if (length(caption)) paste(lines, collapse = "\n")
  list(ggplot2::labs(caption = caption, ...), theme_sgd())
}

# The problem as the title, and under it the setting, less the columns that the
# plot has `shown` in another way.
setting_titles <- function(rows, shown = NULL, subject = "Stability of SGD") {
  problems <- unique(rows$problem)
  title <- paste(c(subject, problems[length(problems) == 1]), collapse = ": ")
  shared <- wrap_phrases(describe_shared(rows, shown), 95)
  ggplot2::labs(
    title = toString(title, width = 70),
    subtitle = paste(shared, collapse = "\n")
  )
}

theme_sgd <- function() {
  text <- ggplot2::element_text
  ggplot2::theme_minimal(base_size = 11) +
    ggplot2::theme(
      plot.background = ggplot2::element_rect(fill = "white", colour = NA),
      panel.border = ggplot2::element_rect(fill = NA, colour = "grey80"),
      panel.grid.minor = ggplot2::element_blank(),
      panel.grid.major = ggplot2::element_line("grey93", linewidth = 0.4),
      panel.spacing = ggplot2::unit(0.9, "lines"),
      strip.text = text(size = ggplot2::rel(0.9), face = "bold"),
      plot.title = text(size = ggplot2::rel(1.1), face = "bold"),
      plot.subtitle = text(size = ggplot2::rel(0.85), colour = "grey30"),
      plot.caption = text(colour = "grey30", hjust = 0),
      plot.title.position = "plot",
      plot.caption.position = "plot",
      legend.position = "bottom",
      legend.box = "vertical",
      legend.title = text(size = ggplot2::rel(0.9)),
      legend.margin = ggplot2::margin(),
      legend.spacing.y = ggplot2::unit(0.1, "lines"),
      legend.key.height = ggplot2::unit(0.85, "lines"),
      legend.key.width = ggplot2::unit(1.8, "lines"),
      plot.margin = ggplot2::margin(6, 12, 6, 6)
    )
}

# Okabe and Ito's colours, which colour-blind readers can tell apart, without
# the yellow and black.
sgd_colours <- c(
  blue = "#0072B2", vermilion = "#D55E00", green = "#009E73",
  purple = "#CC79A7", orange = "#E69F00", sky = "#56B4E9"
)

# Colour and fill for some `labels`, with a legend unless they are blank. Those
# that are `ordered` run from dark to light.
scale_colour_sgd <- function(labels, name = NULL, ordered = FALSE) {
  count <- length(labels)
  values <- if (ordered && count > 3) {
    grDevices::hcl.colors(ceiling(count * 1.15), "viridis")
  } else if (count <= length(sgd_colours)) {
    sgd_colours
  } else {
    # Made to be far apart. The first two are grey, and so look like theory.
    grDevices::palette.colors(36, "Polychrome 36")[-(1:2)]
  }
  columns <- min(count, max(1, 110 %/% (max(0, nchar(labels)) + 9)))
  guide <- ggplot2::guide_legend(order = 1, byrow = TRUE, ncol = columns)
  ggplot2::scale_colour_manual(
    name,
    values = unname(values), limits = labels, na.value = "black",
    aesthetics = c("colour", "fill"),
    guide = if (any(nzchar(labels))) guide else "none"
  )
}

# `axis` is "x" or "y".
scale_axis_sgd <- function(axis, log, ...) {
  scales <- if (log) {
    list(x = ggplot2::scale_x_log10, y = ggplot2::scale_y_log10)
  } else {
    list(x = ggplot2::scale_x_continuous, y = ggplot2::scale_y_continuous)
  }
  scales[[axis]](..., labels = format_breaks)
}

# Plain numbers such as 0.001 and 10,000, unless some would be too long.
format_breaks <- function(breaks) {
  sizes <- abs(breaks[which(breaks != 0)])
  text <- if (any(sizes < 1e-5 | sizes >= 1e7)) {
    sub("[.]?0*e[+]?(-?)0*(?=.)", "e\\1", sprintf("%.4e", breaks), perl = TRUE)
  } else {
    vapply(breaks, format, "", big.mark = ",", scientific = FALSE)
  }
  replace(text, which(breaks == 0), "0")
}

measure_titles <- function(measures) {
  sub("^(.)", "\\U\\1", gsub("_", " ", measures), perl = TRUE)
}

# The title of an axis that shows some measures.
measure_axis <- function(measures) {
  is_change <- all(!grepl("^(train|test)_", measures))
  if (length(measures) == 1) {
    paste0(measure_titles(measures), if (is_change) " (lower is more stable)")
  } else {
    if (is_change) "Lower is more stable" else "Lower is better"
  }
}

add_aes <- function(mapping, ...) {
  utils::modifyList(mapping, ggplot2::aes(...))
}
