#' Plot a result
#'
#' Draws the estimates of [sgd_stability()] with their 95% intervals, beside the
#' exact values and the bounds, proved or measured. `autoplot()` returns the
#' ggplot, for you to add to, and `plot()` draws it. Both need ggplot2.
#'
#' | `type` | shows |
#' |---|---|
#' | `"curves"` | divergence and stability against steps |
#' | `"training"` | divergence, generalization gap and test loss, by epoch |
#' | `"gap"` | the generalization gap and both stabilities, in one panel |
#' | `"tradeoff"` | test loss against stability, a path for each setting |
#'
#' `"training"`, over a grid of step sizes, is the "train faster, generalize
#' better" figure of Hardt, Recht and Singer (2016). A `"tradeoff"` path starts
#' after the first epoch, unless the ringed choice or the last step comes
#' sooner, and ends in a point with intervals.
#'
#' Colour tells the settings of a grid apart, and panels too if more than one
#' thing varies. A column that names whole runs, such as the `.id` of
#' `dplyr::bind_rows()`, counts as a setting. The caption names what is left
#' out: bounds that would flatten the curves, settings at which SGD blew up, and
#' values that a log axis cannot show.
#'
#' @param x,object A result of [sgd_stability()], whole, filtered or combined.
#' @param type The kind of plot: see the table.
#' @param ... Must be empty.
#' @param measures The measures to show, if not those of `type`. For
#'   `"tradeoff"`, two: the horizontal axis, then the vertical.
#' @param against The horizontal axis: `"step"` or `"epoch"`; or `"n"`,
#'   `"step_size"` or `"weight_decay"`, to show each setting's last step. That
#'   is the default for a grid with one recorded step. Not for `"tradeoff"`.
#' @param colour The column that colour stands for: any of `x`, one that you
#'   added included. `"measure"` puts the measures in one panel. A column that
#'   changes along a curve colours its points.
#' @param bounds Whether to draw the bounds. `NULL` draws those that are near
#'   enough to the estimates.
#' @param log The axes with a log scale: `"xy"`, `"x"`, `"y"` or `""`. `NULL`
#'   chooses from the values.
#' @return A ggplot, which `plot()` returns invisibly.
#' @seealso [plot.sgd_row_influence()]
#' @export
#' @examplesIf rlang::is_installed("ggplot2")
#' sizes <- sgd_stability("nonconvex", n = c(50, 100, 200), seed = 1)
#' plot(sizes)
#' plot(sizes, against = "n")
#'
#' steps <- sgd_stability(am ~ ., mtcars, step_size = c(0.01, 0.1), seed = 1)
#' plot(steps, "training")
#' ggplot2::autoplot(steps, "tradeoff") + ggplot2::labs(title = "Gearboxes")
plot.sgd_stability <- function(x, type = "curves", ..., measures = NULL,
                               against = NULL, colour = NULL, bounds = NULL,
                               log = NULL) {
  check_dots_empty()
  draw_plot(
    plot_result(x, type, measures, against, colour, bounds, log, current_env())
  )
}

#' @rdname plot.sgd_stability
#' @exportS3Method ggplot2::autoplot
autoplot.sgd_stability <- function(object, # nolint: object_name_linter.
                                   type = "curves", ...,
                                   measures = NULL, against = NULL,
                                   colour = NULL, bounds = NULL, log = NULL) {
  check_dots_empty()
  call <- current_env()
  plot_result(object, type, measures, against, colour, bounds, log, call)
}

# The defaults of each type.
plot_types <- list(
  curves = list(measures = c("divergence", "stability")),
  training = list(
    measures = c("divergence", "generalization_gap", "test_loss"),
    against = "epoch"
  ),
  gap = list(
    measures = c("stability", "average_stability", "generalization_gap"),
    against = "epoch", colour = "measure"
  ),
  tradeoff = list(measures = c("stability", "test_loss"))
)

plot_result <- function(x, type, measures, against, colour, bounds, log, call) {
  check_ggplot2(call)
  type <- check_choice(type, names(plot_types), call = call)
  rows <- result_rows(x, call)
  axes <- c("step", "epoch", "n", "step_size", "weight_decay")
  view <- list(
    measures = choose_measures(rows, type, measures, call),
    against = if (is.null(against)) {
      plot_types[[type]]$against
    } else {
      check_choice(against, axes, call = call)
    },
    colour = choose_colour(rows, colour, call) %||% plot_types[[type]]$colour,
    bounds = if (!is.null(bounds)) check_flag(bounds, call = call),
    log = check_log(log, call)
  )
  rows <- rows[rows$measure %in% view$measures, ]
  draw <- if (type == "tradeoff") plot_tradeoff else plot_curves
  keys <- distinguishing_names(rows)
  shared <- toString(describe_shared(rows, c(keys, "step_size")))
  draw(rows, view, call) + theme_sgd() +
    ggplot2::labs(title = plot_title(rows), subtitle = wrap_caption(shared))
}

check_log <- function(log, call) {
  if (!is.null(log)) check_choice(log, c("xy", "x", "y", ""), call = call)
}

choose_measures <- function(rows, type, measures, call) {
  present <- unique(rows$measure)
  if (!is.null(measures)) {
    return(check_choice(measures, present, several = TRUE, call = call))
  }
  wanted <- plot_types[[type]]$measures
  found <- intersect(wanted, present)
  if (type == "curves") {
    return(if (length(found)) found else present)
  }
  if (length(found) < 2) {
    stop_sgd(
      "result",
      c(
        "A {.val {type}} plot needs {.val {setdiff(wanted, present)}}, and the
         result has only {.val {present}}.",
        i = "Losses are measured on random datasets, not on a fixed pair."
      ),
      call = call
    )
  }
  found
}

measure_titles <- function(measures) {
  sub("^(.)", "\\U\\1", gsub("_", " ", measures), perl = TRUE)
}

# For an axis that shows some measures.
measure_axis <- function(measures) {
  is_change <- all(!grepl("^(train|test)_", measures))
  if (length(measures) == 1) {
    paste0(measure_titles(measures), if (is_change) " (lower is more stable)")
  } else {
    if (is_change) "Lower is more stable" else "Lower is better"
  }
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
