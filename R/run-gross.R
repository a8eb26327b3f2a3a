# Gross rows: the few examples whose gradient or loss dwarfs the rest. Most
# replicates never draw such a row at a step where it matters, so their standard
# error gives no sign of it. It has to be found by scoring the data itself.
#
# Returns NULL where there is no table to split. Otherwise `chances` are those
# with which R/run-strata.R would draw each example, and `tails` has the mean
# square of each score: about 2 and 1.5 for normal data, and up to N.
survey_rows <- function(problem, call = NULL, fit = survey_fit(problem, call)) {
  if (!is_split_table(problem$source) || !model_of(problem$loss)$has_outputs) {
    return(NULL)
  }
  scores <- example_scores(problem$source, fit)
  score <- pmax(scores[, "gradient"], scores[, "loss"])
  chances <- score * (score > min(5, max(score) / 2))
  list(chances = chances / sum(chances), tails = colMeans(scores^2))
}

# The survey's chances if this setting needs them, or NULL. Estimates are
# unbiased either way, so these limits only trade time against coverage.
gross_chances <- function(survey, problem, setting) {
  if (is.null(survey)) {
    return(NULL)
  }
  # Milder tails matter too once a few rows decide the model or the test loss.
  is_exposed <- remembered_rows(problem, setting, Inf) < setting$n / 25 ||
    example_count(problem$source) - setting$n < 5
  is_mild <- survey$tails[["loss"]] > 2.3 &&
    is.infinite(problem$loss$margin$lipschitz)
  if (max(survey$tails) > 8 || is_mild && is_exposed) survey$chances
}

# Roughly how many of the latest visits still show in the model at `steps`.
remembered_rows <- function(problem, setting, steps,
                            curvature = typical_curvature(problem)) {
  sizes <- schedule_values(setting$schedule, pmin(steps, setting$steps))
  rate <- sizes * (curvature + setting$weight_decay)
  memory <- if (setting$average) Inf else (1 - setting$momentum) / rate
  pmin(steps, memory) * setting$batch_rows
}

# Each example's squared gradient and its loss, as multiples of their means.
# Each example's squared slope and loss are first raised by their means, so that
# a long row scores high even if the fit happens to leave it no residual.
example_scores <- function(table, fit) {
  lengths <- example_means(replace(table, "weights", NULL), row_squares(table))
  temper <- function(x) x + mean(x)
  scores <- cbind(
    gradient = temper(fit[, 2]) * lengths,
    loss = temper(abs(fit[, 1] - stats::median(fit[, 1])))
  )
  scores <- sweep(scores, 2, colMeans(scores), `/`)
  replace(scores, !is.finite(scores), 1)
}

# A row for each example: its loss and squared slope after one short run. The
# step falls from a safe one to zero, so that no late visit distorts the fit. A
# custom loss's safe step is only a guess, so the run may blow up. The initial
# weights are used if they have the lower mean loss.
survey_fit <- function(problem, call) {
  steps <- min(max(2 * example_count(problem$source), 500), 2e4)
  setting <- resolve_one_setting(
    problem,
    steps = steps, step_size = 1, sampling = "reshuffle", call = call
  )
  safe <- min(safe_step(problem, setting), .Machine$double.xmax, na.rm = TRUE)
  setting$schedule <- new_schedule(
    "function", safe,
    fn = function(t) safe * (1 - (t - 1) / steps)
  )
  report_at <- function(step) {
    setting$record <- step
    plan <- new_plan(problem, setting, 0L, "slopes", lanes = "alone")
    matrix(run_once(plan, list(call = call)), ncol = 2)
  }
  fits <- lapply(c(steps, 0), report_at)
  fits[[order(vapply(fits, function(fit) mean(fit[, 1]), 1))[[1]]]]
}
