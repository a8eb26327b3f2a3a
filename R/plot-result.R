#' Plot measured stability
#'
#' Draws the estimates of [sgd_stability()] with their 95% intervals, beside the
#' exact values and the bounds, proved or measured.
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
#' thing varies: optimizers and step sizes take the colour, and `n` the panels.
#' A column that names whole runs, such as the `.id` of `dplyr::bind_rows()`,
#' counts as a setting. The caption names what is left out: bounds that would
#' flatten the curves, settings at which SGD blew up, more settings than can be
#' told apart, and values that a log axis cannot show. It also repeats the
#' result's warnings in brief.
#'
#' @param object A result of [sgd_stability()], whole, filtered or combined,
#'   or its `summary()`.
#' @param type The kind of plot: see the table.
#' @param ... Must be empty.
#' @param measures The measures to show, if not those of `type`. For
#'   `"tradeoff"`, two: the horizontal axis, then the vertical.
#' @param against The horizontal axis: `"step"` or `"epoch"`; or `"n"`,
#'   `"step_size"` or `"weight_decay"`, to show each setting's last step. That
#'   is the default for a grid with one recorded step. Not for `"tradeoff"`.
#' @param colour The column that colour stands for: any of `object`, even one
#'   that you added. `"measure"` puts the measures in one panel. A column that
#'   changes along a curve colours its points.
#' @param bounds Whether to draw the bounds. `NULL` draws those that are near
#'   enough to the estimates.
#' @param log The axes with a log scale: `"xy"`, `"x"`, `"y"` or `""`. `NULL`
#'   chooses from the values.
#' @inherit plot.sgd_result return
#' @seealso [plot.sgd_result()], for the plots of other results.
#' @name plot.sgd_stability
#' @exportS3Method ggplot2::autoplot
#' @evalNamespace released_methods(
#'   "ggplot2::autoplot", "autoplot.sgd_stability", "sgd_stability_summary"
#' )
#' @examplesIf rlang::is_installed("ggplot2")
#' sizes <- sgd_stability("nonconvex", n = c(50, 100, 200), seed = 1)
#' plot(sizes)
#' plot(sizes, against = "n")
#'
#' steps <- sgd_stability(am ~ ., mtcars, step_size = c(0.01, 0.1), seed = 1)
#' plot(steps, "training")
#' ggplot2::autoplot(steps, "tradeoff") + ggplot2::labs(title = "Gearboxes")
autoplot.sgd_stability <- function(object, # nolint: object_name_linter.
                                   type = "curves", ...,
                                   measures = NULL, against = NULL,
                                   colour = NULL, bounds = NULL, log = NULL) {
  check_dots_empty()
  call <- current_env()
  type <- check_choice(type, names(plot_types), call = call)
  rows <- result_rows(object, call)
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
    log = check_log(log, call), caption = describe_doubts(object)
  )
  rows <- rows[rows$measure %in% view$measures, ]
  draw <- if (type == "tradeoff") plot_tradeoff else plot_curves
  draw(rows, view, call)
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

# The headlines of the stored diagnostics. The plots word a blow-up themselves.
describe_doubts <- function(x) {
  names <- setdiff(result_diagnostics(upgrade_frame(x))$name, "blow_up")
  doubts <- Filter(function(entry) !entry$is_news, diagnostic_table()[names])
  unique(squish(unlist(lapply(doubts, `[[`, "headline"))))
}

# A flag for each axis, or NULL to choose from the values.
check_log <- function(log, call) {
  if (!is.null(log)) {
    log <- check_choice(log, c("xy", "x", "y", ""), call = call)
    list(x = grepl("x", log), y = grepl("y", log))
  }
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
