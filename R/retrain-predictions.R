#' How far each prediction moves when the model is trained again
#'
#' Does your whole call again, many times, and compares each new model's
#' predictions with your own model's. It tells you which rows are unstable, how
#' many decisions would flip, and how many more rows would help.
#'
#' | `vary` | each model is trained on | it shows |
#' |---|---|---|
#' | `"data"` | a bootstrap sample | what another sample might have given |
#' | `"seed"` | the same rows | what another seed would have given |
#'
#' Everything that was learnt from the data is learnt again, as Riley and
#' Collins (2023) ask: the scales of the columns, terms such as `ns()`, and the
#' search of [sgd_fit()]. So a plain loop gives the same. Each resample has its
#' own seed too, and `"data"` includes the seed's variance.
#'
#' A resample draws examples with replacement, and groups whole. Copies of a row
#' are separate rows, and copies of a group separate groups. With five or more
#' rows a weight, the spread is then about right: on average it was 1 to 1.1
#' times that between fresh samples, in simulations. With fewer it is too large:
#' about 1.2 times on average, and around twice if the signal is weak. Bias is
#' not measured: a model that has learnt nothing is very stable, and `low` to
#' `high` need not cover the truth.
#'
#' The loss and the classes are those of your model. A level that a resample
#' lacks predicts as a column of zeros does. A warning counts the models that
#' blew up or did not converge, which stay in the result, and any that could not
#' be trained.
#'
#' @section Other models:
#' A `glm()` or an `lm()` is refitted with its family, weights and offset. The
#' trials of the `binomial` family are examples, as they are for [sgd_fit()],
#' and so are the whole `weights` of a table of counts. Under `quasibinomial`,
#' or with `weights = I(w)`, each row is one example.
#'
#' Give any other model as a `function(data)` that returns a
#' `function(newdata)`. That returns a number or a chance for each row or, for
#' more than two classes, a column of chances for each. R's generator is seeded
#' before each call. If it fails, the error says on which resample. Copies of a
#' group keep their label.
#'
#' The models of a list meet the same resamples, so their differences are
#' paired. If one has groups, groups are drawn for all.
#'
#' @section Speed:
#' The models go to the workers of a future plan, if there is one. Otherwise
#' `threads` above 1 shares them among forked processes, except on Windows or if
#' one is a function. The result is the same either way.
#'
#' @param fit A fit from [sgd_fit()], [glm()] or [lm()]; a function; or a named
#'   list of these.
#' @param newdata The rows to predict, as for [predict()][predict.sgd_fit].
#'   `NULL` means those that were trained on, each once, whatever its count.
#' @param ... Must be empty.
#' @param vary `"data"`, `"seed"` or both.
#' @param replicates The number of models, for each `vary` and `n`. `NULL` is
#'   200, or as few as 30 where 200 would take minutes.
#' @param threshold The prediction above which a decision is "yes". With two
#'   classes it is 0.5 by default, or 0 under a loss that gives no probability.
#'   A numeric response has none by default, and more classes cannot have one. A
#'   function whose predictions all lie from 0 to 1 is taken to give chances.
#' @param level The share of the models that lie between `low` and `high`.
#' @param seed A whole number. `NULL` takes the first fit's, if there is one.
#' @param threads How many processes to use: see Speed.
#' @param n The sizes of the resamples, in examples. `NULL` is the data's own,
#'   which `"seed"` always has. A larger one says what more rows would do, and
#'   needs five or more rows a weight.
#' @param data The rows to resample, if no model holds them.
#' @return A data frame of class `sgd_prediction_stability`, with a line for
#'   each `model`, `n`, `vary` and `row`. A new row with a missing value has
#'   `NA`.
#'
#' * `model`: its name in the list, or `"fit"`.
#' * `n`: the number of examples trained on.
#' * `vary`: `"data"` or `"seed"`.
#' * `row`: its position in `newdata`, or in the data that the model was given.
#' * `class`: your model's predicted class, at `threshold`; `NA` for a number.
#' * `prediction`: your model's, on the scale of the response. With two classes
#'   it is the chance of the positive one, and with more that of `class`. At
#'   another `n` you would have another model, so the mean of the retrained ones
#'   stands in for yours, here and in `class`.
#' * `mean`, `sd`: of that number over the retrained models.
#' * `low`, `high`: its quantiles at `(1 - level) / 2` and `(1 + level) / 2`.
#' * `mean_change`: its mean absolute difference from `prediction`, which is
#'   Riley and Collins's MAPE. It is what a whole new sample does, where
#'   `prediction_change` in [glance()][tidy.sgd_fit] is what one row does.
#' * `flip_rate`: the share of models on the other side of `threshold`, which is
#'   their classification instability index. With more than two classes it is
#'   the share that predict another. It is `NA` with no threshold.
#'
#' [stability_draws()] gives every model's prediction, if there are at most four
#' million.
#' @references Riley, R. D. and Collins, G. S. (2023). Stability of clinical
#'   prediction models developed using statistical or machine learning methods.
#'   *Biometrical Journal*, 65(8), 2200302.
#' @seealso [summary()][summary.sgd_prediction_stability] and
#'   [plot()][plot.sgd_prediction_stability]; [row_influence()], whose `target`
#'   finds the rows behind one prediction; [vcov()][vcov.sgd_fit] for the
#'   coefficients; and `vignette("your-data")`.
#' @export
#' @examples
#' formula <- case ~ spontaneous + induced + age
#' fit <- sgd_fit(formula, infert, seed = 1)
#' prediction_stability(fit, replicates = 30)
#'
#' # Beside glm(), and with four times the rows.
#' models <- list(sgd = fit, glm = glm(formula, binomial, infert))
#' prediction_stability(models, vary = "data", n = c(248, 992), replicates = 30)
#'
#' # Any other model.
#' smoother <- function(data) {
#'   spline <- smooth.spline(data$speed, data$dist, df = 4)
#'   function(newdata) predict(spline, newdata$speed)$y
#' }
#' prediction_stability(smoother, data = cars, vary = "data", seed = 1)
prediction_stability <- function(fit, newdata = NULL, ...,
                                 vary = c("data", "seed"), replicates = NULL,
                                 threshold = NULL, level = 0.95, seed = NULL,
                                 threads = NULL, n = NULL, data = NULL) {
  check_dots_empty()
  call <- current_env()
  check_supplied(fit)
  vary <- check_choice(vary, c("data", "seed"), several = TRUE)
  level <- check_number(level, above = 0, below = 1)
  learners <- as_learners(fit, data, call)
  shared <- share_rows(learners, data, call)
  ways <- retraining_ways(vary, n, shared, learners, call)
  replicates <- replicates %||% usual_replicates(learners, ways$n, shared)
  seed <- seed %||% unlist(lapply(learners, `[[`, "seed"))[1]
  run <- new_run(check_count(replicates, min = 2), threads, unname(seed))
  rows <- resolve_rows_shown(shared, newdata, run$seed)
  learners <- aim_learners(learners, rows, threshold, run)
  draws <- length(rows$numbers) * run$replicates * nrow(ways) * length(learners)

  sets <- map_settings(seq_len(nrow(ways)), run, function(i, run) {
    way <- as.list(ways[i, ])
    size <- if (way$vary == "data") way$n
    trained <- retrain_learners(learners, shared, size, run)
    Map(function(learner, trained, name) {
      reading <- list(
        threshold = learner$threshold, level = level,
        keeps_draws = draws <= most_kept_draws,
        is_resized = way$n != example_count(shared$table)
      )
      count <- length(rows$numbers)
      set <- new_set(learner, trained, count, reading, unwatched(run))
      set$columns$class <- as.character(learner$classes)[set$columns$class]
      set$columns <- c(set$columns, way, list(model = name, row = rows$numbers))
      c(set, list(trouble = trained$trouble))
    }, learners, trained, names(learners))
  })
  sets <- unlist(sets, recursive = FALSE)
  sets <- unname(sets[order(match(names(sets), names(learners)))])
  new_prediction_stability(sets, learners, level, run)
}

