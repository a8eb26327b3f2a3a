#' Fit a model, with settings chosen on held-out rows
#'
#' Chooses the step size, weight decay and number of epochs that you leave as
#' `NULL`, and trains on all rows. What you give is run as given. It is to
#' [sgd_stability()] what `cv.glmnet()` is to a path of penalties.
#'
#' @section The search:
#' Decays a factor of 1.8 apart are judged by their held-out loss on every row
#' or group, so that the seed has little say. The winner's loss is a little
#' optimistic, since it was chosen for being low.
#'
#' **By the optimum.** This is the way for a linear model of up to 500 weights
#' under the squared, Huber, logistic, softmax or Poisson loss, or a smooth and
#' convex formula. You must leave `step_size`, `epochs`, `sampling` and
#' `control` alone, and the table must not be very large.
#'
#' Newton's method finds the optimum at each decay, and scores each example as
#' if it had been left out (Rad and Maleki 2020). Of decays that do nearly as
#' well, it leans to one that overfits less. SGD then trains until it is at the
#' chosen optimum, with steps that fall to 0 as `(1 - t / T)^2`.
#'
#' Such steps would take too long with nearly collinear columns, rows of very
#' different lengths, or groups. There the fit takes full batches, with
#' momentum, and multiplies each update by a matrix that it learns from the
#' rows. It then shows `optimizer = preconditioned`. The optimum is the same,
#' but bounds that assume plain steps do not apply.
#'
#' **On folds.** Otherwise candidates are trained on five folds, or on several
#' sets of five if the data is small. The search finds a step, judges the
#' decays, and trains for three times as long while that helps. Each control or
#' sampling has a search of its own. Epochs are limited by counted work, never
#' by the clock, so that a seed gives the same fit on a slow machine.
#'
#' A fold takes 80% as many steps as the final training, and a `step_size`
#' formula's `T` and `n` follow. If the step is left free, a network's outputs
#' are multiplied by the spread of a numeric response, so that its units do not
#' matter.
#'
#' @section Convergence:
#' For a linear model of up to 500 weights under one of the five named losses,
#' `converged` means that the fit is within a quarter of a standard error of the
#' optimum at its own decay, by Newton's decrement. Under momentum that decay is
#' `weight_decay * (1 - momentum)`. If few residuals are within Huber's `delta`,
#' it is by the distance between the weights, and standard errors rest on an
#' estimate of the residuals' density, as in quantile regression.
#'
#' Elsewhere it means only that more training stopped helping: it lowered the
#' least held-out loss by under 1%, and by under a fifth of what training had
#' gained so far.
#'
#' A fit that has not converged says so when printed. It also warns, if it chose
#' its own training and could not finish.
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
#' @param rule `"min"` takes the least held-out loss. `"one_se"` takes the
#'   largest decay, and then the least training, within a standard error of
#'   that. It shrinks the predictions, and need not make them steadier.
#' @param replicates The number of random splits on which twins measure the
#'   chosen setting's stability. `NULL` is 4. It has no effect on the model.
#' @return An object of class `sgd_fit`. It answers to [print()], [plot()],
#'   [predict()][predict.sgd_fit], [summary()][summary.sgd_fit],
#'   [tidy()][tidy.sgd_fit] and the methods in [sgd_fit-methods]. It holds the
#'   data, works after [saveRDS()], and has among its fields:
#'
#' * `setting`: the choice, as [best_setting()] gives it.
#' * `stability`: a result like [sgd_stability()]'s for the choice or, if you
#'   gave both `step_size` and `weight_decay`, for every candidate. Its losses
#'   and error rates are the search's, with standard errors between examples.
#' * `converged`: as in the section Convergence.
#' * `w`: the weights, on the scale of [coupled_sgd()].
#' * `seed`: the seed that repeats it.
#' @references Rad, K. R. and Maleki, A. (2020). A scalable estimate of the
#'   out-of-sample prediction error via approximate leave-one-out
#'   cross-validation. *Journal of the Royal Statistical Society B*, 82(4),
#'   965-996.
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
  if (is.null(step_size)) {
    problem <- scale_network(problem)
  }
  search <- requested_search(
    problem, epochs, step_size, weight_decay, sampling %||% "reshuffle",
    control, rule, call
  )
  run <- new_run(replicates %||% 4, threads, seed)
  parts <- split_run(run, 3)
  found <- search_model(problem, search, parts[[1]])
  check_trained(problem, found, call)
  fit <- c(
    list(
      version = fit_version, problem = problem, search = search, rule = rule,
      data = if (is.data.frame(data)) own_copy(data), call = match.call(),
      training = found$training, w = found$w, seed = run$seed,
      is_exact = !is.null(found$left_out), path = report_path(found),
      intercept_only = intercept_scores(problem, run),
      gross = report_gross(problem, found)
    ),
    report_candidates(problem, search, found, parts[[2]]),
    report_convergence(problem, found, parts[[3]])
  )
  # A user who sets the training may mean to stop short of the optimum.
  is_ours <- is.null(epochs) && (is.null(fit$distance) || fit$is_exact)
  if (!fit$converged && is_ours) {
    warn_sgd("convergence", "{describe_convergence(fit, format_figures)}")
  }
  structure(fit, class = "sgd_fit")
}

# fit-search.R describes it. For what is free, the settings have a value that
# only holds its place.
requested_search <- function(problem, epochs, step_size, weight_decay, sampling,
                             control, rule, call) {
  is_free <- c(
    step = is.null(step_size), decay = is.null(weight_decay),
    epochs = is.null(epochs)
  )
  has_baseline <- is.null(baseline_lack(problem))
  settings <- resolve_settings(
    problem,
    step_size = step_size %||% falling_schedule(1, 1), sampling = sampling,
    weight_decay = weight_decay, epochs = 1, record = 1, call = call,
    control = control %||%
      sgd_control(start = if (has_baseline) "baseline" else "zero")
  )
  epochs <- epochs %||% 1
  epochs <- check_number(epochs, above = 0, several = TRUE, call = call)
  settings <- unlist(
    lapply(settings, epoch_settings, problem = problem, epochs, call),
    recursive = FALSE
  )
  list(
    settings = settings, is_free = is_free, rule = rule,
    leaves_training = all(is_free[c("step", "epochs")]) && is.null(control) &&
      identical(sampling, "reshuffle"),
    weight_decay = if (is.function(weight_decay)) weight_decay
  )
}

# A network starts with outputs near 1, whatever the units of the response. So
# they are multiplied by its spread, which is learnt as the columns' scales are.
scale_network <- function(problem) {
  loss <- problem$loss
  if (!model_of(loss)$is_linear && head_of(loss)$residual) {
    rows <- own_responses(problem$source)
    spread <- sqrt(2 * constant_loss(rows, best_constant(rows, loss), loss))
    problem$loss$output_scale <- if (spread > 0) spread
  }
  problem
}

check_trained <- function(problem, found, call) {
  if (!all(is.finite(found$w))) {
    stop_sgd(
      "result",
      c(
        "The chosen setting overflowed when it was trained on all rows.",
        i = "{advise_step(problem, found$training)}"
      ),
      call = call
    )
  }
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
  # The search takes the squares of losses, and their inverses.
  size <- max(abs(problem$source$y))
  if (size > 1e70 || (size < 1e-70 && size > 0)) {
    stop_sgd(
      "data",
      c(
        "The response must be between 1e-70 and 1e70 in size, not
         {signif(size, 3)}.",
        i = "Rescale it."
      ),
      call = call
    )
  }
}
