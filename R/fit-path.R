# Chooses a decay by the exact optimum at each, with every example left out in
# turn. Nothing here is random, so the seed has no say in the choice.

# Whether a search can go this way. The Hessians must be cheap.
has_exact_path <- function(problem, search) {
  weights <- count_weights(problem$loss, problem$geometry$d)
  search$leaves_training && has_ridge(problem) &&
    (weights <= 60 || length(problem$source$y) * weights^2 <= 2e9)
}

# Decays are these powers of ten: ..., 0.1, 0.18, 0.32, 0.56, 1, ...
decay_at <- function(rung) signif(10^(rung / 4), 2)

decay_rung <- function(decay) round(4 * log10(decay))

# A *path* has an entry for each decay: its `optimum`, and the mean `test_loss`
# of its left-out examples with its `std_error`. It is NULL if one has no
# optimum.
judge_decays <- function(ridge, decays) {
  path <- vector("list", length(decays))
  optimum <- ridge_point(ridge, 0, 0)
  for (i in order(-decays)) {
    entry <- judge_decay(ridge, decays[[i]], optimum)
    optimum <- entry$optimum
    if (is.null(entry) || (decays[[i]] == 0 && is_separated(ridge, optimum))) {
      return(NULL)
    }
    path[[i]] <- slim_entry(entry)
  }
  path
}

judge_decay <- function(ridge, decay, from) {
  optimum <- find_optimum(ridge, decay, from, tolerance = 0.1)
  if (is.null(optimum)) {
    return(NULL)
  }
  left_out <- leave_each_out(ridge, optimum)
  losses <- stacked_losses(ridge$loss, left_out$outputs, ridge$table)
  c(
    list(optimum = optimum, weight_decay = decay),
    mean_loss(sum(losses), sum(losses^2), length(losses))
  )
}

# Without what is as large as the table or the Hessian.
slim_entry <- function(entry) {
  c(entry[c("weight_decay", "test_loss", "std_error")], entry$optimum["w"])
}

# The path of decays around the best one. It starts where ridge regression is
# best if the signal is weak, and goes both ways, two rungs at a time. Then it
# fills in the rungs beside what each of the `rules` would take.
walk_decays <- function(ridge, rules) {
  start <- ridge_point(ridge, 0, 0)
  start$curvature <- ridge_curvature(ridge, start)
  values <- eigen(start$curvature$hessian, TRUE, only.values = TRUE)$values
  least <- min(values[values >= 1e-13 * values[[1]]])
  ratio <- length(values) / example_count(ridge$table)
  rung <- decay_rung(4 * mean(values) * min(ratio, 1))
  first <- if (is.finite(rung)) judge_decay(ridge, decay_at(rung), start)
  if (is.null(first)) {
    return(NULL)
  }
  lowest <- min(rung, decay_rung(least / 1e4))
  highest <- max(rung, decay_rung(100 * values[[1]]))
  path <- list(slim_entry(first))
  path <- walk_from(ridge, first, seq(rung, lowest, -2), path, least)
  path <- walk_from(ridge, first, seq(rung, highest, 2), path, 0)
  for (rule in union("min", rules)) {
    entry <- path[[choose_candidate(path_frame(path), rule)]]
    near <- ridge_point(ridge, entry$w, entry$weight_decay)
    sides <- if (rule == "min") c(1, -1) else 1
    decays <- decay_at(decay_rung(entry$weight_decay) + sides)
    for (decay in setdiff(decays, path_frame(path)$weight_decay)) {
      entry <- judge_decay(ridge, decay, near)
      path <- c(path, if (!is.null(entry)) list(slim_entry(entry)))
    }
  }
  path
}

# Adds the `rungs` to a path, until the loss is a standard error above its least
# or is flat. With collinear columns a flat loss can fall again, so it ends the
# walk only once the decay is well below the `least` curvature.
walk_from <- function(ridge, entry, rungs, path, least) {
  for (rung in rungs[-1]) {
    best <- min(vapply(path, `[[`, 1, "test_loss"))
    if (!isTRUE(entry$test_loss - entry$std_error <= best)) break
    before <- entry$test_loss
    entry <- judge_decay(ridge, decay_at(rung), entry$optimum)
    if (is.null(entry)) break
    path <- c(path, list(slim_entry(entry)))
    is_flat <- isTRUE(before - entry$test_loss < entry$std_error / 50)
    if (is_flat && entry$weight_decay < least / 10) break
  }
  path
}

path_frame <- function(path) {
  columns <- rlang::set_names(c("weight_decay", "test_loss", "std_error"))
  list2DF(lapply(columns, function(name) vapply(path, `[[`, 1, name)))
}

# From the sums of `count` losses and of their squares. They are of this many
# different `examples`, which alone are independent.
mean_loss <- function(total, squares, count, examples = count) {
  mean <- total / count
  variance <- pmax(squares / count - mean^2, 0)
  list(
    test_loss = replace(mean, is.na(mean), Inf),
    std_error = sqrt(variance / (examples - 1))
  )
}
