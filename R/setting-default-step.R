default_schedule <- function(problem, weight_decay, momentum, call) {
  schedule <- problem$defaults$step_size %||%
    new_schedule("constant", safe_step(problem, weight_decay, momentum))
  check_number(schedule$scale, above = 0, arg = "step_size", call = call)
  schedule
}

# Momentum makes each gradient count 1 / (1 - momentum) times.
safe_step <- function(problem, weight_decay, momentum) {
  beta <- problem$constants$smoothness
  if (!is.finite(beta) || beta == 0) {
    beta <- model_of(problem$loss)$smoothness(problem)
  }
  (1 - momentum) / (beta + weight_decay)
}

advise_step <- function(problem, setting) {
  is_quadratic <- !is.null(model_of(problem$loss)$form(problem))
  if (is_quadratic && problem$constants$curvature < 0) {
    return("This problem grows at any step size, so use fewer steps.")
  }
  began <- format(setting$schedule$scale, digits = 3)
  if (!is.finite(problem$constants$smoothness)) {
    return(paste0(
      "This loss has no known safe step: try one well below ", began,
      ", or clip the gradients with sgd_control()."
    ))
  }
  safe <- safe_step(problem, setting$weight_decay, setting$momentum)
  sprintf(
    "A safe step size is %s; this run began with %s.",
    format(safe, digits = 3), began
  )
}
