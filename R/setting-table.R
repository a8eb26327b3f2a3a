# A setting is a column that tells one run of SGD from another.
#
# `default` is its plain value, at which it changes nothing, and which results
# saved before it existed had. Away from that it is a `feature`, which a bound
# must declare that it covers: a phrase, or a function of the column that gives
# one. A setting with no plain value is `basic`, and hypotheses speak of it.
new_setting <- function(default = NULL, feature = NULL, basic = FALSE) {
  list(default = default, feature = feature, basic = basic)
}

setting_table <- list(
  problem = new_setting(basic = TRUE),
  loss = new_setting(basic = TRUE),
  n = new_setting(basic = TRUE),
  sampling = new_setting(basic = TRUE),
  schedule = new_setting(basic = TRUE),
  step_size = new_setting(basic = TRUE),
  weight_decay = new_setting(0, "weight decay"),
  radius = new_setting(Inf, "projection"),
  batch_size = new_setting(
    1, function(size) if (is.finite(size)) "minibatches" else "full batches"
  ),
  momentum = new_setting(0, "momentum"),
  average = new_setting(FALSE, "averaging"),
  clip = new_setting(Inf, "clipping"),
  optimizer = new_setting("sgd", function(label) {
    switch(sub("[(].*", "", label),
      nesterov = "Nesterov momentum", adam = "Adam", label
    )
  }),
  start = new_setting("zero", function(label) {
    if (label == "baseline") "a baseline start" else "a given start"
  })
)

setting_names <- names(setting_table)

# The plain value of each setting that has one.
setting_defaults <- function() {
  Filter(Negate(is.null), lapply(setting_table, `[[`, "default"))
}

setting_columns <- function(problem, setting) {
  labels <- list(
    problem = problem$label, loss = problem$loss$label,
    schedule = setting$schedule$label, step_size = setting$schedule$scale
  )
  c(labels, setting, setting_defaults())[setting_names]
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
