# The plan and the collector of sgd_stability(), for run_study().
#
# A `design` is what it was asked for: `measures`, `twins`, `precision` and
# `bounds`. A precision that the package set itself `is_own_precision`, and is
# not reported on.
study_measures <- function(problem, settings, run, design, quiet = NULL) {
  # What all the settings share is worked out once.
  probes <- if (!waits_for_size(problem)) choose_probes(problem, run$seed)
  survey <- survey_rows(problem, run$call)
  design$intercept_losses <- new.env()
  plan_for <- function(problem, setting, run) {
    plan <- measures_plan(
      problem, setting, run$seed, design$measures,
      probes = probes %||% choose_probes(problem, run$seed),
      twins = design$twins
    )
    stratify_plan(plan, problem, setting, survey, run$call)
  }
  collect <- function(plan, problem, setting, run) {
    collect_setting(plan, problem, setting, run, design)
  }
  run_study("sgd_stability", problem, settings, run, plan_for, collect, quiet)
}

collect_setting <- function(plan, problem, setting, run, design) {
  case <- theory_case(problem, setting)
  job <- new_bounds_job(problem, plan, case, design, run)
  plan$bounds <- job$engine
  plan$directions <- direction_steps(problem, plan, case, design, run)
  collected <- collect_measures(plan, run, design)
  run$replicates <- collected$moments$count
  case <- sampled_case(problem, setting, run, case)
  case$measured <- measure_bounds(
    job, problem, setting, collected$bounds, unwatched(run)
  )
  case$measured$any_row <- measure_any_row(case, plan, collected, design)
  study <- new_study(problem, setting, design, case, collected)
  losses <- last_losses(study$parts, plan, problem, run, design)
  evidence <- c(
    measures_evidence(collected, plan, problem, setting, design),
    list(constants = study$parts, poor_fit = losses)
  )
  found <- diagnose(evidence, problem, setting)
  if (length(found)) {
    case <- withhold_theory(case, names(found))
    study <- new_study(problem, setting, design, case, collected)
    study$parts <- lapply(study$parts, open_intervals, names(found), evidence)
  }
  study$diagnostics <- found
  study$details$intercept_loss <- losses$intercept
  study
}

collect_measures <- function(plan, run, design) {
  collectors <- list(
    moments = collect_moments, subsamples = collect_subsamples,
    bounds = collect_bounds, last_divergences = collect_last_divergences
  )
  is_enough <- if (!is.null(design$precision)) {
    function(collected) {
      is_settled(collected$moments, design$measures[[1]], design$precision)
    }
  }
  collect_replicates(plan, run, collectors, derive_measures, is_enough)
}

# What a result keeps of one setting: a part for each measure, and its details.
new_study <- function(problem, setting, design, case, collected) {
  moments <- collected$moments
  shared <- c(case$columns, list(
    step = setting$record, epoch = setting$record / setting$epoch_steps,
    replicates = as.integer(moments$count), twins = as.integer(design$twins),
    blew_up = has_blown_up(moments)
  ))
  is_blind <- moments$mean["divergence", ] %in% 0 & !has_equal_twins(problem)
  proved <- proved_bounds(case)
  parts <- lapply(design$measures, function(measure) {
    c(
      shared, list(measure = measure),
      estimate_columns(moments, measure, is_blind),
      theory_columns(case, measure, proved)
    )
  })
  list(parts = parts, details = list(
    cases = list(case),
    error_shares = lapply(
      design$measures, keep_error_shares, moments, collected$subsamples
    )
  ))
}
