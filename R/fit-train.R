# Carries a setting from a split to another number of examples, and trains it on
# all of them.

# The same training, for as many epochs, on `n` examples.
resize_setting <- function(setting, problem, n, call) {
  epochs <- setting$record / setting$epoch_steps
  setting$n <- as.double(n)
  set_epochs(problem, setting, epochs, call)
}

# A split's setting on every example, where a decay may be a function of `n`.
whole_setting <- function(setting, problem, search, call) {
  n <- example_count(problem$source)
  resize_setting(follow_decay(setting, n, search, call), problem, n, call)
}

follow_decay <- function(setting, n, search, call) {
  if (is.function(search$weight_decay)) {
    before <- resolve_decays(search$weight_decay, setting$n, call)
    after <- resolve_decays(search$weight_decay, n, call)
    setting$weight_decay <- after[[match(setting$weight_decay, before)]]
  }
  setting
}

# The weights `w` after the setting `training` on every example.
train_on_all <- function(problem, training, run) {
  model <- run_weights(lone_plan(problem, training, run$seed), run)
  training$baseline <- model$baseline
  list(training = training, w = model$w)
}

lone_plan <- function(problem, training, seed) {
  source <- whole_source(problem$source)
  new_plan(problem, training, seed, "weights", lanes = "alone", source = source)
}

whole_source <- function(table) {
  engine_table(table, example_count(table), shuffled = FALSE)
}

# The `w` of a plan's first replicate, and any `baseline`.
run_weights <- function(plan, run) {
  values <- run_once(plan, run)
  is_weight <- seq_len(attr(values, "slots")[["w"]])
  baseline <- if (!is.null(plan$baseline)) values[-is_weight]
  list(w = values[is_weight], baseline = baseline)
}
