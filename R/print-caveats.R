# The notes under a printed result.

# `shown` are the rows in view; `rows` also has their history.
result_caveats <- function(rows, shown) {
  c(
    describe_blow_up(rows),
    describe_stalled_fit(rows),
    describe_loose_bounds(shown[!shown$blew_up, ]),
    if (any(shown$measure == "stability" & is.na(shown$exact))) {
      "stability is a maximum over probes: a lower estimate of the supremum."
    },
    describe_missing_errors(shown)
  )
}

describe_stalled_fit <- function(rows) {
  first <- rows[rows$measure == "train_loss" & rows$step == 1, ]
  last <- last_steps(rows)
  last <- last[last$measure == "train_loss", ]
  start <- first$estimate[match(last$setting, first$setting)]
  stalled <- last$epoch >= 1 & !last$blew_up & start > 0 &
    last$estimate > 0.9 * start
  if (any(stalled, na.rm = TRUE)) {
    paste0(
      "train_loss fell by under 10%",
      if (nrow(last) > 1) " in some settings",
      ", and a model that learns little can look stable. Try another step_size
      or more epochs."
    )
  }
}

describe_loose_bounds <- function(rows) {
  ratios <- bound_ratio(rows[rows$measure %in% c("divergence", "stability"), ])
  if (any(ratios >= 10, na.rm = TRUE)) {
    sprintf(
      "Upper bounds cover the worst case, and are %s times the estimate.",
      format_ratios(stats::na.omit(ratios))
    )
  }
}

describe_blow_up <- function(rows) {
  blown <- rows[rows$blew_up, ]
  if (nrow(blown) == 0) {
    return(NULL)
  }
  worst <- blown[which.max(blown$diverged), ]
  what <- if (worst$diverged > 0) {
    sprintf(
      "%s of %s replicates diverged in the end",
      format_count(worst$diverged), format_count(worst$replicates)
    )
  } else {
    "the loss grew more than tenfold"
  }
  where <- if (max(rows$setting) > 1) {
    sprintf(
      " in %d of %d settings", length(unique(blown$setting)), max(rows$setting)
    )
  }
  paste0(
    "SGD blew up", where, ", first by step ", format_count(min(blown$step)),
    ": ", what, "."
  )
}

describe_missing_errors <- function(rows) {
  unknown <- rows[is.na(rows$std_error) & rows$diverged == 0, ]
  c(
    if (any(unknown$replicates == 1)) {
      "std_error is NA because one replicate cannot give one."
    },
    if (any(unknown$replicates > 1)) {
      "std_error is NA where no twin parted: that 0 does not show stability."
    }
  )
}