# A data frame of each `n` and `vary` to train at.
retraining_ways <- function(vary, n, shared, learners, call) {
  if (!is.null(n) && !"data" %in% vary) {
    stop_sgd(
      "argument",
      "{.arg n} is a resample's size, so it needs {.code vary = \"data\"}.",
      call = call
    )
  }
  sizes <- list(
    data = resolve_resample_sizes(n, shared, learners, call),
    seed = as.double(example_count(shared$table))
  )[vary]
  data.frame(
    n = unlist(sizes, use.names = FALSE), vary = rep(vary, lengths(sizes))
  )
}

new_prediction_stability <- function(sets, learners, level, run) {
  rows <- bind_parts(lapply(sets, `[[`, "columns"), prediction_names)
  classes <- unique(as.character(unlist(lapply(learners, `[[`, "classes"))))
  rows$class <- factor(rows$class, classes)
  troubles <- unlist(lapply(sets, `[[`, "trouble"))
  warn_of_troubles(troubles)
  new_result("sgd_prediction_stability", rows, list(
    sizes = rep(nrow(rows) / length(sets), length(sets)),
    sets = lapply(sets, `[[`, "details"), replicates = run$replicates,
    level = level, seed = run$seed, troubles = troubles,
    is_partial = any(vapply(learners, \(learner) isTRUE(learner$is_old), NA))
  ))
}
