#' @export
print.sgd_coupled <- function(x, ..., digits = NULL) {
  check_print_dots()
  if (!has_paths(x)) {
    print(c(x), digits = digits)
    return(invisible(x))
  }
  figures <- figures_formatter(digits)
  setting <- list2DF(attr(x, "setting"))
  divergences <- path_divergences(x)
  steps <- length(divergences) - 1
  shown <- unique(round(steps * 1:5 / 5))
  writeLines(c(
    wrap_line(paste("One pair of runs:", setting$problem)),
    wrap_phrases(describe_shared(setting), getOption("width")),
    "", wrap_line(describe_hits(x)), "",
    format_table(list(
      step = format_count(shown), divergence = figures(divergences[shown + 1])
    )),
    "", wrap_line(paste("Fields:", toString(names(x))))
  ))
  invisible(x)
}

# It is a list, whose fields its user may have changed.
has_paths <- function(x) {
  is.matrix(x[["w"]]) && identical(dim(x[["w"]]), dim(x[["w_twin"]]))
}

# The distance between the two models at each of steps 0 to the last. A baseline
# counts as part of its output's intercept.
path_divergences <- function(x) {
  gaps <- x$w - x$w_twin
  moves <- x[["baseline"]] - x[["baseline_twin"]]
  intercepts <- grep("[(](Intercept|Bias)[)]$", colnames(gaps))
  at <- utils::tail(intercepts, length(moves))
  gaps[, at] <- gaps[, at] + rep(moves, each = nrow(gaps))
  sqrt(rowSums(gaps^2))
}

describe_hits <- function(x) {
  datasets <- x$datasets
  place <- if (!is.null(datasets$group)) "the group of "
  hits <- format_count(utils::head(x$hits, 6))
  left <- length(x$hits) - length(hits)
  paste0(
    "The datasets differ in ", place, "row ", datasets$row, ", which ",
    if (length(hits)) {
      paste0("was drawn at step", if (length(hits) > 1) "s", " ")
    } else {
      "was never drawn"
    },
    toString(hits), if (left > 0) paste(" and", format_count(left), "more"), "."
  )
}
