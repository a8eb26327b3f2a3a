# The exact divergence and stability at the recorded steps; NA where unknown.
exact_values <- function(problem, setting, walk, region) {
  geometry <- problem$geometry
  divergence <- rep(NA_real_, length(setting$record))
  undisturbed <- setting$momentum == 0 & !region$clips & !region$projects
  # On a construction w and w' mirror each other, so at a twin row their losses
  # differ only in the linear term, by `slope` times the divergence.
  slope <- NA_real_

  if (!is.null(walk[["gap"]])) {
    known <- undisturbed & hits_add_up(geometry$gap_eigenvalue, setting, walk)
    divergence[known] <- walk[["gap"]][known] / setting$n * geometry$gap_norm
    if (problem$source$kind == "construction") {
      slope <- geometry$gap_norm / 2
    }
  } else if (problem$name == "worst_case") {
    known <- undisturbed & worst_case_steps(setting)
    slope <- problem$constants$lipschitz
    beta <- problem$constants$smoothness
    totals <- walk_worst_case(setting, beta, setting$record[known], sum)
    divergence[known] <- 2 * slope / beta * unlist(totals) / setting$n
  }
  list(divergence = divergence, stability = slope * divergence)
}

# Lemmas 1 and 2. On a quadratic, w - w' is the twins' eigenvector times a sum
# over the hits, and a row's expected share of any batch is 1 / n. The mean of
# the norm is the sum of the terms' means if no step flips the sign of earlier
# terms, or if there is only one term.
hits_add_up <- function(eigenvalue, setting, walk) {
  rate <- eigenvalue + setting$weight_decay
  one_hit <- setting$sampling != "uniform" & !setting$average &
    setting$record <= setting$epoch_steps
  one_hit | at_most(walk[["largest_later"]] * rate, 1)
}

# The recorded steps at which the worst-case problem is solved: those where a
# path is fixed by the twin's position, and which are cheap to reach.
worst_case_steps <- function(setting) {
  plain <- setting$batch_size == 1 && !setting$average &&
    setting$weight_decay == 0
  epochs <- c(uniform = 0, reshuffle = 1, permutation = 1000)
  last <- min(epochs[[setting$sampling]] * setting$n, 1e6)
  known <- plain & setting$record <= last
  positions <- min(setting$n, max(0, setting$record[known]))
  known & rev(cumsum(rev(known))) * positions <= 5e6
}

# At each step of `record`, `summarise` of k_t = beta K_t / (2 L) over the
# twin's positions, where
#
#   k_t = k_{t-1} + a_t beta * (1 at a hit, otherwise min(k_{t-1}, 1)).
#
# All positions advance together, an epoch at a time.
walk_worst_case <- function(setting, beta, record, summarise) {
  n <- setting$n
  steps <- max(0, record)
  gaps <- numeric(min(n, steps))
  summaries <- vector("list", length(record))
  record_epoch <- ceiling(record / n)
  for (epoch in seq_len(ceiling(steps / n))) {
    start <- (epoch - 1) * n
    t <- start + seq_along(gaps)
    # Steps past the end are never used, and a user's schedule may lack them.
    sizes <- beta * schedule_values(setting$schedule, pmin.int(t, steps))
    gaps_after <- worst_case_epoch(gaps, sizes)
    for (i in which(record_epoch == epoch)) {
      summaries[[i]] <- summarise(gaps_after(record[[i]] - start))
    }
    gaps <- gaps_after(length(gaps))
  }
  summaries
}

# A function giving each position's k after some of an epoch's steps. Between
# hits k is multiplied until it reaches 1, and from then on is added to.
worst_case_epoch <- function(gaps, sizes) {
  growth <- c(0, cumsum(log1p(sizes)))
  travel <- c(0, cumsum(sizes))
  coast <- function(k, from, to) {
    level <- growth[from + 1] - log(k)
    capped <- findInterval(level, growth, left.open = TRUE)
    capped <- pmin.int(pmax.int(capped, from), to) + 1
    exp(growth[capped] - level) + (travel[to + 1] - travel[capped])
  }
  position <- seq_along(gaps)
  function(steps) {
    before_hit <- coast(gaps, 0, pmin.int(position - 1, steps))
    at_hit <- before_hit + sizes * (position <= steps)
    coast(at_hit, pmin.int(position, steps), steps)
  }
}
