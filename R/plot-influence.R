#' Plot the influence of rows
#'
#' Draws every row of a [row_influence()] result, and names the leading ones in
#' the margin. Rows that are not `confirmed` are hollow.
#'
#' @param object A result of [row_influence()].
#' @param ... Must be empty.
#' @param top The number of rows to label, at most 20. They get bars of two
#'   standard errors each way.
#' @param type The column to draw. `"divergence"` shows which rows move the
#'   model, and `"loss"` which look wrong, both in the order of your data.
#'   `"test_loss_change"` shows which hurt, against their `loss`.
#'   `"target_change"` shows which drive the `target`. `NULL` is the last of
#'   these that the result has, leaving out `"loss"`, which has no bars or
#'   hollow points.
#' @inherit plot.sgd_result return
#' @name plot.sgd_row_influence
#' @exportS3Method ggplot2::autoplot
#' @examplesIf rlang::is_installed("ggplot2")
#' influence <- row_influence(mpg ~ wt + hp, mtcars, seed = 1)
#' plot(influence, top = 5)
#' plot(influence, top = 5, type = "loss")
#'
#' cars <- split(mtcars, 1:2)
#' plot(row_influence(mpg ~ wt + hp, cars[[1]], test = cars[[2]], seed = 1))
autoplot.sgd_row_influence <- function(object, # nolint: object_name_linter.
                                       ..., top = 8, type = NULL) {
  check_dots_empty()
  call <- current_env()
  top <- check_count(top, min = 0, max = 20, call = call)
  type <- resolve_influence_type(type, object, call)
  design <- influence_plots[[type]]
  target <- result_detail(object, "target")
  if (type == "target_change" && !is.null(target)) {
    design$title <- sprintf("Which rows drive %s?", shorten_names(target, 50))
  }
  rows <- influence_points(object, type, call)
  leaders <- top_rows(rows, top, type)
  ggplot2::ggplot(rows, ggplot2::aes(.data$x, .data$y)) +
    ggplot2::geom_hline(
      yintercept = design$line %||% stats::median(rows$y),
      colour = "grey40", linetype = "42", linewidth = 0.4
    ) +
    ggplot2::geom_point(
      ggplot2::aes(shape = .data$twin),
      colour = sgd_colours[["blue"]], alpha = 0.6, stroke = 0.3,
      size = if (nrow(rows) > 1000) 1.2 else 2
    ) +
    leader_layers(leaders[order(-leaders$y), ], rows) +
    scale_axis_sgd(
      "x",
      log = FALSE,
      breaks = if (design$against == "row") whole_breaks else pretty
    ) +
    ggplot2::scale_shape_manual(
      NULL,
      values = twin_shapes,
      guide = if (all(rows$confirmed)) "none" else "legend"
    ) +
    finish_plot(
      c(
        design$caption %||% "The dashed line is the median.",
        if (any(leaders$margin > 0)) error_bar_caption,
        if (nrow(rows) < nrow(object)) "Rows with no finite value are left out."
      ),
      title = design$title, y = design$y,
      x = influence_plots[[design$against]]$y %||% "Row of the data"
    ) +
    ggplot2::theme(
      axis.text.y.right = ggplot2::element_text(
        colour = sgd_colours[["vermilion"]]
      )
    )
}

# For each of `influence_views`: the column along the bottom, and the words.
influence_plots <- list(
  divergence = list(
    against = "row", title = "Influence of each row",
    y = "Divergence\nwhen the row is skipped"
  ),
  loss = list(
    against = "row", title = "Which rows look wrong?",
    y = "The row's own loss"
  ),
  test_loss_change = list(
    against = "loss", title = "Which rows hurt?",
    y = "Change in test loss\nwhen the row is skipped",
    caption = "Rows below the line hurt; those on the right look wrong.",
    line = 0, needs = "held-out rows as `test`"
  ),
  target_change = list(
    against = "row", title = "Which rows drive the target?",
    y = "Change when the row is skipped",
    caption = "Rows below the line raise it, and those above lower it.",
    line = 0, needs = "a coefficient or a row as `target`"
  )
)

