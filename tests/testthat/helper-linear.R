# nolint start: T_and_F_symbol_linter.

# A rule as the bound `linear_optimizer` reads it, with its setting.
linear_rule_for <- function(..., step_size, steps, weight_decay = 0, n = 1e7) {
  problem <- problem_linear()
  setting <- resolve_one_setting(
    problem,
    n = n, steps = steps, step_size = step_size, weight_decay = weight_decay,
    control = sgd_control(...)
  )
  x <- case_symbols(theory_case(problem, setting))
  c(read_linear_rule(x, setting), list(setting = setting))
}

# The sum of sqrt(q_t), for Hessians between `gamma` and `beta`.
root_sum <- function(gamma, step_size, steps, ..., beta = 1) {
  rule <- linear_rule_for(..., step_size = step_size, steps = steps)
  linear_expansion(rule, rule$setting, steps, c(gamma, beta))
}

# One of every kind of linear rule, with random coefficients.
random_linear_rule <- function(is_noisy = FALSE) {
  # The rules' formulas read these.
  k <- stats::runif(1, 0, 0.95) # nolint: object_usage_linter.
  u <- stats::runif(1, -0.5, 1.5) # nolint: object_usage_linter.
  rules <- alist(
    list(w ~ w - a * g),
    list(m ~ k * m + (1 - k) * g, w ~ w - a * (u * g + (1 - u) * m)),
    list(w ~ w - a * gradient(w - u * a * g)),
    list(h ~ gradient(k * w), w ~ w - a * (gradient(w - a * h) + g - u * h)),
    list(w ~ w - a * (2 * g - old), old ~ g),
    list(w ~ w - a * old, old ~ older, older ~ -(-g)),
    list(m ~ k * m + g, w ~ w - a * (1 - t / T) * m / (1 + u^2)),
    list(s ~ s + g, w ~ -a * s / sqrt(t)),
    list(
      w ~ w - a * g, slow ~ (t %% 3 == 0) * w + (t %% 3 != 0) * slow,
      w ~ k * w + (1 - k) * slow
    ),
    list(
      y ~ w + (t - 2) / (t + 1) * (w - last), last ~ w, w ~ y - a * gradient(y)
    ),
    list(
      old ~ pace, pace ~ (1 + sqrt(1 + 4 * pace^2)) / 2,
      m ~ max(old - 1, 0) / pace * m - a * g, w ~ w + m
    )
  )
  formulas <- eval(sample(rules, 1)[[1]])
  if (is_noisy) {
    formulas <- c(formulas, w ~ w + sqrt(a) * tanh(normal) * normal + k)
  }
  init <- if ("last" %in% unlist(lapply(formulas, all.vars))) list(last = ~w)
  optimizer_custom(!!!formulas, init = init)
}

# nolint end
