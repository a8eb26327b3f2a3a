# theory_case(), given xi_S of the first datasets of `run` if a bound waits for
# it, unless the eigenvalues would cost more than the simulation.
sampled_case <- function(problem, setting, run) {
  case <- theory_case(problem, setting)
  if (min(setting$n, problem$geometry$d) > 200 || !needs_xi(case)) {
    return(case)
  }
  run$replicates <- min(run$replicates, 200)
  spectrum <- draw_spectrum(engine_source(problem, setting$n), run)
  theory_case(problem, setting, spectrum$xi, spectrum$null_ceiling)
}
