#' How far each prediction moves when the model is trained again
#'
#' Trains a fit's setting many times, and compares each model's predictions with
#' the fit's own. It tells you which rows are unstable, how many decisions would
#' flip, and whether the data or the seed is the cause.
#'
#' | `vary` | each model is trained on | it shows |
#' |---|---|---|
#' | `"data"` | a bootstrap sample | what another sample might have given |
#' | `"seed"` | the same rows | what another seed would have given |
#'
#' A bootstrap sample draws the examples anew, with replacement and with groups
#' whole, as Riley and Collins (2023) do. Either way each model is a true run,
#' with its own order of rows, baseline, random start and noise. So `"data"`
#' includes the seed's variance, and the data's own is the difference.
#'
#' The encoding of the columns stays as it is, and so do the step size, decay
#' and epochs. The variation that comes from [sgd_fit()]'s search for them is
#' therefore left out. Nor is bias measured: a model that has learnt nothing is
#' very stable, and `low` to `high` need not cover the truth.
#'
#' No model is left out. A warning counts the resamples that lack a class or a
#' factor's level, and another the runs that blew up. If one overflowed, the
#' values that it enters are not finite.
#'
#' Time grows in proportion to the rows of `newdata`. Memory holds all models'
#' weights, but their predictions for only a few rows at once.
#'
#' @inheritParams sgd_stability
#' @param fit A fit from [sgd_fit()].
#' @param newdata The rows to predict, as for [predict()][predict.sgd_fit].
#'   `NULL` means those that were trained on, each once, whatever its count.
#' @param ... Must be empty.
#' @param vary `"data"`, `"seed"` or both.
#' @param replicates The number of models, for each `vary`.
#' @param threshold The prediction above which a decision is "yes". With two
#'   classes it is 0.5 by default, or 0 under a loss that gives no probability.
#'   A numeric response has none by default, and more classes cannot have one.
#' @param level The share of the models that lie between `low` and `high`.
#' @param seed A whole number. `NULL` takes the fit's.
#' @return A data frame of class `sgd_prediction_stability`, with a line for
#'   each row and each `vary`. A new row with a missing value has `NA`.
#'
#' * `row`: its position in `newdata`, or in the data that the fit was given.
#' * `vary`: `"data"` or `"seed"`.
#' * `class`: the fit's predicted class, at `threshold`; `NA` for a number.
#' * `prediction`: the fit's, on the scale of the response. With two classes it
#'   is the chance of the positive one, and with more that of `class`.
#' * `mean`, `sd`: of that number over the retrained models.
#' * `low`, `high`: its quantiles at `(1 - level) / 2` and `(1 + level) / 2`.
#' * `mean_change`: its mean absolute difference from `prediction`.
#' * `flip_rate`: the share of models on the other side of `threshold` or, with
#'   more than two classes, that predict another. It is `NA` with no threshold.
#' @references Riley, R. D. and Collins, G. S. (2023). Stability of clinical
#'   prediction models developed using statistical or machine learning methods.
#'   *Biometrical Journal*, 65(8), 2200302.
#' @seealso [summary()][summary.sgd_prediction_stability] and
#'   [plot()][plot.sgd_prediction_stability]; [row_influence()], whose `target`
#'   finds the rows behind one prediction; [vcov()][vcov.sgd_fit] for the
#'   coefficients; and `vignette("your-data")`.
#' @export
#' @examples
#' fit <- sgd_fit(case ~ spontaneous + induced + age, infert, seed = 1)
#' moves <- prediction_stability(fit)
#' moves
#' summary(moves)
#'
#' # Would this car still be said to do 20 miles a gallon?
#' fit <- sgd_fit(mpg ~ wt + hp, mtcars, seed = 1)
#' prediction_stability(fit, data.frame(wt = 3, hp = 150), threshold = 20)
prediction_stability <- function(fit, newdata = NULL, ...,
                                 vary = c("data", "seed"), replicates = 200,
                                 threshold = NULL, level = 0.95, seed = NULL,
                                 threads = NULL) {
  check_dots_empty()
  call <- current_env()
  check_supplied(fit)
  fit <- check_fit(fit, call)
  vary <- check_choice(vary, c("data", "seed"), several = TRUE)
  reading <- list(
    threshold = resolve_threshold(threshold, fit$problem$loss, call),
    level = check_number(level, above = 0, below = 1)
  )
  replicates <- check_count(replicates, min = 2)
  run <- new_run(replicates, threads, seed %||% fit$seed)
  if (!is.null(newdata)) {
    # So that rows which cannot be read are refused before any training.
    suppressMessages(suppressWarnings(
      map_new_rows(fit, newdata, function(table, piece) NULL, call)
    ))
  }
  models <- map_settings(vary, run_part(run, 0, 0.8), function(kind, run) {
    retrain_models(fit, is_resampled = kind == "data", run)
  })
  spreads <- if (is.null(newdata)) {
    own_spreads(fit, models, reading, run)
  } else {
    new_spreads(fit, newdata, models, reading, run)
  }
  about <- c(reading, list(
    replicates = replicates,
    advice = seed_advice(fit)
  ))
  new_prediction_stability(stats::setNames(spreads, vary), fit, about)
}

resolve_threshold <- function(threshold, loss, call) {
  if (loss$outputs > 2) {
    if (!is.null(threshold)) {
      rule <- "NULL with more than two classes"
      stop_argument("threshold", rule, threshold, call)
    }
    return(NULL)
  }
  usual <- if (has_classes(loss)) {
    head_of(loss)$mean(matrix(0, 1, loss$outputs))[[1]]
  }
  if (is.null(threshold)) {
    usual
  } else if (isTRUE(usual > 0)) { # the prediction is a chance
    check_number(threshold, above = 0, below = 1, call = call)
  } else {
    check_number(threshold, call = call)
  }
}

# What would make the fit depend less on its seed.
seed_advice <- function(fit) {
  training <- fit$training
  if (training$gradient_noise > 0) {
    "Lower gradient_noise, or raise batch_size."
  } else if (!model_of(fit$problem$loss)$is_linear) {
    "Raise weight_decay and epochs, or average several seeds' predictions."
  } else if (!training$average) {
    "Set average = TRUE in sgd_control(), or lower step_size and raise epochs."
  } else {
    "Lower step_size and raise epochs."
  }
}

# `spreads` has one of R/retrain-spread.R for each `vary`.
new_prediction_stability <- function(spreads, fit, about) {
  values <- do.call(rbind, lapply(unname(spreads), `[[`, "values"))
  rows <- as.data.frame(values)
  rows$row <- as.integer(rows$row)
  rows$vary <- rep(names(spreads), each = nrow(rows) / length(spreads))
  classes <- if (has_classes(fit$problem$loss)) fit$problem$source$classes
  rows$class <- factor(classes, classes)[rows$class]
  about$errors <- lapply(spreads, spread_errors)
  new_result("sgd_prediction_stability", rows[prediction_names], about)
}
