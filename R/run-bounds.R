# Takes the measured bounds of R/theory-measured.R. Gradient norms are read off
# the first replicates of the simulation. Curvature repeats a few of their base
# runs afterwards, as many as its standard error turns out to need.

check_bounds <- function(bounds, call = caller_env()) {
  check_choice(bounds, c("auto", "gradient", "curvature", "none"), call = call)
}

# What is settled before the simulation by `plan`. `engine` is its `bounds`.
new_bounds_job <- function(problem, plan, case, design, run) {
  x <- case_symbols(case)
  job <- list(bounds = design$bounds)
  if (!any(design$measures %in% chained_measures)) {
    job$bounds <- "none"
  }
  if (job$bounds == "none" || !any(applies(unmeasured("gradient_norms"), x))) {
    return(job)
  }
  job$work <- bounds_work(problem, plan)
  job$gross_share <- gross_share(plan$strata$chances)
  job$swept_steps <- x$t[applies(unmeasured("curvature"), x)]
  job$sweep_excuse <- sweep_excuse(x, job$swept_steps, job$bounds, run$call)
  # With a target of precision, the run may end at its first check.
  certain <- min(run$replicates, if (!is.null(design$precision)) 50)
  count <- followed_replicates(job$work, certain, job$bounds)
  if (count > 0) {
    job$engine <- bounds_request(problem, count, swept = 0)
  }
  job
}

# The share of the examples that are gross, from the effective number of them
# that `chances` spreads over; NULL if none is.
gross_share <- function(chances) {
  if (!is.null(chances)) 1 / sum(chances^2) / length(chances)
}

# Why the curvature bound's backward sweeps cannot be run at `steps`, however
# much time there is; NULL if they can.
sweep_excuse <- function(x, steps, bounds, call) {
  if (bounds == "gradient") {
    return(left_out_by(bounds))
  }
  steps <- max(0, steps)
  if (bounds == "curvature" && steps > 0) {
    hint <- "The curvature bound stores the path: use `bounds = \"gradient\"`."
    check_limit(steps, "swept_steps", "The number of steps", call, hint)
    check_limit(x$d, "swept_weights", "The number of weights", call, hint)
  }
  if (steps > limit_of("swept_steps") || x$d > limit_of("swept_weights")) {
    "the path is past the limits of ?\"sgdstability-limits\""
  }
}

left_out_by <- function(bounds) {
  sprintf("bounds = \"%s\" leaves it out", bounds)
}

too_costly <- function(bounds) {
  sprintf("it is slow here, so it needs bounds = \"%s\"", bounds)
}

# The `measured` of a case, given the `moments` of the simulation's bounds.
measure_bounds <- function(job, problem, setting, moments, run) {
  if (job$bounds == "none") {
    return(unmeasured_bounds())
  }
  followed <- if (is.null(job$engine)) {
    list(excuse = too_costly("gradient"))
  } else {
    bound_record(moments, 1:2, setting$record, job, problem, setting)
  }
  swept <- if (is.null(job$sweep_excuse) && length(job$swept_steps)) {
    measure_curvature(job, problem, setting, run)
  }
  list(
    gradient_norms = followed,
    curvature = swept %||% list(excuse = job$sweep_excuse)
  )
}

unmeasured_bounds <- function() {
  lapply(measured_bounds, function(bound) list(excuse = left_out_by("none")))
}

# Starts with a few runs, and adds more until the bound's standard error is a
# tenth of its mean, or no more are affordable.
measure_curvature <- function(job, problem, setting, run) {
  sweeps <- plan_sweeps(job$work, job$swept_steps, run$replicates, job$bounds)
  if (is.null(sweeps)) {
    return(list(excuse = too_costly("curvature")))
  }
  plan <- curvature_plan(problem, setting, sweeps, run$seed)
  run$replicates <- sweeps$most
  moments <- NULL
  needed <- fewest_draws / remembered_rows(problem, setting, setting$steps)
  wanted <- clamp(ceiling(needed), sweeps$pilot, sweeps$most)
  while ((done <- moments$count %||% 0) < wanted) {
    values <- run_round(plan, run, done, min(wanted - done, 200))
    moments <- collect_bounds(moments, attributes(values))
    errors <- (standard_errors(moments) / moments$mean)[3:4, ncol(values)]
    needed <- moments$count * (max(0, errors, na.rm = TRUE) / 0.1)^2
    wanted <- min(ceiling(needed), sweeps$most)
  }
  bound_record(moments, 3:4, sweeps$steps, job, problem, setting)
}

