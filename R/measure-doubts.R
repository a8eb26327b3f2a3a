# Doubts about a simulation. Each doubt_*() looks at one setting and returns a
# sentence or NULL; report_doubts() gathers a grid's into one warning a kind.

find_doubts <- function(problem, setting, moments, design, gross, tail) {
  doubts <- list(diverged = doubt_diverged(problem, setting, moments))
  if (is.null(doubts$diverged)) {
    doubts$few_twins <- doubt_few_twins(problem, setting, moments)
    doubts$heavy_tail <- tail %||% doubt_gross_rows(problem, moments, gross)
  }
  if (!is.null(design$precision)) {
    measure <- design$measures[[1]]
    error <- relative_error(moments, measure)
    kind <- if (isTRUE(error <= design$precision)) "precise" else "precision"
    doubts[[kind]] <- sprintf(
      "After %s replicates, the relative error of %s is %s.",
      format_count(moments$count), measure, format(error, digits = 2)
    )
  }
  doubts
}

# Below this, the normal approximation behind an interval is not to be trusted.
fewest_carriers <- 10

doubt_diverged <- function(problem, setting, moments) {
  overflows <- count_overflows(moments)
  if (any(overflows > 0)) {
    return(paste(
      sprintf(
        "%d of %d replicates overflowed, the first %s.", max(overflows),
        moments$count, describe_step(setting$record, overflows > 0)
      ),
      advise_step(problem, setting)
    ))
  }
  blew_up <- has_blown_up(moments)
  if (any(blew_up)) {
    paste(
      sprintf(
        "The loss passed 10 times its initial value %s, and reached %s times.",
        describe_step(setting$record, blew_up),
        format(max(probe_growth(moments)), digits = 2)
      ),
      advise_step(problem, setting)
    )
  }
}

# These three have a value for each recorded step.
has_blown_up <- function(moments) {
  count_overflows(moments) > 0 | is_blow_up(probe_growth(moments))
}

count_overflows <- function(moments) {
  watched <- c("divergence", "any_probe", "probe_loss")
  apply(moments$nonfinite[watched, , drop = FALSE], 2, max)
}

probe_growth <- function(moments) {
  means <- moments$mean
  loss_growth(means["probe_loss", ], means["initial_probe_loss", 1])
}

# Constructions start from a loss of 0, and may grow by design. A custom loss
# can start below 0.
loss_growth <- function(loss, start) {
  1 + (loss - start) / if (isTRUE(start != 0)) abs(start) else Inf
}

is_blow_up <- function(growth) !is.na(growth) & growth > 10

# When something first held, as far as the recorded steps can tell.
describe_step <- function(record, holds) {
  first <- which(holds)[[1]]
  earliest <- c(0, record)[[first]] + 1
  if (earliest == record[[first]]) {
    paste("at step", format_count(earliest))
  } else {
    paste(
      "between steps", format_count(earliest), "and",
      format_count(record[[first]])
    )
  }
}

doubt_few_twins <- function(problem, setting, moments) {
  carriers <- count_carriers(moments)
  few <- which(carriers < fewest_carriers)
  if (length(few) && moments$count > 1 && !has_equal_twins(problem)) {
    worst <- few[[which.min(carriers[few])]]
    sprintf(
      "At %d of %d recorded steps, fewer than %d twins do (%s at step %s).",
      length(few), length(carriers), fewest_carriers,
      format(carriers[[worst]], digits = 2),
      format_count(setting$record[[worst]])
    )
  }
}

# Only half of the replicates move a gross row to where it matters, and only
# some of those hit a moment that shows. So few replicates can still miss it.
doubt_gross_rows <- function(problem, moments, chances) {
  if (!is.null(chances) && moments$count > 1 && moments$count < 50) {
    sprintf(
      "%s the rest in gradient or loss. Use `replicates = 200`, not %s.",
      describe_gross_rows(problem$source, chances), moments$count
    )
  }
}

describe_gross_rows <- function(source, chances) {
  count <- sum(chances >= max(chances) / 10)
  names <- source$row_names[order(-chances)[seq_len(min(count, 5))]]
  unit <- if (is.null(source$group_ends)) "Row" else "Group"
  paste(c(
    paste0(unit, if (count > 1) "s"),
    toString(encodeString(names, quote = "\"")),
    if (count > 5) sprintf("and %s more", format_count(count - 5)),
    if (count > 1) "dwarf" else "dwarfs"
  ), collapse = " ")
}

# `parts` are a setting's, one for each measure. By Markov's inequality, even a
# wild estimate is seldom 20 times its mean.
doubt_constants <- function(problem, parts) {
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

# Kish's effective number of twins behind the divergence at each step: the
# squared sum of their terms over the sum of their squares.
count_carriers <- function(moments) {
  mean <- moments$mean["divergence", ]
  root_mean_square <- hypot(
    moments$mean["divergence_norm", ],
    moments$spread["divergence_norm", ] / sqrt(moments$count)
  )
  ifelse(mean == 0, 0, moments$count * (mean / root_mean_square)^2)
}

# A condition's headline, and what to do about it.
doubt_messages <- list(
  diverged = c("SGD blew up, so its stability means little."),
  few_twins = c(
    "Too few twins carry the estimates for their intervals to be trusted.",
    i = "Raise {.arg replicates} or {.arg twins}. See
         {.code ?\"sgdstability-errors\"}."
  ),
  heavy_tail = c(
    "Rare events decide the estimates, so their errors may be too small.",
    i = "See {.code ?\"sgdstability-errors\"}."
  ),
  poor_fit = c(
    "The model predicts worse than an intercept alone, so its stability means
     little.",
    i = "{.fn sgd_fit} chooses a step, a decay and a length that suit the data."
  ),
  constants = c(
    "The constants that were stated for the loss must be false.",
    i = "{.arg lipschitz}, {.arg smoothness} and {.arg convex} must hold for all
         weights, and can be checked only near zero."
  ),
  precision = c(
    "{.arg precision} was not reached.",
    i = "Raise {.arg replicates}, which is the most that are run."
  ),
  precise = "{.arg precision} was reached."
)

# `doubts` has, for each setting, a list of sentences named by kind.
report_doubts <- function(doubts, problem, settings) {
  labels <- describe_settings(problem, settings)
  for (kind in names(doubt_messages)) {
    sentences <- lapply(doubts, `[[`, kind)
    has_doubt <- lengths(sentences) > 0
    signal_doubt(kind, paste0(labels[has_doubt], unlist(sentences)))
  }
}

signal_doubt <- function(kind, sentences) {
  if (length(sentences) == 0) {
    return(invisible())
  }
  shown <- min(length(sentences), 5)
  bullets <- c(
    sprintf("{sentences[[%d]]}", seq_len(shown)),
    if (length(sentences) > shown) "And {length(sentences) - shown} more."
  )
  frame <- doubt_messages[[kind]]
  signal <- if (kind == "precise") inform_sgd else warn_sgd
  signal(kind, c(frame[1], rlang::set_names(bullets, "*"), frame[-1]))
}

# A prefix for each setting that names what varies across the grid.
describe_settings <- function(problem, settings) {
  columns <- lapply(settings, setting_columns, problem = problem)
  varies <- vapply(setting_names, function(name) {
    length(unique(lapply(columns, `[[`, name))) > 1
  }, NA)
  if (!any(varies)) {
    return(rep("", length(settings)))
  }
  vapply(columns, function(setting) {
    paste0(format_parameters(setting[varies], digits = 3), ": ")
  }, "")
}
