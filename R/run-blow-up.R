# A new_blow_up() for a study whose reports carry no losses. It is the study's
# own `runs` if some overflowed. Otherwise a few base runs show the loss.
find_blow_up <- function(problem, setting, run, runs = NULL) {
  if (any(runs$overflows > 0)) {
    return(runs)
  }
  run$replicates <- min(run$replicates, 20)
  plan <- measures_plan(problem, setting, run$seed, NULL, lanes = "alone")
  measured_blow_up(simulate_moments(plan, run, derive_measures), setting$record)
}
