#' Which rows matter most
#'
#' Trains on all rows, and compares the result with a twin that skips one row's
#' gradient whenever that row is drawn. All twins share the base run's sequence
#' of rows, so the comparison shows the row and not the noise of SGD.
#'
#' The default sampling is `"reshuffle"`, under which every row is drawn equally
#' often and the ranks repeat best. The default length is 10 epochs.
#'
#' A large constant step makes SGD forget all but its last few rows, so that a
#' row's influence would hang on when it was last drawn. On data the default
#' step is therefore that of [sgd_stability()] or, if it is smaller, one with a
#' memory of half an epoch: `2 / (n * (c + weight_decay))`. Here `c` is the mean
#' squared entry of the data times the loss's smoothness in the margin (1 for
#' the squared loss, 1/4 for the logistic), and `n` counts an epoch's steps.
#' Momentum multiplies it by `1 - momentum`.
#'
#' Each row needs a run of its own, so the work grows as the square of the
#' number of rows. Past 20,000 rows, name those of interest in `rows`.
#'
#' @inheritParams sgd_stability
#' @param rows The rows to try: numbers or row names of your data, or a logical
#'   vector over it, in which `NA` and rows dropped as missing count as `FALSE`.
#'   `NULL` means all that were not dropped. With `group`, whole groups are
#'   skipped: name one by its label, or by any of its rows.
#' @param n The number of rows of a construction or Gaussian problem. Your own
#'   data is used whole.
#' @param step_size One number, schedule or `function(t)`; see below for the
#'   default.
#' @param replicates The number of random sequences of rows.
#' @return A data frame of class `sgd_row_influence`, with a row for each row
#'   tried.
#'
#' * `row`, `row_name`: its number and name in your data; for a group, the
#'   number of its first row, and its label.
#' * `divergence`, `std_error`: the mean distance between the final weights with
#'   and without it.
#' * `loss_change`, `loss_change_std_error`: how much the loss at that row
#'   rises when it is skipped.
#' * `rank`: 1 for the largest `divergence`.
#' * `blew_up`: whether its run overflowed, or the run on all rows blew up.
#' @export
#' @examples
#' row_influence(mpg ~ wt + hp, mtcars, seed = 1)
row_influence <- function(problem, data = NULL, ..., loss = NULL, rows = NULL,
                          n = NULL, steps = NULL, epochs = NULL,
                          step_size = NULL, sampling = "reshuffle",
                          weight_decay = 0, radius = Inf,
                          control = sgd_control(), replicates = 20, seed = NULL,
                          threads = NULL, weights = NULL, group = NULL) {
  check_dots_empty()
  call <- current_env()
  problem <- as_problem(problem, data, loss, enquo(weights), enquo(group))
  run <- new_run(replicates, threads, seed)
  problem <- fix_dataset(problem, n, run)
  setting <- requested_settings(
    problem,
    n = NULL, sampling = sampling %||% "reshuffle", one = TRUE
  )
  if (is.null(step_size) && is.null(problem$defaults$step_size)) {
    setting$schedule$scale <- remembering_step(problem, setting)
  }
  positions <- resolve_rows(problem$source, rows, call)
  blow_up <- doubt_base_run(problem, setting, run)
  signal_doubt("diverged", blow_up)

  setting$record <- setting$steps
  moments <- map_settings(list(setting), run, function(setting, run) {
    plan <- new_plan(
      problem, setting, run$seed, "twins",
      positions = positions, pairing = "skip"
    )
    simulate_moments(plan, run, derive_influence)
  })[[1]]
  new_row_influence(problem$source, positions, moments, !is.null(blow_up))
}

remembering_step <- function(problem, setting) {
  curvature <- typical_curvature(problem) + setting$weight_decay
  memory <- setting$epoch_steps / 2 / (1 - setting$momentum)
  min(setting$schedule$scale, 1 / (memory * curvature))
}

# The `rows` argument as positions in the table.
resolve_rows <- function(source, rows, call) {
  if (is.null(rows)) {
    check_limit(
      length(source$rows), "influence", "The number of rows", call,
      hint = "The work grows as its square: name some of them in `rows`."
    )
    return(seq_along(source$rows))
  }
  if (is.logical(rows)) {
    return(flagged_positions(source, rows, call))
  }
  if (is.character(rows) && length(rows) > 0) {
    positions <- match(rows, source$row_names)
  } else {
    rows <- check_count(rows, several = TRUE, call = call)
    positions <- example_positions(source, rows)
  }
  if (anyNA(positions)) {
    stop_argument(
      "rows", "complete rows of the data", rows[is.na(positions)][[1]], call
    )
  }
  unique(positions)
}

flagged_positions <- function(source, flags, call) {
  size <- source$row_count %||% length(source$rows)
  if (length(flags) != size) {
    rule <- sprintf("of length %d if it is logical", size)
    stop_argument("rows", rule, flags, call)
  }
  positions <- sort(unique(example_positions(source, which(flags))))
  if (length(positions) == 0) {
    stop_sgd("argument", "{.arg rows} selects no complete row.", call = call)
  }
  unname(positions)
}

derive_influence <- function(values) {
  stack_rows(
    divergence = twin_slot(values, "divergence"),
    loss_change = twin_slot(values, "loss_change"),
    is_hit = is.finite(twin_slot(values, "first_hit"))
  )
}

new_row_influence <- function(source, positions, moments, base_blew_up) {
  of <- function(values, name) unname(values[rownames(values) == name, ])
  is_unseen <- of(moments$mean, "is_hit") == 0
  if (any(is_unseen)) {
    warn_sgd("few_twins", c(
      "{sum(is_unseen)} row{?s} {?was/were} never drawn, so {?its/their}
       influence of 0 says nothing.",
      i = "Raise {.arg epochs} or {.arg replicates}."
    ))
  }
  error <- function(name) {
    replace(of(standard_errors(moments), name), is_unseen, NA)
  }
  divergence <- of(moments$mean, "divergence")
  rows <- source$rows[positions]
  structure(
    data.frame(
      row = rows,
      row_name = as.character(source$row_names[positions] %||% rows),
      divergence = divergence,
      std_error = error("divergence"),
      loss_change = of(moments$mean, "loss_change"),
      loss_change_std_error = error("loss_change"),
      rank = rank(-divergence, ties.method = "min", na.last = "keep"),
      blew_up = base_blew_up | !is.finite(divergence)
    ),
    class = c("sgd_row_influence", "data.frame")
  )
}
