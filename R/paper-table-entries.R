# The problems that Table 1 is tested on. `limit` has the exponents of T and n
# in the closed form for their stability.
table_studies <- function(a) {
  study <- function(problem, limit, sampling = "uniform", measure = "stability",
                    step_size = NULL) {
    as.list(environment())
  }
  sigmoid <- problem_gaussian(d = 5, loss = "sigmoid")
  list(
    strongly_convex = study(problem_strongly_convex(), c(0, -1)),
    convex = study(problem_convex(), c(1, -1)),
    nonconvex = study(problem_nonconvex(a), c(a / 0.99, -1)),
    worst_case = study(
      problem_worst_case(a), c(a / (1 + a), -1), "permutation"
    ),
    sigmoid = study(
      sigmoid, c(NA, NA), "permutation", "average_stability",
      step_size = schedule_inverse(a / sigmoid$constants$smoothness)
    )
  )
}

# Table 1 of Zhang et al. (2021), a column at a time.
table_entries <- function(a, zeta_b) {
  entry <- function(loss_class, side, source, bound, claimed,
                    study = loss_class, note = NA_character_) {
    c(as.list(environment()), exponents("claimed", claimed))
  }
  hidden_zeta <- "The papers define zeta only up to hidden factors; this takes
    the zeta of stability_bounds()."
  entries <- list(
    entry("strongly_convex", "upper", "hardt2016", "1/n", c(0, -1)),
    entry("strongly_convex", "lower", "zhang2021", "1/n", c(0, -1)),
    entry("convex", "upper", "hardt2016", "T/n", c(1, -1)),
    entry("convex", "lower", "zhang2021", "T/n", c(1, -1)),
    entry(
      "nonconvex", "upper", "hardt2016", "T^(a/(1+a))/n", c(a / (1 + a), -1),
      "worst_case",
      "The theorem needs a loss in [0, 1], which the worst-case loss leaves, so
       only the rates are compared."
    ),
    entry(
      "nonconvex", "upper", "zhang2021", "T^a/n^(1+a)", c(a, -1 - a),
      "worst_case"
    ),
    entry(
      "nonconvex", "lower", "zhang2021", "T^a/n^(1+a)", c(a, -1 - a),
      note = sprintf("Theorem 4 states a < 0.1; this run has a = %g.", a)
    ),
    entry(
      "nonconvex_average", "upper", "kuzborskij2018", "T^(zb/(1+zb))/n",
      c(zeta_b / (1 + zeta_b), -1), "sigmoid", hidden_zeta
    ),
    entry(
      "nonconvex_average", "upper", "zhang2021", "T^(zb)/n^(1+zb)",
      c(zeta_b, -1 - zeta_b), "sigmoid", hidden_zeta
    ),
    entry("nonconvex_average", "lower", NA, "open", c(NA, NA), NA)
  )
  lapply(entries, function(entry) {
    entry$note <- gsub("\\s+", " ", entry$note)
    entry
  })
}
