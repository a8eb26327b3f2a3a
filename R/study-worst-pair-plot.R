#' Plot the worst pair
#'
#' Shows what makes the pair of [worst_pair()] bad, and how bad it is. One panel
#' places its two rows among the rows that both datasets share, a column at a
#' time, in standard deviations from the mean. Of more than twelve columns,
#' those in which the two rows are most extreme are drawn. The other panel sets
#' the pair's measure beside a typical pair's, and the proved bound.
#'
#' To see the runs part step by step, plot [sgd_stability()] or [coupled_sgd()]
#' of the pair.
#'
#' @param object A result of [worst_pair()].
#' @param ... Must be empty.
#' @inherit plot.sgd_result return
#' @name plot.sgd_worst_pair
#' @exportS3Method ggplot2::autoplot
#' @examplesIf rlang::is_installed("ggplot2")
#' plot(worst_pair(am ~ wt + hp, mtcars, seed = 1))
autoplot.sgd_worst_pair <- function(object, ...) { # nolint: object_name_linter.
  check_dots_empty()
  found <- result_rows(object$found, current_env())
  places <- pair_places(twin_datasets(object, seed = 1))
  sizes <- pair_sizes(found, object$typical)
  titles <- c(
    "The two rows, in standard deviations",
    paste(measure_titles(found$measure), "at step", format_count(found$step))
  )
  places$panel <- factor(titles[[1]], titles)
  sizes$panel <- factor(titles[[2]], titles)
  is_shared <- places$row == "shared"

  ggplot2::ggplot(places[is_shared, ], ggplot2::aes(.data$x, .data$y)) +
    ggplot2::geom_point(shape = "|", size = 3, colour = "grey60") +
    ggplot2::geom_point(
      ggplot2::aes(colour = .data$row, size = .data$row), places[!is_shared, ]
    ) +
    ggplot2::geom_col(data = sizes, width = 0.5, fill = "grey80") +
    ggplot2::geom_linerange(
      ggplot2::aes(xmin = .data$low, xmax = .data$high), sizes,
      na.rm = TRUE
    ) +
    ggplot2::geom_text(
      ggplot2::aes(0, label = format_values(signif(.data$x, 3))), sizes,
      hjust = 0, nudge_y = 0.35, size = 3.2
    ) +
    ggplot2::facet_wrap("panel", scales = "free") +
    ggplot2::scale_y_discrete(limits = rev) +
    scale_axis_sgd("x", log = FALSE) +
    scale_colour_sgd(c("original", "replacement")) +
    # Where the rows agree, the larger point shows around the smaller.
    ggplot2::scale_size_manual(values = c(4, 2.2), guide = "none") +
    setting_titles(found, subject = NULL) +
    finish_plot(
      c(
        "Grey marks are the rows that both datasets share.", error_bar_caption,
        if (is.finite(found$upper_bound) && nrow(sizes) < 3) {
          sprintf(
            "The proved bound is off the scale, at %s times this pair.",
            format_ratios(bound_ratio(found))
          )
        }
      ),
      x = NULL, y = NULL
    )
}

# Each value `x` of the twin `datasets`, standardized, with its column as `y`
# and the part that its `row` plays. Constant columns are left out.
pair_places <- function(datasets, most_columns = 12, most_shared = 500) {
  at <- datasets$position
  shared <- seq_len(nrow(datasets$x))[-at]
  shared <- shared[spread_rows(length(shared), most_shared)]
  values <- scale(cbind(
    response = c(datasets$y[[at]], datasets$y_twin[[at]], datasets$y[shared]),
    as.matrix(rbind(
      datasets$x[at, , drop = FALSE], datasets$x_twin[at, , drop = FALSE],
      datasets$x[shared, , drop = FALSE]
    ))
  ))
  extremes <- pmax(abs(values[1, ]), abs(values[2, ]))
  shown <- sort(utils::head(order(-extremes, na.last = NA), most_columns))
  names <- make.unique(shorten_names(colnames(values)[shown]))
  parts <- rep(c("original", "replacement", "shared"), c(1, 1, length(shared)))
  data.frame(
    x = c(values[, shown]),
    y = factor(rep(names, each = length(parts)), names),
    row = rep(parts, length(shown))
  )
}

# The bars. A bound that would flatten the others has none.
pair_sizes <- function(found, typical) {
  names <- c("A typical pair", "This pair", "Proved bound")
  x <- c(typical[["estimate"]], found$estimate, found$upper_bound)
  margin <- 2 * c(typical[["std_error"]], found$std_error, NA)
  sizes <- data.frame(
    x,
    y = factor(names, names), low = x - margin, high = x + margin
  )
  sizes[c(TRUE, TRUE, isTRUE(bound_ratio(found) <= 10)), ]
}
