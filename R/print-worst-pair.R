#' @export
print.sgd_worst_pair <- function(x, ..., digits = NULL) {
  check_dots_empty()
  figures <- figures_formatter(digits)
  found <- plain_frame(upgrade_frame(x$found))
  values <- list(
    c("This pair", "A typical pair", "Proved upper bound"),
    figures(c(found$estimate, x$typical[["estimate"]], found$upper_bound)),
    figures(c(found$std_error, x$typical[["std_error"]], NA), 2)
  )
  names(values) <- c(" ", found$measure, "std_error")
  shared <- c(describe_shared(found), paste("step =", format_count(found$step)))
  writeLines(c(
    wrap_line(paste("<sgd_problem>", x$label)),
    wrap_phrases(shared, getOption("width")),
    "", format_pair(x$pair, digits %||% 4), "",
    format_table(lapply(values, `[`, 1:(2 + !is.na(found$upper_bound))), " "),
    format_notes(diagnostic_notes(x$found)),
    "", "This is the worst pair that the search found; a worse one may exist."
  ))
  invisible(x)
}

# As many columns as fit on a line.
format_pair <- function(pair, digits) {
  cells <- lapply(utils::head(as.list(pair), 40), function(column) {
    text <- format(column, digits = digits, big.mark = "")
    replace(text, is.na(column), "")
  })
  cells <- c(list(" " = rownames(pair)), cells)
  fits <- cumsum(column_widths(cells) + 2) - 2 <= getOption("width")
  left <- ncol(pair) + 1 - sum(fits)
  c(
    format_table(cells[fits], " "),
    if (left > 0) sprintf("... and %s more in `$pair`.", format_count(left))
  )
}
