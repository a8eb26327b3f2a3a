#' Which rows matter most, look wrong, or hurt
#'
#' Trains on all rows, and compares the result with a twin that skips one row's
#' gradient whenever that row is drawn. All twins share the base run's sequence
#' of rows, so the comparison shows the row and not the noise of SGD.
#'
#' | question | column |
#' |---|---|
#' | Which rows move the model? | the largest `divergence` |
#' | Which rows look wrong? | the largest `loss` |
#' | Which rows hurt? | the most negative `test_loss_change` |
#' | Which drive one number? | the largest `target_change`, of either sign |
#'
#' With `start = "baseline"` a twin's baseline is fitted without the row too, so
#' a row's effect includes that through the baseline.
#'
#' An outlier also hides in the encoding, since it sets its column's scale. So a
#' row whose removal moves a column's centre or scale by over a tenth of that
#' scale is measured by training again without it: the columns are standardized
#' anew and, for a fit, the search is repeated. So is a row that moves the mean
#' of the `weights` as far, or whose loss dwarfs the rest in a fit. Terms such
#' as `ns()` learn again for a predicted `target`, and otherwise keep their
#' bases. Such a row has no `upper_bound`. If there are very many, the most
#' extreme are taken, as the work allows, and rows of a factor's rare levels are
#' left to twins.
#'
#' Rows that are dropped because they hurt on `test` were chosen with it, so
#' judge the model without them on a third set.
#'
#' @section Training:
#' The default sampling is `"reshuffle"`, under which every row is drawn equally
#' often and the ranks repeat best. The default length is 10 epochs, times the
#' mean size of any groups.
#'
#' A large constant step makes SGD forget all but its last few rows, so that a
#' row's influence would hang on when it was last drawn. On data the default
#' step is therefore that of [sgd_stability()] or, if it is smaller, one with a
#' memory of half an epoch: `2 / (n * (c + weight_decay))`. Here `c` is the mean
#' squared entry of the data times the loss's smoothness in the margin (1 for
#' the squared loss, 1/4 for the logistic), and `n` counts an epoch's steps.
#' Momentum multiplies it by `1 - momentum`.
#'
#' A fit from [sgd_fit()] brings its own data, training and default `seed`, so
#' the first replicate is the run that made it.
#'
#' @section Methods:
#' `"twins"` trains a twin for each row, so the work grows as the square of the
#' number of rows. Past 20,000 rows, name those of interest in `rows`.
#'
#' `"linear"` finds every row's effect to first order, in one pass backwards
#' over each run (Hara, Nitanda and Maehara 2019), so the work is in proportion
#' to the rows. It covers the squared, Huber, logistic, sigmoid, Poisson and
#' softmax losses and a [loss_custom()] formula whose slope has no jump, under
#' plain or averaged SGD with any schedule, sampling, weight decay, batch size
#' and start, and a fit that was preconditioned. It raises each effect by the
#' row's leverage, which first order leaves out, and then trains real twins for
#' these rows:
#'
#' * those with most influence, and any that might still reach the top 20;
#' * with `test`, those that hurt most, and with `target`, those that move it
#'   most;
#' * those of high leverage, which the model can fit apart from the rest, and
#'   which first order can underestimate by any factor. A rare level of a factor
#'   makes a few.
#'
#' The cost is not linear where most rows have high leverage: with under about
#' two rows for each weight (for softmax, about one) and little decay. Their
#' twins then take time that grows as the square of the rows, up to a limit.
#' Any that are left are `NA`, and a warning counts them.
#'
#' Rows with a twin are `confirmed`, and have the values that `"twins"` gives.
#' The others' standard errors leave out the error of the approximation. `loss`
#' is exact for all rows.
#'
#' @inheritParams coupled_sgd
#' @inheritParams sgd_stability
#' @param problem A formula, a fit from [sgd_fit()], or any other `problem` of
#'   [sgd_stability()].
#' @param rows The rows to try: numbers or row names of your data, or a logical
#'   vector over it, in which `NA` and rows dropped as missing count as `FALSE`.
#'   `NULL` means all that were not dropped. With `group`, whole groups are
#'   skipped: name one by its label, or by any of its rows.
#' @param n The number of rows of a construction or Gaussian problem. Your own
#'   data is used whole.
#' @param step_size One number, schedule, formula or `function(t)`; see below
#'   for the default.
#' @param replicates The number of random sequences of rows. A warning says when
#'   the steps call for more: see [sgdstability-errors].
#' @param method `"twins"` or `"linear"`; see below. `"auto"` is `"linear"`
#'   where that applies, if `problem` is a fit or has over 20,000 rows and no
#'   `rows` are given. Otherwise it is `"twins"`.
#' @param test Rows that are not trained on: a data frame with the response or,
#'   for [problem_matrix()], `list(x = , y = )`. A data frame's weights, groups
#'   and counts are used if it has their columns. The list may have `weights`,
#'   `group` and `counts` too.
#' @param bounds How to find `upper_bound`: `"gradient"`, from gradient norms;
#'   `"curvature"`, which is sharper and slower; `"auto"`, curvature on as many
#'   replicates as is cheap; or `"none"`. If you name one of the first two and
#'   it does not apply, the print says why.
#' @param target One number to follow: the name of a coefficient, as in
#'   [coef()][coef.sgd_fit] or with more than two classes as `"class:term"`; or
#'   one row of new data, which needs no response, for its prediction.
#' @return A data frame of class `sgd_row_influence`, with a row for each one
#'   tried. Values are means over the replicates, and standard errors are those
#'   of these means, for the data as it is. With `counts`, each is the effect
#'   of skipping one of the row's examples. A row that no run drew has `NA`.
#'
#' * `row`, `row_name`: its number and name in your data; for a group, the
#'   number of its first row, and its label.
#' * `divergence`, `std_error`: the mean distance between the final weights with
#'   and without it.
#' * `loss_change`, `loss_change_std_error`: how much the loss at that row
#'   rises when it is skipped.
#' * `rank`: 1 for the largest `divergence`.
#' * `blew_up`: whether its run overflowed, or the run on all rows blew up.
#' * `loss`: its own loss under the model trained on all rows, times its weight.
#'   It is `NA` for the quadratic problems.
#' * `confirmed`: whether it had a real twin, or was trained again.
#' * `upper_bound`: a guarantee that the `divergence` of a real twin on these
#'   runs is no larger, or `NA` where none is proved. `vignette("bounds")` says
#'   where that is.
#' * `test_loss_change`, `test_loss_change_std_error`, with `test`: the change
#'   in the mean loss there when the row is skipped. It is negative for a row
#'   that hurts.
#' * `target_change`, `target_change_std_error`, with `target`: its value when
#'   the row is skipped, less that with all rows; [dfbeta()] has the other sign.
#'   A coefficient is in the data's units. A prediction is on the scale of the
#'   response: with two classes the chance of the positive one, and with more
#'   that of the class which the model predicts.
#' * `outcome`, for a `cbind()` response: `"success"` or `"failure"`. A row of
#'   the data appears once for each of these that it holds.
#' @seealso [plot.sgd_row_influence()]
#' @export
#' @examples
#' row_influence(mpg ~ wt + hp, mtcars, seed = 1)
#'
#' # Which cars drive the slope of weight, and which one car's prediction?
#' fit <- sgd_fit(mpg ~ wt + hp, mtcars, seed = 1)
#' row_influence(fit, target = "wt")
#' row_influence(fit, target = data.frame(wt = 5, hp = 100))
#'
#' flowers <- iris
#' flowers$Species[[7]] <- "virginica"
#' is_test <- seq_len(150) %% 3 == 0
#' row_influence(
#'   Species ~ ., flowers[!is_test, ],
#'   test = flowers[is_test, ], seed = 1
#' )
row_influence <- function(problem, data = NULL, ..., loss = NULL, rows = NULL,
                          n = NULL, steps = NULL, epochs = NULL,
                          step_size = NULL, sampling = "reshuffle",
                          weight_decay = 0, radius = Inf,
                          control = sgd_control(), replicates = 20, seed = NULL,
                          threads = NULL, weights = NULL, group = NULL,
                          counts = NULL, method = "auto", test = NULL,
                          target = NULL, bounds = "auto") {
  check_training_dots()
  call <- current_env()
  check_supplied(problem)
  method <- check_choice(method, c("auto", "twins", "linear"))
  fit <- if (inherits(problem, "sgd_fit")) {
    check_lone_fit(
      problem, c(data_arguments, training_arguments), call,
      data_hint = "Held-out rows go in {.arg test}."
    )
  }
  problem <- fit$problem %||%
    as_problem(problem, data, loss, enquo_roles())
  run <- new_run(replicates, threads, seed %||% fit$seed)
  problem <- fix_dataset(problem, n, run)
  study <- list(
    problem = problem,
    setting = fit$training %||% influence_setting(
      problem,
      steps = steps, epochs = epochs, step_size = step_size,
      sampling = sampling %||% "reshuffle", weight_decay = weight_decay,
      radius = radius, control = control, call = call
    ),
    test = if (!is.null(test)) {
      encode_newdata(problem, test, response = TRUE, arg = "test", call = call)
    },
    bounds = check_bounds(bounds)
  )
  study$target <- resolve_target(
    target, problem, function(table) base_outputs(study, fit, table, run), call
  )
  positions <- resolve_rows(problem$source, rows, call)
  estimate <- choose_method(method, study, is.null(rows), !is.null(fit), call)
  setting <- study$setting
  runs <- find_blow_up(problem, setting, unwatched(run))
  rows <- estimate(study, positions, run)
  rows <- retrain_outliers(rows, study, fit, positions, unwatched(run))
  found <- diagnose(list(
    blow_up = runs, never_drawn = rows$is_hit == 0, leverage = lacks_twin(rows),
    rare_visits = if (all(rows$is_hit > 0)) {
      list(rows = rows, replicates = run$replicates)
    }
  ), problem, setting)
  signal_diagnostics(found)
  new_row_influence(study, positions, rows, found)
}

