#' The paths of one coupled pair
#'
#' Runs SGD once on each of two [twin_datasets()], with the same sequence of
#' rows, and keeps the weights after every update. It uses the same engine as
#' [sgd_stability()], with a single setting. With `replicate` and `twin` it
#' replays a row of [stability_draws()].
#'
#' @inheritParams sgd_stability
#' @param step_size One number, schedule, formula or `function(t)`. On data the
#'   default is `1 / (beta + weight_decay)`: see [losses].
#' @param weight_decay One number, or a `function(n)`.
#' @param control The optimizer, batches, start, averaging, clipping and noise:
#'   one setting from [sgd_control()].
#' @param indices The rows to visit, in order, as row numbers of `datasets$x`.
#'   They take the place of random ones, and set the number of steps, with which
#'   any `steps` or `epochs` must agree. With minibatches they are cut into
#'   batches as `sampling` would cut them.
#' @param replicate,twin The row of [stability_draws()] to replay, given its
#'   setting and `seed`. More `steps` continue it. `twin` is 1 by default.
#' @return A list of class `sgd_coupled`, which has a
#'   [plot][plot.sgd_coupled()]. `as.data.frame()` gives a row for each `step`,
#'   with `hit`, `divergence` and the weights of both runs.
#'
#' * `w`, `w_twin`: matrices with a row for each of steps 0 to `steps`, and a
#'   named column for each weight. With `sgd_control(average = TRUE)` they hold
#'   the averaged iterates.
#' * `indices`: the rows that were visited.
#' * `datasets`: as from [twin_datasets()]. In a replay they differ at the
#'   draw's `position`, to which a fixed pair's row is moved by a swap.
#' * `center`, `scale`: what was subtracted from each column of your data, and
#'   what it was then divided by.
#' * `hits`: the steps that drew the replaced row.
#' * `members`: with `group`, `indices` numbers the groups, and this has a
#'   number `u` for each visit, which takes row `floor(u * size) + 1` of its
#'   group. A full batch takes them all. A held-out group that replaces another
#'   takes its `u` from `members_twin`.
#' * `baseline`, `baseline_twin`: with `sgd_control(start = "baseline")`, what
#'   each run adds to its outputs. `w` and `w_twin` leave it out.
#' @export
#' @examples
#' pair <- coupled_sgd("convex", n = 4, indices = c(2, 3, 1, 4, 1))
#' pair$w - pair$w_twin
#'
#' # The runs behind the largest of 620 draws
#' draws <- stability_draws(am ~ wt + hp, mtcars, replicates = 20, seed = 1)
#' top <- draws[which.max(draws$divergence), ]
#' coupled_sgd(
#'   am ~ wt + hp, mtcars,
#'   replicate = top$replicate, twin = top$twin, seed = 1
#' )
coupled_sgd <- function(problem, data = NULL, ..., loss = NULL, n = NULL,
                        steps = NULL, epochs = NULL, step_size = NULL,
                        sampling = NULL, weight_decay = NULL, radius = NULL,
                        control = NULL, indices = NULL, replicate = NULL,
                        twin = NULL, seed = NULL, weights = NULL, group = NULL,
                        counts = NULL) {
  check_training_dots()
  call <- current_env()
  draw <- check_draw(replicate, twin, seed, indices, call)
  problem <- as_problem(problem, data, loss, enquo_roles())
  setting <- resolve_one_setting(
    problem,
    n = n, steps = steps, epochs = epochs, step_size = step_size,
    sampling = sampling, weight_decay = weight_decay, radius = radius,
    control = control
  )
  if (!is.null(indices)) {
    is_timed <- !is.null(steps) || !is.null(epochs)
    setting <- follow_indices(setting, indices, is_timed, call)
  }
  d <- problem$geometry$d
  width <- max(count_weights(problem$loss, d), setting$batch_rows)
  check_limit(
    (setting$steps + 1) * width, "path", "The size of the path", call,
    hint = "sgd_stability() keeps only the recorded steps."
  )
  run <- new_run(1, NULL, seed)
  problem <- realise_problem(problem, setting$n, run)

  position <- if (is.null(replicate)) {
    pair_position(problem)
  } else {
    draw_position(problem, setting, run, draw)
  }
  setting$record <- as.double(0:setting$steps)
  plan <- new_plan(
    problem, setting, run$seed, "weights",
    positions = position,
    first_spare = if (has_random_datasets(problem)) draw$twin - 1 else 0
  )
  paths <- run_once(plan, run, draw$replicate)
  runs <- new_blow_up(setting$record, 1, colSums(!is.finite(paths)) > 0)
  signal_diagnostics(diagnose(list(blow_up = runs), problem, setting))
  per_feature <- function(values) {
    stats::setNames(rep_len(values, d), feature_names(problem))
  }
  visits <- draw_indices(plan, call, draw$replicate)
  pair <- list(
    w = extract_path(paths, problem, "w"),
    w_twin = extract_path(paths, problem, "w_twin"),
    indices = as.vector(visits),
    datasets = if (is.null(replicate)) {
      build_twin_datasets(problem, setting$n, run$seed)
    } else {
      replayed_datasets(problem, plan, draw)
    },
    center = per_feature(problem$source$center %||% 0),
    scale = per_feature(problem$source$scale %||% 1),
    hits = visiting_steps(which(visits == position), setting)
  )
  pair$members <- attr(visits, "members")
  pair$members_twin <- attr(visits, "spare_members")
  if (!is.null(setting$baseline)) {
    pair$baseline <- read_slots(paths, "baseline")[, 1, 1]
    pair$baseline_twin <- read_slots(paths, "baseline_twin")[, 1, 1]
  }
  structure(
    pair,
    class = c("sgd_coupled", "list"),
    setting = setting_columns(problem, setting)
  )
}

