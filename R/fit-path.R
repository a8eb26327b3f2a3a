# Chooses a decay by the exact optimum at each, with every example left out in
# turn. Nothing here is random, so the seed has no say in the choice.
#
# A *path* is a list with an entry for each decay: its `weight_decay`, the
# weights `w` of its optimum, the mean `test_loss` of its left-out examples with
# the `std_error` of that, and the `score` by which it is chosen.

# Whether a search can go this way. The Hessians must be cheap.
has_exact_path <- function(problem, search) {
  weights <- count_weights(problem$loss, problem$geometry$d)
  is_cheap <- weights <= 60 || length(problem$source$y) * weights^2 <= 2e10
  search$leaves_training && is_cheap &&
    (has_ridge(problem) || may_have_ridge(problem))
}

# Decays stand on rungs, four to a power of ten: 0.1, 0.18, 0.32, 0.56, 1, ...
decay_at <- function(rung) signif(10^(rung / 4), 2)

decay_rung <- function(decay) round(4 * log10(decay))

# The least held-out loss now and then falls at far too small a decay. So the
# score adds this share of two things, which prevents that at next to no cost:
#
# * the excess over the training loss, as Kim and Gu (2004) do for splines;
# * with classes, what one wrong label would cost. Where a sample happens to
#   separate them, nothing else tells against certainty.
usual_caution <- 0.15

# The path of a user's own `decays`, or NULL if one has no optimum.
judge_decays <- function(ridge, decays) {
  path <- vector("list", length(decays))
  optimum <- ridge_point(ridge, 0, 0)
  for (i in order(-decays)) {
    optimum <- find_optimum(ridge, decays[[i]], optimum, tolerance = 0.1)
    if (!is_optimum(ridge, optimum)) {
      return(NULL)
    }
    path[[i]] <- path_entry(ridge, optimum, caution = 0)
  }
  path
}

path_entry <- function(ridge, optimum, caution = usual_caution) {
  outputs <- leave_each_out(ridge, optimum)$outputs
  losses <- stacked_losses(ridge$loss, outputs, ridge$table)
  entry <- mean_loss(sum(losses), sum(losses^2), length(losses))
  overfit <- min(entry$test_loss - optimum$loss, .Machine$double.xmax)
  surprise <- has_classes(ridge$loss) *
    mean(abs(optimum$outputs - ridge$start)) / length(losses)
  c(entry, list(
    score = entry$test_loss + caution * (overfit + surprise),
    weight_decay = optimum$decay, w = optimum$w
  ))
}

# The path around the best decay, or NULL. It starts where ridge regression is
# best if the signal is weak, and goes both ways, three rungs at a time. Then it
# fills in the rungs beside the best, and beside the choice of the `rule`.
walk_decays <- function(ridge, rule) {
  start <- ridge_point(ridge, 0, 0)
  start$curvature <- ridge_curvature(ridge, start)
  values <- eigen(start$curvature$hessian, TRUE, only.values = TRUE)$values
  ratio <- length(values) / example_count(ridge$table)
  rung <- decay_rung(4 * mean(values) * min(ratio, 1))
  first <- if (is.finite(rung)) find_optimum(ridge, decay_at(rung), start, 0.1)
  if (is.null(first)) {
    return(NULL)
  }
  least <- min(values[values >= 1e-13 * values[[1]]])
  down <- seq(rung, min(rung, decay_rung(least / 1e10)), -3)[-1]
  up <- seq(rung, max(rung, decay_rung(100 * values[[1]])), 3)[-1]
  path <- list(path_entry(ridge, first))
  # A term in the response alone swells a formula's errors, so that any score
  # looks flat beside them.
  spent <- least / if (is_formula_loss(ridge$loss)) 1000 else 10
  path <- walk_rungs(ridge, path, first, down, errors = 1, spent = spent)
  path <- walk_rungs(ridge, path, first, up, errors = rule == "one_se")
  ends <- range(decay_rung(path_frame(path)$weight_decay))
  for (rule in union("min", rule)) {
    path <- fill_in_rungs(ridge, path, rule, ends)
  }
  path
}

# Goes on from the path's first entry, which is at `optimum`, until the score is
# this many standard `errors` above its least. With collinear columns a flat
# score can fall again, so that ends the walk only at a decay below `spent`.
walk_rungs <- function(ridge, path, optimum, rungs, errors, spent = 0) {
  entry <- path[[1]]
  for (rung in rungs) {
    best <- min(vapply(path, `[[`, 1, "score"))
    if (!isTRUE(entry$score - errors * entry$std_error <= best)) break
    optimum <- find_optimum(ridge, decay_at(rung), optimum, 0.1)
    if (is.null(optimum)) break
    before <- entry$score
    entry <- path_entry(ridge, optimum)
    path <- c(path, list(entry))
    is_flat <- isTRUE(before - entry$score < entry$std_error / 50)
    if (is_flat && optimum$decay < spent) break
  }
  path
}

# Judges the rungs beside the choice of a `rule`, until that has none missing.
fill_in_rungs <- function(ridge, path, rule, ends) {
  judged <- path_frame(path)
  chosen <- path[[choose_candidate(judged, rule)]]
  rungs <- decay_rung(chosen$weight_decay) + if (rule == "min") c(1, -1) else 1
  rungs <- rungs[rungs >= ends[[1]] & rungs <= ends[[2]]]
  decays <- setdiff(decay_at(rungs), judged$weight_decay)
  if (length(decays) == 0) {
    return(path)
  }
  near <- ridge_point(ridge, chosen$w, chosen$weight_decay)
  near$curvature <- ridge_curvature(ridge, near)
  for (decay in decays) {
    optimum <- find_optimum(ridge, decay, near, 0.1)
    if (is.null(optimum)) {
      return(path)
    }
    path <- c(path, list(path_entry(ridge, optimum)))
  }
  fill_in_rungs(ridge, path, rule, ends)
}

path_frame <- function(path) {
  columns <- c("weight_decay", "test_loss", "std_error", "score")
  column <- function(name) vapply(path, `[[`, 1, name)
  list2DF(lapply(rlang::set_names(columns), column))
}
