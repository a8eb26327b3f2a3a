# Measures against steps, or against a column of the setting. `view` holds the
# checked arguments of autoplot.sgd_stability(), and a `caption`.
plot_curves <- function(rows, view, call) {
  against <- view$against %||% default_axis(rows)
  is_time <- against %in% c("step", "epoch")
  if (!is_time) {
    rows <- last_steps(rows)
  }
  keys <- untold_keys(rows, distinguishing_names(rows), if (!is_time) against)
  rows$x <- rows[[against]]
  rows$line <- group_ids(rows[c(keys, "measure")])
  log <- view$log %||% choose_logs(rows, against)
  rows <- rows[order(match(rows$measure, view$measures)), ]
  rows$measure <- measure_titles(rows$measure)
  arranged <- arrange_series(rows, keys, view$colour)
  kept <- keep_drawable(arranged$rows, log, call)
  rows <- kept$rows
  facets <- if (identical(view$colour, "measure")) "" else rows$measure
  rows$facet <- factor(facets, unique(facets))
  theory <- theory_lines(rows, view$bounds, log$y)
  lines <- rbind(estimate_lines(rows), theory$lines)

  plot_lines(lines, log, x_breaks = axis_breaks(rows$x, is_time)) +
    arranged$scale +
    setting_titles(rows, c(arranged$shown, against)) +
    finish_plot(
      c(
        describe_marks(rows), theory$caption, kept$caption, arranged$caption,
        view$caption
      ),
      x = axis_title(against, rows), y = measure_axis(view$measures)
    )
}

estimate_lines <- function(rows) {
  new_lines(rows, "simulated", rows$estimate, rows$conf_low, rows$conf_high)
}

default_axis <- function(rows) {
  varying <- intersect(
    c("n", "step_size", "weight_decay"), distinguishing_names(rows)
  )
  has_history <- nrow(last_steps(rows)) < nrow(rows)
  if (!has_history && length(varying)) {
    return(varying[[1]])
  }
  # Steps of different batch sizes do different amounts of work.
  if (length(unique(rows$batch_size)) > 1) "epoch" else "step"
}

choose_logs <- function(rows, against) {
  x <- sort(unique(rows$x))
  # Log if the points are more evenly spaced that way. Nobody reads hundredths
  # of an epoch.
  unevenness <- function(x) max(diff(x)) / diff(range(x))
  least <- if (against == "epoch") 1 else .Machine$double.xmin
  log_x <- against == "n" ||
    (length(x) > 2 && x[[1]] >= least && unevenness(log(x)) < unevenness(x))
  y <- rows$estimate[is.finite(rows$estimate) & rows$estimate > 0]
  log_y <- !any(is_signed(rows$measure)) && length(y) > 0 &&
    (log_x || max(y) > 1e3 * min(y))
  list(x = log_x, y = log_y)
}

# The `rows` whose `x` and `estimate` the axes can show, and a `caption` for the
# rest. A setting that blew up would flatten the others, so it is drawn only if
# there are no others.
keep_drawable <- function(rows, log, call) {
  is_blown <- rows$setting %in% rows$setting[rows$blew_up]
  is_shown <- (!is_blown | all(is_blown)) & is.finite(rows$x + rows$estimate)
  is_positive <- (rows$x > 0 | !log$x) & (rows$estimate > 0 | !log$y)
  if (!any(is_shown & is_positive)) {
    stop_sgd(
      "result",
      if (any(is_shown)) {
        "No point is positive, as a log axis needs: use {.code log = \"\"}."
      } else {
        "No estimate is finite, because SGD blew up: lower {.arg step_size}."
      },
      call = call
    )
  }
  list(rows = rows[is_shown & is_positive, ], caption = c(
    if (all(is_blown)) {
      "SGD blew up. Values that overflowed are not drawn."
    } else if (any(is_blown)) {
      blown <- label_settings(rows, distinguishing_names(rows))[is_blown]
      sprintf(
        "Not drawn, because SGD blew up: %s.",
        toString(paste(unique(blown), collapse = "; "), width = 150)
      )
    },
    if (any(is_shown & !is_positive)) {
      "Values that are not positive are left off the log axis."
    }
  ))
}

