#' Print and summarise a result
#'
#' A result is a data frame with the class of its kind, such as `sgd_stability`,
#' and then `sgd_result`. Each works with `[`, [subset()], [rbind()], dplyr's
#' verbs and [tidy()][tidy.sgd_result].
#'
#' `print()` answers the kind's question on one screen. For [sgd_stability()]
#' that is the settings, the estimates at the last step beside theory, and up to
#' three notes. Once you have reshaped a result, by adding or dropping columns
#' or by filtering or ordering rows, it prints as a data frame, cut to fit a
#' screen. `as.data.frame()` shows it all. What the call warned of stays with
#' the rows that it is about, as a note.
#'
#' `summary()` of [sgd_stability()] gives every setting and measure at its last
#' step, and the rest of the notes. It works on a reshaped result too, and keeps
#' the columns that you added.
#'
#' @param x Any result.
#' @param object A result of [sgd_stability()].
#' @param ... For `print()`, arguments of [print.data.frame()] such as
#'   `row.names`, with which `x` prints as a data frame. For `summary()`, must
#'   be empty.
#' @param max_rows The most rows of a table to show. `Inf` shows all, and `NULL`
#'   about a screenful.
#' @param digits The significant digits to show. `NULL` follows
#'   `options("digits")`, less what Monte Carlo error would drown.
#' @return `print()` returns `x`, invisibly. `summary()` returns a data frame of
#'   class `sgd_stability_summary`, with the columns of `object` and three more:
#'
#' * `z`: `estimate` minus `exact`, in standard errors.
#' * `bound_ratio`: `upper_bound` over `estimate`.
#' * `growth`: the slope of the log estimate against the log step, over the last
#'   three quarters of training. It is 1 for linear growth and 0 for a plateau.
#'   It describes the curve, has no standard error, and is `NA` for the measures
#'   that can be negative.
#' @seealso [plot.sgd_stability()], [tidy.sgd_result()]
#' @aliases print.sgd_stability print.sgd_row_influence
#' @export
#' @evalNamespace released_methods("print", "print.sgd_result")
#' @examples
#' result <- sgd_stability("nonconvex", n = c(100, 200), seed = 1)
#' result
#' print(result, digits = 6)
#' summary(result)
print.sgd_result <- function(x, ..., max_rows = NULL, digits = NULL) {
  check_print_dots(also = "row.names")
  if (!is.null(max_rows)) {
    max_rows <- check_number(max_rows, min = 1, whole = TRUE, infinite = TRUE)
  }
  figures <- figures_formatter(digits)
  result <- upgrade_frame(x)
  kind <- kind_of(result)
  layout <- if (...length() == 0 && suits_layout(result, kind)) {
    lay_out(result, max_rows %||% kind$max_rows, figures)
  }
  if (is.null(layout)) {
    print_plainly(x, ..., digits = digits, max_rows = max_rows)
  }
  notes <- c(diagnostic_notes(result), layout$notes)
  writeLines(c(
    character(), layout$lines, format_notes(utils::head(notes, kind$max_notes))
  ))
  invisible(x)
}

# A layout picks, sorts and hides rows and columns, which must never hide what
# the user did to them.
suits_layout <- function(x, kind) {
  if (nrow(x) == 0 || !has_made_columns(x)) {
    return(FALSE)
  }
  switch(kind$layout_of,
    call = has_made_rows(x) && length(attr(x, "sgdstability")$calls) == 1,
    calls = has_made_rows(x),
    any = TRUE
  )
}

# The print of a kind of result: its `lines`, and any `notes` to follow its
# diagnostics. NULL prints a plain data frame. `figures` formats numbers, as
# figures_formatter() describes.
lay_out <- function(x, max_rows, figures) {
  UseMethod("lay_out")
}

#' @export
lay_out.sgd_result <- function(x, max_rows, figures) NULL
