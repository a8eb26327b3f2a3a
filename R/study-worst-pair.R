#' Search for the worst pair of datasets
#'
#' Uniform stability is a supremum over pairs of datasets. This searches for the
#' two differing rows that make a measure largest in the mean. What it finds is
#' a lower bound on that supremum, up to its standard error, to set beside the
#' proved upper bound. It is not the supremum: a search can miss, and other
#' shared rows may be worse. [worst_loss()] searches for the loss as well.
#'
#' On a table, all examples are trained on, and one is replaced by a copy of
#' another, weight and all. Groups are not supported. Past 256 distinct rows,
#' only those with the largest influence, gradient or length are tried. A
#' built-in problem is searched as the table of one of its datasets.
#'
#' For [problem_custom()], the two rows are any between `lower` and `upper`.
#' With `pair`, the others are the ones that it gives. With `rows`, they are one
#' draw of it or, if that is worse, copies of one row of the box. The search
#' needs no gradient in the rows, and is meant for up to a few dozen columns.
#' Your stated constants must hold in the whole box. If `rows` or `pair`
#' captures an argument that is random, [force()] it first, or it is drawn under
#' the package's seed and not yours.
#'
#' Candidates are compared on the same random numbers, at the last step. The
#' winner is then measured under a new seed, so the search cannot flatter it.
#'
#' @inheritParams coupled_sgd
#' @inheritParams sgd_stability
#' @param lower,upper For [problem_custom()], the ends of the box: a number for
#'   each column of the rows, or one for all.
#' @param n The number of rows of a built-in or custom problem. Your own data is
#'   used whole. `NULL`, here and below, takes the problem's default.
#' @param measure `"divergence"`, or `"stability"`, for which the probe is
#'   searched for too: the row at which the two losses are compared.
#' @param replicates Sets the effort. The search trains 10 to 20 times as many
#'   runs as [sgd_stability()] would with this many. The winner is measured to a
#'   relative error of 0.7%, or on at most 5 times this many replicates (up to
#'   50 times, if runs are short).
#' @return A problem with that fixed pair and probe. It remembers its setting,
#'   which is then the default in [sgd_stability()], [stability_draws()] and
#'   [coupled_sgd()]. It has the further fields:
#'
#' * `found`: its [sgd_stability()], for `measure` at the last step.
#' * `typical`: the mean of the measure over random pairs, at the same probe,
#'   and its standard error. They come from the table or from `rows`, and for a
#'   custom `pair` are uniform in the box.
#' * `pair`: a data frame of the `original` row, its `replacement` and any
#'   `probe`. For your own data it has their numbers there as `.row`, the
#'   response as `.y`, and the encoded columns before they were standardized.
#' * `shared`: if the other rows are copies of one, that row, likewise.
#' @seealso [stability_draws()] for the draws behind a mean, and
#'   `vignette("your-construction")`.
#' @export
#' @examples
#' worst_pair(am ~ wt + hp, mtcars, seed = 1)
#'
#' # The smooth convex bound is attained, at opposite corners
#' linear <- problem_custom(
#'   function(w, z) -colSums(w * z), function(w, z) 0 * w - z,
#'   d = 2, rows = function(n) matrix(runif(2 * n, -1, 1), n),
#'   lipschitz = sqrt(2), smoothness = 0, convex = TRUE, vectorized = TRUE
#' )
#' worst_pair(
#'   linear,
#'   lower = -1, upper = 1, n = 10, steps = 20, step_size = 0.1, seed = 1
#' )
worst_pair <- function(problem, data = NULL, ..., lower = NULL, upper = NULL,
                       measure = "divergence", loss = NULL, n = NULL,
                       steps = NULL, epochs = NULL, step_size = NULL,
                       sampling = NULL, weight_decay = NULL, radius = NULL,
                       control = NULL, replicates = 200, seed = NULL,
                       threads = NULL, weights = NULL, group = NULL,
                       counts = NULL) {
  check_training_dots()
  call <- current_env()
  problem <- as_problem(problem, data, loss, enquo_roles())
  measure <- check_choice(measure, c("divergence", "stability"))
  box <- resolve_box(problem, lower, upper, call)
  if (!is.null(problem$source$group_ends)) {
    stop_sgd(
      "argument", "{.fn worst_pair} cannot search a problem with {.arg group}.",
      call = call
    )
  }
  run <- new_run(replicates, threads, seed)
  fixed <- fix_dataset(problem, n, run)
  fixed$defaults <- replace(problem$defaults, "n", fixed$defaults$n)
  setting <- resolve_one_setting(
    fixed,
    steps = steps, epochs = epochs, step_size = step_size, sampling = sampling,
    weight_decay = weight_decay, radius = radius, control = control, record = 1
  )
  setting$record <- setting$steps

  parts <- split_run(run, 2)
  moves_shared <- !is.null(box) && has_random_datasets(problem)
  search <- new_search(
    fixed, setting, measure, parts[[1]],
    effort = run$replicates / 200, expected = if (moves_shared) 3600 else 2200
  )
  worst <- with_seed(run$seed, {
    parts[[2]]$seed <- resolve_seed(NULL)
    if (is.null(box)) {
      worst_of_table(search)
    } else {
      worst_of_box(search, box, moves_shared)
    }
  })
  worst$label <- paste0("worst_pair(", problem$label, ")")
  worst$found <- measure_pair(worst, setting, measure, parts[[2]])
  new_worst(worst, setting, control %||% problem$defaults$control)
}