# The outputs of the `fit` or, without one, of the first replicate's base run.
base_outputs <- function(study, fit, table, run) {
  w <- fit$w %||% first_weights(study, run)
  model_outputs(study$problem$loss, w, table, study$setting$baseline)
}

first_weights <- function(study, run) {
  setting <- replace(study$setting, "record", study$setting$steps)
  plan <- new_plan(study$problem, setting, run$seed, "weights", lanes = "alone")
  c(read_slots(run_once(plan, unwatched(run)), "w"))
}

influence_setting <- function(problem, ..., step_size, call) {
  setting <-
    resolve_one_setting(problem, ..., step_size = step_size, call = call)
  if (is.null(step_size) && is.null(problem$defaults$step_size)) {
    setting$schedule$scale <- remembering_step(problem, setting)
  }
  setting
}

remembering_step <- function(problem, setting) {
  curvature <- typical_curvature(problem) + setting$weight_decay
  memory <- setting$epoch_steps / 2 / (1 - setting$momentum)
  min(setting$schedule$scale, 1 / (memory * curvature))
}

# twin_influence() or linear_influence().
choose_method <- function(method, study, tries_all, is_fit, call) {
  obstacle <- linear_obstacle(study, call)
  refusal <- sprintf('`method = "linear"` does not cover %s.', obstacle)
  if (method == "linear" && !is.null(obstacle)) {
    stop_sgd(
      "argument", c("{refusal}", i = 'Use {.code method = "twins"}.'),
      call = call
    )
  }
  count <- if (tries_all) length(tried_examples(study$problem$source)) else 0
  suits_linear <- is_fit || count > limit_of("influence")
  wants_linear <- method == "linear" || (method == "auto" && suits_linear)
  if (wants_linear && is.null(obstacle)) {
    return(linear_influence)
  }
  check_limit(
    count, "influence", "The number of rows", call,
    hint = paste(
      "The work of twins grows as its square: name some of them in `rows`.",
      if (is.null(obstacle)) 'Or use `method = "linear"`.' else refusal
    )
  )
  twin_influence
}

training_arguments <- c(
  "n", "steps", "epochs", "step_size", "sampling", "weight_decay", "radius",
  "control"
)
