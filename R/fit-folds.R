# Scores candidates on folds, which between them hold out every example.
#
# `candidates` is a data frame of `step` and `decay`, which stand in for those
# of a `setting`. They train side by side in the lanes, on the same folds and
# rows, so their differences are far surer than their losses.

# A row for each candidate and recorded step, with its `test_loss` and the
# `std_error` of that between examples.
judge_on_folds <- function(problem, setting, candidates, run) {
  table <- problem$source
  blocks <- split(candidates, (seq_len(nrow(candidates)) - 1) %/% block_lanes)
  sums <- map_settings(blocks, run, function(block, run) {
    sum_over_folds(problem, setting, block, run, function(models, held_out) {
      sums <- 0
      for (piece in row_pieces(length(held_out), length(models$baseline))) {
        part <- table_examples(table, held_out[piece])
        outputs <- stacked_outputs(problem$loss, models, part)
        losses <- stacked_losses(problem$loss, outputs, part)
        sums <- sums + cbind(colSums(losses), colSums(losses^2), nrow(losses))
      }
      sums
    })
  })
  at <- do.call(rbind, lapply(blocks, function(block) {
    cross_rows(block, setting$record)
  }))
  sums <- do.call(rbind, sums)
  examples <- example_count(table)
  list2DF(c(at, mean_loss(sums[, 1], sums[, 2], sums[, 3], examples)))
}

cross_rows <- function(candidates, steps) {
  list2DF(c(
    lapply(candidates, rep, length(steps)),
    list(steps = rep(steps, each = nrow(candidates)))
  ))
}

# The sum over the folds of `score(models, held_out)`. `models` has `w` and
# `baseline`, with a column for each candidate at each recorded step in turn.
sum_over_folds <- function(problem, setting, candidates, run, score) {
  source <- fold_source(problem, setting$n)
  plan <- new_plan(
    problem, setting, run$seed, "weights",
    lanes = "alone", source = source
  )
  if (nrow(candidates) > 1 || !identical(candidates, own_candidate(setting))) {
    steps <- candidates$step
    # A user's function may begin at 0.
    scale <- setting$schedule$scale
    plan$candidates <- list(
      step_factors = ifelse(steps == scale, 1, steps / scale),
      decays = candidates$decay
    )
  }
  size <- count_weights(problem$loss, problem$geometry$d)
  is_weight <- seq_len(size * nrow(candidates))
  add_folds <- function(so_far, lot) {
    for (i in seq_along(lot$replicates)) {
      models <- list(w = matrix(lot$values[is_weight, , i], size))
      models$baseline <- matrix(
        if (is.null(setting$baseline)) 0 else lot$values[-is_weight, , i],
        problem$loss$outputs, ncol(models$w)
      )
      order <- draw_dataset(source, run$seed, lot$replicates[[i]])$order
      so_far <- (so_far %||% 0) + score(models, order[-seq_len(setting$n)])
    }
    so_far
  }
  run$replicates <- count_folds(problem)
  collect_replicates(plan, run, list(total = add_folds))$total
}

own_candidate <- function(setting) {
  list2DF(list(step = setting$schedule$scale, decay = setting$weight_decay))
}

fold_source <- function(problem, n) {
  replace(engine_source(problem, n), "ordering", "folds")
}

# Small data is dealt into folds several times over, since there the luck of one
# deal would sway the choice.
count_folds <- function(problem) {
  examples <- example_count(problem$source)
  folds <- ceiling(examples / (examples - problem$defaults$n))
  rows <- length(problem$source$y) * (1 + sum(problem$loss$hidden))
  folds * clamp(round(1000 / rows), 1, 4)
}

# For stacked_outputs(), a matrix of each example's loss under each model.
stacked_losses <- function(loss, outputs, table) {
  y <- rep_len(table$y, nrow(outputs))
  # A user's loss need not take a model that has overflowed.
  is_finite <- is.finite(rowSums(outputs))
  losses <- rep(Inf, length(y))
  if (any(is_finite)) {
    losses[is_finite] <-
      row_losses(loss, outputs[is_finite, , drop = FALSE], y[is_finite])
  }
  example_means(table, matrix(losses, length(table$y)))
}

# The outputs of all `models` at the rows of a table, with a column for each
# output. The first model's rows come first, then the second's.
stacked_outputs <- function(loss, models, table) {
  count <- ncol(models$w)
  if (!model_of(loss)$is_linear) {
    return(do.call(rbind, lapply(seq_len(count), function(m) {
      model_outputs(loss, models$w[, m], table, models$baseline[, m])
    })))
  }
  d <- nrow(table$x)
  rows <- ncol(table$x)
  outputs <- vapply(seq_len(loss$outputs), function(k) {
    w <- models$w[(k - 1) * d + seq_len(d), , drop = FALSE]
    table_products(table, w) + rep(models$baseline[k, ], each = rows) +
      (table$offset %||% 0)
  }, numeric(rows * count))
  dim(outputs) <- c(rows * count, loss$outputs)
  outputs
}

# From the sums of `count` losses and of their squares. They are of this many
# different `examples`, which alone are independent.
mean_loss <- function(total, squares, count, examples = count) {
  mean <- total / count
  variance <- pmax.int(squares / count - mean^2, 0)
  list(
    test_loss = replace(mean, is.na(mean), Inf),
    std_error = sqrt(variance / (examples - 1))
  )
}
