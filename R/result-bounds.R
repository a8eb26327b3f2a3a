# stability_bounds() of a result, where a conjecture can be about any measure.
result_bounds <- function(x, conjectures, call) {
  check_bounds_size(sum(x[["measure"]] %in% bounded_measures), call)
  comparisons <- result_comparisons(x, call)
  measures <- unique(as.character(x$measure))
  conjectures <- as_conjectures(conjectures, measures, call)
  if (!any(measures %in% bounded_measures) && length(conjectures) == 0) {
    stop_sgd(
      "result",
      c(
        "{.arg x} has no row that a bound is about.",
        i = "The measures with bounds are {.val {bounded_measures}}."
      ),
      call = call
    )
  }
  new_bounds(comparisons, conjectures = conjectures)
}

# Pairs the rows of a result with the cases that its calls kept.
result_comparisons <- function(x, call) {
  x <- upgrade_frame(x)
  calls <- attr(x, "sgdstability")$calls
  if (!any(lengths(lapply(calls, `[[`, "cases")))) {
    stop_sgd(
      "result",
      c(
        "{.arg x} lacks the constants that {.fn sgd_stability} attaches to its
         result.",
        i = "A CSV file, {.fn merge} or leaving out columns drops them;
             {.fn saveRDS} keeps them."
      ),
      call = call
    )
  }
  check_result_columns(x, call)
  origin <- row_origins(x)
  if (anyNA(origin)) {
    stop_combined_result("has no stored constants", which(is.na(origin)), call)
  }
  if (anyDuplicated(origin)) {
    repeated <- anyDuplicated(origin)
    stop_combined_result("repeats a setting, step and measure", repeated, call)
  }
  rows <- unclass(x)[compared_columns]
  rows$measure <- as.character(rows$measure)
  lapply(rows_by_setting(x), function(setting) {
    list(
      case = setting$details$cases[[setting$number]],
      rows = lapply(rows, `[`, setting$at)
    )
  })
}

check_result_columns <- function(x, call) {
  numbers <- setdiff(compared_columns, "measure")
  lost <- c(
    setdiff(c(setting_names, "measure", "upper_bound"), names(x)),
    setdiff(numbers, names(x)[vapply(x, is.numeric, NA)])
  )
  if (length(lost)) {
    stop_sgd(
      "result",
      "{.arg x} must keep the column{?s} {.field {lost}} of its result.",
      call = call
    )
  }
}

stop_combined_result <- function(fault, rows, call) {
  stop_sgd(
    "result",
    c(
      "Row {rows[[1]]} of {.arg x} {fault}.",
      i = "To combine results, use {.fn rbind}, which keeps their constants."
    ),
    call = call
  )
}

check_only_result <- function(supplied, call) {
  if (length(supplied)) {
    stop_sgd(
      "argument",
      c(
        "{.arg {supplied}} cannot be used when {.arg x} is a result.",
        i = "A result has its own settings. Take some of its rows, or give a
             problem as {.arg x}."
      ),
      call = call
    )
  }
}

# Each of these takes a row for every bound.
check_bounds_size <- function(size, call) {
  check_limit(
    size, "compared", "Settings times recorded steps times measures", call
  )
}