# A fixed pair is bounded by a run on each of its datasets.
curvature_plan <- function(problem, setting, sweeps, seed) {
  is_pair <- !has_random_datasets(problem)
  new_plan(
    problem, replace(setting, "record", list(sweeps$steps)), seed, "weights",
    lanes = if (is_pair) "swap" else "alone", twins = as.double(is_pair),
    bounds = bounds_request(problem, sweeps$most, sweeps$most)
  )
}

# A bound is a sum over the visits that still show in the model. If its runs
# together have fewer such visits than this, all may be to rows with small
# slopes. The bound and its standard error would then both be too small, so it
# is withheld.
fewest_draws <- 100

bounds_request <- function(problem, replicates, swept) {
  list(
    replicates = replicates, swept_replicates = swept,
    row_norm = problem$geometry$row_norm
  )
}

# One bound from two `rows` of the engine's (see run_bounds.h), which were taken
# at `steps`, some of those recorded.
bound_record <- function(moments, rows, steps, job, problem, setting) {
  at <- match(setting$record, steps)
  by_measure <- function(values) {
    list(
      divergence = values[rows[[1]], at],
      average_stability = values[rows[[2]], at]
    )
  }
  means <- by_measure(moments$mean)
  errors <- by_measure(standard_errors(moments))
  excuse <- rep(NA_character_, length(at))
  # Where one row decides the mean, runs that seldom drew it lately understate
  # both the bound and its error.
  if (!has_random_datasets(problem)) {
    is_precise <- errors$divergence < means$divergence / 3
    excuse[!is_precise %in% TRUE] <- "a fixed pair needs more runs than it had"
  } else {
    draws <- function(...) {
      moments$count * remembered_rows(problem, setting, setting$record, ...)
    }
    # In the gradient-norm bound, only weight decay shrinks an old visit's term.
    # In the curvature bound, curvature does too.
    fading <- if (rows[[1]] == 1) 0 else typical_curvature(problem)
    excuse[draws(fading) < fewest_draws] <- "its runs have drawn too few rows"
    if (!is.null(job$gross_share)) {
      excuse[draws() * job$gross_share < 10] <-
        "its runs have drawn the data's gross rows too seldom near this step"
    }
  }
  excuse[!is.finite(means$divergence)] <- "it overflows"
  excuse[is.na(at)] <- "it was taken at the last step only, for speed"
  list(
    means = lapply(means, replace, !is.na(excuse), NA), errors = errors,
    replicates = moments$count, excuse = collapse_constant(excuse)
  )
}

# For a `study` of row_influence(), whose run with `twins` twins is to bound
# the rows at `positions`: the plan's `bounds` as `engine`, or else a `reason`.
new_row_bounds_job <- function(study, positions, twins, run) {
  if (study$bounds == "none" || length(positions) == 0) {
    return(list(reason = left_out_by("none")))
  }
  setting <- replace(study$setting, "record", study$setting$steps)
  x <- case_symbols(theory_case(study$problem, setting))
  reason <- why_not(unmeasured("gradient_norms"), x)
  if (!is.na(reason)) {
    return(list(reason = reason))
  }
  swept <- 0
  can_sweep <- applies(unmeasured("curvature"), x) &&
    is.null(sweep_excuse(x, x$t, study$bounds, run$call))
  if (can_sweep) {
    plan <- new_plan(
      study$problem, setting, run$seed, "twins",
      lanes = "skip", twins = twins, placing = "uniform"
    )
    work <- bounds_work(study$problem, plan)
    swept <- affordable_sweeps(work, x$t, run$replicates, study$bounds)
  }
  engine <- bounds_request(study$problem, run$replicates, swept)
  list(engine = c(engine, list(positions = as.integer(positions))))
}

row_upper_bounds <- function(job, moments) {
  values <- c(moments$mean %||% NA_real_)
  list(values = replace(values, !is.finite(values), NA), reason = job$reason)
}
