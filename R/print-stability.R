# The print of sgd_stability().

#' @export
lay_out.sgd_stability <- function(x, # nolint: object_name_linter.
                                  max_rows, figures) {
  rows <- result_rows(x, NULL)
  shown <- if (nrow(rows) <= max_rows) rows else last_steps(rows)
  # The two have the same expectation, so one row will do.
  if ("generalization_gap" %in% shown$measure && is.finite(max_rows)) {
    shown <- shown[shown$measure != "average_stability", ]
  }
  # Without exact values to set beside them, more measures fit side by side.
  is_wide <- nrow(shown) > max_rows && all(is.na(shown$exact)) &&
    length(unique(shown$measure)) > 1
  keys <- if (is_wide) distinguishing_names(rows) else printed_keys(rows)
  layout <- if (is_wide) layout_by_setting else layout_by_row
  table <- layout(shown, keys, max_rows, figures)
  list(
    lines = c(
      format_result_header(x, rows, keys), "",
      describe_coverage(table$rows, rows, is_wide), table$lines
    ),
    notes = c(
      describe_intercept(x), describe_missing_errors(table$rows),
      if (!is_wide) describe_bound_column(table$rows)
    )
  )
}

# A default step that only follows another setting gets a column too if it
# varies much, since it can matter more than that setting does.
printed_keys <- function(rows) {
  varies_much <- max(rows$step_size) > 2 * min(rows$step_size)
  union(distinguishing_names(rows), if (isTRUE(varies_much)) "step_size")
}

format_result_header <- function(x, rows, keys) {
  problems <- unique(rows$problem)
  is_one <- length(problems) == 1
  has_hidden_steps <- length(setdiff(printed_keys(rows), keys)) > 0
  effort <- c(
    if (has_hidden_steps) paste("step_size =", format_span(rows$step_size)),
    paste("replicates =", format_span(rows$replicates)),
    sprintf("seed = %.0f", result_detail(x, "seed"))
  )
  c(
    wrap_line(paste0(
      "<", class(x)[[1]], "> ", if (is_one) problems else "several problems"
    )),
    wrap_phrases(c(describe_shared(rows, keys), effort), getOption("width")),
    wrap_line(result_detail(x, "notes"))
  )
}

# A layout returns its `lines`, and the `rows` that they show.
layout_by_row <- function(rows, keys, max_rows, figures) {
  if (nrow(rows) > max_rows) {
    room <- max(1, max_rows %/% length(unique(rows$setting)))
    rows <- rows[rows$measure %in% utils::head(rank_measures(rows), room), ]
  }
  if (!anyDuplicated(rows[c("setting", "measure")])) {
    rows <- rows[order(match(rows$measure, rows$measure)), ]
  }
  rows <- utils::head(rows, min(max_rows, nrow(rows)))
  theory <- lapply(rows[c("exact", "lower_bound")], figures)
  estimates <- figures(rows$estimate, missing = "NaN")
  errors <- figures(rows$std_error, 2, missing = "NA")
  cells <- c(
    list(estimate = say_at_least(estimates, rows, figures)),
    list(std_error = replace(errors, is_open_above(rows), "")),
    Filter(\(cell) any(cell != ""), c(theory, sharpest_cells(rows, figures))),
    blow_up_cells(rows)
  )
  list(lines = format_keyed_table(rows, c("measure", keys), cells), rows = rows)
}

blow_up_cells <- function(rows) {
  if (any(rows$blew_up)) list(" " = ifelse(rows$blew_up, "blew up", ""))
}

# Where an interval has no upper end, its lower end replaces the estimate's
# `text`. A note says why.
say_at_least <- function(text, rows, figures) {
  is_open <- is_open_above(rows)
  replace(text, is_open, paste("at least", figures(rows$conf_low[is_open], 2)))
}

is_open_above <- function(rows) {
  rows$conf_high %in% Inf & is.finite(rows$conf_low)
}

layout_by_setting <- function(rows, keys, max_rows, figures) {
  settings <- rows[!duplicated(rows$setting), ]
  settings <- utils::head(settings, min(max_rows, nrow(settings)))
  cells <- lapply(rlang::set_names(rank_measures(rows)), function(measure) {
    at <- rows[rows$measure == measure, ]
    at <- at[match(settings$setting, at$setting), ]
    text <- sprintf(
      "%s (%s)", figures(at$estimate, 3, missing = "NaN"),
      figures(at$std_error, 1, missing = "NA")
    )
    replace(say_at_least(text, at, figures), is.na(at$setting), "")
  })
  count_fitting <- function(gap) {
    widths <- function(cells) cumsum(column_widths(cells) + gap)
    key_width <- max(0, widths(key_cells(settings, keys)))
    sum(widths(cells) <= getOption("width") + gap - min(key_width, 40))
  }
  # The third is the test loss, which is worth a tighter table.
  cells <- cells[seq_len(max(1, count_fitting(2), min(3, count_fitting(1))))]
  is_shown <- rows$setting %in% settings$setting &
    rows$measure %in% names(cells)
  cells <- c(cells, blow_up_cells(settings))
  list(
    lines = format_keyed_table(settings, keys, cells), rows = rows[is_shown, ]
  )
}

# The measures present, those that say most first.
rank_measures <- function(rows) {
  leading <- c("divergence", "stability", "test_loss", "generalization_gap")
  union(intersect(leading, rows$measure), rows$measure)
}

describe_coverage <- function(shown, rows, is_wide) {
  at <- if (length(unique(shown$step)) == 1) {
    sprintf(
      "At step %s (epoch %s)", format_count(shown$step[[1]]),
      format_span(shown$epoch)
    )
  } else if (is_timed_in_epochs(shown)) {
    paste("At epoch", format_span(shown$epoch))
  } else if (nrow(shown) < nrow(rows)) {
    "At the last step"
  }
  left_out <- length(setdiff(rows$setting, shown$setting))
  if (!is.null(at) || left_out > 0) {
    wrap_line(paste0(
      at %||% "At each step", if (is_wide) ", with standard errors in brackets",
      if (left_out > 0) sprintf("; summary() has %d more settings", left_out),
      ":"
    ))
  }
}

# A model that has learnt nothing can look very stable, so its test loss needs
# this yardstick.
describe_intercept <- function(x) {
  at_last_step <- function(setting) {
    rows <- plain_frame(x)[setting$at, ]
    last <- max(setting$details$cases[[setting$number]]$record)
    if (any(rows$measure == "test_loss" & rows$step == last)) {
      setting$details$intercept_loss[setting$number]
    }
  }
  losses <- unlist(lapply(rows_by_setting(x), at_last_step))
  losses <- losses[is.finite(losses)]
  if (length(losses)) {
    ends <- unique(format_figures(range(losses), 3))
    span <- paste(ends, collapse = " to ")
    sprintf("An intercept alone has a test_loss of %s.", span)
  }
}

describe_missing_errors <- function(rows) {
  unknown <- rows[is.na(rows$std_error) & rows$diverged == 0, ]
  c(
    if (any(unknown$replicates == 1)) {
      "std_error is NA because one replicate cannot give one."
    },
    if (any(unknown$replicates > 1)) {
      "std_error is NA where no run met the changed row: that 0 shows nothing."
    }
  )
}
