# A measure is one row of this table.
#
#   slots       what the engine reports for it (src/engine/measuring/slots.h)
#   derive      its value in a replicate, given a function that reads a slot;
#               NULL if it is the slot of its own name
#   largest_of  the rows of whose means it is the largest, if not a plain mean
#   needs       names in `measure_needs`
#   default     whether it is taken without being named
#   of_twins    whether it is a mean over the twins, or a number of the base run
#   signed      whether it can be negative
new_measure <- function(slots, derive = NULL, largest_of = NULL,
                        needs = "datasets", default = TRUE, of_twins = FALSE,
                        signed = FALSE) {
  list2DF(list(
    slots = list(slots), derive = list(derive), largest_of = list(largest_of),
    needs = list(needs), default = default, of_twins = of_twins, signed = signed
  ))
}

measure_table <- rbind(
  divergence = new_measure("divergence", needs = NULL, of_twins = TRUE),
  stability = new_measure(
    c("probe", "twin_probe"),
    largest_of = c("probe", "twin_probe"), needs = NULL, of_twins = TRUE
  ),
  average_stability = new_measure(
    "average_stability",
    of_twins = TRUE, signed = TRUE
  ),
  generalization_gap = new_measure(
    c("train_loss", "test_loss"),
    derive = function(slot) slot("test_loss") - slot("train_loss"),
    signed = TRUE
  ),
  train_loss = new_measure("train_loss", signed = TRUE),
  test_loss = new_measure("test_loss", signed = TRUE),
  prediction_change = new_measure(
    "prediction_change",
    needs = c("datasets", "outputs"), default = FALSE, of_twins = TRUE
  ),
  seed_divergence = new_measure("seed_divergence", default = FALSE),
  train_error = new_measure(
    "train_error",
    needs = c("datasets", "classes"), default = FALSE
  ),
  test_error = new_measure(
    "test_error",
    needs = c("datasets", "classes"), default = FALSE
  ),
  error_gap = new_measure(
    c("train_error", "test_error"),
    derive = function(slot) slot("test_error") - slot("train_error"),
    needs = c("datasets", "classes"), default = FALSE, signed = TRUE
  ),
  squared_divergence = new_measure(
    "squared_divergence",
    needs = NULL, default = FALSE, of_twins = TRUE
  )
)

measure_names <- rownames(measure_table)

measure_needs <- list(
  datasets = list(
    what = "random datasets, not a fixed pair",
    holds = function(problem) has_random_datasets(problem)
  ),
  outputs = list(
    what = "a model that makes predictions",
    holds = function(problem) model_of(problem$loss)$has_outputs
  ),
  classes = list(
    what = "a loss for classes",
    holds = function(problem) has_classes(problem$loss)
  )
)

measure_entries <- lapply(rlang::set_names(measure_names), function(measure) {
  lapply(unclass(measure_table), `[[`, match(measure, measure_names))
})

measure_entry <- function(measure) {
  measure_entries[[measure]]
}

is_signed <- function(measures) {
  measures %in% measure_names[measure_table$signed]
}

resolve_measures <- function(problem, measures, call) {
  known <- measure_names
  unmet <- names(Filter(function(need) !need$holds(problem), measure_needs))
  lacks <- stats::setNames(lapply(measure_table$needs, intersect, unmet), known)
  available <- known[lengths(lacks) == 0]
  if (is.null(measures)) {
    return(intersect(known[measure_table$default], available))
  }
  measures <- check_choice(measures, known, several = TRUE, call = call)
  for (measure in setdiff(measures, available)) {
    stop_sgd(
      "argument",
      c(
        "{.val {measure}} needs {measure_needs[[lacks[[measure]][[1]]]]$what}.",
        i = "Here {.arg measures} can only be {.val {available}}."
      ),
      call = call
    )
  }
  measures
}

# Adds the derived measures to the engine's array, and names its rows.
derive_measures <- function(values) {
  rows <- slot_names(values)
  slot <- function(name) values[rows == name, , , drop = FALSE]
  rules <- stats::setNames(measure_table$derive, measure_names)
  derived <- rlang::inject(stack_rows(
    engine = values,
    !!!lapply(Filter(is.function, rules), function(derive) derive(slot)),
    # Only to count the replicates in which some probe is not finite.
    any_probe = slot("twin_probe") + c(colSums(slot("probe")))
  ))
  dimnames(derived)[[1]][seq_along(rows)] <- rows
  derived
}
