#' Plot the worst loss
#'
#' One panel shows how the runs of [worst_loss()] part, beside those on the
#' linear losses and the proved bound. The other shows the loss that parts them,
#' by its slope along their path. A narrow bend looks like a step there.
#'
#' For log axes, plot [sgd_stability()] of the problem.
#'
#' @param object A result of [worst_loss()].
#' @param ... Must be empty.
#' @inherit plot.sgd_result return
#' @name plot.sgd_worst_loss
#' @exportS3Method ggplot2::autoplot
#' @examplesIf rlang::is_installed("ggplot2")
#' heavy_ball <- sgd_control(batch_size = Inf, momentum = 0.9)
#' plot(worst_loss(heavy_ball, n = 400, steps = 100, replicates = 50, seed = 1))
autoplot.sgd_worst_loss <- function(object, ...) { # nolint: object_name_linter.
  check_dots_empty()
  found <- result_rows(object$found, current_env())
  # Twins start together.
  course <- rbind(0 * object$course[1, ], object$course)
  slopes <- object$slopes
  if (nrow(slopes) == 1) {
    slopes <- data.frame(w = slopes$w + c(-1, 1), slope = slopes$slope)
  }
  titles <- c("Divergence, by step", "Slope of the shared loss, by weight")
  names <- c(
    found = "This loss", linear = "The linear losses", proved = "Proved bound"
  )
  # A bound that would flatten the runs is drawn until it leaves their scale.
  top <- 3 * max(0, Filter(is.finite, course$found))
  is_cut <- any(course$proved > top, na.rm = TRUE)
  is.na(course$proved) <- which(course$proved > top)
  lines <- data.frame(
    x = c(rep(course$step, 3), slopes$w),
    y = unname(c(unlist(course[names(names)]), slopes$slope)),
    line = c(rep(names, each = nrow(course)), rep(names[[1]], nrow(slopes))),
    panel = rep(titles, c(3 * nrow(course), nrow(slopes))),
    row.names = NULL
  )
  lines <- lines[is.finite(lines$y), ]
  drawn <- names[names %in% lines$line]
  lines$line <- factor(lines$line, drawn)
  styled <- function(values) unname(values[names(drawn)])

  ggplot2::ggplot(lines, ggplot2::aes(.data$x, .data$y, colour = .data$line)) +
    ggplot2::geom_path(
      ggplot2::aes(linetype = .data$line, linewidth = .data$line)
    ) +
    ggplot2::facet_wrap("panel", scales = "free") +
    # Where the three agree, the thicker lines show around the thinner.
    ggplot2::scale_colour_manual(NULL, values = styled(c(
      found = sgd_colours[["blue"]], linear = sgd_colours[["orange"]],
      proved = "black"
    ))) +
    ggplot2::scale_linewidth_manual(NULL, values = styled(c(
      found = 1.1, linear = 0.5, proved = 0.5
    ))) +
    ggplot2::scale_linetype_manual(NULL, values = styled(c(
      found = "solid", linear = "solid", proved = "42"
    ))) +
    scale_axis_sgd("x", log = FALSE) +
    scale_axis_sgd("y", log = FALSE) +
    setting_titles(found, subject = NULL) +
    finish_plot(
      c(
        describe_loss(object), describe_gap(found),
        if (is_cut) "The bound is not drawn where it is off the scale."
      ),
      x = NULL, y = NULL
    )
}
