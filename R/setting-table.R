# A setting is a column that tells one run of SGD from another.
#
# `default` is its plain value, at which it changes nothing, and which results
# saved before it existed had. Away from that it is a `feature`, which a bound
# or a stepper must declare that it covers: a phrase, or a function of the
# column that gives one. A `basic` setting is never a feature: hypotheses
# speak of it, or of what follows from it.
#
# One with a `check` is an argument of sgd_control(), and crosses into the grid.
# The check returns its values: a vector, or a list of objects named by label.
new_setting <- function(default = NULL, feature = NULL, check = NULL,
                        basic = FALSE) {
  as.list(environment())
}

check_numbers <- function(...) {
  function(x, arg, call) {
    check_number(x, ..., several = TRUE, arg = arg, call = call)
  }
}

setting_table <- list(
  problem = new_setting(basic = TRUE),
  loss = new_setting(basic = TRUE),
  n = new_setting(basic = TRUE),
  sampling = new_setting(basic = TRUE),
  schedule = new_setting(basic = TRUE),
  step_size = new_setting(basic = TRUE),
  # The number of steps, where a step size or an optimizer reads it.
  horizon = new_setting(Inf, basic = TRUE),
  weight_decay = new_setting(0, "weight decay"),
  radius = new_setting(Inf, "projection"),
  batch_size = new_setting(
    1, function(size) if (is.finite(size)) "minibatches" else "full batches",
    check = check_numbers(min = 1, whole = TRUE, infinite = TRUE)
  ),
  momentum = new_setting(0, "momentum", check_numbers(min = 0, below = 1)),
  average = new_setting(FALSE, "averaging", function(x, arg, call) {
    check_flag(x, arg, call, several = TRUE)
  }),
  clip = new_setting(
    Inf, "clipping", check_numbers(above = 0, infinite = TRUE)
  ),
  optimizer = new_setting(
    "sgd", function(label) optimizer_of(label)$feature %||% label,
    check = function(x, arg, call) as_optimizers(x, arg, call)
  ),
  start = new_setting(
    "zero",
    function(label) {
      if (label == "baseline") "a baseline start" else "a given start"
    },
    check = function(x, arg, call) as_starts(x, arg, call)
  ),
  gradient_noise = new_setting(0, "gradient noise", check_numbers(min = 0))
)

setting_names <- names(setting_table)

# The plain value of each setting that has one.
setting_defaults <- function() {
  Filter(Negate(is.null), lapply(setting_table, `[[`, "default"))
}

setting_columns <- function(problem, setting) {
  labels <- list(
    problem = problem$label, loss = problem$loss$label,
    schedule = setting$schedule$label, step_size = setting$schedule$scale,
    horizon = if (reads_horizon(setting)) setting$steps else Inf
  )
  c(labels, setting)[setting_names]
}

# The features in force for one setting's columns, as phrases that complete "it
# does not cover ...". A column that declares none is a feature all the same.
setting_features <- function(columns) {
  features <- Map(function(name, value) {
    entry <- setting_table[[name]]
    if (isTRUE(entry$basic) || isTRUE(value == entry$default)) {
      return(NULL)
    }
    feature <- entry$feature %||% paste(name, "=", format(value))
    if (is.function(feature)) feature(value) else feature
  }, names(columns), columns)
  as.character(unlist(features))
}

first_setting_names <- c(
  "problem", "loss", "n", "sampling", "schedule", "step_size", "weight_decay",
  "radius", "batch_size", "momentum", "average", "clip"
)

# The settings that came after release 0.1.0, at the values that it implied.
added_settings <- function() {
  setting_defaults()[setdiff(setting_names, first_setting_names)]
}
