#' @export
lay_out.sgd_draws <- function(x, # nolint: object_name_linter.
                              max_rows, figures) {
  rows <- draw_samples(x)
  keys <- distinguishing_names(rows[c(setting_names, "run", "setting", "call")])
  shown <- utils::head(rows, max_rows)
  if (nrow(rows) > max_rows) {
    shown <- utils::head(last_steps(rows), max_rows)
  }
  steps <- if (length(unique(shown$step)) == 1) {
    paste("step =", format_count(shown$step[[1]]))
  }
  counts <- sprintf(
    "%s replicates of %s draws, seed = %d",
    format_count(max(x$replicate)), format_count(max(x$twin)),
    result_detail(x, "seed")
  )
  cells <- quantile_cells(shown, figures)
  list(lines = c(
    wrap_line(paste("Draws of the divergence:", rows$problem[[1]])),
    wrap_phrases(
      c(describe_shared(rows, keys), steps, counts), getOption("width")
    ),
    "", format_keyed_table(shown, keys, cells),
    if (nrow(shown) < nrow(rows)) {
      sprintf("Not shown: %s more rows.", nrow(rows) - nrow(shown))
    }
  ))
}

quantile_cells <- function(rows, figures) {
  levels <- c(median = 0.5, `90%` = 0.9, `99%` = 0.99, max = 1)
  cells <- lapply(levels, function(level) {
    figures(vapply(rows$divergences, stats::quantile, 1, level), 3)
  })
  means <- vapply(rows$divergences, mean, 1)
  cells$mean <- figures(means, 3)
  if (!all(is.na(rows$upper_bound))) {
    cells$`bound on mean` <- figures(rows$upper_bound, 3) |>
      mark_huge(rows$upper_bound, means)
  }
  cells
}
