# theory_case(), with the costly fields that some bound waits for. xi_S is taken
# from the first datasets of `run`, unless that would cost more than simulating.
sampled_case <- function(problem, setting, run,
                         case = theory_case(problem, setting)) {
  x <- case_symbols(case)
  if (waits_for("predicted", x)) {
    case <- add_prediction(case, problem, setting)
  }
  if (waits_for("linear_rule", x)) {
    case <- add_linear(case, problem, setting)
  }
  is_cheap <- min(x$n, x$d) <= 200 && x$n * x$d <= limit_of("cells")
  if (is_cheap && waits_for("known_xi", x)) {
    run$replicates <- min(run$replicates, 200)
    spectrum <- draw_spectrum(engine_source(problem, setting$n), run)
    case <- add_xi(case, spectrum$xi, spectrum$null_ceiling)
  }
  case
}
