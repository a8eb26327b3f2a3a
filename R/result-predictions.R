# The rows of a result of prediction_stability(), and the draws behind them.

most_kept_draws <- 4e6

set_names <- c("model", "n", "vary")

# For each `model`, `n` and `vary`: where its rows are `at`. If they all come
# from one of new_set(), also its details as `set`, their places `within` it,
# and whether they are `all` of it.
split_sets <- function(x) {
  sources <- row_sources(x)
  known <- which(!is.na(x$vary))
  ids <- group_ids(plain_frame(x)[known, set_names])
  lapply(unname(split(known, ids)), function(at) {
    call <- unique(sources$call[at])
    number <- unique(sources$setting[at])
    if (length(call) > 1 || length(number) > 1 || is.na(call)) {
      return(list(at = at))
    }
    details <- attr(x, "sgdstability")$calls[[call]]
    within <- sources$row[at] - sum(details$sizes[seq_len(number - 1)])
    list(
      at = at, set = details$sets[number][[1]], within = within,
      all = length(at) == details$sizes[[number]] && !anyDuplicated(within),
      call = call, row = x$row[at]
    )
  })
}

# What stability_draws() gives for a result of prediction_stability().
prediction_draws <- function(x, call) {
  x <- upgrade_frame(x)
  check_columns(x, c(set_names, "row"), call)
  parts <- lapply(split_sets(x), function(part) {
    draws <- kept_draws(part, call)
    c(plain_frame(x)[part$at[[1]], set_names], list(
      replicate = rep(part$set$replicates, each = nrow(draws)),
      row = rep(part$row, ncol(draws)), prediction = c(draws)
    ))
  })
  bind_parts(parts, c(set_names, "replicate", "row", "prediction"))
}

kept_draws <- function(part, call) {
  if (is.null(part$set$draws)) {
    stop_sgd(
      "result",
      c(
        "This result does not have each model's predictions.",
        i = "Since release 0.4.0, a call keeps up to
             {format_count(most_kept_draws)} of them. Call
             {.fn prediction_stability} again, on fewer rows if need be."
      ),
      call = call
    )
  }
  part$set$draws[part$within, , drop = FALSE]
}
