#' Fit a model, with settings chosen on held-out rows
#'
#' Chooses the step size, weight decay and number of epochs that you leave as
#' `NULL`, and then trains on all rows. It is to [sgd_stability()] what
#' `cv.glmnet()` is to a path of penalties.
#'
#' Candidates are trained on the same random splits, with 80% of the rows or
#' groups for training, and [best_setting()] chooses among the best few. The
#' held-out loss of the winner is a little optimistic, since it was chosen for
#' being low.
#'
#' If `step_size` and `control` are both `NULL`, the model is the mean of SGD's
#' iterates (`average = TRUE`), which depends far less on the seed than the last
#' one does.
#'
#' @section The search:
#' One pass over a split trains 32 candidates side by side.
#'
#' * **Step size**: eight constant steps, each about 3 times the next. They move
#'   up or down while the best is at an end.
#' * **Weight decay**: 0, and 0.1, 1 and 10 times `c min(1, d / n)`, for `d`
#'   columns and a loss of typical curvature `c`.
#' * **Epochs**: usually up to 40, and about 3 times as many for as long as the
#'   second half of the training still lowers the held-out loss.
#'
#' The best four go on to more splits, with a few twins each, and the choice is
#' measured with 31 twins. If you give both `step_size` and `weight_decay`, all
#' their combinations go on. Each control or sampling has a search of its own.
#' Under the logistic loss, if one class has under a fifth of the rows, the
#' search avoids steps under which the mean prediction strays from that class's
#' share.
#'
#' Epochs are limited by counted work, never by the clock, so that a seed gives
#' the same fit on a slow machine. Sparse rows count as less work, so a sparse
#' table and its dense copy may be searched differently.
#'
#' A `step_size` function is called up to the last step on all rows, and a split
#' takes 80% as many steps.
#'
#' @section Convergence:
#' A fit has `converged` unless twice the training, with its own steps or with
#' steps half as large, lowers the least held-out loss by over 1%, or by over a
#' fifth of what training had gained so far. A model that was stopped early
#' because more training did not help has converged in this sense. So has one
#' that gains too slowly for this test to see, as it may with nearly collinear
#' columns.
#'
#' A fit that has not converged says so when printed, and warns if `epochs` was
#' `NULL`.
#'
#' @inheritParams sgd_stability
#' @param problem A formula; a matrix, with its response as `data`; or a problem
#'   from [problem_data()] or [problem_matrix()].
#' @param epochs,step_size,weight_decay The candidates, as in [sgd_stability()],
#'   except that `epochs` can be several numbers. `NULL` leaves them to the
#'   function.
#' @param control From [sgd_control()], or a list of controls to choose among.
#'   `NULL` is SGD with `start = "baseline"`, or from zero if the problem has no
#'   baseline.
#' @param rule How to choose: see [best_setting()]. `"one_se"` gives a more
#'   stable model, for a few percent more loss.
#' @param replicates The number of splits. `NULL` takes enough to hold out about
#'   400 rows in all, from 4 to 25.
#' @return An object of class `sgd_fit`. It answers to [print()], [plot()],
#'   [predict()][predict.sgd_fit], [summary()][summary.sgd_fit],
#'   [tidy()][tidy.sgd_fit] and the methods in [sgd_fit-methods]. It holds the
#'   data, works after [saveRDS()], and has among its fields:
#'
#' * `setting`: the choice, from [best_setting()].
#' * `stability`: a result like [sgd_stability()]'s, for the candidates that
#'   went on to the end.
#' * `converged`: as in the section Convergence.
#' * `w`: the weights, on the scale of [coupled_sgd()].
#' * `seed`: the seed that repeats it.
#' @seealso [prediction_stability()], [row_influence()] and [sgd_stability()],
#'   which all take a fit, and `vignette("your-data")`.
#' @export
#' @examples
#' fit <- sgd_fit(mpg ~ wt + hp, mtcars, seed = 1)
#' fit
#' coef(fit)
#' predict(fit, data.frame(wt = 3, hp = 150))
sgd_fit <- function(problem, data = NULL, ..., loss = NULL, weights = NULL,
                    group = NULL, epochs = NULL, step_size = NULL,
                    weight_decay = NULL, sampling = "reshuffle", control = NULL,
                    rule = "min", replicates = NULL, seed = NULL,
                    threads = NULL, counts = NULL) {
  check_training_dots()
  call <- current_env()
  problem <- as_problem(problem, data, loss, enquo_roles())
  check_fittable(problem, call)
  rule <- check_choice(rule, names(choice_rules))
  is_free <- c(
    step = is.null(step_size), decay = is.null(weight_decay),
    epochs = is.null(epochs)
  )
  settings <- resolve_settings(
    problem,
    # The search brings its own steps.
    step_size = step_size %||% 1, sampling = sampling %||% "reshuffle",
    weight_decay = weight_decay %||% candidate_decays(problem),
    control = control %||% default_fit_control(problem, is_free[["step"]]),
    record = 1, call = call
  )
  if (!is.null(epochs)) {
    epochs <- check_number(epochs, above = 0, several = TRUE)
    settings <- unlist(
      lapply(settings, epoch_settings, problem = problem, epochs, call),
      recursive = FALSE
    )
  }
  splits <- replicates %||% count_splits(problem, 400, 4, 25)
  run <- new_run(splits, threads, seed)
  choice <- choose_setting(problem, settings, is_free, rule, run)
  if (is.null(epochs)) {
    warn_of_shortfall(choice$shortfall)
  }
  training <- final_setting(problem, choice$setting, weight_decay, call)
  survey <- survey_rows(problem, call)
  structure(
    list(
      version = fit_version, problem = problem,
      data = if (is.data.frame(data)) own_copy(data),
      stability = choice$stability, setting = choice$row, rule = rule,
      training = training, seed = run$seed,
      w = train_on_all(problem, training, run_part(run, 0.98, 1)),
      intercept_only = intercept_scores(problem, choice$setting, run),
      gross = gross_chances(survey, problem, choice$setting),
      converged = is.null(choice$shortfall), shortfall = choice$shortfall,
      call = match.call()
    ),
    class = "sgd_fit"
  )
}

