# Why a model loses to the intercept-only one. Causes are told apart by trying
# their cures, on the run's own splits, so advice is given only if it worked.

# Sentences that name the causes and the arguments that cure them; NA if the
# trial runs do not lose. `gross` are the chances of gross rows, or NULL.
advise_cure <- function(problem, setting, run, is_default_step, gross) {
  try_change <- trial_runner(problem, setting, run, is_default_step)
  best <- try_change(list())
  if (!isTRUE(best$excess > tied_excess)) {
    return(NA_character_)
  }
  causes <- NULL
  for (round in 1:3) {
    found <- find_cure(best, try_change)
    if (is.null(found)) break
    # A second change to an argument only refines the first.
    if (length(found$change) > length(best$change)) {
      causes <- c(causes, found$cause)
    }
    best <- found
    if (has_signal(best)) break
  }
  sentences <- c(causes, if (length(causes)) describe_trial(best, setting))
  if (!has_signal(best)) {
    sentences <- c(sentences, describe_no_signal(best, try_change, gross))
  }
  paste(sentences, collapse = " ")
}

has_signal <- function(trial) trial$excess < -0.005

# A cause gives the `changes` of arguments to try on a trial, if any. A cure of
# a cause that keeps SGD from fitting must lower the training loss as well.
cure_table <- list(
  far_start = list(
    cause = "The given start is far from a good fit.",
    changes = function(trial) {
      if (any(trial$setting$initial_weights != 0) && can_move_start(trial)) {
        list(list(start = "baseline"))
      }
    }
  ),
  far_response = list(
    cause = "The response is far from zero, where the weights start.",
    changes = function(trial) {
      if (is_far_from_zero(trial) && can_move_start(trial)) {
        list(list(start = "baseline"))
      }
    }
  ),
  large_step = list(
    cause = "The step is too large.",
    changes = function(trial) scaled_steps(trial, c(0.1, 0.03, 0.01))
  ),
  unscaled = list(
    cause = "The predictors are on scales that no one step size suits.",
    changes = function(trial) {
      if (is_unscaled(trial$problem)) list(list(standardize = TRUE))
    }
  ),
  few_steps = list(
    cause = "There are too few steps.",
    changes = function(trial) {
      epochs <- count_epochs(trial$setting)
      if (trial$train_loss > trial$reference) {
        list(list(epochs = if (epochs < 10) 20 else signif(10 * epochs, 1)))
      }
    }
  ),
  small_step = list(
    cause = "The step is too small for so short a run.",
    changes = function(trial) {
      usual <- default_schedule(trial$problem, trial$setting, NULL)$scale / 10
      scaled_steps(trial, c(10, max(100, usual / trial$setting$schedule$scale)))
    }
  ),
  restraint = list(
    cause = "Weight decay or projection holds the weights too near zero.",
    changes = function(trial) {
      free <- setting_defaults()[c("weight_decay", "radius")]
      in_force <- unlist(trial$setting[names(free)]) != unlist(free)
      if (any(in_force)) list(free[in_force])
    }
  ),
  overfit = list(
    cause = "The model overfits its training rows.", may_fit_worse = TRUE,
    changes = function(trial) {
      if (trial$train_loss < trial$reference) {
        lapply(c(0.1, 1, 10), shrinking_change, trial)
      }
    }
  )
)

# The first cure that makes up most of the difference, or else the one that
# comes nearest, if it makes up a fair part.
find_cure <- function(present, try_change) {
  nearest <- NULL
  bar <- present$excess - max(abs(present$excess) / 4, tied_excess)
  for (cure in cure_table) {
    for (change in cure$changes(present)) {
      trial <- try_change(utils::modifyList(present$change, change))
      is_nearer <- isTRUE(trial$excess < min(bar, nearest$excess))
      if (is_nearer && is_cured_by(cure, trial, present)) {
        nearest <- c(trial, cause = cure$cause)
      }
    }
    if (isTRUE(nearest$excess < min(present$excess / 4, 0.1))) break
  }
  nearest
}

is_cured_by <- function(cure, trial, present) {
  if (isTRUE(cure$may_fit_worse)) {
    has_signal(trial)
  } else {
    isTRUE(trial$train_loss < present$train_loss)
  }
}

# Decay and projection pull towards zero, so under them it is sooner too far.
is_far_from_zero <- function(trial) {
  is_pulled <- trial$setting$weight_decay > 0 || is.finite(trial$setting$radius)
  isTRUE(trial$zero_excess > if (is_pulled) 1 else 25)
}

can_move_start <- function(trial) {
  is.null(trial$setting$baseline) && is.null(baseline_lack(trial$problem))
}

scaled_steps <- function(trial, factors) {
  steps <- signif(trial$setting$schedule$scale * factors, 1)
  lapply(steps, function(step) list(step_size = step))
}

# Decay towards the intercept-only model, `times` as strong as the typical
# curvature, with a step that is safe under it.
shrinking_change <- function(times, trial) {
  decay <- signif(times * typical_curvature(trial$problem), 1)
  c(
    list(
      step_size = signif(min(trial$setting$schedule$scale, 0.02 / decay), 1),
      weight_decay = decay
    ),
    if (can_move_start(trial)) list(start = "baseline")
  )
}

describe_no_signal <- function(best, try_change, gross) {
  if (is_far_from_zero(best) && !is.null(baseline_lack(best$problem))) {
    return(paste(
      "The response is far from zero, and the model has no intercept to reach",
      "it: give it one, or centre the response."
    ))
  }
  if (!is.null(gross)) {
    return(paste(
      "No trial clearly beat the intercept alone.",
      describe_gross_rows(best$problem$source, gross),
      "the rest in gradient or loss, which can hide a signal."
    ))
  }
  kept <- best$change[names(best$change) != "epochs"]
  shrunk <- try_change(utils::modifyList(kept, shrinking_change(1000, best)))
  c(
    "The predictors show no signal: no trial clearly beat the intercept alone.",
    if (isTRUE(shrunk$excess < min(best$excess, 0.01))) {
      c("Heavy decay shrinks them away.", describe_trial(shrunk, best$setting))
    }
  )
}

describe_trial <- function(trial, setting) {
  change <- trial$change
  numbers <- Filter(is.numeric, change)
  others <- setdiff(control_names(), "start")
  has_others <- length(setting_features(setting[others])) > 0
  arguments <- c(
    sprintf("%s = %g", names(numbers), unlist(numbers)),
    if (!is.null(change$start)) {
      paste0(
        "control = sgd_control(", if (has_others) "..., ",
        "start = \"baseline\")"
      )
    }
  )
  parts <- c(
    if (isTRUE(change$standardize)) "`standardize = TRUE` in the problem",
    if (length(arguments)) paste0("`", toString(arguments), "`")
  )
  sprintf(
    "With %s the test loss is about %s.",
    paste(parts, collapse = " and "), format_figures(trial$test_loss, 3)
  )
}
