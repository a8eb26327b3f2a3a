# Which rows of the data enter the table, in which order, and at what weight.

# An *input* is some rows as the user gave them: their `columns`, in a named
# list, the checked `roles`, and their `size` and `row_names`. `are_weights`
# says that the user wrote I() around the weights, to say that they count
# nothing.
new_input <- function(columns, roles, size, row_names, call) {
  list(
    columns = columns, roles = check_roles(roles, size, call), size = size,
    row_names = row_names, are_weights = inherits(roles$weights, "AsIs")
  )
}

# Returns the usable `rows` of an input with this `frame`, sorted by group, with
# their `weights` and `group`; each of those is NULL if it changes nothing.
# Under counts, all of these are of the `examples`, and user_rows() leads back
# to the data. If `row` is to be replaced, `weights` ends with the
# replacement's.
choose_rows <- function(frame, input, needed, call, row = NULL,
                        replacement_weight = NULL) {
  roles <- Filter(Negate(is.null), input$roles[c("weights", "group")])
  given <- list(row = row, size = input$size, examples = input$examples)
  rows <- complete_rows(c(frame, roles), given, needed, call)
  if (!is.null(roles$weights)) {
    rows <- weighted_rows(rows, roles$weights, given, needed, call)
  }
  replacement_weight <- replacement_weight %||% roles$weights[row]
  chosen <- arrange_rows(rows, roles, replacement_weight)
  groups <- length(unique(chosen$group))
  if (groups > 0 && groups < needed) {
    stop_sgd(
      "data",
      "{.arg group} must make at least {needed} groups, not {groups}.",
      call = call
    )
  }
  c(chosen, given)
}

# The numbers in the user's data of some of the `rows` that choose_rows() saw.
user_rows <- function(chosen, rows = chosen$rows) {
  if (is.null(chosen$examples)) rows else chosen$examples$origin[rows]
}

user_row_count <- function(chosen) {
  chosen$examples$size %||% chosen$size
}

count_user_rows <- function(chosen, rows) {
  length(unique(user_rows(chosen, rows)))
}

# `extra` is the replacement's weight, which takes no part in scaling.
arrange_rows <- function(rows, roles, extra) {
  group <- roles$group[rows]
  if (anyDuplicated(group)) {
    rows <- rows[order(match(group, group))]
  }
  weights <- if (!is.null(roles$weights)) c(roles$weights[rows], extra)
  if (length(unique(weights)) > 1) {
    weights <- weights / max(weights) # or their sum could overflow
    weights <- weights / mean(weights[seq_along(rows)])
  }
  list(
    rows = rows,
    weights = if (length(unique(weights)) > 1) weights,
    group = if (anyDuplicated(group)) roles$group[rows]
  )
}

# Where each run of equal labels ends.
find_group_ends <- function(group) {
  if (!is.null(group)) which(!duplicated(group, fromLast = TRUE))
}

complete_rows <- function(columns, given, needed, call) {
  gaps <- find_gaps(columns)
  check_gaps(gaps, given, call)
  rows <- rows_without(given$size, gaps)
  dropped <- count_user_rows(given, unlist(gaps, use.names = FALSE))
  if (length(rows) < needed) {
    stop_sgd(
      "data",
      c(
        "The data must have at least {needed} complete row{?s}, not
         {length(rows)}.",
        i = if (dropped > 0) "Values are missing in {.var {names(gaps)}}."
      ),
      call = call
    )
  }
  if (dropped > 0) {
    inform_sgd(
      "data",
      "Dropped {dropped} of {user_row_count(given)} rows, for missing values in
       {.var {names(gaps)}}."
    )
  }
  rows
}

rows_without <- function(size, gaps) {
  gaps <- unlist(gaps, use.names = FALSE)
  if (length(gaps)) seq_len(size)[-gaps] else seq_len(size)
}

# For each column that has missing values, the rows that have them. The columns
# of a matrix called `x` go by their own names.
find_gaps <- function(columns) {
  gapped <- Filter(anyNA, columns)
  gaps <- Map(function(values, name) {
    cells <- missing_cells(values)
    if (name != "x" || NCOL(values) == 1) {
      return(rlang::set_names(list(unique(cells[, 1])), name))
    }
    rows <- split(cells[, 1], cells[, 2])
    rlang::set_names(rows, column_names(values)[as.integer(names(rows))])
  }, gapped, names(gapped))
  unlist(unname(gaps), recursive = FALSE)
}

# A matrix of the row and the column of each missing value.
missing_cells <- function(values) {
  if (is_sparse(values)) {
    at <- which(is.na(values@x))
    return(cbind(values@i[at] + 1L, findInterval(at - 1, values@p)))
  }
  arrayInd(which(is.na(values)), c(NROW(values), NCOL(values)))
}

check_gaps <- function(gaps, given, call) {
  size <- given$size
  for (j in seq_along(gaps)) {
    missing <- gaps[[j]]
    problem <- if (length(missing) == size) {
      c(
        "Column {.var {names(gaps)[[j]]}} has no values: all {size} are
         missing.",
        i = "Leave it out of the model."
      )
    } else if (any(missing %in% given$row)) {
      "{.arg row} must be a complete row, but row {user_rows(given, given$row)}
       has a missing value in {.var {names(gaps)[[j]]}}."
    }
    if (!is.null(problem)) {
      stop_sgd("data", problem, call = call)
    }
  }
}

weighted_rows <- function(rows, weights, given, needed, call) {
  kept <- rows[weights[rows] > 0]
  if (length(kept) < needed) {
    stop_sgd(
      "data",
      "{.arg weights} must be above 0 in at least {needed} complete row{?s}, not
       {length(kept)}.",
      call = call
    )
  }
  if (!all(given$row %in% kept)) {
    stop_sgd(
      "data",
      "{.arg row} must have a weight above 0, but row
       {user_rows(given, given$row)} has 0.",
      call = call
    )
  }
  if (length(kept) < length(rows)) {
    inform_sgd(
      "data",
      "Dropped {count_user_rows(given, setdiff(rows, kept))} row{?s} of weight
       0."
    )
  }
  kept
}
