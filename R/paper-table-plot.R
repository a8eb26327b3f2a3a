#' Plot the claims of Table 1
#'
#' Draws a panel for each entry of a [stability_table()] result, in the paper's
#' layout, and says whether the claim holds. The line is the bound, with its
#' constant, and the shading is what it allows. The points are simulated, so a
#' point outside the shading refutes the claim. The whole table is best drawn
#' about 8 inches square.
#'
#' Each panel shows `n` times the stability as `T` and `n` grow together, and
#' says how they do.
#'
#' Two of the table's upper bounds have no constant that fits these losses: that
#' of Hardt et al. (2016) for a non-convex loss needs one in `[0, 1]`, and
#' Kuzborskij and Lampert (2018) give none. Their common rate is drawn with the
#' constant that `vignette("open-entry")` proves for any Lipschitz, smooth loss.
#'
#' At a small `a`, Theorem 5 fails only at a larger `n` than the grid's, and its
#' panel says so. A table from an earlier release has no points in the panels
#' whose problem it did not simulate.
#'
#' @param object A result of [stability_table()], or some of its rows.
#' @param ... Must be empty.
#' @inherit plot.sgd_result return
#' @seealso `vignette("table-1")`, for each line's formula and problem.
#' @name plot.sgd_table
#' @exportS3Method ggplot2::autoplot
#' @examplesIf rlang::is_installed("ggplot2")
#' plot(stability_table(replicates = 100, seed = 1))
autoplot.sgd_table <- function(object, ...) { # nolint: object_name_linter.
  check_dots_empty()
  x <- upgrade_frame(object)
  figure <- table_figure(x, current_env())
  points <- with_edges(figure$points)
  points$line <- 1
  points$mark <- points$series <- NA_character_
  bounds <- new_lines(
    points, paste(points$side, "bound"), points$n * points$bound
  )
  points$line <- points$n
  points$mark <- points$series <- points$outcome
  lines <- rbind(bounds, lines_with_errors(
    points, "simulated", points$n * points$estimate, points$n * points$std_error
  ))

  plot_lines(lines, list(x = TRUE, y = TRUE), spread_sizes(points$n)) +
    claim_layers(bounds) +
    ggplot2::coord_cartesian(expand = FALSE, clip = "off") +
    ggplot2::facet_wrap(
      ~panel,
      ncol = length(unique(x$loss_class)), scales = "free", drop = FALSE,
      labeller = function(at) panel_titles(figure$panels[at$panel, ])
    ) +
    scale_colour_sgd(c("holds", "fails")) +
    ggplot2::guides(colour = "none", fill = "none", linetype = "none") +
    finish_plot(
      NULL,
      title = paste0("Which claims of Table 1 hold", describe_a(x), "?"),
      subtitle = paste(
        "The broken line is the bound, with its constant. The shading",
        "is what it allows.\nPoints are simulated, and one outside the shading",
        "refutes the claim. Each claim that holds has a proof."
      ),
      x = "Training rows, n. Each panel gives its loss, and its steps T.",
      y = "n times stability (lower is more stable)"
    ) +
    ggplot2::labs(caption = table_caption(figure$panels$note)) +
    ggplot2::theme(
      axis.text = ggplot2::element_text(size = ggplot2::rel(0.7)),
      axis.title = ggplot2::element_text(size = ggplot2::rel(0.85)),
      plot.caption = ggplot2::element_text(size = ggplot2::rel(0.66)),
      panel.spacing = ggplot2::unit(0.6, "lines"),
      panel.border = ggplot2::element_blank(),
      plot.margin = ggplot2::margin(6, 20, 6, 6),
      strip.clip = "off",
      strip.text = ggplot2::element_text(
        size = ggplot2::rel(0.72), face = "plain", hjust = 0,
        margin = ggplot2::margin()
      )
    )
}