# Which pair of runs is meant. With no `replicate`, the streams are the first's.
check_draw <- function(replicate, twin, seed, indices, call) {
  fault <- if (is.null(replicate)) {
    if (!is.null(twin)) "{.arg twin} needs a {.arg replicate}."
  } else if (is.null(seed)) {
    "{.arg replicate} needs the {.arg seed} of the draws that it is from."
  } else if (!is.null(indices)) {
    "Give {.arg indices} or {.arg replicate}, which has its own, not both."
  }
  if (!is.null(fault)) {
    stop_sgd("argument", fault, call = call)
  }
  replicate <- replicate %||% 1
  twin <- twin %||% 1
  list(
    replicate = check_count(replicate, limit = "replicates", call = call),
    twin = check_count(twin, limit = "twins", call = call)
  )
}

# Twins are placed before training, so no step is needed.
draw_position <- function(problem, setting, run, draw) {
  setting$record <- 0
  plan <- draws_plan(problem, setting, run$seed, draw$twin)
  placed <- run_once(plan, unwatched(run), draw$replicate)
  read_slots(placed, "position")[[draw$twin]]
}

# The twin datasets as the engine lays them out for a draw.
replayed_datasets <- function(problem, plan, draw) {
  n <- plan$n
  position <- plan$positions
  drawn <- draw_dataset(plan$source, plan$seed, draw$replicate)
  order <- drawn$order %||% seq_along(drawn$y)
  if (plan$lanes == "swap") {
    swapped <- c(position, pair_position(problem))
    order[swapped] <- order[rev(swapped)]
  }
  if (is.null(problem$source$x)) {
    table <- if (is.null(drawn$y)) plan$source else drawn
    problem$source <- table[c("x", "y")]
  }
  spare <- n + 1 + plan$first_spare %% (length(order) - n)
  paired <- pair_problem(problem, order[seq_len(n)], position, order[[spare]])
  build_twin_datasets(paired, n, plan$seed)
}

follow_indices <- function(setting, indices, is_timed, call) {
  check_limit(length(indices), "path", "The length of `indices`", call)
  indices <- check_count(indices, max = setting$n, several = TRUE, call = call)
  batch <- setting$batch_rows
  cycle <- if (setting$sampling == "uniform") batch else setting$n
  count <- length(indices)
  steps <- count %/% cycle * ceiling(cycle / batch) + count %% cycle / batch
  if (steps != round(steps) || (is_timed && steps != setting$steps)) {
    stop_sgd(
      "argument",
      "{.arg indices} must fill
       {if (is_timed) setting$steps else 'a whole number of'} steps, not {steps}
       ({count} rows in batches of {batch}).",
      call = call
    )
  }
  setting$indices <- as.integer(indices)
  set_steps(setting, steps, call)
}

# The steps in which these visits fall. Without replacement, an epoch's last
# batch may be short.
visiting_steps <- function(visits, setting) {
  batch <- setting$batch_rows
  cycle <- if (setting$sampling == "uniform") batch else setting$n
  before <- visits - 1
  steps <- before %/% cycle * ceiling(cycle / batch) + before %% cycle %/% batch
  unique(as.integer(steps + 1))
}

extract_path <- function(paths, problem, slot) {
  path <- matrix(read_slots(paths, slot), ncol = ncol(paths))
  if (!is.null(problem$given)) {
    path <- problem$given$basis %*% path
  }
  rownames(path) <- weight_names(problem)
  t(path)
}
