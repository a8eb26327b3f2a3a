# Sets each setting's test loss beside that of an intercept-only model, and
# explains a model that loses to it. Such a model can look very stable.
#
# `studies` are from study_setting(), one a setting. Returns what a result
# keeps: for each setting the `intercept_loss` and whether it `loses`, and
# `advice` for the first few that do.
review_settings <- function(problem, settings, studies, run, is_default_step) {
  losses <- lapply(studies, function(study) last_test_loss(study$parts))
  if (length(unlist(losses)) == 0) {
    return(NULL)
  }
  counts <- vapply(losses, `[[`, 1, "replicates")
  has_strata <- !vapply(studies, function(study) is.null(study$gross), NA)
  splits <- paste(vapply(settings, `[[`, 1, "n"), counts, has_strata)
  references <- lapply(which(!duplicated(splits)), function(i) {
    run$replicates <- counts[[i]]
    intercept_test_losses(problem, settings[[i]]$n, run, !has_strata[[i]])
  })[match(splits, unique(splits))]
  reference <- unlist(Map(matching_loss, references, settings))

  estimate <- vapply(losses, `[[`, 1, "estimate")
  errors <- vapply(losses, `[[`, 1, "std_error")
  # Without shared splits, the estimate's own error is in the comparison.
  surely <- estimate - ifelse(has_strata, 2 * errors, 0)
  loses <- excess_loss(surely, reference) > tied_excess &
    !vapply(losses, `[[`, NA, "blew_up")
  advice <- rep(NA_character_, length(settings))
  labels <- describe_settings(problem, settings)
  for (i in utils::head(which(loses), 3)) {
    run$replicates <- counts[[i]]
    advice[[i]] <- advise_cure(
      problem, settings[[i]], run, is_default_step, studies[[i]]$gross
    )
  }
  margin <- pmin(errors, abs(reference))
  is_clear <- estimate - reference > margin
  warned <- which(is_default_step & is_clear & loses)
  signal_doubt("poor_fit", sprintf(
    "%sThe test loss is %s, against %s.%s", labels[warned],
    format_figures(estimate[warned], 3), format_figures(reference[warned], 3),
    ifelse(is.na(advice), "", paste0(" ", advice))[warned]
  ))
  list(
    intercept_loss = reference, loses = loses %in% TRUE,
    advice = ifelse(is.na(advice), NA, paste0(labels, advice))
  )
}

# How much worse than its reference a loss is, as a share of that.
excess_loss <- function(loss, reference) {
  (loss - reference) / abs(reference)
}

tied_excess <- 0.001

# What review_settings() needs of one setting's `parts`.
last_test_loss <- function(parts) {
  part <- Find(function(part) part$measure == "test_loss", parts)
  columns <- part[c("estimate", "std_error", "blew_up", "replicates")]
  lapply(columns, function(values) values[[length(values)]])
}
