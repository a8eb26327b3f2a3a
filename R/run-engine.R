# The calls into C. src/ffi_plan.c unpacks what R/run-plan.R packs.

# Runs replicates `first` to `first + count - 1` in this process. Returns an
# array of report x recorded step x replicate, which R/measure-slots.R
# reads. `progress` is told how many replicates are done.
run_chunk <- function(plan, chunk, call) {
  if (!is.null(plan$strata)) {
    return(run_strata(plan, chunk, call))
  }
  plan$kernel <- choose_kernel(plan$kernel, call)
  chunk$threads <- local_threads(chunk$threads)
  chunk$progress <- chunk$progress %||% hold_progress
  plan$loss$refuse <- result_refuser(plan$loss, call)
  if (plan$calls_r) {
    return(simulate_with_r(plan, chunk, call))
  }
  .Call(ffi_simulate, plan, chunk)
}

# A handler around each call of the user's functions would double its cost. So
# one handler covers the run, and each function leaves its name for it.
simulate_with_r <- function(plan, chunk, call) {
  latest <- "loss"
  leave_name <- function(name, f) {
    force(f)
    function(...) {
      latest <<- name
      f(...)
    }
  }
  names <- c("value", "gradient")
  plan$loss[names] <- Map(leave_name, names, plan$loss[names])
  call_user_function(.Call(ffi_simulate, plan, chunk), latest, call, "loss")
}

# For a plan that is run once, as its first `replicate`.
run_once <- function(plan, run, replicate = 1) {
  chunk <- list(first = replicate, count = 1, progress = run$progress)
  run_chunk(plan, chunk, run$call)
}

# The `stepper` that takes a plan, and the widths of its report's `slots`.
describe_plan <- function(plan, call = NULL) {
  plan$kernel <- choose_kernel(plan$kernel, call)
  .Call(ffi_describe, plan)
}

# The first feature that the backward pass does not cover, "loss", or NULL.
backward_obstacle <- function(plan, call) {
  plan$kernel <- choose_kernel(plan$kernel, call)
  .Call(ffi_backward_obstacle, plan)
}

# The training positions that one replicate visits.
draw_indices <- function(plan, call, replicate = 1) {
  plan$kernel <- choose_kernel(plan$kernel, call)
  .Call(ffi_indices, plan, list(first = replicate))
}

# `xi` is xi_S of each replicate's training rows; NaN if their squares overflow.
# No eigenvalue that was taken for zero is above `null_ceiling`.
draw_spectrum <- function(source, run) {
  kernel <- choose_kernel(getOption("sgdstability.simd"), run$call)
  plan <- list(kernel = kernel, source = source, seed = run$seed)
  chunk <- list(count = run$replicates, threads = local_threads(run$threads))
  values <- .Call(ffi_rayleigh, plan, chunk)
  list(xi = values[1, ], null_ceiling = max(values[2, ]))
}

# See src/ffi_sketch.c.
run_sketch_trial <- function(plan, trial, run) {
  plan$kernel <- choose_kernel(plan$kernel, run$call)
  plan$loss$refuse <- result_refuser(plan$loss, run$call)
  trial$threads <- local_threads(run$threads)
  .Call(ffi_sketch, plan, trial)
}
