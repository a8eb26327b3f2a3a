# From a search to the problem that it found, with its `pair` and `typical`.

worst_of_table <- function(search) {
  problem <- search$problem
  best <- search_table(search)
  worst <- pair_problem(
    problem, seq_len(search$setting$n), best$original, best$replacement,
    best$probe
  )
  probes <- table_probes(search, best$probe)
  worst$typical <- typical_value(search, random_table_pairs(search, probes))
  worst$pair <- describe_examples(problem, unlist(best))
  worst
}

worst_of_box <- function(search, box, has_random_rows) {
  problem <- search$problem
  n <- search$setting$n
  drawn <- search$plan$source
  points <- search_box(search, box)
  moved <- if (has_random_rows) search_shared(search, box, points)
  if (!is.null(moved)) {
    search$plan$source <- copy_row(drawn, moved$row)
    points <- refine_points(search, box, moved$points)
  }
  rows <- matrix(points[, 1], length(box$lower))
  shared <- search$plan$source$x[, 2:n, drop = FALSE]
  # A typical pair is among rows as they were drawn.
  search$plan$source <- drawn
  x <- cbind(rows[, 1], shared, rows[, -1, drop = FALSE])
  rownames(x) <- problem$loss$columns
  both <- x[, 1:(n + 1), drop = FALSE]
  check_custom_problem(problem$loss, both, search$run$call)
  problem$source <- list(x = x, y = numeric(ncol(x)))
  worst <- pair_problem(problem, 1:n, 1, n + 1, if (search$has_probe) n + 2)
  if (!search$has_probe) {
    worst$source <- with_few_probes(worst$source)
  }
  probes <- if (search$has_probe) table_rows(problem$source, n + 2)
  worst$typical <- typical_value(search, if (has_random_rows) {
    random_table_pairs(search, probes)
  } else {
    random_box_pairs(search, box, probes)
  })
  parts <- c("original", "replacement", "probe")
  worst$pair <- describe_rows(problem, rows, parts)
  worst$shared <- if (!is.null(moved)) {
    describe_rows(problem, cbind(moved$row), "shared")
  }
  worst
}

# The columns of `rows`, under the first of the `names`.
describe_rows <- function(problem, rows, names) {
  dimnames(rows) <- list(
    problem$loss$columns %||% paste0("z", seq_len(nrow(rows))),
    names[seq_len(ncol(rows))]
  )
  as.data.frame(t(rows))
}

# Some named examples of a table, in the user's terms.
describe_examples <- function(problem, examples) {
  source <- problem$source
  table <- problem$given %||% source
  center <- source$center %||% 0
  x <- dense_rows(table, examples) * (source$scale %||% 1) + center
  x <- zap_rounding(x, abs(center))
  dimnames(x) <- list(feature_names(problem), names(examples))
  y <- unname(table$y[examples])
  if (has_classes(problem$loss) && !is.null(source$classes)) {
    y <- source$classes[class_numbers(problem$loss, y)]
  }
  data.frame(
    .row = unname(source$rows[examples]), .y = y,
    t(x[rownames(x) != "(Intercept)", , drop = FALSE]),
    check.names = FALSE
  )
}
