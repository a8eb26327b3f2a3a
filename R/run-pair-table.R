# The worst pair among the examples of a table: one of the `n` that are trained
# on, and any other in its place.
#
# All pairs of the examples that matter most are raced. The best partner of an
# example need not matter much itself, so two examples from the leading pairs
# are then paired with every example on the shortlist. The number of runs does
# not grow with the table.
search_table <- function(search) {
  ranked <- rank_examples(search, shortlist_examples(search))
  race_pairs <- function(pairs, blocks, most_probes = 32) {
    probes <- table_probes(search, utils::head(ranked, most_probes))
    try <- \(at, replicates) try_pairs(search, pairs[at, ], replicates, probes)
    best <- race(search, nrow(pairs), try, blocks)
    structure(pairs[best, ], probe = ranked[[attr(best, "probe")]])
  }
  top <- utils::head(ranked, 22)
  leaders <- race_pairs(cross_examples(search, top, top), 720)
  if (length(ranked) > length(top)) {
    anchors <- unique(c(t(leaders[1:2, c("originals", "replacements")])))
    rivals <- rbind(
      leaders, cross_examples(search, utils::head(anchors, 2), ranked),
      cross_examples(search, ranked, utils::head(anchors, 2))
    )
    leaders <- unique(rbind(leaders, race_pairs(unique(rivals), 500)))
  }
  best <- race_pairs(leaders, 500, most_probes = Inf)
  list(
    original = best$originals[[1]], replacement = best$replacements[[1]],
    probe = if (search$has_probe) attr(best, "probe")
  )
}

most_shortlisted <- 256

table_probes <- function(search, examples) {
  if (search$has_probe) table_rows(search$problem$source, examples)
}

cross_examples <- function(search, originals, replacements) {
  originals <- originals[originals <= search$setting$n]
  pairs <- expand.grid(originals = originals, replacements = replacements)
  cbind(homes = pairs$originals, pairs)
}

# Distinct examples, taken in turn from each guess at those that matter.
shortlist_examples <- function(search) {
  table <- search$problem$source
  # Only equal examples have the same product with a random vector.
  others <- cbind(table$y, table$weights, table$offset)
  ids <- c(table_products(table, stats::rnorm(nrow(table$x)))) +
    c(others %*% stats::rnorm(ncol(others)))
  if (length(unique(ids)) <= most_shortlisted) {
    return(which(!duplicated(ids)))
  }
  orders <- lapply(guess_sizes(search), function(sizes) {
    ranked <- order(sizes, decreasing = TRUE, na.last = FALSE)
    ranked[!duplicated(ids[ranked])]
  })
  merged <- unlist(orders)[order(sequence(lengths(orders)))]
  # The twin row of a fixed pair is the last, and one that is trained on must be
  # there to be replaced.
  merged <- c(1, length(ids), merged)
  utils::head(merged[!duplicated(ids[merged])], most_shortlisted)
}

# Each example's length, its gradient where the run ends, and its influence, as
# far as the loss and the optimizer have them.
guess_sizes <- function(search) {
  problem <- search$problem
  table <- problem$source
  run <- replace(unwatched(search$run), "replicates", 8)
  lengths <- row_squares(table)
  sizes <- list(lengths * (table$weights %||% 1)^2)
  if (model_of(problem$loss)$has_outputs) {
    plan <- new_plan(
      problem, search$setting, run$seed, "slopes",
      lanes = "alone"
    )
    slopes <- simulate_moments(plan, run, \(x) read_slots(x, "slope"))
    sizes$gradient <- c(slopes$mean) * lengths
  }
  # Under uniform sampling, a few replicates would rank rows by their luck.
  setting <- replace(search$setting, "sampling", "reshuffle")
  study <- list(problem = problem, setting = setting, bounds = "none")
  if (is.null(linear_obstacle(study, run$call))) {
    rows <- simulate_influence(study, seq_len(setting$n), run, "linear")
    sizes$influence <- likely_divergence(rows)
  }
  sizes
}

# The examples, by how far each moves the model in place of a middling one: the
# one that is nearest to a few that are picked at random.
rank_examples <- function(search, examples) {
  replicates <- fresh_replicates(search, 4)
  distances <- function(original, others) {
    try_pairs(search, cross_examples(search, original, others), replicates)
  }
  trained <- examples[examples <= search$setting$n]
  few <- trained[sample.int(length(trained), min(length(trained), 8))]
  middle <- few[[which.min(colSums(matrix(distances(few, few), length(few))))]]
  replicates <- fresh_replicates(search, 10)
  ranked <- examples[best_first(distances(middle, examples))]
  # The middling example ranks last, since replacing it by itself changes
  # nothing. It may still be in the worst pair, so it joins the top 22.
  append(setdiff(ranked, middle), middle, after = min(21, length(ranked) - 1))
}

# Tries `count` random pairs of the table, for typical_value().
random_table_pairs <- function(search, probes) {
  size <- example_count(search$problem$source)
  function(count, replicates, ...) {
    homes <- sample.int(search$setting$n, count, replace = TRUE)
    others <- (homes + sample.int(size - 1, count, replace = TRUE) - 1) %% size
    pairs <- data.frame(homes, originals = homes, replacements = others + 1)
    try_pairs(search, pairs, replicates, probes, ...)
  }
}
