#' Every twin's own numbers
#'
#' [sgd_stability()] reports means. This gives the draws behind such a mean, for
#' quantiles, moments and plots of your own. [coupled_sgd()] replays any draw,
#' and its `plot()` shows when the two runs parted.
#'
#' The row that is replaced is at a uniformly random position, so every draw is
#' equally likely and needs no weight. The twins of one replicate share
#' a dataset and a sequence of rows, so they are **not independent**: take
#' standard errors across replicates. For a mean alone, [sgd_stability()] is
#' more precise, since it seeks out the rare hits that matter.
#'
#' A draw is the same whatever `replicates`, `twins`, `steps` and `record` are.
#'
#' @inheritParams sgd_stability
#' @param problem As for [sgd_stability()], or a result of
#'   [prediction_stability()].
#' @param record The steps to report, besides the last.
#' @param replicates The number of replicates.
#' @return A data frame of class `sgd_draws`, with a row for each setting,
#'   recorded step, replicate and twin. It has the setting's columns, as in
#'   [sgd_stability()], and:
#'
#' * `step`, `replicate`, `twin`: what the draw is about.
#' * `position`: where, among the `n` training rows, the two datasets differ.
#' * `hits`, `first_hit`: how often that row has been drawn, and the first step
#'   that drew it, which is `Inf` if none has.
#' * `divergence`: the distance between the weights `w` and `w'` of the two
#'   runs, which is `Inf` if they overflowed.
#' * `loss_change`: `f(w'; z) - f(w; z)`, at the row `z` that was replaced.
#'
#' The attribute `seed` has the seed. `print()` shows quantiles of `divergence`,
#' and a part of the frame prints as a data frame.
#'
#' For a result of [prediction_stability()] it is a plain data frame of each
#' retrained model's predictions, with the columns `model`, `n`, `vary`,
#' `replicate`, `row` and `prediction`.
#' @seealso [plot.sgd_draws()] for the tail, and [worst_pair()] and
#'   [worst_loss()] for the worst case over datasets and over losses.
#' @export
#' @examples
#' draws <- stability_draws(am ~ wt + hp, mtcars, seed = 1)
#' draws
#' quantile(abs(draws$loss_change), c(0.5, 0.99))
stability_draws <- function(problem, data = NULL, ..., loss = NULL, n = NULL,
                            steps = NULL, epochs = NULL, step_size = NULL,
                            sampling = NULL, weight_decay = NULL, radius = NULL,
                            control = NULL, record = NULL, replicates = 200,
                            twins = NULL, seed = NULL, threads = NULL,
                            weights = NULL, group = NULL, counts = NULL) {
  check_training_dots()
  call <- current_env()
  if (!missing(problem) && inherits(problem, "sgd_prediction_stability")) {
    check_alone(names(match.call())[-(1:2)], call)
    return(prediction_draws(problem, call))
  }
  problem <- as_problem(problem, data, loss, enquo_roles())
  settings <- resolve_settings(
    problem,
    n = n, steps = steps, epochs = epochs, step_size = step_size,
    sampling = sampling, weight_decay = weight_decay, radius = radius,
    control = control, record = record %||% 1
  )
  if (is.null(record)) {
    settings <- lapply(settings, \(one) replace(one, "record", one$steps))
  }
  twins <- resolve_twins(problem, twins, call)
  run <- new_run(replicates, threads, seed)
  check_limit(
    count_records(settings) * run$replicates * twins, "draws",
    "The number of draws", call,
    hint = "It is settings times recorded steps times `replicates` and `twins`."
  )

  plan_for <- function(problem, setting, run) {
    draws_plan(problem, setting, run$seed, twins)
  }
  draws <- run_study("sgd_draws", problem, settings, run, plan_for, study_draws)
  structure(draws, seed = run$seed)
}

check_alone <- function(others, call) {
  if (length(others)) {
    stop_sgd(
      "argument",
      "{.arg {others}} cannot be used with a result, whose draws are made.",
      call = call
    )
  }
}

study_draws <- function(plan, problem, setting, run) {
  draws <- draw_lines(problem, setting, run, plan$twins)
  case <- sampled_case(problem, setting, run)
  count <- run$replicates * plan$twins
  overflows <- colSums(matrix(is.infinite(draws$divergence), count))
  run$replicates <- ceiling(run$replicates / 20)
  runs <- find_blow_up(
    problem, setting, unwatched(run),
    new_blow_up(setting$record, count, overflows)
  )
  list(
    parts = list(c(case$columns, draws)),
    diagnostics = diagnose(list(blow_up = runs), problem, setting),
    details = list(
      upper_bounds = rep_len(
        theory_columns(case, "divergence")$upper_bound, length(setting$record)
      )
    )
  )
}
