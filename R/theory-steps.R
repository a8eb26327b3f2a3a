# Hypotheses about the step sizes.

step_limit <- function(formula, limit) {
  hypothesis(
    sprintf("steps of at most `%s`", formula),
    function(x) at_most(x$largest_step, limit(x)),
    function(x) {
      sprintf(
        "a step of %.4g is above %s = %.4g", x$largest_step, formula, limit(x)
      )
    }
  )
}

step_hypotheses <- list(
  constant_step = hypothesis(
    "a constant step",
    function(x) x$schedule_kind == "constant",
    "it needs a constant step size",
    essential = TRUE
  ),
  inverse_step = hypothesis(
    "steps from `schedule_inverse()`",
    function(x) x$schedule_kind == "inverse",
    "it needs steps from schedule_inverse()",
    essential = TRUE
  ),
  inverse_envelope = hypothesis(
    "steps from `schedule_inverse()`, or from a function that never rises",
    function(x) {
      x$schedule_kind %in% c("inverse", "function") &
        is.finite(x$step_envelope) & x$step_size > 0
    },
    "it needs steps that never rise and that fall like 1 / t",
    essential = TRUE
  ),
  nonexpansive_step = step_limit(
    "2 / (beta + mu)", function(x) 2 / (x$beta + x$mu)
  ),
  contracting_step = step_limit(
    "1 / (beta + mu)", function(x) 1 / (x$beta + x$mu)
  ),
  shrinking_step = step_limit(
    "2 / (beta + 2 mu)", function(x) 2 / (x$beta + 2 * x$mu)
  ),
  shrinking_decay = step_limit("2 / mu", function(x) 2 / x$mu),
  momentum_step = step_limit(
    "2 (1 + m) / lambda (Nesterov: 1 / lambda)",
    function(x) {
      (if (is_nesterov(x)) 1 else 2 * (1 + x$momentum)) / gap_curvatures(x)[[2]]
    }
  ),
  theorem_2_step = hypothesis(
    "a step of `1 / (2 beta)`",
    function(x) abs(2 * x$beta * x$step_size - 1) < 1e-12,
    "it needs a step of 1 / (2 beta)"
  ),
  theorem_2_burn_in = hypothesis(
    "`(1 - gamma / (2 beta))^T <= 7 / 8`",
    function(x) x$t * log1p(-x$gamma / (2 * x$beta)) <= log(7 / 8),
    "too few steps have passed for this ratio of gamma to beta"
  ),
  theorem_3_step = step_limit(
    "1 / (beta R^2 + mu)", function(x) 1 / (x$margin_smoothness * x$R^2 + x$mu)
  ),
  theorem_3_printed_step = step_limit(
    "mu / (2 beta^2 R^2)",
    function(x) x$mu / (2 * (x$margin_smoothness * x$R)^2)
  ),
  theorem_4_rate = hypothesis(
    "`a < 0.1`",
    function(x) construction_a(x) < 0.1 * (1 - 1e-12),
    function(x) sprintf("it states a < 0.1, and a = %.4g", construction_a(x))
  ),
  theorem_4_curvature = hypothesis(
    "`beta <= a / 0.99`",
    function(x) at_most(x$beta, construction_a(x) / 0.99),
    "it is only proved for beta <= a / 0.99"
  ),
  theorem_7_step = step_limit(
    "min(2 / beta, 1 / (8 (beta log T)^2))",
    function(x) pmin(2 / x$beta, 1 / (8 * (x$beta * log(x$t))^2))
  ),
  theorem_8_step = hypothesis(
    "`b < 1`",
    function(x) x$step_size < 1,
    "it needs a first step below 1"
  )
)
