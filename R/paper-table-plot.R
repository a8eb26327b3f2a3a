#' Plot the simulations of Table 1
#'
#' Draws a panel for each entry of a [stability_table()] result, in the paper's
#' layout. Each shows `n` times the stability as `T` and `n` grow together, on
#' log axes. There a bound `T^a / n^(1 + a)` is level, so a violation shows at a
#' glance. The whole table is best drawn about 7.5 inches square.
#'
#' The points are simulated: for each `n`, the cell nearest to the ratio of the
#' largest `T` to the largest `n`. The dashed line is the claimed rate. A rate
#' has no constant, so it starts from the first point. An entry with no cells,
#' as in a table saved by release 0.1.0, shows its fitted rate as a line
#' instead, starting from 1.
#'
#' @param object A result of [stability_table()], or some of its rows.
#' @param ... Must be empty.
#' @inherit plot.sgd_result return
#' @name plot.sgd_table
#' @exportS3Method ggplot2::autoplot
#' @examplesIf rlang::is_installed("ggplot2")
#' plot(stability_table(replicates = 100, seed = 1))
autoplot.sgd_table <- function(object, ...) { # nolint: object_name_linter.
  check_dots_empty()
  call <- current_env()
  x <- upgrade_frame(object)
  check_columns(x, table_names, call)
  if (!has_table_layout(x) || all(is.na(x$claimed_t))) {
    stop_sgd(
      "result", "{.arg x} must hold some entries of one table, each once.",
      call = call
    )
  }
  panels <- table_panels(x)
  points <- do.call(rbind, lapply(which(!is.na(panels$claimed_t)), function(i) {
    data.frame(panel = i, entry_points(panels[i, ], attr(x, "cells")))
  }))
  points$panel <- factor(points$panel, seq_len(nrow(panels)))
  # A level line would otherwise fill its panel with noise.
  room <- points[!duplicated(points$panel), ]

  ggplot2::ggplot(points, ggplot2::aes(.data$n, .data$estimate)) +
    ggplot2::geom_line(ggplot2::aes(y = .data$claimed), linetype = "22") +
    ggplot2::geom_line(ggplot2::aes(colour = .data$is_violated)) +
    ggplot2::geom_point(
      ggplot2::aes(colour = .data$is_violated), points[points$is_simulated, ]
    ) +
    ggplot2::geom_blank(ggplot2::aes(y = 0.85 * .data$estimate), room) +
    ggplot2::geom_blank(ggplot2::aes(y = 1.7 * .data$estimate), room) +
    ggplot2::facet_wrap(
      ~panel,
      ncol = length(unique(x$loss_class)), scales = "free", drop = FALSE,
      labeller = function(at) panel_titles(panels[as.integer(at$panel), ])
    ) +
    scale_axis_sgd("x", TRUE, breaks = spread_sizes(points$n)) +
    scale_axis_sgd("y", TRUE, n.breaks = 4) +
    ggplot2::scale_colour_manual(
      values = c("FALSE" = sgd_colours[["blue"]], "TRUE" = sgd_colours[[2]]),
      guide = "none"
    ) +
    finish_plot(
      c(
        table_key(x),
        if (!all(points$is_simulated)) {
          "Solid lines with no points are fitted rates, starting from 1."
        }
      ),
      title = paste0("Table 1", describe_a(x), ", as T and n grow together"),
      subtitle = "Simulated (points), and the claimed rate (dashed)",
      x = "training rows, n", y = "n times stability (lower is more stable)"
    ) +
    ggplot2::theme(
      axis.text = ggplot2::element_text(size = ggplot2::rel(0.7)),
      strip.clip = "off",
      panel.border = ggplot2::element_blank(),
      strip.text = ggplot2::element_text(
        size = ggplot2::rel(0.72), hjust = 0,
        margin = ggplot2::margin(1, 0, 1, 0)
      )
    )
}

# Breaks at up to four of the sizes that a panel shows.
spread_sizes <- function(sizes) {
  function(limits) {
    shown <- sort(unique(sizes[sizes >= limits[[1]] & sizes <= limits[[2]]]))
    shown[unique(floor(seq(1, length(shown), length.out = 4)))]
  }
}

# A row for each place in the layout, blank ones included, line by line.
table_panels <- function(x) {
  is_used <- rownames(table_columns) %in% x$loss_class
  do.call(rbind, lapply(table_bands(x), function(band) band[is_used, ]))
}

# n times an entry's stability, simulated and claimed, along a line T = c n.
entry_points <- function(entry, cells) {
  points <- cells[cells$problem == entry$problem, c("step", "n", "estimate")]
  is_simulated <- NROW(points) > 0
  if (!is_simulated) {
    points <- data.frame(step = c(200, 1600), n = c(10, 80))
  }
  off_line <- log(points$step / points$n * max(points$n) / max(points$step))
  points <- points[order(points$n, abs(off_line)), ]
  points <- points[!duplicated(points$n), ]
  relative <- function(p, q) {
    (points$step / points$step[[1]])^p * (points$n / points$n[[1]])^(q + 1)
  }
  estimate <- if (is_simulated) {
    points$n * points$estimate
  } else {
    relative(entry$fitted_t, entry$fitted_n)
  }
  data.frame(
    n = points$n, estimate,
    claimed = estimate[[1]] * relative(entry$claimed_t, entry$claimed_n),
    is_simulated, is_violated = entry$verdict %in% "violated"
  )
}

# The lines above each panel: the class of loss, the formula and the verdict.
panel_titles <- function(rows) {
  formulas <- gsub("2z", "2*z", gsub("zb", "zeta*b", brace_powers(rows$bound)))
  orders <- sprintf(
    "'%s'*%s(%s)~'%s'", ifelse(is_open_entry(rows), "Open; ", ""),
    c(upper = "O", lower = "Omega")[rows$side], formulas,
    source_marks(rows$source)
  )
  verdicts <- describe_verdicts(rows)
  lines <- list(
    sprintf("bold('%s')", table_columns[rows$loss_class, "title"]), orders,
    sprintf("italic('%s')", verdicts[1, ]),
    sprintf("italic('%s')", verdicts[2, ])
  )
  lapply(lines, function(line) {
    lapply(replace(line, is.na(rows$source), "''"), str2expression)
  })
}
