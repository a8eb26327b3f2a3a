# The rows that some learners share, and the resamples that they all meet.

# The `table` whose examples are drawn, the user's `data` if it is known, and
# for each learner the `places` of that table's rows in its own.
share_rows <- function(learners, data, call) {
  tables <- Filter(length, lapply(learners, `[[`, "table"))
  frames <- Filter(length, c(lapply(learners, `[[`, "data"), list(data = data)))
  has_function <- length(tables) < length(learners)
  if (has_function && length(frames) == 0) {
    stop_sgd(
      "argument", "A model that is a function needs {.arg data} to resample.",
      call = call
    )
  }
  if (!is.null(data) && (length(dim(data)) != 2 || nrow(data) < 2)) {
    stop_argument("data", "a data frame of two rows or more", data, call)
  }
  data <- data %||% unname(frames)[1][[1]]
  is_grouped <- vapply(tables, function(table) !is.null(table$group_ends), NA)
  rows <- seq_len(NROW(data))
  table <- c(tables[is_grouped], tables, list(
    list(y = rows, rows = rows, row_count = length(rows))
  ))[[1]]
  places <- lapply(tables, match_examples, table)
  differing <- c(
    names(Filter(is.null, places)),
    names(Filter(function(frame) !same_rows(frame, data, table), frames))
  )
  if (length(differing)) {
    stop_sgd(
      "argument",
      c(
        "The models must have the same rows, and {.val {unique(differing)}}
         {?has/have} others.",
        i = "Fit each to the same complete rows, counts and groups."
      ),
      call = call
    )
  }
  if (has_function && has_counts(table)) {
    stop_sgd(
      "argument",
      c(
        "A model that is a function cannot meet resamples of counted examples.",
        i = "Write the table out, with a row for each example."
      ),
      call = call
    )
  }
  list(table = table, data = data, places = places)
}

# Where each row of the table `shared` is in `own`, or NULL if they differ.
match_examples <- function(own, shared) {
  key <- function(table) {
    ids <- 2 * table$rows + (table$outcomes %||% "") %in% "success"
    complex(0, ids, occurrence(ids))
  }
  places <- match(key(shared), key(own))
  is_same <- length(own$y) == length(shared$y) && !anyNA(places) &&
    own$row_count == shared$row_count
  is_grouped_alike <- is.null(own$group_ends) ||
    identical(row_examples(own)[places], row_examples(shared))
  if (is_same && is_grouped_alike) places
}

same_rows <- function(frame, data, table) {
  names <- intersect(names(frame), names(data))
  is_alike <- function(name) {
    is_comparable <- is.numeric(frame[[name]]) == is.numeric(data[[name]])
    !is_comparable || same_values(frame[[name]], data[[name]])
  }
  nrow(frame) == table$row_count && all(vapply(names, is_alike, NA))
}

# The rows to predict: `newdata`, and their `numbers` in it or else in the
# `data`. `trained` are the numbers of the rows that were trained on.
resolve_rows_shown <- function(shared, newdata, seed) {
  trained <- sort(unique(shared$table$rows))
  count <- NROW(newdata)
  if (rlang::is_bare_list(newdata) && length(newdata) > 0) {
    count <- NROW(newdata[["x"]] %||% newdata[[1]])
  }
  # A vector is one row of a matrix.
  if (is.atomic(newdata) && is.null(dim(newdata))) {
    count <- 1
  }
  list(
    newdata = newdata, data = shared$data, trained = trained, seed = seed,
    numbers = if (is.null(newdata)) trained else seq_len(count)
  )
}

# `n` examples of a table, drawn by R's generator with replacement: their
# `rows`, and any `group_ends`. Each copy of a group is a group of its own.
draw_resample <- function(table, n) {
  examples <- sample.int(example_count(table), n, replace = TRUE)
  sizes <- if (!is.null(table$group_ends)) example_sizes(table)[examples]
  list(
    rows = example_rows(table, examples),
    group_ends = if (length(sizes)) cumsum(sizes)
  )
}

# A resample of the shared table, as one learner has it.
own_resample <- function(sample, shared, learner, name) {
  if (is.null(sample)) {
    return(NULL)
  }
  list(
    numbers = shared$table$rows[sample$rows],
    rows = shared$places[[name]][sample$rows],
    group_ends = if (!is.null(learner$table$group_ends)) sample$group_ends
  )
}

# The sizes of the resamples. With few rows, a larger resample holds so many
# copies that it varies far less than new data would.
resolve_resample_sizes <- function(n, shared, learners, call) {
  own <- as.double(example_count(shared$table))
  if (is.null(n)) {
    return(own)
  }
  n <- unique(
    check_count(n, min = 3, limit = "rows", several = TRUE, call = call)
  )
  weights <- max(0, vapply(learners, `[[`, 1, "weights"), na.rm = TRUE)
  if (max(n) > own && length(shared$table$y) < 5 * weights) {
    stop_argument(
      "n", paste("at most the data's", format_count(own)), max(n), call,
      hint = "With under five rows a weight, a larger resample would seem far
        more stable than that much new data."
    )
  }
  for (table in Filter(length, lapply(learners, `[[`, "table"))) {
    rows <- max(n) * length(table$y) / own
    check_table_size(rows, nrow(table$x), call, sparse = is_sparse(table$x))
  }
  n
}

# 200, or fewer where that would take minutes. `sizes` has one for each set.
usual_replicates <- function(learners, sizes, shared) {
  work <- sum(vapply(learners, `[[`, 1, "work"), na.rm = TRUE)
  work <- work * sum(sizes) / example_count(shared$table)
  clamp(10 * floor(12 * search_work / work), 30, 200)
}
