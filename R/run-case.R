# theory_case(), given xi_S of the first datasets of `run` if a bound waits for
# it, unless the eigenvalues would cost more than the simulation.
sampled_case <- function(problem, setting, run) {
  case <- theory_case(problem, setting)
  is_small <- min(setting$n, problem$geometry$d) <= 200
  if (!is_small || !waits_for("known_xi", case_symbols(case))) {
    return(case)
  }
  run$replicates <- min(run$replicates, 200)
  spectrum <- draw_spectrum(engine_source(problem, setting$n), run)
  add_xi(case, spectrum$xi, spectrum$null_ceiling)
}
