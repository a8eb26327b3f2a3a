#' Divergence given when the twins first part
#'
#' A *hit* is a step that draws the row in which the twin datasets differ.
#' Lemmas 3 to 7 of Zhang et al. (2021), like Lemmas 3 to 5 of 2022, are about
#' the divergence given that there was a hit by some step, or given that there
#' was none. This simulates both.
#'
#' The paper writes the two conditions as `Delta != 0` and `Delta = 0`. That is
#' the same thing unless a hit leaves the weights equal, as it does when a row
#' is replaced by a copy of itself.
#'
#' A conditional mean is the mean of the divergence times the condition's
#' indicator, over the condition's probability. That probability is known
#' exactly, so the estimate is unbiased, and its standard error is taken across
#' replicates. With effectively under ten of them behind an estimate, its
#' `std_error` is `NA`, and a warning says so.
#'
#' Under uniform sampling, part of the mean given an early hit comes from the
#' rare runs with a second one. That can take several times `n` replicates to
#' see, and with too few the same holds.
#'
#' @inheritParams sgd_stability
#' @param by The steps by which a hit has or has not happened. `NULL` means the
#'   end of the first epoch, or the last step if that is sooner.
#' @param record The steps to report, besides the last.
#' @param replicates The number of replicates.
#' @return A data frame of class `sgd_hitting_times`, with a row for each
#'   setting, `by`, condition and recorded step from `by` on. It has the
#'   setting's columns, as in [sgd_stability()], and:
#'
#' * `step`, `by`, `condition`: the row is about the divergence at `step`, given
#'   a `"hit"` or `"no_hit"` in steps 1 to `by`.
#' * `probability`: the exact probability of that condition.
#' * `estimate`, `std_error`: the simulated mean divergence. They are `NA` if
#'   the condition is impossible, or if no twin met it.
#' * `exact`: the closed form, or `NA`. It is given for up to 1,000,000 steps,
#'   wherever [sgd_stability()] has an exact divergence.
#' @seealso [plot.sgd_hitting_times()], and [stability_audit()], which checks
#'   the lemmas with this function.
#' @export
#' @examples
#' # Under steps of 1 / t, an early hit counts for far more than a late one
#' hits <- hitting_times(problem_nonconvex(a = 0.5), by = c(1, 100), seed = 1)
#' hits[c("by", "condition", "probability", "estimate", "std_error", "exact")]
hitting_times <- function(problem, data = NULL, ..., by = NULL, loss = NULL,
                          n = NULL, steps = NULL, epochs = NULL,
                          step_size = NULL, sampling = NULL,
                          weight_decay = NULL, radius = NULL, control = NULL,
                          record = NULL, replicates = 200, twins = NULL,
                          seed = NULL, threads = NULL, weights = NULL,
                          group = NULL, counts = NULL) {
  check_training_dots()
  call <- current_env()
  problem <- as_problem(problem, data, loss, enquo_roles())
  settings <- resolve_settings(
    problem,
    n = n, steps = steps, epochs = epochs, step_size = step_size,
    sampling = sampling, weight_decay = weight_decay, radius = radius,
    control = control, record = record %||% 1
  )
  twins <- resolve_twins(problem, twins, call)
  settings <- lapply(settings, add_deadlines, by, is.null(record), call)
  check_limit(
    max(lengths(lapply(settings, `[[`, "record"))) *
      max(twins, length(settings) * length(by)),
    "grid_records", "Recorded steps times `twins`, or times settings and `by`,",
    call
  )
  run <- new_run(replicates, threads, seed)

  plan_for <- function(problem, setting, run) {
    plan <- new_plan(problem, setting, run$seed, "twins", twins = twins)
    # Twins are steered towards the hits that matter at each `by` as well, or a
    # short deadline would be met by almost none.
    setting$record <- sort(union(setting$by, setting$record))
    replace(plan, "importance", list(step_importance(problem, setting)))
  }
  run_study("sgd_hitting_times", problem, settings, run, plan_for, study_hits)
}

add_deadlines <- function(setting, by, only_last, call) {
  by <- by %||% min(setting$epoch_steps, setting$steps)
  by <- check_count(by, max = setting$steps, several = TRUE, call = call)
  setting$by <- sort(unique(by))
  if (only_last) {
    setting$record <- setting$steps
  }
  check_limit(
    prod(length(setting$by), length(setting$record)), "records",
    "The length of `by` times the number of recorded steps", call
  )
  setting
}

