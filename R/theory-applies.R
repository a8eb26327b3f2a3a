# Whether an entry (a bound or an exact solver) applies to a case. It names the
# features that it `covers` and the hypotheses that it `needs`. Any other
# feature makes it decline, so a setting that theory has not heard of is safe.
# An entry that holds for any training names the few that it `declines` instead.

# At each recorded step of the symbols `x`, whether `entry` applies.
applies <- function(entry, x) {
  so_far <- TRUE
  for (acts in x$features[uncovered_features(entry, x)]) {
    so_far <- so_far & !acts
  }
  all_hold(entry$needs, x, so_far)
}

# At each recorded step, why `entry` does not apply, or NA. If the entry is
# about another problem, that reason is given first, since no change of setting
# would help.
why_not <- function(entry, x) {
  leading <- cumprod(entry$needs %in% names(problem_hypotheses)) == 1
  reasons <- first_failure(entry$needs[leading], x)
  for (feature in uncovered_features(entry, x)) {
    fails <- is.na(reasons) & x$features[[feature]]
    reasons[fails] <- paste("it does not cover", feature)
  }
  first_failure(entry$needs[!leading], x, reasons)
}

uncovered_features <- function(entry, x) {
  if (is.null(entry$declines)) {
    setdiff(names(x$features), entry$covers)
  } else {
    intersect(names(x$features), entry$declines)
  }
}

# The features of a setting's `columns` and of its problem. The latest additions
# come first, as the likeliest cause of a refusal.
case_features <- function(columns, problem_features) {
  rev(c(problem_features, setting_features(columns)))
}

# For each feature of a case, whether it may have acted by each recorded step.
acting_features <- function(case) {
  may_idle <- list(clipping = case$clips, projection = case$projects)
  features <- case_features(case$columns, case$problem_features)
  lapply(rlang::set_names(features), function(name) may_idle[[name]] %||% TRUE)
}

# A step then takes a mean of rows' gradients, in which any row's expected share
# is still 1 / n.
batch_features <- c("minibatches", "full batches")

momentum_features <- c("momentum", "Nesterov momentum")

# Updates that end with the projection, and clip each row's gradient first.
update_features <- c(momentum_features, "Adam")

# This adds a fixed number to each row's margin. A baseline start does not,
# since twins have different baselines.
offset_features <- "an offset"

# These change each example's loss, or where both runs begin. A result about
# every loss with given constants covers them, since the constants allow for it.
loss_features <- c("weights", "groups", offset_features, "a given start")

# What the argument behind `recursion` covers.
recursion_features <- c(
  "weight decay", "projection", "averaging", "clipping", batch_features,
  loss_features
)

# What the named upper bounds for one row a step cover.
classic_features <- c("weight decay", "projection", loss_features)

hypothesis_table <- function() {
  c(
    problem_hypotheses, loss_hypotheses, update_hypotheses, step_hypotheses,
    predicted_hypotheses, measured_hypotheses, noise_hypotheses,
    linear_hypotheses
  )
}

# A hypothesis that cannot be checked does not hold.
holds <- function(name, x) {
  flags <- hypothesis_table()[[name]]$holds(x)
  flags & !is.na(flags)
}

all_hold <- function(names, x, so_far = TRUE) {
  for (name in names) {
    if (!any(so_far)) {
      break
    }
    so_far <- so_far & holds(name, x)
  }
  rep_len(so_far, length(x$t))
}

# Fills in the missing `reasons` with why the first of `names` to fail does so.
first_failure <- function(names, x, reasons = rep(NA_character_, length(x$t))) {
  for (name in names) {
    if (!anyNA(reasons)) {
      break
    }
    fails <- is.na(reasons) & !holds(name, x)
    if (any(fails)) {
      reason <- hypothesis_table()[[name]]$reason
      reason <- if (is.function(reason)) reason(x) else reason
      reasons[fails] <- rep_len(reason, length(fails))[fails]
    }
  }
  reasons
}
