# The look that all the package's plots share.

check_ggplot2 <- function(call = caller_env()) {
  rlang::check_installed(
    "ggplot2",
    reason = "to draw plots.", version = "3.4.0", call = call
  )
}

# What a plot() method does with the plot that its autoplot() method returns.
draw_plot <- function(plot) {
  print(plot)
  invisible(plot)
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

# Colour and fill for a factor with `count` levels. Levels that are `ordered`,
# or many, run from dark to light.
scale_colour_sgd <- function(count, ..., ordered = FALSE) {
  values <- if (count > length(sgd_colours) || (ordered && count > 3)) {
    grDevices::hcl.colors(ceiling(count * 1.15), "viridis")
  } else {
    unname(sgd_colours)
  }
  ggplot2::scale_colour_manual(
    ...,
    values = values, aesthetics = c("colour", "fill")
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

wrap_caption <- function(sentences) {
  if (length(sentences)) {
    paste(strwrap(paste(sentences, collapse = " "), 105), collapse = "\n")
  }
}

add_aes <- function(mapping, ...) {
  utils::modifyList(mapping, ggplot2::aes(...))
}
