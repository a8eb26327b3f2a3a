# What each option costs, as a ratio to the plain call, and how long the default
# calls take.
common <- new.env()
sys.source("bench/common.R", common)

relative_costs <- function(loss, d) {
  problem <- common$make_problem(common$make_data(1250, d, loss))
  # Few options have measured bounds, whose time would flatter the ratios.
  with_options <- function(...) {
    common$stability_call(problem, ..., bounds = "none")
  }
  with_control <- function(...) with_options(control = sgd_control(...))
  with_kernel <- function(kernel) {
    function() {
      rlang::with_options(with_options()(), sgdstability.simd = kernel)
    }
  }
  kernels <- sgdstability:::usable_kernels()[-1]
  seconds <- common$best_seconds(c(
    plain = with_options(),
    "weight decay" = with_options(weight_decay = 0.01),
    reshuffling = with_options(sampling = "reshuffle"),
    "decay and reshuffling" =
      with_options(weight_decay = 0.01, sampling = "reshuffle"),
    "steps of 1 / t" = with_options(step_size = schedule_inverse(0.01)),
    "a function schedule" = with_options(step_size = function(t) 0.01 / t),
    projection = with_options(radius = 1),
    clipping = with_control(clip = 1),
    averaging = with_control(average = TRUE),
    momentum = with_control(momentum = 0.9),
    Nesterov = with_control(momentum = 0.9, optimizer = "nesterov"),
    Adam = with_control(optimizer = "adam"),
    "two threads" = with_options(threads = 2),
    sapply(kernels, with_kernel)
  ))
  recording <- common$best_seconds(list(
    with_options(steps = 5e4, replicates = 80),
    with_options(steps = 5e4, replicates = 80, record = NULL)
  ))
  c(
    seconds[-1] / seconds[["plain"]],
    "20 recorded steps, at 50 epochs" = recording[[2]] / recording[[1]]
  )
}

costs <- cbind(
  "logistic, d = 20" = relative_costs("logistic", 20),
  "squared, d = 100" = relative_costs("squared", 100)
)
common$show_table(
  "Time relative to the plain call",
  data.frame(option = rownames(costs), costs, check.names = FALSE)
)

diamonds <- ggplot2::diamonds[round(seq(1, 53940, length.out = 5000)), ]
calls <- alist(
  sgd_stability(type ~ ., MASS::Pima.tr),
  row_influence(medv ~ ., MASS::Boston),
  row_influence(price ~ ., diamonds),
  stability_table()
)
seconds <- common$best_seconds(lapply(calls, function(call) {
  function() eval(call, list(diamonds = diamonds))
}))
common$show_table(
  "Default calls, on two threads",
  data.frame(call = sprintf("`%s`", sapply(calls, deparse)), seconds)
)
