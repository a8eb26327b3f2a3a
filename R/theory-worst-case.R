# problem_worst_case(), where a path is fixed by the twin's position.
worst_case_solver <- list(
  statement = "On [problem_worst_case()], `divergence` and `stability`.",
  covers = character(),
  needs = c("worst_case_construction", "fixed_order", "few_positions"),
  divergence = function(x, setting, known) {
    totals <- walk_worst_case(setting, x$beta, x$t[known], sum)
    2 * x$L[known] / x$beta * unlist(totals) / x$n
  },
  slope = function(x) x$L,
  # A condition selects positions.
  given = function(x, setting, record) {
    gaps <- do.call(cbind, walk_worst_case(setting, x$beta, record, identity))
    function(by, is_hit, probability) {
      selected <- gaps[(seq_len(nrow(gaps)) <= by) == is_hit, , drop = FALSE]
      2 * x$L[[1]] / x$beta * colSums(selected) / x$n / probability
    }
  }
)

has_fixed_order <- function(x) {
  x$sampling == "permutation" | x$sampling == "reshuffle" & x$t <= x$n
}

# The recorded steps that are cheap to reach, the last ones first.
has_few_positions <- function(x) {
  near <- has_fixed_order(x) & x$t <= min(1000 * x$n, 1e6)
  positions <- min(x$n, max(0, x$t[near]))
  near & rev(cumsum(rev(near))) * positions <= 5e6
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
  without_hits <- function(k, from, to) {
    level <- growth[from + 1] - log(k)
    capped <- findInterval(level, growth, left.open = TRUE)
    capped <- pmin.int(pmax.int(capped, from), to) + 1
    exp(growth[capped] - level) + (travel[to + 1] - travel[capped])
  }
  position <- seq_along(gaps)
  function(steps) {
    before_hit <- without_hits(gaps, 0, pmin.int(position - 1, steps))
    at_hit <- before_hit + sizes * (position <= steps)
    without_hits(at_hit, pmin.int(position, steps), steps)
  }
}
