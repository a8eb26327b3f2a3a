# The tests of diagnostic_table(). Each is given its evidence, the problem and
# the setting, and returns a sentence if it fires.

# Below this, the normal approximation behind an interval is not to be trusted.
fewest_twins <- 10

# Kish's effective number of twins behind the divergence at each step: the
# squared sum of their terms over the sum of their squares.
effective_twins <- function(moments) {
  mean <- moments$mean["divergence", ]
  root_mean_square <- hypot(
    moments$mean["divergence_norm", ],
    moments$spread["divergence_norm", ] / sqrt(moments$count)
  )
  ifelse(mean == 0, 0, moments$count * (mean / root_mean_square)^2)
}

# `twins` has the effective `count` behind each estimate, and `where` that is.
describe_few_twins <- function(twins, ...) {
  few <- which(twins$count < fewest_twins)
  if (length(few)) {
    least <- which.min(twins$count)
    sprintf(
      "In effect there are %s at %s, and under %d in %d of %d places.",
      format(twins$count[[least]], digits = 2), twins$where[[least]],
      fewest_twins, length(few), length(twins$count)
    )
  }
}

# `gross` has each example's `chances` of being drawn as the gross one, and the
# number of `replicates`. A gross row matters only if it is visited at the right
# moment, and under 50 replicates can all miss that.
describe_gross_rows <- function(gross, problem, ...) {
  chances <- gross$chances
  if (is.null(chances) || gross$replicates == 1 || gross$replicates >= 50) {
    return(NULL)
  }
  paste(
    name_gross_rows(problem$source, chances),
    sprintf("Use `replicates = 200`, not %s.", gross$replicates)
  )
}

name_gross_rows <- function(table, chances) {
  ranked <- order(-chances)[seq_len(sum(chances >= max(chances) / 10))]
  # Under `counts`, several examples come from one row.
  ranked <- ranked[!duplicated(table$rows[ranked])]
  count <- length(ranked)
  rows <- table$row_names[utils::head(ranked, 5)]
  unit <- if (is.null(table$group_ends)) "Row" else "Group"
  paste(c(
    paste0(unit, if (count > 1) "s"),
    toString(encodeString(rows, quote = "\"")),
    if (count > 5) sprintf("and %s more", format_count(count - 5)),
    if (count > 1) "dwarf" else "dwarfs", "the rest in gradient or loss."
  ), collapse = " ")
}

# `parts` are a setting's columns, for each measure. By Markov's inequality,
# even a wild estimate is seldom 20 times its mean.
describe_false_constants <- function(parts, problem, ...) {
  for (part in if (problem$loss$name == "custom") parts) {
    surely <- pmax(
      part$estimate - 5 * part$std_error, part$estimate / 20,
      na.rm = TRUE
    )
    at <- utils::tail(which(surely > part$upper_bound * (1 + 1e-8)), 1)
    if (length(at)) {
      return(sprintf(
        "At step %s, %s is %s, and they would bound it by %s.",
        format_count(part$step[[at]]), part$measure,
        signif(part$estimate[[at]], 3), signif(part$upper_bound[[at]], 3)
      ))
    }
  }
}

# `losses` has the last `test` loss with its `std_error`, the last `train` loss
# if it was measured, and the `intercept` model's test loss. That is on the same
# splits if it `is_paired`.
describe_poor_fit <- function(losses, problem, setting) {
  size <- abs(losses$intercept)
  noise <- max(0, losses$std_error, na.rm = TRUE)
  noise <- if (losses$is_paired) min(noise, size) else 2 * noise
  excess <- losses$test - losses$intercept
  if (!isTRUE(excess > max(noise, tied_excess * size))) {
    return(NULL)
  }
  cause <- if (is_far_from_zero(problem, setting, losses$intercept)) {
    paste(
      "The response is far from zero, where the weights start:",
      if (is.null(baseline_lack(problem))) {
        "try sgd_control(start = \"baseline\")."
      } else {
        "give the model an intercept, or centre the response."
      }
    )
  } else if (isTRUE(losses$train < losses$intercept)) {
    "It fits its training rows better than that, so it overfits."
  }
  paste(c(sprintf(
    "The test loss is %s, against %s.",
    format(losses$test, digits = 3), format(losses$intercept, digits = 3)
  ), cause), collapse = " ")
}

# How much worse than its reference a loss is, as a share of that.
excess_loss <- function(loss, reference) {
  (loss - reference) / abs(reference)
}

tied_excess <- 0.001

# Decay and projection pull towards zero, so under them it is sooner too far.
is_far_from_zero <- function(problem, setting, intercept_loss) {
  if (!is.null(setting$baseline) || is.null(problem$source$y)) {
    return(FALSE)
  }
  zero <- numeric(problem$loss$outputs)
  at_zero <- constant_loss(own_responses(problem$source), zero, problem$loss)
  is_pulled <- setting$weight_decay > 0 || is.finite(setting$radius)
  isTRUE(excess_loss(at_zero, intercept_loss) > if (is_pulled) 1 else 25)
}

# `run` has the `measure` that `precision` is about, and its `moments`.
describe_precision <- function(run, ...) {
  sprintf(
    "After %s replicates, the relative error of %s is %s.",
    format_count(run$moments$count), run$measure,
    format(relative_error(run$moments, run$measure), digits = 2)
  )
}

# A test that counts the rows, or groups, for which a logical vector holds.
counting_test <- function(template) {
  function(holds, problem, ...) {
    if (any(holds)) {
      unit <- example_unit(problem$source)
      sprintf(template, paste0(
        format_count(sum(holds)), " ", unit, if (sum(holds) > 1) "s"
      ))
    }
  }
}
