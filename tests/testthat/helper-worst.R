accelerated <- function() {
  optimizer_custom(
    k ~ (t - 1) / (t + 2), v ~ k * v - a * gradient(w + k * v), w ~ w + v,
    name = "accelerated"
  )
}

sign_descent <- function() optimizer_custom(w ~ w - a * sign(g), name = "sign")

# Arguments of worst_loss(), drawn so that any feature can meet any other. Only
# `certain` ones have full batches and no noise.
random_loss_setting <- function(certain = FALSE) {
  pick <- function(...) sample(list(...), 1)[[1]]
  update <- pick(
    list(), list(momentum = 0.8), list(momentum = 0.7, optimizer = "nesterov"),
    list(optimizer = optimizer_adam(epsilon = 0.1)),
    list(optimizer = accelerated()),
    list(optimizer = optimizer_custom(
      change ~ w - last, last ~ w, w ~ w - a * (1 - t / T) * g + change / 2, # nolint
      init = list(last = ~w), name = "fading"
    ))
  )
  lipschitz <- pick(1, 0.01, 30)
  smoothness <- pick(1, 0.2, 50)
  reach <- lipschitz / smoothness
  list(
    control = rlang::exec(
      sgd_control, !!!update,
      batch_size = if (certain) Inf else pick(1, 5, Inf),
      average = pick(FALSE, FALSE, TRUE), start = pick("zero", reach / 3),
      clip = lipschitz * pick(Inf, Inf, 0.6),
      gradient_noise = if (certain) 0 else lipschitz * pick(0, 0, 0.05)
    ),
    lipschitz = lipschitz, smoothness = smoothness, convex = pick(TRUE, FALSE),
    n = pick(12, 60), steps = 14,
    step_size = pick(0.9 / smoothness, ~ 3 / smoothness / sqrt(t + T)), # nolint
    sampling = pick("uniform", "reshuffle", "permutation"),
    weight_decay = smoothness * pick(0, 0.05), radius = reach * pick(Inf, 6)
  )
}

# Every row's loss must have its stated constants, beside each of the `ends` of
# its bends and far from them. Its slopes must be those of its values.
expect_in_class <- function(problem, class, ends) {
  reach <- class$lipschitz / class$smoothness
  offsets <- reach * c(0, c(-1, 1) %o% 10^(-3:3))
  w <- sort(unique(signif(c(outer(c(0, ends), offsets, `+`)), 12)))
  slack <- 1e-9 * class$lipschitz
  for (z in c(-1, -0.4, 0, 0.7, 1)) {
    at <- function(arg) c(evaluate_runs(problem$loss, arg, rbind(w), z, NULL))
    slopes <- at("gradient")
    most <- class$smoothness * diff(w) + slack
    least <- if (class$convex) -slack else -most
    # Between two points, the mean slope is near the slope at each.
    rounding <- 1e-12 * class$lipschitz * (abs(w[-1]) + max(abs(c(0, ends))))
    missed <- abs(diff(at("value")) - slopes[-1] * diff(w))
    testthat::expect_true(all(
      abs(slopes) <= class$lipschitz + slack,
      diff(slopes) <= most, diff(slopes) >= least,
      missed <= pmin(most / 2 + slack, 2 * class$lipschitz) * diff(w) + rounding
    ))
  }
}
