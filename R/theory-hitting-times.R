# The exact divergence for each `step`, `by` and `condition` of `rows`, or NA.
# It is known wherever the unconditional one is, at a pass over the steps.
exact_given_hits <- function(problem, setting, rows) {
  exact <- rep(NA_real_, nrow(rows))
  solved <- !is.na(theory_case(problem, setting)$exact_divergence)
  record <- setting$record[solved & setting$record <= 1e6]
  known <- which(rows$step %in% record & rows$probability > 0)
  if (length(known) == 0) {
    return(exact)
  }
  solver <- switch(problem$name,
    worst_case = worst_case_given,
    quadratic_given
  )
  given <- solver(problem, setting, record)
  for (at in split(known, paste(rows$by, rows$condition)[known])) {
    first <- rows[at[[1]], ]
    path <- given(first$by, first$condition == "hit", first$probability)
    exact[at] <- path[match(rows$step[at], record)]
  }
  exact
}

# Each solver returns a function of the condition that gives the mean divergence
# at `record`.

# Lemma 1, with 1 / n replaced by the twin's conditional share of each batch.
quadratic_given <- function(problem, setting, record) {
  t <- seq_len(max(record))
  sizes <- schedule_values(setting$schedule, t)
  rate <- problem$geometry$gap_eigenvalue + setting$weight_decay
  factors <- abs(1 - sizes * rate)
  function(by, is_hit, probability) {
    shares <- conditional_shares(setting, t, by, is_hit, probability)
    gaps <- linear_scan(factors, sizes * shares, 0)
    if (setting$average) {
      gaps <- cumsum(gaps) / t
    }
    problem$geometry$gap_norm * gaps[record]
  }
}

# The condition moves all the twin's mass to one side of `by`. Steps that are
# independent of the first `by` keep their 1 / n.
conditional_shares <- function(setting, t, by, is_hit, probability) {
  epoch <- setting$epoch_steps
  is_tied <- switch(setting$sampling,
    uniform = t <= by,
    reshuffle = t <= epoch,
    permutation = rep(TRUE, length(t))
  )
  place <- if (setting$sampling == "uniform") t else (t - 1) %% epoch + 1
  ifelse(is_tied, ((place <= by) == is_hit) / probability, 1) / setting$n
}

# A path is fixed by the twin's position, so a condition selects positions.
worst_case_given <- function(problem, setting, record) {
  n <- setting$n
  beta <- problem$constants$smoothness
  gaps <- do.call(cbind, walk_worst_case(setting, beta, record, identity))
  function(by, is_hit, probability) {
    selected <- gaps[(seq_len(nrow(gaps)) <= by) == is_hit, , drop = FALSE]
    2 * problem$constants$lipschitz / beta * colSums(selected) / n / probability
  }
}
