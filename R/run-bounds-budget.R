# How many replicates the measured bounds may take, in the units of run-work.R.

# A tenth of a second, which nobody minds however short the simulation.
unnoticed_work <- 1e8

# One replicate's work: in the `simulation` by `plan`; more, to `follow` it with
# gradient norms; and to `sweep` it at some steps, as a function of those.
bounds_work <- function(problem, plan) {
  n <- plan$n
  d <- problem$geometry$d
  examples <- max(example_count(problem$source), n)
  visits <- plan$record * min(plan$batch_size, n)
  visit <- visit_work(problem, plan)
  probes <- length(plan$probes$y) * ("probe" %in% plan$wanted)
  run <- max(visits) * visit
  block <- run + length(visits) * (probes * (visit + 100) + 4 * d)

  # At each recorded step the bounds score rows, eight for the work of a visit.
  members <- max(1, length(problem$source$y) / examples)
  scored <- members * (pmin(visits, n) + min(examples - n, 1024))
  reports <- sum(1.5 * examples + d + scored * (17 + visit / 8))
  is_pair <- plan$lanes == "swap"
  follow <- if (is_pair) 25 * max(visits) else 12.5 * max(visits) + reports
  # A loss of constant curvature needs one radius; others about a dozen.
  vectors <- if (is_least_squares(problem$loss)) 1 else 3.5
  sweep <- function(steps) {
    swept <- max(steps) + sum(steps + steps %% n)
    epochs <- max(steps) / n + length(steps)
    each <- swept * (70 + 0.6 * d^2) + epochs * (2 * d^3 + 4 * examples)
    run + (1 + is_pair) * vectors * each
  }
  seats <- if (is_pair) block_lanes / 2 else block_twins
  plain <- block * ceiling(plan$twins / seats)
  # Strata are about four weighted runs, so the bounds need a plain one too.
  has_strata <- !is.null(plan$strata)
  list(
    simulation = plain * if (has_strata) 4 else 1,
    follow = follow + has_strata * plain, sweep = sweep,
    # A run on a fixed pair bounds one row, and not the mean of all.
    enough = if (is_pair) 200 else 5
  )
}

# The most that `bounds = "auto"` spends on one bound.
work_allowance <- function(work, replicates, bounds) {
  if (bounds != "auto") {
    return(Inf)
  }
  max(work$simulation * replicates / 4, unnoticed_work)
}

# Gradient norms take the replicates that they can for under a tenth more work,
# R's own included. A standard error needs two. If they were asked for, they
# take enough for a good one.
followed_replicates <- function(work, replicates, bounds) {
  cheap <- 0.07 * (work$simulation * replicates + 1e7) / work$follow
  least <- if (bounds == "auto") 2 else work$enough
  count <- min(max(floor(cheap), least), replicates)
  allowance <- work_allowance(work, replicates, bounds)
  if (count * work$follow <= allowance) count else 0
}

affordable_sweeps <- function(work, steps, replicates, bounds) {
  allowance <- work_allowance(work, replicates, bounds)
  min(floor(allowance / work$sweep(steps)), replicates)
}

# At which of `steps` to sweep, with how many runs in the `pilot` and at `most`;
# NULL if even the last step is too costly.
plan_sweeps <- function(work, steps, replicates, bounds) {
  pilot <- min(8, replicates)
  last <- max(steps)
  is_cheap <- if (bounds == "auto") {
    1.5 * pilot * work$sweep(steps) <= work_allowance(work, replicates, bounds)
  } else {
    work$sweep(steps) <= max(5 * work$sweep(last), unnoticed_work / pilot)
  }
  steps <- if (is_cheap) steps else last
  most <- affordable_sweeps(work, steps, replicates, bounds)
  if (most >= min(4, replicates)) {
    list(steps = steps, pilot = min(pilot, most), most = most)
  }
}
