# The roles that a column can have besides predictor and response: `weights`
# and `group`.

# Evaluates `roles`, two quosures, in `data`. A replacement has its own weight
# if it has the columns that give one, and otherwise that of its `row`.
find_roles <- function(roles, data, row, replacement, call) {
  columns <- used_columns(roles$weights, data, call)
  size <- nrow(data)
  weights <- evaluate_role(roles$weights, columns, "weights", call)
  group <- evaluate_role(roles$group, data, "group", call)
  found <- check_roles(weights, group, size, row, call)
  if (length(columns) && all(names(columns) %in% names(replacement))) {
    columns <- append_rows(columns, replacement, "replacement", call)
    longer <- evaluate_role(roles$weights, columns, "weights", call)
    # `d$w` does not read the columns, and so has not grown.
    if (length(longer) > size) {
      found$weights <- check_weights(longer, size + 1, call)
    }
  }
  found
}

# The columns of `data` that the roles take out of the formula's dot.
role_columns <- function(roles, data) {
  intersect(unlist(lapply(roles, all.vars)), names(data))
}

evaluate_role <- function(role, data, arg, call) {
  data <- as.list(data)[intersect(all.vars(role), names(data))]
  withCallingHandlers(rlang::eval_tidy(role, data), error = function(cause) {
    stop_sgd(
      "data", "{.arg {arg}} could not be evaluated on the data.",
      parent = cause, call = call
    )
  })
}

# The replacement of `row`, if there is one, gets that row's weight.
check_roles <- function(weights, group, size, row, call) {
  weights <- if (!is.null(weights)) check_weights(weights, size, call)
  list(
    weights = c(weights, weights[row]),
    group = if (!is.null(group)) check_group(group, size, call)
  )
}

check_weights <- function(weights, size, call) {
  check_one_a_row(weights, size, "weights", call)
  weights <- tidy_column(weights, "weights", call)
  if (is.factor(weights) || is.character(weights)) {
    stop_argument("weights", "numbers", weights, call)
  }
  weights <- as.double(weights)
  bad <- which(weights < 0 | is.infinite(weights))
  if (length(bad)) {
    stop_sgd(
      "data",
      "{.arg weights} must be finite and at least 0, not {weights[[bad[[1]]]]}
       in row {bad[[1]]}.",
      call = call
    )
  }
  weights
}

check_group <- function(group, size, call) {
  check_one_a_row(group, size, "group", call)
  # As doubles, two long identifiers could round to one.
  group <- decode_integer64(group, as.character, "group", call)
  tidy_column(drop(group), "group", call)
}

check_one_a_row <- function(values, size, arg, call) {
  if (!is.atomic(values) || length(values) != size || NCOL(values) != 1) {
    stop_argument(
      arg, sprintf("a vector of %d values, one for each row", size), values,
      call,
      hint = if (rlang::is_string(values)) "Name a column without quotes."
    )
  }
}

# Whether each row has a group and a weight above 0, where it needs them.
counted_rows <- function(roles, size) {
  has_weight <- (roles$weights[seq_len(size)] %||% 1) > 0
  has_weight %in% TRUE & !is.na(roles$group %||% 1)
}

# The names of the `options` and the `roles` that are not NULL, where there is
# no data to look in.
given_arguments <- function(options, roles) {
  is_given <- function(role) {
    tryCatch(!is.null(rlang::eval_tidy(role)), error = function(cause) TRUE)
  }
  c(names(Filter(Negate(is.null), options)), names(Filter(is_given, roles)))
}
