# The evidence that sgd_stability() gives diagnose() for one setting, and what
# it takes back from the result when a test fires.

measures_evidence <- function(collected, plan, problem, setting, design) {
  moments <- collected$moments
  evidence <- list(
    blow_up = measured_blow_up(moments, setting$record),
    heavy_tail = unlist(collected$last_divergences),
    gross_rows = list(chances = plan$strata$chances, replicates = moments$count)
  )
  if (moments$count > 1 && !has_equal_twins(problem)) {
    evidence$few_twins <- list(
      count = effective_twins(moments),
      where = paste("step", format_count(setting$record))
    )
  }
  if (!is.null(design$precision) && !isTRUE(design$is_own_precision)) {
    measure <- design$measures[[1]]
    is_precise <- isTRUE(relative_error(moments, measure) <= design$precision)
    evidence[[if (is_precise) "precise" else "imprecise"]] <-
      list(measure = measure, moments = moments)
  }
  evidence
}

# The losses at the last step, beside that of an intercept-only model. A model
# that loses to it has learnt nothing, and can look very stable.
last_losses <- function(parts, plan, problem, run, design) {
  names(parts) <- design$measures
  if (is.null(parts[["test_loss"]])) {
    return(NULL)
  }
  last <- function(measure, column) utils::tail(parts[[measure]][[column]], 1)
  is_paired <- is.null(plan$strata)
  # Settings that have the same splits share one such model.
  splits <- paste(plan$n, run$replicates, is_paired)
  known <- design$intercept_losses
  known[[splits]] <- known[[splits]] %||%
    intercept_test_loss(problem, plan$n, unwatched(run), is_paired)
  list(
    test = last("test_loss", "estimate"),
    std_error = last("test_loss", "std_error"),
    train = last("train_loss", "estimate"),
    intercept = known[[splits]], is_paired = is_paired
  )
}

# `fired` names the diagnostics that found something. A bound declines any
# feature that it does not list, so calling false constants one leaves no bound.
withhold_theory <- function(case, fired) {
  case$heavy_tail <- any(c("heavy_tail", "gross_rows") %in% fired)
  if ("constants" %in% fired) {
    case$problem_features <- c(case$problem_features, "false constants")
  }
  case
}

# The runs that a sample has missed can only raise a mean that is never
# negative. So where they matter, its interval keeps only its lower end.
open_intervals <- function(part, fired, evidence) {
  measure <- measure_entry(part$measure)
  is_open <- any(c("heavy_tail", "gross_rows") %in% fired)
  # By Markov's inequality, at most 2.5% of estimates are 40 times their mean.
  least <- pmax(part$conf_low, part$estimate / 40)
  if ("few_twins" %in% fired && measure$of_twins) {
    # A few twins can agree by chance, so their spread is no guide. The limit is
    # that of a Poisson count of them (Fay and Feuer 1997).
    count <- pmax(1, evidence$few_twins$count)
    is_open <- count < fewest_twins
    least <- part$estimate * stats::qgamma(0.025, count, rate = count)
  }
  if (measure$signed) {
    least <- -Inf
  }
  is_open <- is_open & !is.na(part$std_error)
  part$conf_high[is_open] <- Inf
  part$conf_low <- ifelse(is_open, least, part$conf_low)
  part
}
