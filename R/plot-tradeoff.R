# One measure against another: a path for each setting, as training goes on.
# `view` holds the checked arguments of autoplot.sgd_stability() and a
# `caption`, and from a fit also its choice, as the row `best`.
plot_tradeoff <- function(rows, view, call) {
  check_tradeoff_view(view, call)
  log <- view$log %||% list(x = FALSE, y = FALSE)
  keys <- distinguishing_names(rows)
  rule <- if ("stability" %in% rows$measure) "one_se" else "min"
  ringed <- if (is.null(view$best)) choice_rules[[rule]] else "choice"
  best <- view$best %||%
    if (view$measures[[2]] == "test_loss") best_row(rows, rule)
  paired <- pair_measures(rows, view, best, call)
  arranged <- arrange_series(paired, keys, view$colour)
  kept <- keep_drawable(arranged$rows, log, call)
  rows <- kept$rows
  rows$line <- rows$setting
  # Only the end of a path has intervals.
  is_end <- rows$step == stats::ave(rows$step, rows$setting, FUN = max)
  rows$conf_low[!is_end] <- NA
  lines <- estimate_lines(rows)
  ends <- lines[is_end, ]
  best <- lines[lines$setting %in% best$setting & lines$step %in% best$step, ]

  plot_lines(lines, log, along = "step") +
    ggplot2::geom_linerange(
      ggplot2::aes(
        xmin = .data$x_low, xmax = .data$x_high, colour = .data$series
      ),
      ends[is.finite(ends$x_low) & (ends$x_low > 0 | !log$x), ],
      orientation = "y", linewidth = 0.4, show.legend = FALSE
    ) +
    ggplot2::geom_point(ggplot2::aes(colour = .data$mark), ends, size = 2.4) +
    ring_layer(best) +
    arranged$scale +
    setting_titles(rows, arranged$shown) +
    finish_plot(
      c(
        describe_paths(rows, ends), describe_best(best, ringed, keys),
        describe_open_ends(c(ends$high, ends$x_high)),
        kept$caption, arranged$caption, view$caption
      ),
      x = measure_axis(view$measures[[1]]), y = measure_axis(view$measures[[2]])
    )
}

check_tradeoff_view <- function(view, call) {
  if (length(view$measures) != 2) {
    rule <- "two measures in a \"tradeoff\" plot"
    stop_argument("measures", rule, view$measures, call)
  }
  unused <- c(
    against = !is.null(view$against), bounds = isTRUE(view$bounds),
    "colour = \"measure\"" = identical(view$colour, "measure")
  )
  if (any(unused)) {
    stop_sgd(
      "argument",
      "{.arg {names(which(unused))}} cannot be used in a {.val tradeoff} plot.",
      call = call
    )
  }
}

# The rows of the second measure, with the first's `x`, `x_low` and `x_high`.
pair_measures <- function(rows, view, best, call) {
  # The first epoch's high losses would squeeze the rest into a corner.
  ends <- stats::ave(rows$epoch, rows$setting, FUN = max)
  rows <- rows[rows$epoch >= min(1, best$epoch) | ends <= 1, ]
  first <- rows[rows$measure == view$measures[[1]], ]
  paired <- merge(
    rows[rows$measure == view$measures[[2]], ],
    data.frame(
      first[c("setting", "step")],
      x = first$estimate, x_low = first$conf_low, x_high = first$conf_high
    )
  )
  if (nrow(paired) == 0) {
    stop_sgd(
      "result", "No step of the result has both {.val {view$measures}}.",
      call = call
    )
  }
  paired[order(paired$setting, paired$step), ]
}

describe_paths <- function(rows, ends) {
  paste0(
    if (nrow(rows) > nrow(ends)) {
      sprintf("Paths run from epoch %s to", format_values(min(rows$epoch)))
    } else {
      "Each setting is"
    },
    " a large point at epoch ", format_span(ends$epoch),
    if (!all(is.na(ends$conf_low))) ", with 95% intervals", "."
  )
}

ring_layer <- function(row) {
  ggplot2::geom_point(data = row, shape = 1, size = 5.5, colour = "black")
}

describe_best <- function(best, ringed, keys) {
  if (nrow(best) > 0) {
    sprintf(
      "The ring marks the %s (%s).",
      ringed, label_settings(best, c(keys, "epoch"))
    )
  }
}
