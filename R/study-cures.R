# Why a model loses to the intercept-only one. Causes are told apart by trying
# their cures, on the run's own splits, so advice is given only if it worked.

# Sentences that name the causes and the arguments that cure them; NA if the
# trial runs do not lose.
advise_cure <- function(problem, setting, run, is_default_step) {
  try_change <- trial_runner(problem, setting, run, is_default_step)
  best <- try_change(list())
  if (!isTRUE(best$excess > tied_excess)) {
    return(NA_character_)
  }
  causes <- NULL
  for (round in 1:3) {
    found <- find_cure(problem, best, try_change)
    if (is.null(found)) break
    best <- found
    causes <- union(causes, found$cause)
    if (has_signal(best)) break
  }
  sentences <- c(causes, if (length(causes)) describe_trial(best, setting))
  if (!has_signal(best)) {
    sentences <- c(sentences, describe_no_signal(problem, best, try_change))
  }
  paste(sentences, collapse = " ")
}

has_signal <- function(trial) trial$excess < -0.005

# A cause gives the `changes` of arguments to try on a trial, if any. A cure of
# a cause that keeps SGD from fitting must lower the training loss as well.
cure_table <- list(
  far_response = list(
    cause = "The response is far from zero, where the weights start.",
    changes = function(problem, trial) {
      if (is_far_from_zero(trial) && can_move_start(problem, trial$setting)) {
        list(list(start = "baseline"))
      }
    }
  ),
  large_step = list(
    cause = "The step is too large.",
    changes = function(problem, trial) scaled_steps(trial, c(0.1, 0.03, 0.01))
  ),
  few_steps = list(
    cause = "There are too few steps.",
    changes = function(problem, trial) {
      epochs <- trial$setting$steps / trial$setting$epoch_steps
      list(list(epochs = if (epochs < 10) 20 else signif(10 * epochs, 1)))
    }
  ),
  small_step = list(
    cause = "There are too few steps for so small a step size.",
    changes = function(problem, trial) {
      usual <- default_schedule(problem, trial$setting, NULL)$scale / 10
      scaled_steps(trial, c(10, max(100, usual / trial$setting$schedule$scale)))
    }
  ),
  restraint = list(
    cause = "Weight decay or projection holds the weights too near zero.",
    changes = function(problem, trial) {
      free <- setting_defaults()[c("weight_decay", "radius")]
      in_force <- unlist(trial$setting[names(free)]) != unlist(free)
      if (any(in_force)) list(free[in_force])
    }
  ),
  overfit = list(
    cause = "The model overfits its training rows.", may_fit_worse = TRUE,
    changes = function(problem, trial) {
      if (trial$train_loss < trial$reference) {
        lapply(c(0.1, 1, 10) * typical_curvature(problem), shrinking_change,
          problem = problem, setting = trial$setting
        )
      }
    }
  )
)

# The first cure that beats the intercept-only model, or else the one that comes
# nearest, if it makes up a fair part of the difference.
find_cure <- function(problem, present, try_change) {
  nearest <- NULL
  bar <- present$excess - max(abs(present$excess) / 4, tied_excess)
  for (cure in cure_table) {
    for (change in cure$changes(problem, present)) {
      trial <- try_change(utils::modifyList(present$change, change))
      is_cure <- if (isTRUE(cure$may_fit_worse)) {
        has_signal(trial)
      } else {
        trial$train_loss < present$train_loss
      }
      if (isTRUE(is_cure && trial$excess < min(bar, nearest$excess))) {
        nearest <- c(trial, cause = cure$cause)
      }
    }
    if (!is.null(nearest) && has_signal(nearest)) break
  }
  nearest
}

# Decay and projection pull towards zero, so under them it is sooner too far.
is_far_from_zero <- function(trial) {
  is_pulled <- trial$setting$weight_decay > 0 || is.finite(trial$setting$radius)
  isTRUE(trial$zero_excess > if (is_pulled) 1 else 25)
}

can_move_start <- function(problem, setting) {
  is.null(setting$baseline) && is.null(baseline_lack(problem))
}

scaled_steps <- function(trial, factors) {
  steps <- signif(trial$setting$schedule$scale * factors, 1)
  lapply(steps, function(step) list(step_size = step))
}

# Decay towards the intercept-only model, with a step that is safe under it.
shrinking_change <- function(decay, problem, setting) {
  decay <- signif(decay, 1)
  c(
    list(
      step_size = signif(min(setting$schedule$scale, 0.02 / decay), 1),
      weight_decay = decay
    ),
    if (can_move_start(problem, setting)) list(start = "baseline")
  )
}

describe_no_signal <- function(problem, best, try_change) {
  if (is_far_from_zero(best) && !is.null(baseline_lack(problem))) {
    return(paste(
      "The response is far from zero, and the model has no intercept to reach",
      "it: give it one, or centre the response."
    ))
  }
  decay <- 1000 * typical_curvature(problem)
  change <- shrinking_change(decay, problem, best$setting)
  shrunk <- try_change(c(change, best$change[names(best$change) == "start"]))
  c(
    "The predictors show no signal: no trial beat the intercept alone.",
    if (isTRUE(shrunk$excess < min(best$excess, 0.01))) {
      describe_trial(shrunk, best$setting)
    }
  )
}

describe_trial <- function(trial, setting) {
  change <- trial$change
  numbers <- change[names(change) != "start"]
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
  sprintf(
    "With `%s` the test loss is about %s.",
    toString(arguments), format_figures(trial$test_loss, 3)
  )
}

# A function that trains with some arguments changed, and returns the losses.
trial_runner <- function(problem, setting, run, is_default_step) {
  # Counted work, so that advice never depends on the clock.
  step_cost <- if (calls_r(problem$loss)) 100 else 1
  work <- setting$steps * setting$batch_rows * step_cost *
    (1 + count_weights(problem$loss, problem$geometry$d) / 10)
  affordable <- max(5e5 %/% work, ceiling(run$replicates / 50))
  run$replicates <- min(run$replicates, 200, affordable)
  run$progress <- identity
  references <- intercept_test_losses(problem, setting$n, run)
  probes <- table_examples(choose_probes(problem, run$seed), 1)
  function(change) {
    changed <- change_setting(problem, setting, change, is_default_step)
    plan <- measures_plan(
      problem, changed, run$seed, c("train_loss", "test_loss"),
      probes = probes, positions = 1, pairing = "skip"
    )
    means <- simulate_moments(plan, run, derive_measures)$mean[, 1]
    reference <- matching_loss(references, changed)
    list(
      change = change, setting = changed, reference = reference,
      train_loss = means[["train_loss"]], test_loss = means[["test_loss"]],
      excess = excess_loss(means[["test_loss"]], reference),
      zero_excess = excess_loss(references[["zero"]], references[["whole"]])
    )
  }
}

change_setting <- function(problem, setting, change, is_default_step) {
  direct <- intersect(names(change), c("weight_decay", "radius"))
  setting[direct] <- change[direct]
  if (!is.null(change$epochs)) {
    setting$steps <- change$epochs * setting$epoch_steps
  }
  setting$record <- setting$steps
  if (!is.null(change$start)) {
    setting$initial_weights <- NULL
    setting$baseline <- intercept_fit(problem)
  }
  if (!is.null(change$step_size)) {
    setting$schedule <- new_schedule("constant", change$step_size)
  } else if (is_default_step) {
    setting$schedule <- default_schedule(problem, setting, NULL)
  }
  setting
}
