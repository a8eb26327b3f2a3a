# Brings the results that releases 0.1.0 to 0.3.0 saved up to date.

# Those releases had no parent class, so what they saved reaches its methods
# only under these names. A new kind is not added here.
released_classes <- c(
  "sgd_stability", "sgd_stability_summary", "sgd_bounds", "sgd_rates",
  "sgd_draws", "sgd_hitting_times", "sgd_row_influence",
  "sgd_prediction_stability", "sgd_table", "sgd_audit"
)

# Lines for NAMESPACE.
released_methods <- function(generic, method, classes = released_classes) {
  sprintf("S3method(%s,%s,%s)", generic, classes, method)
}

# `x` in today's format, if it is a result. Other data frames pass.
upgrade_frame <- function(x) {
  old <- attr(x, "sgdstability")
  if (is.list(old) && isTRUE(old$version > result_version)) {
    stop_sgd(
      "result",
      "This result is in format {old$version}, from a later release of
       sgdstability; this one reads formats up to {result_version}.",
      call = NULL
    )
  }
  if (is_current(x) || inherits(x, "sgd_result")) {
    return(x)
  }
  # Only sgd_stability() used the attribute, which outlasts the class.
  name <- c(kind_of(x)$name, if (is.list(old)) "sgd_stability")[1]
  if (is.null(name)) x else upgrade_released(x, name)
}

is_current <- function(x) {
  stored <- attr(x, "sgdstability")
  is.list(stored) && isTRUE(stored$version == result_version)
}

upgrade_released <- function(x, name) {
  kind <- result_kinds()[[name]]
  parents <- c(setdiff(intersect(class(x), "sgd_table_summary"), name), name)
  class <- c(parents, "sgd_result", "data.frame")
  if (name == "sgd_prediction_stability") {
    x <- add_model_columns(x)
  }
  if (!all(setdiff(kind$columns, names(added_columns())) %in% names(x))) {
    return(structure(plain_frame(x), class = class))
  }
  rows <- fill_columns(plain_frame(x), kind$columns)
  rows <- rows[union(own_columns(rows, kind), names(rows))]
  made <- if (is.list(attr(x, "sgdstability"))) {
    old_stability_calls(rows, attr(x, "sgdstability"))
  } else {
    old_lone_call(x, name)
  }
  result <- as_result(name, rows, made$calls, made$origin, was_whole(x, rows))
  own <- intersect(names(rows), c(own_columns(result), attr(x, "added")))
  attr(result, "sgdstability")$columns <- column_modes(rows[own])
  documented <- attributes(x)[intersect(kind$attributes, names(attributes(x)))]
  rlang::exec(structure, result, class = class, !!!documented)
}

# Release 0.3.0 retrained one fit, and did not record its size.
add_model_columns <- function(x) {
  added <- lapply(list(model = "fit", n = NA_real_), rep, nrow(x))
  columns <- c(unclass(x), added)
  columns <- columns[!duplicated(names(columns))]
  attributes(columns) <- replace(attributes(x), "names", list(names(columns)))
  columns
}

# The columns that some kind has gained since release 0.1.0, as fill_additions()
# takes them.
added_columns <- function() {
  c(added_settings(), list(
    measured_bound = NA_real_, measured_bound_std_error = NA_real_,
    exact_reason = NA_character_, value_std_error = NA_real_,
    loss = NA_real_, confirmed = TRUE, upper_bound = NA_real_,
    rests_on = NA_character_,
    published = function(x) statement_fact(x$statement, "published"),
    severity = function(x) case_severity(x$statement, x$verdict)
  ))
}

fill_columns <- function(rows, columns) {
  added <- added_columns()
  fill_additions(rows, added[intersect(columns, names(added))])
}

upgrade_case <- function(case) {
  case$columns <- fill_additions(case$columns, added_settings())
  fill_additions(case, list(
    version = 1, problem_features = character(), momentum_expansion = NA,
    gap_norm = NA, gap_eigenvalue = NA, exact_reason = NA_character_,
    box_d = NA, d = NA_real_, solver = "none", split_table = NA,
    known_excess = NA, predicted_divergence = NA, predicted_gap = NA,
    one_margin = NA, known_secants = NA, held_out = NA, heavy_tail = FALSE,
    closed_baseline = NA, global_lipschitz = NA
  ))
}

# Whether the saved `x`, which has these `rows`, was as its call had made it.
was_whole <- function(x, rows) {
  marked <- attr(x, "made_rows")
  old <- attr(x, "sgdstability")
  if (!is.null(marked)) {
    return(identical(unclass(x)[names(marked)], marked))
  }
  if (!is.list(old)) {
    # Nothing was marked, but `[` leaves its trace in the row names.
    return(identical(attr(x, "row.names"), seq_len(nrow(x))))
  }
  # A call makes each case, then measure, then step.
  measures <- unique(rows$measure)
  is_summary <- inherits(x, "sgd_stability_summary")
  made <- lapply(lapply(old$cases, upgrade_case), function(case) {
    steps <- as.double(if (is_summary) max(case$record) else case$record)
    paste(
      setting_keys(case$columns), rep(measures, each = length(steps)), steps
    )
  })
  held <- paste(setting_keys(rows), rows$measure, as.double(rows$step))
  setequal(measures, names(old$upper_bounds)) &&
    identical(held, unlist(made, use.names = FALSE))
}

# The `calls` and `origin` of any kind but sgd_stability and its summary. These
# kept only their first call's details, in attributes of their own.
old_lone_call <- function(x, name) {
  details <- c(attr(x, "about"), list(sizes = nrow(x), seed = attr(x, "seed")))
  if (!was_whole(x, x)) {
    details$errors <- NULL
  } else if (name == "sgd_draws") {
    details$upper_bounds <- attr(x, "upper_bounds")
  }
  if (name == "sgd_prediction_stability") {
    sets <- unname(details$errors) %||% list(NULL)
    details$sets <- lapply(sets, function(errors) {
      list(errors = errors, threshold = details$threshold)
    })
    details$sizes <- rep(nrow(x) / length(sets), length(sets))
    details$is_partial <- TRUE
  }
  if (name == "sgd_table") {
    # Only the problems' labels recorded it.
    found <- regexpr("(?<=\\(a = )[^,)]+", x$problem, perl = TRUE)
    details$a <- utils::head(as.double(regmatches(x$problem, found)), 1)
  }
  list(calls = list(details), origin = seq_len(nrow(x)))
}