twin_shapes <- c("by retraining" = 19, "approximate" = 1)

resolve_influence_type <- function(type, x, call) {
  usual <- intersect(c("target_change", "test_loss_change"), names(x))
  type <- check_choice(
    type %||% c(usual, "divergence")[[1]], names(influence_plots),
    arg = "type", call = call
  )
  needs <- influence_plots[[type]]$needs
  if (!is.null(needs) && !type %in% names(x)) {
    stop_sgd(
      "result",
      c(
        "The result has no {.var {type}}.",
        i = "Give {.fn row_influence} {needs}."
      ),
      call = call
    )
  }
  type
}

# The rows that can be drawn, with their `x`, `y` and the `margin` of their bar.
influence_points <- function(x, type, call) {
  error <- influence_views[[type]]$error
  rows <- result_frame(x, union(influence_columns(x), error), call)
  rows$x <- rows[[influence_plots[[type]]$against]]
  rows$y <- rows[[type]]
  rows <- rows[is.finite(rows$x) & is.finite(rows$y), ]
  if (nrow(rows) == 0) {
    stop_sgd("result", "The result has no finite {type}.", call = call)
  }
  if (is.null(error)) {
    rows$confirmed <- TRUE # only estimates have errors, or need confirming
  }
  rows$margin <- if (is.null(error)) 0 else 2 * rows[[error]]
  rows$margin[!is.finite(rows$margin)] <- 0
  rows$twin <- names(twin_shapes)[2 - rows$confirmed]
  rows
}

# The names are the labels of a second axis, for which ggplot2 makes room. A
# line leads from each point to its name. `leaders` run from the top down.
leader_layers <- function(leaders, rows) {
  least <- if (min(rows$y) < 0) -Inf else 0
  leaders$low <- pmax(least, leaders$y - leaders$margin)
  leaders$high <- leaders$y + leaders$margin
  height <- diff(range(0, rows$y, leaders$low, leaders$high))
  if (nrow(leaders) == 0 || height == 0) {
    return(list(ggplot2::expand_limits(y = 0), scale_axis_sgd("y", FALSE)))
  }
  gap <- height / max(15, nrow(leaders) + 1)
  leaders$label_y <- spread_labels(leaders$y, gap)
  leaders$elbow <- max(rows$x) + 0.01 * diff(range(rows$x))
  labels <- paste(shorten_names(leaders$row_name), leaders[["outcome"]])
  name_axis <- ggplot2::dup_axis(
    name = NULL, breaks = leaders$label_y, labels = trimws(labels, "right")
  )
  colour <- sgd_colours[["vermilion"]]
  lead <- function(mapping) {
    ggplot2::geom_segment(
      mapping, leaders,
      colour = colour, linewidth = 0.25, alpha = 0.5
    )
  }
  list(
    lead(ggplot2::aes(xend = .data$elbow, yend = .data$y)),
    lead(ggplot2::aes(.data$elbow, xend = Inf, yend = .data$label_y)),
    ggplot2::geom_linerange(
      ggplot2::aes(ymin = .data$low, ymax = .data$high), leaders,
      colour = colour
    ),
    ggplot2::geom_point(
      ggplot2::aes(shape = .data$twin), leaders,
      colour = colour, size = 2, show.legend = FALSE
    ),
    ggplot2::expand_limits(y = range(0, leaders$label_y)),
    scale_axis_sgd("y", log = FALSE, sec.axis = name_axis)
  )
}

# The positions nearest to the decreasing `y` that are at least `gap` apart:
# with the gaps taken out, that is a monotone regression.
spread_labels <- function(y, gap) {
  offsets <- gap * seq_along(y)
  -stats::isoreg(-y - offsets)$yf - offsets
}

whole_breaks <- function(limits) {
  breaks <- pretty(limits)
  breaks[breaks == round(breaks)]
}
