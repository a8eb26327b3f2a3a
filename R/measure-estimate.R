# `on_pairs`: defined for a fixed pair too. `of_twins`: a mean over the twins,
# not a number of the base run. `signed`: can be negative.
measure_table <- data.frame(
  row.names = c(
    "divergence", "stability", "average_stability", "generalization_gap",
    "train_loss", "test_loss", "prediction_change", "seed_divergence"
  ),
  default = c(TRUE, TRUE, TRUE, TRUE, TRUE, TRUE, FALSE, FALSE),
  on_pairs = c(TRUE, TRUE, FALSE, FALSE, FALSE, FALSE, FALSE, FALSE),
  of_twins = c(TRUE, TRUE, TRUE, FALSE, FALSE, FALSE, TRUE, FALSE),
  signed = c(FALSE, FALSE, TRUE, TRUE, TRUE, TRUE, FALSE, FALSE)
)

resolve_measures <- function(problem, measures, call) {
  known <- rownames(measure_table)
  available <- known[measure_table$on_pairs | has_random_datasets(problem)]
  if (is.null(measures)) {
    return(intersect(known[measure_table$default], available))
  }
  measures <- check_choice(measures, known, several = TRUE, call = call)
  absent <- setdiff(measures, available)
  if (length(absent)) {
    stop_sgd(
      "argument",
      "{.arg measures} can only be {.val {available}} on a fixed pair of
       datasets; {.val {absent}} need{?s/} random datasets.",
      call = call
    )
  }
  measures
}

# Other arguments go to new_plan().
measures_plan <- function(problem, setting, seed, measures, ...,
                          probes = choose_probes(problem, seed)) {
  slots <- c(
    "stability", "average_stability", "prediction_change", "seed_divergence"
  )
  wanted <- as.list(stats::setNames(slots %in% measures, slots))
  wanted$losses <- any(
    c("generalization_gap", "train_loss", "test_loss") %in% measures
  )
  new_plan(
    problem, setting, seed, "measures",
    wanted = wanted, probes = probes, ...
  )
}

derive_measures <- function(values) {
  slots <- attr(values, "slots")
  rownames(values) <- c(slots, rep("probe", nrow(values) - length(slots)))
  slot <- function(name) values[rownames(values) == name, , , drop = FALSE]
  derived <- stack_rows(
    engine = values,
    generalization_gap = slot("test_loss") - slot("train_loss"),
    # Only to count the replicates in which some probe is not finite.
    any_probe = array(colSums(slot("probe")), c(1, dim(values)[-1]))
  )
  rownames(derived)[seq_len(nrow(values))] <- rownames(values)
  derived
}

# A measure's estimate, standard error and count of non-finite replicates, each
# over the recorded steps.
measure_moments <- function(moments, measure) {
  at <- cbind(measure_rows(moments, measure), seq_len(ncol(moments$mean)))
  counted <- if (measure == "stability") "any_probe" else measure
  list(
    estimate = moments$mean[at],
    std_error = standard_errors(moments)[at],
    diverged = as.integer(moments$nonfinite[counted, ])
  )
}

# The row of the moments that holds a measure, at each recorded step.
measure_rows <- function(moments, measure) {
  if (measure != "stability") {
    return(rep(match(measure, rownames(moments$mean)), ncol(moments$mean)))
  }
  # The maximum comes after the mean: inside each replicate it would be biased
  # upwards by about half.
  probes <- which(rownames(moments$mean) == "probe")
  means <- moments$mean[probes, , drop = FALSE]
  probes[max.col(t(replace(means, is.na(means), Inf)), "first")]
}

relative_error <- function(moments, measure) {
  last <- lapply(measure_moments(moments, measure), utils::tail, 1)
  last$std_error / abs(last$estimate)
}

# Whether more replicates would be of no use.
is_settled <- function(moments, measure, precision) {
  has_diverged <- !is.finite(moments$mean["divergence", ncol(moments$mean)])
  has_diverged || isTRUE(relative_error(moments, measure) <= precision)
}

# The columns that are simulated. `is_blind` marks the steps at which no twin
# has parted, where a standard error of 0 would be false comfort.
estimate_columns <- function(moments, measure, is_blind) {
  kind <- measure_table[measure, ]
  columns <- measure_moments(moments, measure)
  floor <- if (kind$signed) -Inf else 0
  columns$estimate[columns$diverged > 0] <- if (kind$signed) NaN else Inf
  columns$std_error[columns$diverged > 0 | is_blind & kind$of_twins] <- NA
  margin <- stats::qt(0.975, max(1, moments$count - 1)) * columns$std_error
  c(columns, list(
    conf_low = pmax(floor, columns$estimate - margin),
    conf_high = columns$estimate + margin
  ))
}