# The finalists' result as `stability`; the chosen `setting`, and its `row` as
# best_setting() gives it; and any `shortfall`.
choose_setting <- function(problem, settings, is_free, rule, run) {
  families <- as_families(problem, settings)
  racing <- run
  racing$replicates <- min(run$replicates, count_splits(problem, 250, 2, 15))
  if (any(is_free)) {
    first_half <- run_part(racing, 0, 0.5)
    families <- map_settings(families, first_half, function(family, part) {
      search_family(problem, family, is_free, run$replicates, part)
    })
  }
  finals <- study_finalists(problem, families, rule, run_part(run, 0.5, 0.9))
  rows <- result_rows(finals$stability, run$call)
  ending_at <- function(row) {
    setting <- finals$settings[[row$setting]]
    replace(setting, c("steps", "record"), row$step)
  }
  best <- require_best_row(rows, rule, run$call)
  is_settled <- all(vapply(families, \(family) isTRUE(family$is_settled), NA))
  list(
    stability = finals$stability, setting = ending_at(best),
    row = setting_row(best, rows),
    shortfall = if (!is_settled) {
      least <- ending_at(best_row(rows, "min"))
      find_shortfall(problem, least, run_part(racing, 0.9, 0.98))
    }
  )
}

check_fittable <- function(problem, call) {
  if (!is_split_table(problem$source)) {
    stop_sgd(
      "argument",
      "{.arg problem} must be a formula, or a table of data with no
       {.arg replacement}, not {.val {problem$label}}.",
      call = call
    )
  }
}

# The last iterate of a constant step is noisy, and the mean of them all is not.
default_fit_control <- function(problem, averages) {
  has_baseline <- is.null(baseline_lack(problem))
  sgd_control(
    average = averages, start = if (has_baseline) "baseline" else "zero"
  )
}

# The same training, for as many epochs, on every example.
final_setting <- function(problem, setting, weight_decay, call) {
  n <- as.double(example_count(problem$source))
  if (is.function(weight_decay)) {
    decays <- resolve_decays(weight_decay, setting$n, call)
    setting$weight_decay <-
      resolve_decays(weight_decay, n, call)[match(setting$weight_decay, decays)]
  }
  setting$n <- n
  set_epochs(problem, setting, count_epochs(setting), call)
}

train_on_all <- function(problem, setting, run) {
  problem <- fix_dataset(problem, NULL, run)
  plan <- new_plan(problem, setting, run$seed, "weights", lanes = "alone")
  weights <- c(read_slots(run_once(plan, run), "w"))
  if (!all(is.finite(weights))) {
    stop_sgd(
      "result",
      c(
        "The chosen setting overflowed when it was trained on all rows.",
        i = "{advise_step(problem, setting)}"
      ),
      call = run$call
    )
  }
  weights
}

# The intercept-only model's held-out `loss`, on the finalists' own splits, and
# with classes its `error` on all rows.
intercept_scores <- function(problem, setting, run) {
  scores <- c(loss = intercept_test_loss(problem, setting$n, run))
  if (!has_classes(problem$loss)) {
    return(scores)
  }
  rows <- own_responses(problem$source)
  outputs <- outer(rows$offset, best_constant(rows, problem$loss), `+`)
  classes <- class_numbers(problem$loss, rows$y)
  c(scores, error = sum(rows$share[predicted_classes(outputs) != classes]))
}