# `panels` has a row for each place in the layout, line by line, with no
# `credit` in a blank one. `points` has those of all the panels.
table_figure <- function(x, call) {
  check_columns(x, table_names, call)
  a <- result_detail(x, "a")
  if (!has_table_layout(x) || length(a) != 1 || all(is.na(x$claimed_t))) {
    stop_sgd(
      "result", "{.arg x} must hold some entries of one table, each once.",
      call = call
    )
  }
  is_used <- rownames(table_columns) %in% x$loss_class
  panels <- do.call(rbind, lapply(table_bands(x), `[`, is_used, TRUE))
  entries <- paste(panels$loss_class, panels$side, panels$source)
  claims <- table_claims(a)[entries]
  panels[c("credit", "note")] <- NA
  cells <- attr(x, "cells")
  studies <- studies_behind(cells, a)
  points <- NULL
  for (i in which(lengths(claims) > 0)) {
    study <- studies[[claims[[i]]$study]]
    own <- claim_points(claims[[i]], study, cells, call)
    verdict <- claim_verdict(own, claims[[i]]$bound)
    panels[i, c("credit", "note")] <- claims[[i]][c("credit", "note")]
    loss <- if (anyNA(own$estimate)) "not simulated" else study$title
    points <- rbind(points, data.frame(
      own,
      x = own$n, panel = factor(i, seq_along(claims)), side = panels$side[[i]],
      tried = paste0(loss, ", ", describe_growth(own)), text = verdict$text,
      outcome = if (verdict$holds) "holds" else "fails"
    ))
  }
  list(panels = panels, points = points)
}

# Adds the edges of each point's panel, which leave room for its words.
with_edges <- function(points) {
  panels <- droplevels(points$panel)
  across <- function(values, f) stats::ave(values, panels, FUN = f)
  values <- points$n * points[c("bound", "estimate")]
  high <- across(do.call(pmax, c(values, na.rm = TRUE)), max)
  low <- across(do.call(pmin, c(values, na.rm = TRUE)), min)
  margin <- pmax(high / low, 2)^0.35
  cbind(points, top = high * margin, bottom = low / margin)
}

# The shading on the side that the `bounds` allow, the verdicts, and what was
# tried.
claim_layers <- function(bounds) {
  bounds$edge <- ifelse(bounds$side == "upper", bounds$bottom, bounds$top)
  # The shading runs on a little, so that no point seems to be half outside it.
  corners <- bounds[!duplicated(bounds$panel), ]
  corners$x <- corners$x / 1.12
  ends <- bounds[!duplicated(bounds$panel, fromLast = TRUE), ]
  ends$x <- ends$x * 1.12
  list(
    ggplot2::geom_ribbon(
      ggplot2::aes(ymin = .data$y, ymax = .data$edge),
      rbind(corners, bounds, ends),
      fill = sgd_colours[["green"]], alpha = 0.15
    ),
    ggplot2::geom_text(
      ggplot2::aes(y = .data$top, label = .data$text, colour = .data$outcome),
      corners,
      hjust = -0.05, vjust = 1.3, size = 3.1, fontface = "bold"
    ),
    ggplot2::geom_text(
      ggplot2::aes(y = .data$bottom, label = .data$tried), ends,
      hjust = 1.02, vjust = -0.4, size = 2.6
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

# The lines above each panel: the class of loss, the claim, and whose it is.
panel_titles <- function(rows) {
  formulas <- gsub("2z", "2*z", gsub("zb", "zeta*b", brace_powers(rows$bound)))
  marks <- ifelse(is.na(rows$note), "", sprintf(" [%d]", rows$note))
  lines <- list(
    sprintf("bold('%s')", table_columns[rows$loss_class, "title"]),
    sprintf("'%s bound:'~%s", side_titles[rows$side], formulas),
    sprintf("'%s%s'", rows$credit, marks)
  )
  lapply(lines, function(line) {
    lapply(replace(line, is.na(rows$credit), "''"), str2expression)
  })
}

# A paragraph for the whole figure, and one for each of the `notes` in it.
table_caption <- function(notes) {
  notes <- sort(unique(notes))
  paragraphs <- c(
    "Step sizes are constant in the convex columns, and then a/(beta t) and b/t.
     \"Avg.\" is stability on average over datasets; its zeta is taken to be the
     smoothness, beta. Theorems are those of Hardt et al. (2016) and Zhang et
     al. (2021). Our own proofs are unrefereed.",
    sprintf("[%d] %s", notes, claim_notes[notes])
  )
  paste(strwrap(squish(paragraphs), 140), collapse = "\n")
}
