# Each release's documented calls, and the objects that its users may have
# saved.
releases <- function() {
  list(
    "0.1.0" = list(calls = release_calls(), objects = release_objects),
    "0.2.0" = release_0_2_0(),
    "0.3.0" = release_0_3_0()
  )
}

# A function that is saved without the frame that made it.
in_global <- function(f) rlang::set_env(utils::removeSource(f), globalenv())

# A seeded run that uses a problem, loss, control, optimizer or schedule.
run_with_object <- function(object, replicates = 9) {
  if (inherits(object, "sgd_optimizer")) {
    object <- sgd_control(optimizer = object)
  }
  name <- switch(utils::tail(class(object), 1),
    sgd_problem = "problem", sgd_loss = "loss", sgd_control = "control",
    sgd_schedule = "step_size"
  )
  arguments <- c(
    rlang::set_names(list(object), name),
    if (name != "problem") list(drat ~ wt, mtcars),
    steps = 40, record = 40, replicates = replicates, seed = 1
  )
  quietly(do.call(sgd_stability, arguments))
}

quietly <- function(expr) {
  suppressMessages(suppressWarnings(expr, classes = "sgdstability_warning"))
}
