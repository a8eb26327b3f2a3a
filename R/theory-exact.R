# The closed forms. Like a bound, each has a `statement`, `covers` and `needs`.
# A problem names its `solver`. Given case_symbols() as `x`, that gives:
#
#   divergence  its values at the recorded steps that are `known`
#   slope       the ratio of stability to divergence, or NA
#   given       for hitting_times(), a function of the condition that gives the
#               mean divergence at `record`
exact_solvers <- function() {
  list(quadratic = quadratic_solver, worst_case = worst_case_solver)
}

# The fields of a case that hold its exact values, and why any are withheld.
exact_values <- function(x, setting) {
  none <- rep(NA_real_, length(x$t))
  solver <- exact_solvers()[[x$solver]]
  if (is.null(solver)) {
    return(list(
      exact_divergence = none, exact_stability = none,
      exact_reason = NA_character_
    ))
  }
  reason <- why_not(solver, x)
  known <- is.na(reason)
  divergence <- none
  if (any(known)) {
    divergence[known] <- solver$divergence(x, setting, known)
  }
  list(
    exact_divergence = divergence,
    exact_stability = solver$slope(x) * divergence, exact_reason = reason
  )
}

# The exact divergence for each `step`, `by` and `condition` of `rows`, or NA.
# It is known wherever the unconditional one is, at a pass over the steps.
exact_given_hits <- function(problem, setting, rows) {
  exact <- rep(NA_real_, nrow(rows))
  x <- case_symbols(theory_case(problem, setting))
  record <- x$t[!is.na(x$exact_divergence) & x$t <= 1e6]
  known <- which(rows$step %in% record & rows$probability > 0)
  if (length(known) == 0) {
    return(exact)
  }
  given <- exact_solvers()[[x$solver]]$given(x, setting, record)
  for (at in split(known, paste(rows$by, rows$condition)[known])) {
    first <- rows[at[[1]], ]
    path <- given(first$by, first$condition == "hit", first$probability)
    exact[at] <- path[match(rows$step[at], record)]
  }
  exact
}
