# Which rows row_influence() trains again without, since a twin would miss what
# they do to the columns' scales or to a fit's search.

# Some of the `positions`. The work allows `count`, but 10 extreme rows are
# always worth it. Rows of rare levels can be very many, and a twin is nearly
# right for them, so they are taken only if all of them can be.
find_outliers <- function(problem, searched, positions, count) {
  table <- problem$source
  if (is.null(problem$encoding) || !is.null(table$position) ||
        example_count(table) < 4) {
    return(NULL)
  }
  shifts <- if (problem$encoding$standardize) {
    column_shifts(table, has_intercept(problem), positions)
  }
  gross <- if (!is.null(searched)) gross_examples(searched, table)
  extreme <- shifts$example[shifts$is_rare %in% FALSE]
  gross <- intersect(c(gross, heavy_examples(table)), positions)
  extreme <- union(gross, extreme)
  all <- union(extreme, shifts$example)
  if (length(all) <= count) all else utils::head(extreme, max(count, 10))
}

# The examples whose loss dwarfs the rest.
gross_examples <- function(fit, table) {
  losses <- c(stacked_losses(fit$problem$loss, fit_outputs(fit, table), table))
  losses <- losses - min(losses, 0)
  others <- sum(losses) - losses
  which(losses > others * max(1 / 4, 10 / length(losses)))
}

# Those whose removal lowers the mean weight, which scales all, by over a tenth.
heavy_examples <- function(table) {
  if (!is.null(table$weights)) {
    totals <- c(rowsum(table$weights, row_examples(table)))
    left <- length(table$y) - example_sizes(table)
    which((sum(totals) - totals) / left < 0.9 * mean(table$weights))
  }
}

# A line for each of the `examples` whose removal moves a column's centre or
# scale by over a tenth of that scale, the largest `shift` first. It `is_rare`
# if all such columns look like those of a factor's levels.
column_shifts <- function(table, intercept, examples) {
  count <- length(table$y)
  sizes <- example_sizes(table)[examples]
  squares <- c(rowsum(row_squares(table), row_examples(table)))[examples]
  # Each column's squares sum to about `count`, so few examples need a look.
  least <- pmin(0.15 * count - sizes, 0.01 * (count - sizes)^2 / sizes)
  suspects <- order(least - squares)[seq_len(min(sum(squares >= least), 500))]
  sample <- table$x[, spread_rows(count, 100), drop = FALSE]
  found <- vapply(suspects, function(i) {
    x <- dense_rows(table, example_rows(table, examples[[i]]))
    left <- count - sizes[[i]]
    center <- -intercept * rowSums(x) / left
    variance <- (count - 1 - rowSums(x^2) - left * center^2) / (left - 1)
    shifts <- pmax(abs(center), abs(sqrt(pmax(variance, 0)) - 1))
    shifts[seq_len(intercept)] <- 0
    moved <- as.matrix(sample[shifts > 0.1, , drop = FALSE])
    values <- apply(moved, 1, function(column) length(unique(column)))
    c(max(shifts), all(values <= 2))
  }, numeric(2))
  lines <- data.frame(
    example = examples[suspects], shift = found[1, ], is_rare = found[2, ] == 1
  )
  lines[utils::head(order(-lines$shift), sum(lines$shift > 0.1)), ]
}
