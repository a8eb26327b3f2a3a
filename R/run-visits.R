# A row's influence in one replicate is about the sum of its visits' importance.
# If a few steps hold most of that, as the first do under steps 1 / t, most
# replicates miss them, and so give a mean and an error that are both too low.
# The estimates in `rows` cannot reveal that, so it is predicted from the step
# sizes.
doubt_rare_visits <- function(problem, setting, replicates, rows) {
  # The curvature below is a guess, which is too high for a close fit. If the
  # rows' influences hardly vary between replicates, the guess is wrong and no
  # warning is needed.
  variation <- sqrt(replicates) * rows$divergence_std_error / rows$divergence
  if (isTRUE(stats::median(variation, na.rm = TRUE) < 0.05)) {
    return(NULL)
  }
  # A visit's effect fades faster in some directions than in others, so try
  # several multiples of the typical curvature and take the worst.
  skews <- vapply(c(0.3, 1, 2), function(guess) {
    visit_skewness(visit_importance(problem, setting, guess), setting)
  }, 1)
  squared_skew <- max(0, skews^2, na.rm = TRUE)
  # Past an exponential's skewness of 2, and with fewer replicates than this,
  # an interval misses more than one time in ten.
  if (squared_skew > 4 && replicates > 1 && replicates < 5 * squared_skew) {
    sprintf(
      paste(
        "Every row's influence hangs on a few steps, at which most of the %s",
        "replicates do not draw it. Use `replicates = %s`."
      ),
      format_count(replicates),
      format(signif(20 * squared_skew, 1), scientific = FALSE)
    )
  }
}

# The skewness, over replicates, of the summed importance of one row's visits.
visit_skewness <- function(visits, setting) {
  importance <- visits$importance
  if (setting$sampling == "permutation") {
    importance <- cbind(rowSums(importance))
  }
  # An epoch without replacement has one visit; otherwise, a Poisson number.
  if (setting$sampling != "uniform" || setting$epoch_steps == 1) {
    importance <- sweep(importance, 2, colSums(visits$chances * importance))
  }
  cumulant <- function(order) sum(visits$chances * importance^order)
  cumulant(3) / cumulant(2)^1.5
}

# The `importance` of a visit, as a matrix of part of an epoch x epoch, and the
# `chances` of the parts. Of many epochs, only the first and last can stand out.
visit_importance <- function(problem, setting, guess) {
  setting$record <- setting$steps
  size <- setting$epoch_steps
  curve <- step_importance(problem, setting, even_share = 0, guesses = guess)
  density <- c(curve$masses / diff(c(0, curve$ends)), 0)
  ends <- segment_ends(setdiff(c(setting$steps %% size, size), 0))
  widths <- diff(c(0, ends))
  epochs <- ceiling(setting$steps / size)
  epochs <- unique(c(seq_len(min(epochs, 100)), max(1, epochs - 99):epochs))
  steps <- outer(ends - widths %/% 2, size * (epochs - 1), `+`)
  segments <- findInterval(steps, curve$ends, left.open = TRUE) + 1
  list(
    importance = array(density[segments], dim(steps)), chances = widths / size
  )
}
