#' Search for the worst loss
#'
#' How unstable can an optimizer be? Zhang et al. (2021) show that a bound is
#' tight by inventing a loss that attains it, and this does that for any
#' optimizer. It searches the losses of one weight that have the given
#' constants, and their datasets, for the largest mean `divergence` at the last
#' step. It returns the loss as a problem that you can run again.
#'
#' What it finds is a lower bound on the worst case, up to its standard error,
#' to set beside the proved upper bound. It is not the worst case: a search can
#' miss, and losses of several weights can be worse than those of one.
#'
#' @section The losses:
#' A row is one number `z` from -1 to 1, and its loss is
#'
#' ```
#' (1 - abs(z)) * shared(w) + z * lipschitz * w
#' ```
#'
#' The two datasets differ in their first row, and all other rows have `z = 0`.
#' The shared loss is straight but for some *bends*, in which its slope changes
#' at a constant rate. No rate passes `smoothness`, no slope passes `lipschitz`,
#' and if `convex` no slope ever falls. So every row's loss is in the class, at
#' every weight. The *linear losses* have a shared loss of 0, and first rows of
#' -1 and 1.
#'
#' @section The search:
#' A bend parts the twins when it catches one and not the other. So the search
#' chooses *when* the loss bends, and a pair of runs builds the loss around
#' itself as it goes, as in the proof of Attia and Koren (2021). Under random
#' sampling or noise, that loss is then scored on other runs. Candidates race on
#' the same random numbers, and the winner is measured under a new seed, so the
#' search cannot flatter it.
#'
#' A loss is made for one setting, and may be harmless at any other: search
#' again for each `n` and `steps`. A rule must be defined at a gradient of 0.
#'
#' @inheritParams worst_pair
#' @param control The optimizer, batches, start, averaging, clipping and noise:
#'   one value of each, from [sgd_control()].
#' @param lipschitz,smoothness The largest slope and the largest curvature of a
#'   loss, in absolute value.
#' @param convex Whether the losses are convex.
#' @param n The number of rows.
#' @param steps The number of updates, or a `function(n)`.
#' @param step_size One number, schedule, formula or `function(t)`, as in
#'   [sgd_stability()]. `NULL` is `1 / smoothness`.
#' @param weight_decay One number, or a `function(n)`. With `convex`, it gives
#'   the strongly convex class.
#' @param replicates Sets the effort: more makes a longer search. The winner is
#'   measured as in [worst_pair()].
#' @return A problem with that loss and pair. It remembers its setting, which is
#'   then the default in [sgd_stability()], [stability_draws()] and
#'   [coupled_sgd()]. It has the further fields:
#'
#' * `found`: its [sgd_stability()], for `divergence` at the last step. The
#'   `upper_bound` there is the sharpest that is proved for the whole class.
#' * `linear`: the divergence of the linear losses, and its standard error. If
#'   nothing is worse, they are the result.
#' * `pair`: a data frame of the `z` of the `original` first row, and of its
#'   `replacement`.
#' * `slopes`: a data frame of the `slope` of the shared loss at some weights
#'   `w`. It is linear between them, and constant beyond.
#' * `course`: a data frame of the `found`, `linear` and `proved` divergence at
#'   up to 40 steps, for [plot()][plot.sgd_worst_loss].
#' @references Attia, A. and Koren, T. (2021). Algorithmic instabilities of
#'   accelerated gradient descent. *Advances in Neural Information Processing
#'   Systems* 34.
#' @seealso [stability_bounds()] to test a conjecture on `found`, and
#'   `vignette("your-construction")`.
#' @export
#' @examples
#' # For plain SGD the linear losses are the worst, and attain the bound
#' worst_loss(replicates = 20, seed = 1)
#'
#' # With momentum they are far from it
#' heavy_ball <- sgd_control(batch_size = Inf, momentum = 0.9)
#' worst <- worst_loss(heavy_ball, n = 400, steps = 100, seed = 1)
#' worst
#' coupled_sgd(worst)
worst_loss <- function(control = sgd_control(), ..., lipschitz = 1,
                       smoothness = 1, convex = TRUE, n = 100, steps = n,
                       step_size = NULL, sampling = "uniform", weight_decay = 0,
                       radius = Inf, replicates = 200, seed = NULL,
                       threads = NULL) {
  check_training_dots()
  call <- current_env()
  class <- list(
    lipschitz = check_number(lipschitz, min = 1e-30, max = 1e30),
    smoothness = check_number(smoothness, min = 1e-30, max = 1e30),
    convex = check_flag(convex)
  )
  n <- check_count(n, min = 2, limit = "rows")
  linear <- bent_problem(class, new_shape(), n)
  setting <- resolve_one_setting(
    linear,
    steps = steps %||% n, step_size = step_size %||% (1 / class$smoothness),
    sampling = sampling, weight_decay = weight_decay, radius = radius,
    control = control, record = 1
  )
  setting$record <- setting$steps
  check_limit(setting$steps, "searched_steps", "`steps`", call)
  run <- new_run(replicates, threads, seed)
  parts <- split_run(run, 2)

  search <- new_loss_search(class, linear, setting, parts[[1]])
  shape <- with_seed(run$seed, {
    parts[[2]]$seed <- resolve_seed(NULL)
    search_losses(search)
  })
  worst <- measure_loss(search, shape, parts[[2]])
  new_worst(worst, setting, control, "sgd_worst_loss")
}

# The problem of a shape, with the fields that worst_loss() documents.
measure_loss <- function(search, shape, run) {
  setting <- search$setting
  label <- format_label("worst_loss", search$class)
  parts <- split_run(run, 2)
  measure <- function(shape, run) {
    problem <- bent_problem(search$class, shape, setting$n, label)
    parts <- split_run(run, 2)
    problem$found <- measure_pair(problem, setting, "divergence", parts[[1]])
    problem$course <- measure_course(problem, setting, parts[[2]])
    problem$pair <- data.frame(
      z = shape$rows, row.names = c("original", "replacement")
    )
    problem$slopes <- shape_slopes(shape)
    problem
  }
  plain <- sketch_shape(search, plain_sketches(search)[, 1])
  worst <- measure(shape, parts[[1]])
  linear <- if (identical(shape, plain)) {
    worst
  } else {
    suppressWarnings(measure(plain, parts[[2]]), "sgdstability_warning")
  }
  if (isTRUE(linear$found$estimate > worst$found$estimate)) {
    worst <- linear
  }
  worst$linear <- unlist(as.list(linear$found)[c("estimate", "std_error")])
  worst$course <- data.frame(
    step = worst$course$step, found = worst$course$estimate,
    linear = linear$course$estimate, proved = worst$course$upper_bound
  )
  worst
}

# Any doubt about these runs has been raised about the last step already.
measure_course <- function(problem, setting, run) {
  setting$record <- as.double(spread_rows(setting$steps, 40))
  design <- list(
    measures = "divergence", twins = default_twins(problem), bounds = "none",
    precision = 0.01, is_own_precision = TRUE
  )
  study_measures(problem, list(setting), run, design, names(diagnostic_table()))
}
