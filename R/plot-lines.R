# The one drawer of curves. A plot gives it a long frame of lines, with a row
# for each point and these columns:
#
#   kind           a row name of `line_kinds`
#   line           points of one kind and panel that share it are joined
#   x, y           where the point is
#   low, high      its interval, or NA; `high` may be Inf
#   width          the thickness of its line
#   series, mark   the colours of its line and of the point itself; NA is black
#   facet, panel   the measure, and the group of settings, of its panel

# A point that has no other to be joined to is drawn as a `shape`.
line_kinds <- data.frame(
  row.names = c(
    "simulated", "exact", "upper bound", "lower bound", "measured bound",
    "not proved"
  ),
  linetype = c("solid", "solid", "42", "12", "4212", "22"),
  width = c(0.6, 0.3, 0.5, 0.5, 0.5, 0.5),
  shape = c(19, 4, 6, 2, 5, 0)
)

# The `rows` as lines of some `kind`. Values that are not finite are left out.
new_lines <- function(rows, kind, y, low = NA_real_, high = NA_real_) {
  values <- list(
    kind = kind, y = y, low = low, high = high,
    width = line_kinds[kind, "width"]
  )
  rows[names(values)] <- lapply(values, rep_len, nrow(rows))
  rows[is.finite(rows$y), ]
}

# Plots compute no quantile. They draw a result's own interval or, where it has
# only a standard error, two of those each way.
lines_with_errors <- function(rows, kind, y, std_error) {
  new_lines(rows, kind, y, y - 2 * std_error, y + 2 * std_error)
}

error_bar_caption <- "Intervals are two standard errors each way."

describe_open_ends <- function(highs) {
  if (Inf %in% highs) "An interval that runs off its panel has no upper end."
}

# Exact values are black, so that they show on top of their estimates.
exact_lines <- function(rows) {
  is.na(rows$series) <- TRUE
  new_lines(rows, "exact", rows$exact)
}

# The ggplot of the `lines`, whose points are joined in the order of the column
# `along`. `log` has a flag for `x` and one for `y`.
plot_lines <- function(lines, log, x_breaks = ggplot2::waiver(), along = "x") {
  if (log$y) {
    lines <- lines[lines$y > 0, ]
    # An interval that reaches zero has no lower end on this axis.
    reaches <- which(lines$low <= 0)
    lines$low[reaches] <- lines$y[reaches] / 10
  }
  places <- intersect(c("facet", "panel"), names(lines))
  lines$line <- group_ids(lines[c("kind", "line", places)])
  lines$kind <- factor(lines$kind, rownames(line_kinds))
  is_simulated <- lines$kind == "simulated"
  is_joined <- lines$line %in% lines$line[duplicated(lines$line)]
  joined <- lines[is_joined, ]

  ggplot2::ggplot(
    lines[is_simulated, ], ggplot2::aes(.data$x, .data$y, group = .data$line)
  ) +
    interval_layers(lines) +
    path_layers(joined[order(joined[[along]]), ]) +
    ggplot2::geom_point(
      ggplot2::aes(colour = .data$mark),
      size = if (max(tabulate(lines$line)) > 40) 0.3 else 1.3,
      show.legend = if (all(is.na(lines$mark[is_simulated]))) FALSE else NA
    ) +
    shape_layers(lines[!is_simulated & !is_joined, ]) +
    panel_layout(lines) +
    scale_axis_sgd("x", log$x, breaks = x_breaks) +
    scale_axis_sgd("y", log$y)
}

# A band along a simulated line, and otherwise a bar at each point. ggplot2
# draws an infinite end at the edge of the panel.
interval_layers <- function(lines) {
  lines <- lines[!is.na(lines$low) & !is.na(lines$high), ]
  is_band <- lines$kind == "simulated" &
    lines$line %in% lines$line[duplicated(lines$line)]
  interval <- ggplot2::aes(ymin = .data$low, ymax = .data$high)
  list(
    ggplot2::geom_ribbon(
      add_aes(interval, fill = .data$series), lines[is_band, ],
      alpha = 0.2, show.legend = FALSE
    ),
    ggplot2::geom_linerange(
      add_aes(interval, colour = .data$series), lines[!is_band, ],
      linewidth = 0.4, show.legend = FALSE
    )
  )
}

path_layers <- function(lines) {
  if (nrow(lines) > 0) {
    list(
      ggplot2::geom_path(
        ggplot2::aes(
          colour = .data$series, linetype = .data$kind, linewidth = .data$width
        ),
        lines
      ),
      ggplot2::scale_linewidth_identity(),
      scale_kind("linetype", lines$kind)
    )
  }
}

shape_layers <- function(points) {
  if (nrow(points) > 0) {
    list(
      ggplot2::geom_point(
        ggplot2::aes(colour = .data$series, shape = .data$kind), points,
        size = 2.5
      ),
      scale_kind("shape", points$kind)
    )
  }
}

# The legend names the theory. The caption speaks for what is simulated.
scale_kind <- function(aesthetic, kinds) {
  named <- setdiff(levels(droplevels(kinds)), "simulated")
  ggplot2::scale_discrete_manual(
    aesthetic,
    name = NULL, breaks = named,
    values = stats::setNames(line_kinds[[aesthetic]], rownames(line_kinds)),
    guide = if (length(named)) ggplot2::guide_legend(order = 2) else "none"
  )
}

# Each measure has its own vertical scale, which its settings share.
panel_layout <- function(rows) {
  has_facets <- length(unique(rows[["facet"]])) > 1
  has_panels <- nlevels(rows$panel) > 1
  if (has_facets && has_panels) {
    ggplot2::facet_grid(facet ~ panel, scales = "free_y")
  } else if (has_facets) {
    ggplot2::facet_wrap("facet", scales = "free_y")
  } else if (has_panels) {
    ggplot2::facet_wrap("panel")
  }
}
