#' Measure the stability of SGD
#'
#' Trains SGD on twin datasets, which differ in one row, with the same sequence
#' of rows, and measures how far the two models part. The estimates come with
#' standard errors, beside the exact value and the proved bounds where there
#' are any.
#'
#' Step `t` is the state after `t` updates, by default from zero. The update is
#' `w <- project((1 - a_t * weight_decay) * w - a_t * gradient)`. Decay covers
#' the intercept too, and reported losses leave the penalty out.
#'
#' Several values of `n`, `step_size`, `sampling` or `weight_decay` are crossed
#' into a grid. A setting has the same result alone as in a grid.
#'
#' A *replicate* is one random sequence of rows and, unless the pair of datasets
#' is fixed, one random dataset. It carries `twins` twin pairs.
#' [sgdstability-errors] explains how they are chosen, how outlying rows are
#' given their due, and what the intervals are worth.
#'
#' @section Measures:
#' Write `w` and `w'` for the twins' weights and `f(w; z)` for the loss at a row
#' `z`. A fixed pair of datasets has only the first two measures and the last.
#' Those from `prediction_change` on are taken only when named in `measures`.
#'
#' * `divergence`: the mean distance between `w` and `w'`.
#' * `stability`: the largest, over probe rows `z`, of the mean of
#'   `abs(f(w; z) - f(w'; z))`. Uniform stability is a supremum over all rows
#'   and datasets, so this is a lower estimate of it. A construction's probes
#'   are its two twin rows. Otherwise they are up to 128 rows, the longest
#'   rows and the most extreme responses among them. On random datasets the two
#'   rows in which the twins differ are one more probe, so it is never below the
#'   size of `average_stability`.
#' * `average_stability`: the mean of `f(w'; z) - f(w; z)` at the row `z` that
#'   was replaced. It has the same expectation as `generalization_gap`.
#' * `generalization_gap`, `train_loss`, `test_loss`: the mean loss of `w` on
#'   the held-out rows minus that on the training rows, and those two means.
#' * `prediction_change`: the mean absolute difference between the predictions
#'   of the twins, at held-out rows. It is what replacing *one row* does. For a
#'   whole new sample, see `mean_change` in [prediction_stability()].
#'   Predictions are probabilities for the logistic and sigmoid losses, and for
#'   softmax, where the difference is the total variation. For the Poisson loss
#'   they are expected counts, and otherwise margins.
#' * `seed_divergence`: the mean distance between two runs on the *same* data
#'   with different sequences of rows: a yardstick for `divergence`.
#' * `train_error`, `test_error`: for a response with classes, the share of the
#'   training rows and of the held-out rows that `w` misclassifies.
#' * `error_gap`: `test_error` less `train_error`.
#' * `squared_divergence`: the mean squared distance between `w` and `w'`.
#'
#' @section Models that are worse than none:
#' A model that has learnt nothing can look very stable. So `print()` sets the
#' test loss beside that of an intercept-only model, on the same splits. If the
#' model loses, the print says so. That is also a warning if you left
#' `step_size` to the package. [sgd_fit()] finds settings that suit the data.
#'
#' @section Measured bounds:
#' The runs themselves give upper bounds that are far sharper than
#' `upper_bound`. They are proved in expectation, so each is a mean with a
#' standard error. `vignette("bounds")` has what they cover.
#'
#' For a Lipschitz loss under any optimizer, the twins bound `stability` over
#' every row that is no longer than the data's, and not just the probes. Like
#' the estimate, that is a mean over random datasets. Every choice of `bounds`
#' but `"none"` takes it.
#'
#' For SGD on a linear model with one output and a convex, smooth loss, there
#' are bounds on `divergence`, `average_stability` and `generalization_gap` too:
#'
#' * `"gradient"` reads gradient norms off some of the replicates, for little
#'   more work.
#' * `"curvature"` adds a sharper bound for the squared and logistic losses.
#'   Where that is slow, it is taken at the last step only. It stores the path:
#'   see [sgdstability-limits].
#' * `"auto"` takes each of these that is cheap beside the simulation. Work is
#'   counted, never timed, so the choice is the same on any machine.
#'
#' No choice changes an estimate or `upper_bound`.
#'
#' @param problem A problem such as [problem_convex()] or [problem_gaussian()];
#'   the name of one without its prefix, for its defaults; a formula, which
#'   calls [problem_data()]; or a matrix, which calls [problem_matrix()].
#'   `sgd_stability()` also takes a fit from [sgd_fit()], whose own setting and
#'   seed are then the defaults. A `control` replaces the whole of the fit's.
#' @param data A data frame, if `problem` is a formula; the response, if it is a
#'   matrix.
#' @param ... Must be empty.
#' @param loss One of the [losses], if `problem` is a formula or a matrix.
#' @param n The number of training rows. `NULL`, here and below, takes the
#'   problem's default. A problem from [worst_pair()] or [worst_loss()] has the
#'   setting of its search. Any other has uniform sampling, no decay, no
#'   projection and plain SGD.
#' @param steps,epochs How long to train: give one of the two. `steps` is a
#'   number or a `function(n)`, and `epochs` a number. An epoch is
#'   `ceiling(n / batch_size)` steps.
#' @param step_size Numbers, for constant steps; [schedule_inverse()] or
#'   [schedule_inverse_sqrt()]; a formula in `t`, `T` and `n`, such as
#'   `~ 1 / sqrt(T)`; a vectorised `function(t)`; or a list of these, whose
#'   names label the formulas and functions. On data the default is
#'   `1 / (beta + weight_decay)`: see [losses].
#' @param sampling `"uniform"`, with replacement; `"reshuffle"`, a new
#'   permutation each epoch; or `"permutation"`, one random permutation,
#'   repeated.
#' @param weight_decay Numbers, or a `function(n)`.
#' @param radius The radius of the centred ball on which weights are projected.
#' @param control The optimizer, batches, start, averaging, clipping and noise,
#'   from [sgd_control()]. A list of controls is crossed into the grid.
#' @param measures Names of measures; see below.
#' @param record The steps to report. The last is always added. By default
#'   there are about 20, evenly spaced on a log scale.
#' @param replicates The number of replicates, or with `precision` the most.
#' @param twins Twin pairs in a replicate: by default 16 for a fixed pair of
#'   datasets and otherwise 31. Fewer are no faster.
#' @param precision If given, each setting stops once `std_error / estimate` of
#'   the first measure at the last step is this small.
#' @param seed A whole number, or `NULL` to draw one from R's generator.
#' @param threads The number of threads: see [sgdstability-parallel].
#' @param weights,group If `problem` is a formula or a matrix, a weight for each
#'   row, and a label that joins rows into groups, which `n` then counts. With a
#'   formula they are looked for in `data` first: see [problem_data()].
#' @param counts If `problem` is a formula or a matrix, how many examples each
#'   row stands for: see [problem_data()].
#' @param bounds Which measured bounds to take: `"auto"`, `"gradient"`,
#'   `"curvature"` or `"none"`; see below.
#' @return A data frame of class `sgd_stability`, with a row for each setting,
#'   measure and recorded step.
#'
#' * `problem`, `loss`, `n`, `sampling`, `schedule`, `step_size` (at `t = 1`),
#'   `horizon`, `weight_decay`, `radius`, `batch_size`, `momentum`, `average`,
#'   `clip`, `optimizer`, `start`, `gradient_noise`: the setting.
#' * `step`, `epoch`, `measure`: what the row is about.
#' * `estimate`, `std_error`, `conf_low`, `conf_high`: the simulation, with a
#'   95% interval. `conf_high` is `Inf` where rare runs decide the mean, or too
#'   few twins are behind it: see [sgdstability-errors].
#' * `exact`: the closed form, or `NA`.
#' * `lower_bound`, `upper_bound`: the tightest bounds that are proved and
#'   apply, or `NA`. [stability_bounds()] lists them all.
#' * `measured_bound`, `measured_bound_std_error`: the sharpest measured bound
#'   and its standard error, or `NA`.
#' * `replicates`, `twins`, `diverged`: the counts. If any replicate is not
#'   finite, `diverged` counts it and the estimate is not finite either.
#' * `blew_up`: whether, at this step, a run had overflowed or the mean loss at
#'   the probes was over 10 times its initial value.
#'
#' An attribute holds the seed, the warnings, the constants of the theory and
#' what [stability_rates()] needs, but no data. Filtering, [rbind()] and
#' [saveRDS()] keep it, and later releases will read it.
#' @seealso [prediction_stability()] for training again on another sample,
#'   [row_influence()] for the rows that matter most, [worst_pair()] and
#'   [worst_loss()] for the worst case, [coupled_sgd()] for one pair's paths,
#'   and [sgdstability-glossary] for the paper's symbols.
#' @export
#' @examples
#' # Theorem 1's construction: divergence grows with the sum of the steps
#' sgd_stability(seed = 1)
#'
#' # A grid of sizes
#' sgd_stability("nonconvex", n = c(100, 200, 400), seed = 1)
#'
#' # Your own data
#' sgd_stability(mpg ~ wt + hp, mtcars, step_size = c(0.01, 0.05), seed = 1)
sgd_stability <- function(problem = "convex", data = NULL, ..., loss = NULL,
                          n = NULL, steps = NULL, epochs = NULL,
                          step_size = NULL, sampling = NULL,
                          weight_decay = NULL, radius = NULL, control = NULL,
                          measures = NULL, record = NULL, replicates = 200,
                          twins = NULL, precision = NULL, seed = NULL,
                          threads = NULL, weights = NULL, group = NULL,
                          counts = NULL, bounds = "auto") {
  check_training_dots()
  call <- current_env()
  fit <- if (inherits(problem, "sgd_fit")) {
    check_lone_fit(problem, data_arguments, call)
  }
  problem <- as_problem(fit$problem %||% problem, data, loss, enquo_roles())
  training <- list(
    n = n, steps = steps, epochs = epochs, step_size = step_size,
    sampling = sampling, weight_decay = weight_decay, radius = radius,
    control = control, record = record
  )
  settings <- if (is.null(fit)) {
    rlang::exec(resolve_settings, problem, !!!training, call = call)
  } else {
    fit_settings(fit, training[names(training) %in% names(match.call())], call)
  }
  design <- list(
    measures = resolve_measures(problem, measures, call),
    twins = resolve_twins(problem, twins, call),
    precision = if (!is.null(precision)) check_number(precision, above = 0),
    bounds = check_bounds(bounds)
  )
  check_held_out(problem, settings, design$measures, call)
  run <- new_run(replicates, threads, seed %||% fit$seed)
  # Losing to an intercept is a warning only if the package chose the step.
  quiet <- if (!is.null(step_size) || !is.null(fit)) "poor_fit"
  study_measures(problem, settings, run, design, quiet)
}

