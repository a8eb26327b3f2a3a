# A kind of result is one entry of this table, named by its class.
#
#   columns     those that it always has, in order
#   optional    those that only some calls give; rbind() fills them with NA
#   key         the columns that tell its rows apart. A kind with millions of
#               rows leaves out the settings, since its key is saved twice.
#   answer      the columns that say most, best first, for a narrow print
#   attributes  any that its help documents, which `[` must keep
#   layout_of   the rows that its print can lay out: those of one "call", as
#               they were made; those of several such "calls"; or "any"
#   max_rows    the rows that its print shows, unless told otherwise
#   max_notes   likewise, the notes
#
# Its print layout and notes are its method of lay_out(), and its plot is its
# method of ggplot2::autoplot(). A kind may do without either.
new_kind <- function(columns, key, answer, optional = NULL, attributes = NULL,
                     layout_of = "call", max_rows = Inf, max_notes = Inf) {
  as.list(environment())
}

result_kinds <- function() {
  estimates <- c("estimate", "std_error", "exact")
  list(
    sgd_stability = new_kind(
      c(setting_names, result_names),
      key = c("measure", "step", setting_names),
      answer = c(estimates, "upper_bound", "lower_bound"),
      layout_of = "calls", max_rows = 12, max_notes = 3
    ),
    sgd_stability_summary = new_kind(
      c(setting_names, result_names, summary_names),
      key = c("measure", "step", setting_names),
      answer = c(estimates, summary_names), layout_of = "calls"
    ),
    sgd_bounds = new_kind(
      bounds_names(),
      key = c("measure", "step", "bound"),
      answer = c("value", "verdict", estimates)
    ),
    sgd_rates = new_kind(
      c(setdiff(setting_names, "n"), "measure", rate_names),
      key = "measure", answer = rate_names, layout_of = "any"
    ),
    # A bound on the mean of some draws says nothing once they are edited, so
    # the divergence is part of the key.
    sgd_draws = new_kind(
      c(setting_names, "step", "replicate", "twin", draw_slots),
      key = c("step", "replicate", "twin", "divergence"),
      answer = c("divergence", "loss_change"),
      attributes = "seed", max_rows = 20
    ),
    sgd_hitting_times = new_kind(
      c(setting_names, "step", "by", "condition", "probability", estimates),
      key = c("step", "by", "condition", setting_names),
      answer = c(estimates, "probability")
    ),
    sgd_row_influence = new_kind(
      influence_names,
      optional = c(harm_names, target_names, "outcome"),
      key = c("row", "row_name"),
      answer = c("divergence", "std_error", "target_change", "loss"),
      max_rows = 10
    ),
    sgd_prediction_stability = new_kind(
      prediction_names,
      key = c("row", "vary", "model", "n"),
      answer = c("mean_change", "prediction", "flip_rate", "low", "high"),
      max_rows = 5
    ),
    sgd_table = new_kind(
      table_names,
      key = c("loss_class", "side", "source"),
      answer = c("verdict", "fitted_t", "fitted_n"),
      attributes = "cells", layout_of = "any"
    ),
    sgd_audit = new_kind(
      audit_names,
      key = "statement",
      answer = c("observed", "printed", "verdict", "severity"),
      layout_of = "any"
    )
  )
}

# The entry for `x`, with its `name`; NULL if `x` is no result.
kind_of <- function(x) {
  kinds <- result_kinds()
  stored <- attr(x, "sgdstability")
  name <- intersect(c(class(x), if (is.list(stored)) stored$kind), names(kinds))
  if (length(name)) c(kinds[[name[[1]]]], name = name[[1]])
}

# The columns of `x` that are the package's own, in their order.
own_columns <- function(x, kind = kind_of(x)) {
  c(kind$columns, intersect(kind$optional, names(x)))
}

result_names <- c(
  "step", "epoch", "measure", "estimate", "std_error", "conf_low", "conf_high",
  "exact", "lower_bound", "upper_bound", "measured_bound",
  "measured_bound_std_error", "replicates", "twins", "diverged", "blew_up"
)

summary_names <- c("z", "bound_ratio", "growth")

bounds_names <- function() {
  c(
    setting_names, "step", "epoch", "measure", "bound", "side", "value",
    "value_std_error", "status", "applies", "reason", constant_names,
    "estimate", "std_error", "exact", "exact_reason", "verdict"
  )
}

influence_names <- c(
  "row", "row_name", "rank", "divergence", "std_error", "upper_bound", "loss",
  "loss_change", "loss_change_std_error", "confirmed", "blew_up"
)
harm_names <- c("test_loss_change", "test_loss_change_std_error")
target_names <- c("target_change", "target_change_std_error")

prediction_names <- c(
  "model", "n", "vary", "row", "class", "prediction", "mean", "sd", "low",
  "high", "mean_change", "flip_rate"
)

table_names <- c(
  "loss_class", "side", "source", "bound", "problem", "measure",
  "claimed_t", "claimed_n", "fitted_t", "fitted_n", "std_error_t",
  "std_error_n", "exact_t", "exact_n", "limit_t", "limit_n", "verdict",
  "rests_on", "note"
)

audit_names <- c(
  "statement", "published", "case", "quantity", "relation", "printed",
  "observed", "std_error", "estimate", "estimate_std_error", "verdict",
  "severity", "note"
)
