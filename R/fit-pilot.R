# Short runs on a few splits, with no twins, that find where sgd_fit()'s
# candidates should lie. Returns their `epochs` and `step_size`, and the
# `variation` of the best loss over splits, as a share of it.
#
# `rounds` has the epochs to record in each round. The `settings` with the least
# decay are piloted, since they need the most training.
run_pilots <- function(problem, settings, rounds, tunes_step, run) {
  decays <- vapply(settings, `[[`, 1, "weight_decay")
  # One ladder of steps, so that several controls can share their candidates.
  unit <- signif(settings[[1]]$schedule$scale, 1)
  pilots <- lapply(settings[decays == min(decays)], function(setting) {
    # The default step allows for the worst row, and is often far too small.
    rungs <- round(log(setting$schedule$scale / unit, 4)) + -4:7
    run_pilot(problem, setting, rounds, if (tunes_step) unit * 4^rungs, run)
  })
  of <- function(name) vapply(pilots, `[[`, 1, name)
  list(
    epochs = rounds[[max(of("round"))]],
    step_size = sort(unique(signif(c(outer(step_spread, of("step"))), 2))),
    variation = of("variation")[[which.min(of("loss"))]]
  )
}

# Trains longer, round by round, until that gains next to nothing. The first
# round tries the constant `steps`, or else the setting's own schedule. Each
# later one tries the best step so far, and a quarter of it.
run_pilot <- function(problem, setting, rounds, steps, run) {
  start <- untrained_loss(problem, setting, run)
  earlier <- Inf
  for (round in seq_along(rounds)) {
    setting <- set_epochs(problem, setting, rounds[[round]], run$call)
    trials <- lapply(steps, function(step) {
      replace(setting, "schedule", list(new_schedule("constant", step)))
    })
    best <- best_trial(problem, if (is.null(steps)) list(setting) else trials, run)
    if (!isTRUE(earlier - best$loss > gain_that_matters(start, best$loss) / 3)) {
      break
    }
    earlier <- best$loss
    steps <- if (!is.null(steps)) best$step * c(1 / 4, 1)
  }
  c(best, round = round)
}

# The least mean test `loss` at any recorded step of the settings in `trials`,
# with its `variation` and `step` size. A loss is Inf once SGD has blown up.
best_trial <- function(problem, trials, run) {
  results <- map_settings(trials, run, function(setting, run) {
    plan <- measures_plan(
      problem, setting, run$seed, "test_loss",
      positions = 1, pairing = "skip", probes = run$probes
    )
    moments <- simulate_moments(plan, run, derive_measures)
    losses <- moments$mean["test_loss", ]
    losses[has_blown_up(moments) | !is.finite(losses)] <- Inf
    at <- which.min(losses)
    spread <- standard_errors(moments)["test_loss", at] * sqrt(moments$count)
    list(
      loss = losses[[at]], variation = unname(spread / abs(losses[[at]])),
      step = setting$schedule$scale
    )
  })
  results[[which.min(vapply(results, `[[`, 1, "loss"))]]
}

untrained_loss <- function(problem, setting, run) {
  setting$schedule <- new_schedule("constant", 0)
  setting$steps <- setting$record <- 1
  best_trial(problem, list(setting), run)$loss
}

# The setting, recorded at each of `epochs`.
set_epochs <- function(problem, setting, epochs, call) {
  duration <- resolve_duration(
    problem, setting$n, NULL, max(epochs), setting, in_epochs(epochs), call
  )
  replace(setting, names(duration), duration)
}
