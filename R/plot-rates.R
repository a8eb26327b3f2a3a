#' Plot fitted rates
#'
#' Draws the exponents of [stability_rates()], with two standard errors each
#' way, on a line for each setting. A hollow point is the slope of something
#' that is not a power law on this grid.
#'
#' @param object A result of [stability_rates()], or some of its rows.
#' @param ... Must be empty.
#' @inherit plot.sgd_result return
#' @name plot.sgd_rates
#' @exportS3Method ggplot2::autoplot
#' @examplesIf rlang::is_installed("ggplot2")
#' steps <- list(0.1, schedule_inverse_sqrt(0.5), schedule_inverse(0.5))
#' result <- sgd_stability("convex", n = c(25, 50), step_size = steps, seed = 1)
#' plot(stability_rates(subset(result, step >= 30)))
autoplot.sgd_rates <- function(object, ...) { # nolint: object_name_linter.
  check_dots_empty()
  call <- current_env()
  rows <- result_frame(object, result_kinds()$sgd_rates$columns, call)
  rows <- rows[is.finite(rows$fitted_t) | is.finite(rows$fitted_n), ]
  if (nrow(rows) == 0) {
    stop_sgd("result", "The result has no fitted exponent.", call = call)
  }
  keys <- varying_settings(rows)
  labels <- if (length(keys)) label_settings(rows, keys, brief = TRUE) else ""
  rows$label <- ordered_labels(labels, rows[keys])
  rows$title <- measure_titles(rows$measure)
  total <- nlevels(rows$label)
  rows <- rows[as.integer(rows$label) <= most_rate_lines, ]
  points <- rbind(exponent_points(rows, "t"), exponent_points(rows, "n"))
  # To give the scale: no change, and a change in proportion.
  guides <- data.frame(axis = rep(rate_titles, each = 2), at = c(0, 1, -1, 0))
  guides$axis <- factor(guides$axis, rate_titles)
  guides <- guides[guides$axis %in% points$axis, ]

  ggplot2::ggplot(points, ggplot2::aes(.data$x, .data$label)) +
    ggplot2::geom_vline(
      ggplot2::aes(xintercept = .data$at), guides,
      colour = "grey60", linetype = "42", linewidth = 0.4
    ) +
    ggplot2::geom_pointrange(
      ggplot2::aes(
        xmin = .data$x - .data$margin, xmax = .data$x + .data$margin,
        colour = .data$title, group = .data$title, shape = .data$shape
      ),
      position = ggplot2::position_dodge(0.5), orientation = "y",
      fill = "white", size = 0.4
    ) +
    ggplot2::facet_wrap("axis", scales = "free_x") +
    ggplot2::scale_shape_identity() +
    ggplot2::scale_y_discrete(limits = rev) +
    scale_axis_sgd("x", log = FALSE) +
    scale_colour_sgd(unique(points$title)) +
    setting_titles(cbind(rows, n = NA), c(keys, "n"), "Rates, as T^p n^q") +
    finish_plot(
      c(
        error_bar_caption,
        if (FALSE %in% rows$power_law) {
          "A hollow point is not a power law: its slope drifts over the grid."
        },
        if (total > most_rate_lines) describe_first(most_rate_lines, total)
      ),
      x = "Exponent", y = NULL
    )
}

most_rate_lines <- 30

rate_titles <- c(t = "p, for the steps T", n = "q, for the rows n")

# The `rows` that have an exponent along one `axis`, "t" or "n".
exponent_points <- function(rows, axis) {
  rows$axis <- factor(rate_titles[[axis]], rate_titles)
  rows$x <- rows[[paste0("fitted_", axis)]]
  rows$margin <- pmax(2 * rows[[paste0("std_error_", axis)]], 0, na.rm = TRUE)
  rows$shape <- ifelse(rows$power_law %in% FALSE, 21, 19)
  rows[is.finite(rows$x), ]
}
