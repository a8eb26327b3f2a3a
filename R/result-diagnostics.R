# A diagnostic is a reason to doubt what a simulation found. A study tests each
# of its settings once, and its result stores the sentences of the tests that
# fired. Warnings, notes and captions all read those.
#
#   test      a function of its evidence, the problem and the setting, which
#             returns a sentence if it fires
#   headline  what it means
#   advice    what is known to help, as a cli template
#   class     that of its condition, after "sgdstability_warning_"
#   is_news   whether that is a message instead, which is not kept as a note
new_diagnostic <- function(test, headline, class, advice = NULL,
                           is_news = FALSE) {
  as.list(environment())
}

# Those that matter most come first.
diagnostic_table <- function() {
  rare_runs <- function(test) {
    new_diagnostic(
      test, "Rare runs decide the means, so their errors are unknown.",
      "heavy_tail", "See {.code ?\"sgdstability-errors\"}."
    )
  }
  list(
    blow_up = new_diagnostic(
      describe_blow_up, "SGD blew up, so its stability means little.",
      "diverged"
    ),
    constants = new_diagnostic(
      describe_false_constants,
      "The constants stated for the loss must be false, so it has no bounds.",
      "constants",
      "{.arg lipschitz}, {.arg smoothness} and {.arg convex} must hold for all
       weights, and can be checked only near zero."
    ),
    heavy_tail = rare_runs(describe_heavy_tail),
    gross_rows = rare_runs(describe_gross_rows),
    rare_visits = rare_runs(function(influence, problem, setting) {
      doubt_rare_visits(problem, setting, influence$replicates, influence$rows)
    }),
    poor_fit = new_diagnostic(
      describe_poor_fit,
      "The model predicts worse than an intercept alone, so its stability means
       little.",
      "poor_fit",
      "{.fn sgd_fit} chooses a step, a decay and a length that suit the data."
    ),
    few_twins = new_diagnostic(
      describe_few_twins,
      "Too few twins are behind some estimates for their errors to be known.",
      "few_twins", "Raise {.arg replicates} or {.arg twins}."
    ),
    never_drawn = new_diagnostic(
      counting_test("No run drew %s."), "Some influences are unknown, and NA.",
      "few_twins", "Raise {.arg epochs} or {.arg replicates}."
    ),
    leverage = new_diagnostic(
      counting_test(paste(
        "The model can fit %s apart from the rest, and there were too many to",
        "retrain for each."
      )),
      "Some influences cannot be approximated, and are NA.", "leverage",
      "Raise {.arg weight_decay}, or give the rows of interest as {.arg rows}
       with {.code method = \"twins\"}."
    ),
    imprecise = new_diagnostic(
      describe_precision, "`precision` was not reached.", "precision",
      "Raise {.arg replicates}, which is the most that are run."
    ),
    precise = new_diagnostic(
      describe_precision, "`precision` was reached.", "precise",
      is_news = TRUE
    )
  )
}

# The sentences of the tests that fire, by name. `evidence` is named likewise,
# and a test with none is not run.
diagnose <- function(evidence, problem, setting) {
  tests <- lapply(diagnostic_table(), `[[`, "test")
  found <- list()
  for (name in intersect(names(tests), names(Filter(length, evidence)))) {
    found[[name]] <- tests[[name]](evidence[[name]], problem, setting)
    # A blow-up makes the other doubts moot.
    if (!is.null(found$blow_up)) break
  }
  # More twins are no cure for rare runs, whose warning covers every step.
  if (any(names(found) %in% c("heavy_tail", "gross_rows"))) {
    found$few_twins <- NULL
  }
  unlist(found)
}

# What a result stores, from what diagnose() found for each setting.
bind_diagnostics <- function(found) {
  list(
    setting = rep(seq_along(found), lengths(found)),
    name = as.character(unlist(lapply(found, names))),
    sentence = as.character(unlist(found))
  )
}

# The stored diagnostics of the settings that `x` has rows of: each one's `name`
# and `sentence`, and the `first` of those rows.
result_diagnostics <- function(x) {
  calls <- attr(x, "sgdstability")$calls
  stored <- lapply(calls, `[[`, "diagnostics")
  field <- function(name) unlist(lapply(stored, `[[`, name))
  if (length(field("name")) == 0) {
    return(NULL)
  }
  sources <- row_sources(x)
  counts <- lengths(lapply(stored, `[[`, "name"))
  first <- match(
    complex(0, rep(seq_along(calls), counts), field("setting")),
    complex(0, sources$call, sources$setting)
  )
  found <- data.frame(name = field("name"), sentence = field("sentence"), first)
  found[!is.na(first), ]
}
