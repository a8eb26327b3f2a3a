#' @export
print.sgd_worst_pair <- function(x, ..., digits = NULL) {
  check_print_dots()
  figures <- figures_formatter(digits)
  print_worst(
    x, format_pair(rbind(x$pair, x[["shared"]]), digits %||% 4),
    c("This pair", "A typical pair"), x$typical, figures,
    "This is the worst pair that the search found; a worse one may exist."
  )
}

#' @export
print.sgd_worst_loss <- function(x, ..., digits = NULL) {
  check_print_dots()
  figures <- figures_formatter(digits)
  print_worst(
    x, NULL, c("This loss", "The linear losses"), x$linear, figures,
    c(describe_loss(x), describe_gap(plain_frame(upgrade_frame(x$found))))
  )
}

# What both searches print: the setting, any `rows`, a table of what was found
# beside a `rival` and the proved bound, and some closing `sentences`.
print_worst <- function(x, rows, names, rival, figures, sentences) {
  found <- plain_frame(upgrade_frame(x$found))
  sizes <- c(found$estimate, rival[["estimate"]], found$upper_bound)
  values <- list(
    c(names, "Proved upper bound"),
    mark_huge(figures(sizes), sizes, found$estimate),
    figures(c(found$std_error, rival[["std_error"]], NA), 2)
  )
  names(values) <- c(" ", found$measure, "std_error")
  shared <- c(describe_shared(found), paste("step =", format_count(found$step)))
  writeLines(c(
    wrap_line(paste("<sgd_problem>", x$label)),
    wrap_phrases(shared, getOption("width")),
    "", rows, if (length(rows)) "",
    format_table(lapply(values, `[`, 1:(2 + !is.na(found$upper_bound))), " "),
    format_notes(diagnostic_notes(x$found)),
    "", wrap_line(paste(sentences, collapse = " "))
  ))
  invisible(x)
}

describe_loss <- function(x) {
  curvatures <- signif(diff(x$slopes$slope) / diff(x$slopes$w), 6)
  bends <- sum(rle(curvatures)$values != 0)
  gain <- x$found$estimate / x$linear[["estimate"]]
  if (bends == 0 && !isTRUE(gain > 1)) {
    return("The search found nothing worse than the linear losses.")
  }
  paste0(
    cli::format_inline("This loss has {cli::no(bends)} bend{?s}"),
    if (is.finite(gain)) {
      sprintf(
        ", and parts the runs %s times as far as the linear losses",
        format_values(signif(gain, 3))
      )
    },
    "."
  )
}

# How far what was `found` is from what is proved.
describe_gap <- function(found) {
  reach <- 1.001 * found$estimate + 3 * found$std_error
  is_attained <- is.finite(found$conf_high) && found$upper_bound <= reach
  if (is.na(found$upper_bound)) {
    "No upper bound is proved here, and a worse loss may exist."
  } else if (is_attained) {
    "The bound is attained, to within the error."
  } else if (isTRUE(bound_ratio(found) < 1.1)) {
    sprintf("The bound is %.1f%% above this.", 100 * (bound_ratio(found) - 1))
  } else if (!is.na(bound_ratio(found))) {
    sprintf("The bound is %s times this.", format_ratios(bound_ratio(found)))
  }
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