# The exact values and bounds as `lines`, and a `caption`. Unless `bounds` says
# otherwise, a bound is left out of a panel whose estimates it would flatten.
theory_lines <- function(rows, bounds, log_y) {
  reach <- if (log_y) 30 else 3
  top <- stats::ave(abs(rows$estimate), rows$facet, FUN = max) * reach
  bottom <- stats::ave(abs(rows$estimate), rows$facet, FUN = min) / reach
  is_near <- function(is_far) {
    bounds %||% !rows$facet %in% rows$facet[which(is_far)]
  }
  # A measured bound may have been taken at the last step only, and be near
  # there.
  is_last <- rows$x == stats::ave(rows$x, rows$line, FUN = max)
  drawn <- list(
    upper_bound = is_near(rows$upper_bound > top),
    lower_bound = is_near(
      log_y & rows$lower_bound > 0 & rows$lower_bound < bottom
    ),
    measured_bound = is_near(rows$measured_bound > top) |
      is.null(bounds) & is_last & (rows$measured_bound <= top) %in% TRUE
  )
  is_attained <- !all(is.na(rows$lower_bound)) && !isFALSE(bounds) &&
    isTRUE(all.equal(rows$lower_bound, rows$exact))
  shown <- function(column) replace(rows[[column]], !drawn[[column]], NA)
  lines <- rbind(
    exact_lines(rows),
    new_lines(rows, "upper bound", shown("upper_bound")),
    if (!is_attained) new_lines(rows, "lower bound", shown("lower_bound")),
    lines_with_errors(
      rows, "measured bound", shown("measured_bound"),
      rows$measured_bound_std_error
    )
  )
  list(lines = lines, caption = c(
    if (is_attained) "The lower bound equals the exact value.",
    if (any(lines$kind == "measured bound")) {
      "A measured bound is a mean over runs; its bars are 2 standard errors."
    },
    if (is.null(bounds)) describe_far_bounds(rows, drawn)
  ))
}

describe_far_bounds <- function(rows, drawn) {
  describe <- function(column, kind) {
    rows$upper_bound <- replace(rows[[column]], drawn[[column]], NA)
    ratios <- stats::na.omit(bound_ratio(last_steps(rows)))
    if (!all(drawn[[column]])) {
      paste0(
        kind, " bounds off the scale are not drawn",
        if (length(ratios)) {
          sprintf(": they end at %s times the estimate", format_ratios(ratios))
        },
        "."
      )
    }
  }
  c(
    describe("upper_bound", "Upper"), describe("measured_bound", "Measured"),
    if (!all(drawn$lower_bound)) "Lower bounds off the scale are not drawn."
  )
}

# A few values of a setting are each marked.
axis_breaks <- function(x, is_time) {
  x <- unique(x)
  if (!is_time && length(x) <= 6) signif(x, 4) else ggplot2::waiver()
}

axis_title <- function(against, rows) {
  switch(against,
    step = "Steps",
    epoch = "Epochs",
    paste0(
      if (against == "n") "Training rows, n" else measure_titles(against),
      if (length(unique(rows$step)) == 1) {
        sprintf(" (at step %s)", format_count(rows$step[[1]]))
      } else {
        sprintf(" (at epoch %s)", format_span(rows$epoch))
      }
    )
  )
}

describe_marks <- function(rows) {
  if (all(is.na(rows$conf_low))) {
    return("Points are simulated, and have no intervals.")
  }
  c(
    sprintf(
      "Points are simulated, with 95%% intervals from %s replicates.",
      format_span(rows$replicates)
    ),
    describe_open_ends(rows$conf_high)
  )
}
