# The search for the worst loss, as a shape for bent_problem().
#
# It starts from the plain sketches. In each round, random changes of the
# leaders race against them. The divergence has many peaks, so that is done
# several times over, and the winners then meet on histories that none has seen.
search_losses <- function(search) {
  rounds <- count_rounds(search)
  climbs <- ceiling(rounds / 32)
  plain <- plain_sketches(search)
  # Runs on a slope keep reaching new weights, where there is room for a bend.
  # They would often tie with the flat loss at first, and be lost.
  starts <- list(plain[, plain[slope_field, ] != 0], plain)
  winners <- Map(
    climb_sketches, rep_len(starts, climbs), split_run(search$run, climbs),
    MoreArgs = list(search = search, rounds = ceiling(rounds / climbs))
  )
  histories <- new_histories(search)
  best_of <- function(x) race_sketches(search, x, histories, 128)[, 1]
  rivals <- cbind(plain[, 1], best_of(plain), best_of(do.call(cbind, winners)))
  last <- histories(fresh_replicates(search, 128))
  # Among so many tries some gain by luck, so the simpler rivals start ahead.
  margin <- if (search$is_certain) 1.001 else 1.01
  totals <- try_sketches(search, rivals, last) * margin^(2:0)
  sketch_shape(search, rivals[, which.max(totals)])
}

# `replicates` sets the effort. Long runs get fewer rounds, so that the time
# grows more slowly than the steps.
count_rounds <- function(search) {
  usual <- 96 * min(1, sqrt(300 / search$setting$steps))
  ceiling(usual * search$run$replicates / 200)
}

climb_sketches <- function(leaders, run, search, rounds) {
  histories <- new_histories(search)
  # Where the runs are certain, one pair of them scores a sketch.
  count <- if (search$is_certain) 768 else 240
  for (round in seq_len(rounds)) {
    parents <- ceiling(ncol(leaders) * stats::runif(count)^2)
    changed <- change_sketches(search, leaders[, parents])
    leaders <- race_sketches(search, cbind(leaders, changed), histories, 30)
    run$progress(round / rounds)
  }
  leaders
}

# The columns of `sketches` that win a race, best first.
race_sketches <- function(search, sketches, histories, blocks) {
  try <- function(at, replicates) {
    tried <- sketches[, at, drop = FALSE]
    totals <- try_sketches(search, tried, histories(replicates))
    if (search$is_certain) drop_near_ties(totals) else totals
  }
  sketches[, race(search, ncol(sketches), try, blocks), drop = FALSE]
}

# Most changes change next to nothing. With no noise to tell them apart, copies
# of one sketch would soon be all the leaders.
drop_near_ties <- function(totals, nearness = 0.002) {
  ranked <- best_first(totals)
  is_tie <- duplicated(round(log(totals[ranked]) / nearness))
  replace(totals, ranked[is_tie], 0)
}