# The fit's own setting, but for the arguments that were `given`.
fit_settings <- function(fit, given, call) {
  training <- fit$training
  own <- list(
    n = fit$setting$n, epochs = fit$setting$epoch,
    step_size = training$schedule, sampling = training$sampling,
    weight_decay = fit$setting$weight_decay, radius = training$radius,
    control = sgd_control(training$batch_size)
  )
  given <- Filter(Negate(is.null), given)
  if (is_preconditioned(training) && !is.null(given$control)) {
    own[c("epochs", "step_size")] <- NULL # They suit only the preconditioner.
  }
  if (!is.null(given$steps)) {
    own$epochs <- NULL
  }
  own[names(given)] <- given
  settings <- rlang::exec(resolve_settings, fit$problem, !!!own, call = call)
  if (!is.null(given$control)) {
    return(settings)
  }
  # The fit keeps its control only as the engine reads it.
  from_control <- setdiff(names(training), c(
    "n", "steps", "epoch_steps", "batch_rows", "record", "schedule", "sampling",
    "weight_decay", "radius"
  ))
  settings <- lapply(settings, replace, from_control, training[from_control])
  if (!is_preconditioned(training)) {
    return(settings)
  }
  lapply(settings, precondition, training$update_rule$hessian)
}

resolve_twins <- function(problem, twins, call) {
  check_count(
    twins %||% default_twins(problem),
    limit = "twins", arg = "twins", call = call
  )
}

# One held-out row would be the twin's replacement, leaving none to predict.
check_held_out <- function(problem, settings, measures, call) {
  n <- max(vapply(settings, `[[`, 1, "n"))
  is_last <- example_count(problem$source) == n + 1
  if ("prediction_change" %in% measures && is_last) {
    stop_argument(
      "n", paste("at most", n - 1), n, call,
      hint = "prediction_change needs two held-out rows."
    )
  }
}
