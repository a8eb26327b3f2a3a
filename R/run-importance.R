# How much a hit at each step is expected to add to the recorded divergences.
# The engine places its twins accordingly (see its twins.h). Estimates are
# unbiased whatever this returns; a good guess only makes them more precise.
#
# Returns a step function: segment i ends at update ends[i] and has the share
# masses[i] of the twins. The share that is left goes to all rows evenly, which
# caps a twin's weight at 1 / even_share. On data, `guesses` are the shares of
# the typical curvature at which a hit might fade.
step_importance <- function(problem, setting, even_share = 1 / 4,
                            guesses = c(0, 0.01, 0.1, 1)) {
  ends <- segment_ends(setting$record)
  widths <- diff(c(0, ends))
  sizes <- schedule_values(setting$schedule, ends - widths %/% 2)
  is_recorded <- ends %in% setting$record
  curvatures <- likely_curvatures(problem, setting, guesses) +
    setting$weight_decay
  masses <- Reduce(`+`, lapply(curvatures, function(curvature) {
    segment_masses(sizes, widths, is_recorded, curvature)
  }))
  list(ends = ends, masses = (1 - even_share) * masses / sum(masses))
}

# Importance changes fastest just after the start, under decaying steps or
# growth, and just before a recorded step, under contraction.
segment_ends <- function(record) {
  steps <- max(record)
  offsets <- unique(floor(1.25^(0:floor(log(steps, 1.25)))))
  back <- outer(record, offsets, `-`)
  sort(unique(c(offsets, back[back > c(0, record[-length(record)])], record)))
}

# A hit at t adds a_t times the product of |1 - a_s curvature| over later steps
# (Lemma 2 of Zhang et al. 2021). Each recorded step gets the same total. All is
# in logarithms, since the products leave the range of a double.
segment_masses <- function(sizes, widths, is_recorded, curvature) {
  growth <- pmin(pmax(widths * log(abs(1 - sizes * curvature)), -30), 30)
  own <- log(pmax(sizes, 1e-300)) + log(widths) + growth * (1 - 1 / widths) / 2
  effect <- own - cumsum(growth)
  totals <- log_cumsum_exp(effect)
  shares <- rev(log_cumsum_exp(rev(ifelse(is_recorded, -totals, -Inf))))
  exp(effect + shares)
}

log_cumsum_exp <- function(x) {
  for (i in seq_along(x)[-1]) {
    x[[i]] <- max(x[[i - 1]], x[[i]]) + log1p(exp(-abs(x[[i - 1]] - x[[i]])))
  }
  x
}

# Guesses at the curvature along which the twins part. Each gets a share.
likely_curvatures <- function(problem, setting, guesses) {
  geometry <- problem$geometry
  if (!is.null(geometry$mean_square)) {
    return(typical_curvature(problem) * guesses)
  }
  is_linear <- !setting$average && setting$momentum == 0 &&
    is.infinite(setting$radius) && is.infinite(setting$clip)
  known <- geometry$gap_eigenvalue %||% NA
  if (is.na(known)) {
    c(problem$constants$curvature, 0)
  } else {
    c(known, if (!is_linear) 0)
  }
}

# Importance takes every hit to add to the divergence. At a kink the first hit
# can do it all, and the weights are then only noise: see the engine's twins.h.
# A user's own problem may have a kink unless it states its smoothness.
ranks_twins <- function(problem, setting, twins) {
  contracts <- setting$weight_decay > 0 || problem$constants$curvature > 0
  problem$loss$model %in% c("formula", "custom") && twins >= 8 && !contracts &&
    is.infinite(problem$constants$smoothness)
}

# The ends of the twins' bands in the order of first visits. Each recorded step
# spreads the same share of them over the rows that are visited by then. One
# last band holds the rows that no run is likely to reach.
rank_bands <- function(setting, twins) {
  n <- setting$n
  visits <- setting$record[setting$record > 0] * min(setting$batch_size, n)
  is_uniform <- setting$sampling == "uniform" && is.finite(setting$batch_size)
  reached <- if (is_uniform) -n * expm1(-visits / n) else pmin(visits, n)
  last <- max(reached)
  last <- ceiling(min(n, max(visits), last + 2 * sqrt(last)))
  knots <- unique(c(0, pmin(reached[-length(reached)], last), last))
  # The last step is the one that is printed, so it gets half of all.
  shares <- knots / last + colMeans(pmin(outer(1 / knots[-1], knots), 1))
  count <- twins - (last < n)
  cuts <- 2 * 1:count / count
  ends <- round(stats::approx(shares, knots, cuts, rule = 2, ties = max)$y)
  ends <- pmin(cummax(pmax(ends - 1:count, 0)) + 1:count, last)
  as.integer(c(ends[-count], last, if (last < n) n))
}
