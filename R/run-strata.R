# Replicates that give gross rows a stratum of their own. Each is the weighted
# sum of two kinds of run, which the engine's gross.h describes.
#
# A run can place a gross row just before only one recorded step, or a few that
# are close together. So the recorded steps are split into stages, and the
# "visited" kind is run once for each, up to that stage's last step.

# Adds `strata` to a plan of measures, if the `survey` found gross rows.
stratify_plan <- function(plan, problem, setting, survey, call) {
  chances <- gross_chances(survey, problem, setting)
  if (is.null(chances)) {
    return(plan)
  }
  new_stratum <- function(record, kind) {
    setting$record <- record
    importance <- step_importance(problem, setting, 1 / 8, sharp_guesses)
    list(record = record, importance = importance, gross_run = kind)
  }
  plan$strata <- list(
    chances = chances,
    held = new_stratum(setting$record, "held"),
    stages = lapply(split_stages(problem, setting), new_stratum, "visited"),
    centres = typical_report(plan, call)
  )
  plan
}

# Shares of the typical curvature, for step_importance(). If a visit's effect
# lasts, most replicates see some visit to a gross row and need no help. So
# these guesses favour high curvature, under which the effect soon fades.
sharp_guesses <- c(0, 0.03, 0.3, 1, 1, 2)

# Splits the recorded steps into stages, each 1.5 times as long as the last, so
# that together they cost at most about three runs. Once the model remembers a
# tenth of the rows, a gross row shows often enough wherever it is put. So those
# steps share the last stage.
split_stages <- function(problem, setting) {
  record <- setting$record
  stages <- ceiling(log(pmax(record, 8) / max(record, 8), 1.5))
  is_rare <- remembered_rows(problem, setting, record) < setting$n / 10
  stages[seq_along(record) > max(0, which(is_rare))] <- 0
  unname(split(record, stages))
}

# The median report of five plain replicates. They have another seed, so that it
# is independent of the run, and add_strata() stays unbiased.
typical_report <- function(plan, call) {
  plan$seed <- as.integer(plan$seed == 0)
  values <- run_chunk(plan, list(first = 1, count = 5, threads = 1), call)
  weighted <- read_slots(values, names(base_weights()))
  centres <- apply(weighted, 1:2, stats::median)
  replace(centres, !is.finite(centres), 0)
}

# For each slot of the base run, the slot that holds its weight.
base_weights <- function() {
  slots <- unique(c(
    unlist(measure_table$slots[!measure_table$of_twins]),
    "probe_loss", "initial_probe_loss"
  ))
  weights <- ifelse(slots == "seed_divergence", "seed_weight", "base_weight")
  stats::setNames(weights, slots)
}

# As run_chunk(), for a plan with strata.
run_strata <- function(plan, chunk, call) {
  strata <- plan$strata
  plan$strata <- NULL
  runs <- c(list(strata$held), strata$stages)
  costs <- vapply(runs, function(run) max(run$record), 1)
  shares <- costs / sum(costs)
  progress <- chunk$progress %||% hold_progress
  run_stratum <- function(run, share, before) {
    plan[c(names(run), "gross")] <- c(run, list(strata$chances))
    plan$bounds <- NULL
    chunk$progress <- function(done) {
      progress(before * chunk$count + share * done)
    }
    run_chunk(plan, chunk, call)
  }
  parts <- Map(run_stratum, runs, shares, cumsum(shares) - shares)
  values <- add_strata(parts[[1]], bind_steps(parts[-1]), strata$centres)
  structure(values, bounds = plain_bounds(plan, chunk, call))
}

bind_steps <- function(parts) {
  shape <- dim(parts[[1]])
  columns <- do.call(rbind, lapply(parts, matrix, ncol = shape[[3]]))
  array(columns, c(shape[[1]], nrow(columns) / shape[[1]], shape[[3]]))
}

# The engine has weighted the twins already. The two base runs' sampling weights
# sum to 1 only on average. So each multiplies the run's difference from a
# typical value, not the value itself. The mean is the same, and a large loss
# does not magnify the noise in the weights.
add_strata <- function(held, visited, centres) {
  row <- function(slots) slot_rows(held, slots)
  base <- row(names(base_weights()))
  weights <- row(base_weights())
  deviation <- function(run) {
    run[weights, , ] * (run[base, , ] - c(centres))
  }
  values <- held + visited
  values[base, , ] <- c(centres) + deviation(held) + deviation(visited)
  norm <- row("divergence_norm")
  values[norm, , ] <- hypot(held[norm, , ], visited[norm, , ])
  values
}

# Measured bounds are means over unweighted base runs.
plain_bounds <- function(plan, chunk, call) {
  left <- (plan$bounds$replicates %||% 0) - chunk$first + 1
  if (left > 0) {
    chunk[c("count", "progress")] <- list(min(chunk$count, left), NULL)
    attr(run_chunk(plan, chunk, call), "bounds")
  }
}