study_hits <- function(plan, problem, setting, run) {
  rows <- expand.grid(
    step = setting$record, condition = c("hit", "no_hit"), by = setting$by,
    stringsAsFactors = FALSE, KEEP.OUT.ATTRS = FALSE
  )
  rows <- rows[rows$step >= rows$by, c("step", "by", "condition")]
  rows$probability <- hit_probability(setting, rows$by, rows$condition)

  derive <- function(values) derive_hits(values, rows, setting$record)
  moments <- simulate_moments(plan, run, derive, derived_size = nrow(rows))

  means <- drop(moments$mean)
  overflows <- drop(moments$nonfinite)
  # Kish's effective number of replicates behind each mean.
  effective <- moments$count /
    (1 + (drop(moments$spread) / means)^2 / moments$count)
  effective[means %in% 0] <- 0
  # Where a mean of 0 is the truth, and not a lack of twins.
  is_certain <- rows$condition == "no_hit" & rows$step == rows$by |
    rows$probability == 0 | has_equal_twins(problem)
  effective[is_certain | overflows > 0] <- Inf

  divisor <- replace(rows$probability, rows$probability == 0 | !effective, NA)
  rows$estimate <- replace(means, overflows > 0, Inf) / divisor
  rows$std_error <- drop(standard_errors(moments)) / divisor
  rows$exact <- exact_given_hits(problem, setting, rows)
  if (setting$sampling == "uniform") {
    targets <- union(setting$by, setting$record)
    placed <- run$replicates * plan$twins / 2 / length(targets)
    effective <- pmin(effective, second_hits(problem, setting, rows, placed))
  }
  found <- diagnose_hits(problem, setting, run, rows, effective, overflows)
  rows$std_error[effective < fewest_twins] <- NA
  list(
    parts = list(c(setting_columns(problem, setting), rows)),
    diagnostics = found
  )
}

# A sample with no second hit cannot show that it lacks one, so this is how many
# twins should have both an early hit and a late one that matters. About
# `placed` are steered to each kind, and meet the other by chance. It is Inf
# where late hits, which add about the mean given no hit, are within the error.
second_hits <- function(problem, setting, rows, placed) {
  setting$record <- setting$steps
  importance <- step_importance(problem, setting, even_share = 0)
  late_steps <- 1 / sum(importance$masses^2 / diff(c(0, importance$ends)))
  chance <- rows$probability + hit_probability(setting, late_steps, "hit")
  is_hit <- rows$condition == "hit"
  matters <- is_hit
  matters[is_hit] <- rows$estimate[!is_hit] > rows$std_error[is_hit]
  ifelse(matters %in% TRUE, placed * chance, Inf)
}

hit_probability <- function(setting, by, condition) {
  # A full batch has a size of Inf, which makes a hit certain.
  visits <- by * setting$batch_size
  log_miss <- if (setting$sampling == "uniform") {
    visits * log1p(-1 / setting$n)
  } else {
    log1p(-pmin(visits / setting$n, 1))
  }
  ifelse(condition == "hit", -expm1(log_miss), exp(log_miss))
}

# For each of `rows` and each replicate, the weighted divergence of the twins
# that meet the condition.
derive_hits <- function(values, rows, record) {
  terms <- read_slots(values, "weight") * read_slots(values, "divergence")
  first_hit <- read_slots(values, "first_hit")
  sums <- array(0, c(nrow(rows), 1, dim(values)[[3]]))
  for (i in seq_len(nrow(rows))) {
    at <- match(rows$step[[i]], record)
    is_hit <- first_hit[, at, , drop = FALSE] <= rows$by[[i]]
    meets <- is_hit == (rows$condition[[i]] == "hit")
    sums[i, , ] <- colSums(ifelse(meets, terms[, at, , drop = FALSE], 0))
  }
  sums
}

diagnose_hits <- function(problem, setting, run, rows, effective, overflows) {
  by_step <- tapply(overflows, rows$step, max)
  runs <- new_blow_up(sort(unique(rows$step)), run$replicates, by_step)
  diagnose(list(
    blow_up = find_blow_up(problem, setting, unwatched(run), runs),
    few_twins = list(count = effective, where = sprintf(
      "step %s given %s by step %s", format_count(rows$step),
      c(hit = "a hit", no_hit = "no hit")[rows$condition], format_count(rows$by)
    ))
  ), problem, setting)
}
