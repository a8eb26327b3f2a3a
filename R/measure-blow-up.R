# SGD has blown up at a step if some run has overflowed, or if the loss has
# passed this many times its initial value. Only this file decides and words it.
most_growth <- 10

# What is known of `count` runs at each of `steps`: how many had overflowed, and
# the loss_growth() of their loss, if it was measured.
new_blow_up <- function(steps, count, overflows, growth = NA) {
  list(steps = steps, count = count, overflows = overflows, growth = growth)
}

# The same, from the moments of a plan of measures.
measured_blow_up <- function(moments, steps = NULL) {
  watched <- c("divergence", "any_probe", "probe_loss")
  means <- moments$mean
  new_blow_up(
    steps, moments$count,
    overflows = apply(moments$nonfinite[watched, , drop = FALSE], 2, max),
    growth = loss_growth(means["probe_loss", ], means["initial_probe_loss", 1])
  )
}

# For each recorded step.
has_blown_up <- function(moments) {
  runs <- measured_blow_up(moments)
  runs$overflows > 0 | is_blow_up(runs$growth)
}

# Constructions start from a loss of 0, and may grow by design. A custom loss
# can start below 0.
loss_growth <- function(loss, start) {
  1 + (loss - start) / if (isTRUE(start != 0)) abs(start) else Inf
}

is_blow_up <- function(growth) !is.na(growth) & growth > most_growth

describe_blow_up <- function(runs, problem, setting) {
  what <- if (any(runs$overflows > 0)) {
    when <- describe_step(runs$steps, runs$overflows > 0)
    if (runs$count == 1) {
      sprintf("The weights overflowed %s.", when)
    } else {
      sprintf(
        "%s of %s runs overflowed, the first %s.",
        format_count(max(runs$overflows)), format_count(runs$count), when
      )
    }
  } else if (any(is_blow_up(runs$growth))) {
    sprintf(
      "The loss passed %d times its initial value %s, and reached %s times.",
      most_growth, describe_step(runs$steps, is_blow_up(runs$growth)),
      format(max(runs$growth, na.rm = TRUE), digits = 2)
    )
  }
  if (!is.null(what)) paste(what, advise_step(problem, setting))
}

# When something first held, as far as the recorded `steps` can tell.
describe_step <- function(steps, holds) {
  first <- which(holds)[[1]]
  earliest <- c(0, steps)[[first]] + 1
  if (earliest == steps[[first]]) {
    paste("at step", format_count(earliest))
  } else {
    paste(
      "between steps", format_count(earliest), "and",
      format_count(steps[[first]])
    )
  }
}
