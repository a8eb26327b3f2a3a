#' Fit a model, with settings chosen on held-out rows
#'
#' Chooses the step size, weight decay and number of epochs that you leave as
#' `NULL`, and then trains on all rows. It is to [sgd_stability()] what
#' `cv.glmnet()` is to a path of penalties.
#'
#' Each candidate is trained on the same random splits, with 80% of the rows (or
#' groups) for training, and [best_setting()] chooses among them. The held-out
#' loss of the winner is a little optimistic, since it was chosen for that.
#'
#' @section Candidates:
#' * **Epochs**: up to 12 lengths, evenly spaced on a log scale. The longest
#'   takes about 3,000 steps for each weight, but is from 5 to 1,000 epochs, and
#'   shorter on large data.
#' * **Step size**: a short pilot tries constant steps over six orders of
#'   magnitude. The candidates are its best, and 4 times less and more.
#' * **Weight decay**: 0, and 0.1, 1 and 10 times `c d / n`, where `c` is the
#'   typical curvature of the loss.
#'
#' @section Convergence:
#' The candidate with the least held-out loss is trained twice as long, once
#' with its own steps and once with steps half as large. The fit has `converged`
#' unless one of these lowers the held-out loss by over 1%, or by over a fifth
#' of what training had gained so far. A model that was stopped early because
#' more training did not help has converged in this sense.
#'
#' @inheritParams sgd_stability
#' @param problem A formula, or a problem from [problem_data()] or
#'   [problem_matrix()].
#' @param epochs,step_size,weight_decay The candidates, as in [sgd_stability()],
#'   except that `epochs` can be several numbers. `NULL` leaves them to the
#'   function.
#' @param control From [sgd_control()], or a list of controls to choose among.
#'   `NULL` is plain SGD with `start = "baseline"`, or from zero if the problem
#'   has no baseline.
#' @param rule How to choose: see [best_setting()].
#' @param replicates The number of splits. `NULL` takes from 5 on large data to
#'   100 on small.
#' @return An object of class `sgd_fit`, with methods for [print()], [plot()],
#'   [coef()], [predict()][predict.sgd_fit] and [tidy()][tidy.sgd_fit]. It holds
#'   the data, works after [saveRDS()], and has among its fields:
#'
#' * `setting`: the choice, from [best_setting()].
#' * `stability`: the result of [sgd_stability()] for all the candidates.
#' * `converged`: see above.
#' * `seed`: the seed that repeats it.
#' @seealso [row_influence()], which takes a fit, and `vignette("your-data")`.
#' @export
#' @examples
#' fit <- sgd_fit(mpg ~ wt + hp, mtcars, replicates = 20, seed = 1)
#' fit
#' coef(fit)
#' predict(fit, data.frame(wt = 3, hp = 150))
sgd_fit <- function(problem, data = NULL, ..., loss = NULL, weights = NULL,
                    group = NULL, epochs = NULL, step_size = NULL,
                    weight_decay = NULL, sampling = "reshuffle", control = NULL,
                    rule = "one_se", replicates = NULL, seed = NULL,
                    threads = NULL) {
  check_dots_empty()
  call <- current_env()
  problem <- as_problem(problem, data, loss, enquo(weights), enquo(group))
  check_fittable(problem, call)
  rule <- check_choice(rule, choice_rules)
  if (!is.null(epochs)) {
    epochs <- check_number(epochs, above = 0, several = TRUE)
  }
  run <- new_run(replicates %||% 1, threads, seed)
  run$probes <- choose_probes(problem, run$seed)
  search <- plan_search(problem, run = run, list(
    epochs = epochs, step_size = step_size, weight_decay = weight_decay,
    replicates = if (!is.null(replicates)) run$replicates,
    sampling = sampling %||% "reshuffle",
    control = control %||% default_fit_control(problem)
  ))
  run$replicates <- search$replicates
  candidates <- run_search(problem, search, run)

  stability <- candidates$result
  rows <- result_rows(stability, call)
  trained <- function(rule) {
    chosen_setting(candidates$settings, require_best_row(rows, rule, call))
  }
  training <- final_setting(problem, trained(rule), weight_decay, call)
  shortfall <- find_shortfall(problem, trained("min"), run)
  structure(
    list(
      version = fit_version, problem = problem, data = data,
      stability = stability, setting = best_setting(stability, rule = rule),
      rule = rule, training = training, seed = run$seed,
      weights = train_on_all(problem, training, run),
      converged = is.null(shortfall), shortfall = shortfall
    ),
    class = "sgd_fit"
  )
}

# The layout of a saved fit. A release that changes it raises this, and migrates
# older ones in check_fit().
fit_version <- 1L

check_fit <- function(fit, call) {
  if (!is.list(fit) || !is.numeric(fit$version)) {
    stop_sgd("result", "This is not a fit from {.fn sgd_fit}.", call = call)
  }
  if (!isTRUE(fit$version <= fit_version)) {
    stop_sgd(
      "result",
      "This fit is in format {fit$version}, from a later release of
       sgdstability; this one reads formats up to {fit_version}.",
      call = call
    )
  }
  fit$problem <- upgrade_problem(fit$problem)
  fit
}

check_fittable <- function(problem, call) {
  if (example_count(problem$source) == 0 || !has_random_datasets(problem)) {
    stop_sgd(
      "argument",
      "{.arg problem} must be a formula, or a table of data with no
       {.arg replacement}, not {.val {problem$label}}.",
      call = call
    )
  }
}

default_fit_control <- function(problem) {
  has_baseline <- is.null(baseline_lack(problem))
  sgd_control(start = if (has_baseline) "baseline" else "zero")
}

# The setting behind a row of the candidates' result, ending at that row's step.
chosen_setting <- function(settings, row) {
  setting <- settings[[row$setting]]
  setting$steps <- setting$record <- row$step
  setting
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
  set_epochs(problem, setting, setting$steps / setting$epoch_steps, call)
}

train_on_all <- function(problem, setting, run) {
  problem <- fix_dataset(problem, NULL, run)
  plan <- new_plan(
    problem, setting, run$seed, "weights",
    positions = 1, pairing = "skip"
  )
  both <- run_batch(plan, list(first = 1, count = 1), run$call)
  weights <- both[seq_len(length(both) / 2)]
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
