# The methods that every kind of result shares, but for print() and plot().

# `[.data.frame` drops attributes whenever columns are named, even all of them,
# as subset() and dplyr's verbs name them.
#' @export
#' @evalNamespace released_methods('"["', '"[.sgd_result"')
`[.sgd_result` <- function(x, ...) {
  part <- plain_frame(x)[...]
  if (!is.data.frame(part)) {
    return(part)
  }
  if (!all(intersect(own_columns(x), names(x)) %in% names(part))) {
    return(structure(part, class = class(x)))
  }
  restore_result(part, x, picked_rows(x, ...))
}

# The numbers of the rows that `x[...]` takes.
picked_rows <- function(x, i, j, drop) {
  numbers <- plain_frame(x)[0]
  numbers$row <- seq_len(nrow(x))
  is_matrix_style <- nargs() == if (missing(drop)) 3 else 4
  if (is_matrix_style && !missing(i)) numbers[i, "row"] else numbers$row
}

#' @exportS3Method dplyr::dplyr_row_slice
dplyr_row_slice.sgd_result <- function(data, # nolint: object_name_linter.
                                       i, ...) {
  restore_result(NextMethod(), data, seq_len(nrow(data))[i])
}

# Gives `part`, which holds the `rows` of `x`, the class and attributes of `x`.
restore_result <- function(part, x, rows) {
  kept <- setdiff(names(attributes(x)), c("names", "row.names"))
  part <- rlang::exec(structure, part, !!!attributes(x)[kept])
  if (!is_current(x)) {
    return(part)
  }
  is_all <- identical(rows, seq_len(nrow(x)))
  track_rows(part, row_origins(x)[rows], is_all && has_made_rows(x))
}

#' @export
#' @evalNamespace released_methods("rbind", "rbind.sgd_result")
rbind.sgd_result <- function(...) {
  arguments <- list(...)
  is_frame <- vapply(arguments, is.data.frame, NA)
  parts <- lapply(arguments[is_frame], upgrade_frame)
  first <- Find(function(part) inherits(part, "sgd_result"), parts)
  arguments[is_frame] <- fill_optional(parts, kind_of(first), current_env())
  rows <- do.call(rbind.data.frame, arguments)
  if (is.null(attr(first, "sgdstability"))) {
    return(structure(rows, class = class(first %||% parts[[1]])))
  }
  join_results(rows, parts, kind_of(first))
}

# The `parts` as plain data frames with the same columns. Only the optional ones
# of their `kind` are filled in.
fill_optional <- function(parts, kind, call) {
  names <- unique(unlist(lapply(parts, names)))
  lapply(parts, function(part) {
    absent <- if (nrow(part) > 0) setdiff(names, names(part))
    lacking <- setdiff(absent, kind$optional)
    if (length(lacking)) {
      stop_sgd(
        "result",
        c(
          "Only some of the frames have the column{?s} {.var {lacking}}.",
          i = "{.fn dplyr::bind_rows} fills such columns with NA."
        ),
        call = call
      )
    }
    replace(plain_frame(part), absent, NA_real_)
  })
}

# The result whose `rows` are those of all the `parts`.
join_results <- function(rows, parts, kind) {
  calls <- lapply(parts, function(part) attr(part, "sgdstability")$calls)
  made <- vapply(calls, \(part) sum(unlist(lapply(part, `[[`, "sizes"))), 1)
  before <- as.integer(cumsum(made) - made)
  origin <- unlist(Map(`+`, lapply(parts, row_origins), before), FALSE, FALSE)
  # rbind() also takes a row as a list, which leaves the others' places unknown.
  if (length(origin) != nrow(rows)) {
    origin <- rep(NA_integer_, nrow(rows))
  }
  is_whole <- !anyNA(origin) && all(vapply(parts, has_made_rows, NA))
  calls <- unlist(calls, recursive = FALSE, use.names = FALSE)
  bound <- as_result(kind$name, rows, calls, origin, is_whole)
  if (!all(vapply(parts, has_made_columns, NA))) {
    attr(bound, "sgdstability")$columns <- NULL
  }
  for (name in kind$attributes) {
    values <- unique(lapply(parts, attr, name))
    attr(bound, name) <- if (length(values) == 1) values[[1]]
  }
  bound
}

#' Tidy a result
#'
#' A method for `tidy()` of the generics and broom packages. Results are tidy
#' already, so it drops the class and uses broom's names.
#'
#' @param x A data frame from [sgd_stability()] or its `summary()`,
#'   [stability_draws()], [prediction_stability()], [row_influence()],
#'   [hitting_times()], [stability_bounds()], [stability_rates()],
#'   [stability_table()] or [stability_audit()].
#' @param ... Must be empty.
#' @param conf.int Whether to keep the interval, if `x` has one.
#' @return A plain data frame with every row and column of `x`. `std_error`,
#'   `conf_low` and `conf_high` become `std.error`, `conf.low` and `conf.high`.
#' @aliases tidy.sgd_stability
#' @exportS3Method generics::tidy
#' @evalNamespace released_methods("generics::tidy", "tidy.sgd_result")
#' @examplesIf rlang::is_installed("generics")
#' result <- sgd_stability("nonconvex", record = 1000, seed = 1)
#' generics::tidy(result)[c("step", "measure", "estimate", "std.error")]
tidy.sgd_result <- function(x, ..., # nolint: object_name_linter.
                            conf.int = TRUE) { # nolint: object_name_linter.
  check_dots_empty()
  rows <- plain_frame(upgrade_frame(x))
  if (!check_flag(conf.int)) {
    rows <- rows[!names(rows) %in% c("conf_low", "conf_high")]
  }
  names(rows) <- sub("^(std|conf)_(error|low|high)$", "\\1.\\2", names(rows))
  row.names(rows) <- NULL
  rows
}