# What a search found is the worst at one setting, which becomes its default.
new_worst <- function(problem, setting, control, subclass = NULL) {
  problem$defaults <- c(
    setting[c("n", "steps", "sampling", "weight_decay", "radius")],
    list(step_size = setting$schedule, control = control)
  )
  structure(problem, class = c(subclass, "sgd_worst_pair", "sgd_problem"))
}

# list(lower, upper), with a number for each column; or NULL for a table.
resolve_box <- function(problem, lower, upper, call) {
  box <- list(lower = lower, upper = upper)
  is_custom <- !is.null(problem$loss$size)
  if (any(vapply(box, is.null, NA) == is_custom)) {
    stop_sgd("argument", call = call, if (is_custom) {
      "{.arg lower} and {.arg upper} must say where the two rows may lie."
    } else {
      "{.arg lower} and {.arg upper} are for {.fn problem_custom}. Here the
       search is among the problem's own rows."
    })
  }
  if (!is_custom) {
    return(NULL)
  }
  box <- Map(check_side, box, names(box), list(problem), list(call))
  at <- which(box$lower > box$upper | is.infinite(box$upper - box$lower))[1]
  if (!is.na(at)) {
    stop_sgd(
      "argument",
      "{.arg lower} must be at most {.arg upper}, and within a finite distance.
       In column {at} they are {box$lower[[at]]} and {box$upper[[at]]}.",
      call = call
    )
  }
  box
}

check_side <- function(side, arg, problem, call) {
  columns <- problem$loss$columns
  size <- problem$geometry$d
  ends <- check_number(side, several = TRUE, arg = arg, call = call)
  if (!length(ends) %in% c(1, size)) {
    rule <- paste("of length", paste(unique(c(1, size)), collapse = " or "))
    stop_argument(arg, rule, side, call)
  }
  if (is.null(columns) || is.null(names(side)) || anyDuplicated(columns)) {
    return(rep_len(ends, size))
  }
  if (!setequal(names(side), columns)) {
    stop_sgd(
      "argument", "{.arg {arg}} must have the names {.var {columns}}, or none.",
      call = call
    )
  }
  ends[match(columns, names(side))]
}

# sgd_stability() of the pair, until it is about as precise as the search. Short
# runs may take more replicates to get there.
measure_pair <- function(problem, setting, measure, run) {
  work <- setting$steps * setting$batch_rows *
    count_weights(problem$loss, problem$geometry$d)
  times <- if (calls_r(problem$loss)) 5 else clamp(1e5 %/% work, 5, 50)
  run$replicates <- min(times * run$replicates, limit_of("replicates"))
  design <- list(
    measures = measure, twins = default_twins(problem), bounds = "none",
    precision = 0.007, is_own_precision = TRUE
  )
  study_measures(problem, list(setting), run, design)
}
