# What printing and plotting both need to know about the rows of a result. It
# comes from the columns, so it holds after filtering or rbind().

# A plain data frame, with `setting` numbering the settings in order, and `call`
# the calls that made them. Columns that the user added are kept, under names
# that cannot clash with ours.
result_rows <- function(x, call, also = NULL) {
  x <- upgrade_frame(x)
  known <- c(setting_names, result_names, also)
  if (is.null(kind_of(x))) {
    # A CSV file that an earlier release wrote lacks the later columns.
    x <- fill_columns(x, setdiff(known, c("loss", "upper_bound")))
  }
  check_columns(x, known, call)
  is_vector <- vapply(x, function(v) is.atomic(v) && is.null(dim(v)), NA)
  added <- setdiff(names(x)[is_vector], known)
  rows <- result_frame(x[!is.na(x$step), ], known, call)[c(known, added)]
  rows[known] <- lapply(rows[known], as.vector)
  # bind_rows() leaves NA for the settings that an older result did not have.
  for (name in names(added_settings())) {
    rows[[name]][is.na(rows[[name]])] <- added_settings()[[name]]
  }
  names(rows) <- c(known, added_name(added))
  rows$call <- row_sources(x)$call[!is.na(x$step)]
  number_settings(rows)
}

added_name <- function(names) sprintf("added:%s", names)

column_title <- function(names) sub("^added:", "", names)

added_names <- function(rows) grep("^added:", names(rows), value = TRUE)

# An added column joins the setting if it names whole runs, as the `.id` of
# bind_rows() does. One that would cut a run in pieces does not.
number_settings <- function(rows) {
  number <- function(keys) {
    # rbind() of two runs of one setting repeats its keys.
    rows$run <- occurrence(group_ids(rows[c(keys, "step", "measure")]))
    rows$setting <- group_ids(rows[c(keys, "run")])
    rows
  }
  count <- max(number(setting_names)$setting)
  keys <- setting_names
  for (name in added_names(rows)) {
    if (max(number(c(keys, name))$setting) == count) keys <- c(keys, name)
  }
  number(keys)
}

# The added columns that have one value in each setting.
label_names <- function(rows) {
  is_label <- function(name) is_constant_in(rows, name, "setting")
  Filter(is_label, added_names(rows))
}

is_constant_in <- function(rows, names, groups) {
  count_groups(rows[c(groups, names)]) == count_groups(rows[groups])
}

is_complete_result <- function(x) {
  x <- upgrade_frame(x)
  nrow(x) > 0 && all(c(setting_names, result_names) %in% names(x)) &&
    !anyNA(x$step)
}

# Numbers the distinct rows of a data frame, in order of first appearance.
group_ids <- function(columns) {
  ids <- rep(1, nrow(columns))
  for (column in columns) {
    pairs <- ids + max(0, ids) * match(column, unique(column))
    ids <- as.double(match(pairs, unique(pairs)))
  }
  ids
}

count_groups <- function(columns) max(group_ids(columns))

# For each of `ids`, how many times it has appeared so far.
occurrence <- function(ids) {
  ranked <- order(ids)
  replace(ids, ranked, sequence(rle(ids[ranked])$lengths))
}

last_steps <- function(rows) {
  ids <- group_ids(rows[c("setting", "measure")])
  rows[rows$step == stats::ave(rows$step, ids, FUN = max), ]
}

# The columns that tell the settings apart. Every setting that varies is one,
# unless it only follows others: as the loss follows the problem, a decay
# follows the user's own label, or within one call the default step follows the
# decay.
distinguishing_names <- function(rows) {
  rows <- rows[!duplicated(rows$setting), ]
  follows <- function(name, others) is_constant_in(rows, name, others)
  add_needed <- function(kept, names) {
    for (name in names) {
      if (!follows(name, kept)) kept <- c(kept, name)
    }
    kept
  }
  is_one_call <- length(unique(rows[["call"]])) <= 1
  followers <- c("loss", if (is_one_call) c("schedule", "step_size"), "run")
  leaders <- setdiff(setting_names, followers)
  first <- add_needed(character(), label_names(rows))
  kept <- add_needed(first, c(leaders, followers))
  # Two settings that were changed together are both named.
  is_partner <- vapply(leaders, function(name) {
    !follows(name, first) && follows(name, kept)
  }, NA)
  unique(c(first, intersect(leaders, c(kept, leaders[is_partner])), kept))
}

# How many times the estimate its upper bound is; NA where that means nothing.
bound_ratio <- function(rows) {
  ratio <- rows$upper_bound / rows$estimate
  replace(ratio, !is.finite(ratio) | ratio <= 0, NA)
}
