#' Plot bounds beside a simulation
#'
#' Draws each bound of [stability_bounds()] at the steps where it applies, on
#' log axes, with the estimates and exact values. A cross marks a violation.
#' There is a panel for each measure and each of the first four settings.
#'
#' @param object A result of [stability_bounds()], or some of its rows.
#' @param ... Must be empty.
#' @param measures The measures to draw. `NULL` means those that have a bound
#'   or, if none has, all.
#' @inherit plot.sgd_result return
#' @name plot.sgd_bounds
#' @exportS3Method ggplot2::autoplot
#' @examplesIf rlang::is_installed("ggplot2")
#' plot(stability_bounds("worst_case", sampling = "permutation"))
#'
#' result <- sgd_stability(am ~ wt + hp, mtcars, seed = 1)
#' plot(stability_bounds(result), measures = "divergence")
autoplot.sgd_bounds <- function(object, # nolint: object_name_linter.
                                ..., measures = NULL) {
  check_dots_empty()
  call <- current_env()
  chosen <- choose_bound_rows(object, measures, call)
  rows <- chosen$rows
  keys <- varying_settings(rows)
  titles <- measure_titles(rows$measure)
  rows$facet <- factor(titles, unique(titles))
  rows$panel <- panel_factor(rows, keys)
  rows$x <- rows$step
  drawn <- drawable_bounds(rows)
  bounds <- bound_lines(drawn$rows)
  lines <- rbind(bounds, observed_lines(rows))
  if (nrow(lines) == 0) {
    stop_sgd(
      "result",
      "There is nothing to draw: no bound applies, and nothing was measured.",
      call = call
    )
  }

  plot_lines(lines, log = list(x = TRUE, y = TRUE)) +
    ggplot2::geom_point(
      ggplot2::aes(colour = .data$series), violations(bounds),
      shape = 4, size = 3, stroke = 0.7, show.legend = FALSE
    ) +
    scale_colour_sgd(unique(bounds$series)) +
    setting_titles(rows, keys) +
    finish_plot(
      c(
        if ("simulated" %in% lines$kind) "Black points are simulated.",
        if (any(is.finite(lines$low))) error_bar_caption,
        drawn$caption, describe_theorems(bounds$bound), chosen$caption
      ),
      x = "Steps", y = "Lower is more stable"
    )
}

# The rows of the first few settings, numbered, and a caption if there are more.
choose_bound_rows <- function(x, measures, call, most = 4) {
  own <- c(
    "step", "measure", "bound", "side", "value", "status", "applies",
    "estimate", "std_error", "exact", "verdict"
  )
  x <- result_frame(x[!is.na(x[["step"]]), ], c(setting_names, own), call)
  present <- unique(as.character(x$measure))
  bounded <- intersect(present, x$measure[x$applies])
  measures <- check_choice(
    measures %||% if (length(bounded)) bounded else c(present), present,
    several = TRUE, arg = "measures", call = call
  )
  # Every bound repeats what was observed, so one that declines adds nothing.
  is_first <- x$bound == x$bound[match(present, x$measure)][
    match(x$measure, present)
  ]
  at <- which((x$applies | is_first) & x$measure %in% measures)
  setting <- group_ids(list2DF(lapply(x[setting_names], `[`, at)))
  rows <- x[at[setting <= most], c(setting_names, own)]
  rows$setting <- setting[setting <= most]
  caption <- if (max(setting) > most) describe_first(most, max(setting))
  list(rows = rows, caption = caption)
}

# A bound that grows exponentially would flatten everything else.
drawable_bounds <- function(rows, headroom = 1e10) {
  values <- unlist(rows[c("exact", "estimate")])
  values <- values[is_positive(values)]
  ceiling <- if (length(values)) headroom * max(values) else Inf
  rows <- rows[rows$applies & is_positive(rows$value), ]
  is_far <- rows$value > ceiling
  list(rows = rows[!is_far, ], caption = c(
    if (nrow(rows) == 0) "No bound applies.",
    if (any(rows$verdict %in% "violated")) "A cross marks a violation.",
    if (any(is_far)) "Values over 1e10 times the largest measured are left out."
  ))
}

is_positive <- function(x) {
  is.finite(x) & x > 0
}

bound_lines <- function(rows) {
  kind <- ifelse(rows$status == "proved", rows$side, rows$status)
  kind <- paste(kind, "bound", recycle0 = TRUE)
  is_claim <- !kind %in% rownames(line_kinds)
  kind[is_claim] <- "not proved"
  claims <- sprintf("%s (%s, %s)", rows$bound, rows$side, rows$status)
  rows$series <- replace(as.character(rows$bound), is_claim, claims[is_claim])
  rows$mark <- rows$series
  rows$line <- match(rows$series, rows$series)
  lines <- new_lines(rows, kind, rows$value)
  # Bounds often coincide, so each is narrower than those drawn under it.
  labels <- unique(lines$series)
  widths <- seq(1.3, 0.6, length.out = length(labels))
  lines$width <- widths[match(lines$series, labels)]
  lines
}

# The exact values, and the estimates as single points.
observed_lines <- function(rows) {
  rows <- rows[!duplicated(rows[c("setting", "measure", "step")]), ]
  rows$series <- rows$mark <- NA_character_
  rows$line <- 1
  exact <- exact_lines(rows)
  rows$line <- seq_len(nrow(rows))
  lines <- rbind(
    exact, lines_with_errors(rows, "simulated", rows$estimate, rows$std_error)
  )
  lines[lines$y > 0, ]
}

# Violations that are close together on a line share one cross.
violations <- function(bounds) {
  place <- floor(20 * log(bounds$step) / log1p(max(1, bounds$step)))
  places <- data.frame(bounds[c("facet", "panel", "line", "verdict")], place)
  bounds[bounds$verdict %in% "violated" & !duplicated(places), ]
}
