# A hypothesis `says` what a bound needs, for the help page. `holds` takes
# case_symbols() and gives one flag, or one for each recorded step. `reason` is
# why it fails: text, or a function of the symbols. Without an `essential`
# hypothesis a formula has no meaning, so its value is not shown.
hypothesis <- function(says, holds, reason, essential = FALSE) {
  list(says = says, holds = holds, reason = reason, essential = essential)
}

on_construction <- function(names) {
  calls <- paste0("problem_", names, "()", collapse = " or ")
  hypothesis(
    paste0("`problem_", names, "()`", collapse = " or "),
    function(x) x$construction %in% names,
    paste("it is only about", calls),
    essential = TRUE
  )
}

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

problem_hypotheses <- list(
  convex_construction = on_construction("convex"),
  linear_construction = on_construction("linear"),
  strongly_convex_construction = on_construction("strongly_convex"),
  nonconvex_construction = on_construction(c("nonconvex", "exponential")),
  random_datasets = hypothesis(
    "random datasets",
    function(x) x$random_datasets,
    "it is about random datasets, and this is one fixed pair",
    essential = TRUE
  ),
  known_xi = hypothesis(
    "`min(n, d)` of at most 200, so that `xi` is computed",
    function(x) is.finite(x$xi),
    "xi is too costly to compute when n and d are both above 200",
    essential = TRUE
  ),
  # If an eigenvalue v that was taken for zero is real, the twins drift along it
  # by about 2 L sqrt(v) sum(a_t) / n. That is held to 1% of Theorem 3's bound.
  resolved_xi = hypothesis(
    "a run too short for an eigenvalue that `xi` took for zero to matter",
    function(x) {
      drift <- sqrt(x$null_ceiling) * x$step_sum
      x$null_ceiling == 0 | drift * (x$mu + x$margin_curvature * x$xi) <
        x$R / 50
    },
    "xi took an eigenvalue for zero that could matter in so long a run"
  )
)

loss_hypotheses <- list(
  lipschitz = hypothesis(
    "a Lipschitz loss",
    function(x) is.finite(x$L),
    "the loss has no known, finite Lipschitz constant where SGD can go",
    essential = TRUE
  ),
  bounded_gradient = hypothesis(
    "a Lipschitz loss or clipping",
    function(x) is.finite(pmin(x$L, x$clip)),
    "the loss has no known, finite Lipschitz constant where SGD can go",
    essential = TRUE
  ),
  smooth = hypothesis(
    "a smooth loss",
    function(x) is.finite(x$beta),
    "the loss has no known smoothness constant",
    essential = TRUE
  ),
  lipschitz_hessian = hypothesis(
    "a Lipschitz Hessian",
    function(x) is.finite(x$rho),
    "the loss's Hessian has no known Lipschitz constant",
    essential = TRUE
  ),
  convex = hypothesis(
    "a convex loss",
    function(x) x$curvature >= 0,
    "the loss is not known to be convex"
  ),
  strongly_convex = hypothesis(
    "a strongly convex loss, or a convex one with weight decay",
    function(x) x$gamma + x$mu > 0,
    "the loss is not strongly convex, and there is no weight decay",
    essential = TRUE
  ),
  unit_range = hypothesis(
    "a loss between 0 and 1",
    function(x) x$unit_range,
    "the loss does not stay between 0 and 1"
  ),
  curved_margin = hypothesis(
    "the squared loss, or the logistic loss with a finite `radius`",
    function(x) x$margin_curvature > 0,
    "it needs the squared loss, or the logistic loss within a modest radius",
    essential = TRUE
  )
)

update_hypotheses <- list(
  no_momentum = hypothesis(
    "no momentum",
    function(x) x$momentum == 0,
    "it does not cover momentum",
    essential = TRUE
  ),
  plain_sgd = hypothesis(
    "plain SGD",
    function(x) x$momentum == 0 & x$batch_size == 1 & !x$average & !x$clips,
    function(x) {
      used <- c(x$momentum > 0, x$batch_size > 1, x$average, TRUE)
      variants <- c("momentum", "minibatches", "averaging", "clipping")
      paste("it does not cover", variants[used][[1]])
    }
  ),
  no_decay = hypothesis(
    "no weight decay",
    function(x) x$mu == 0,
    "it does not cover weight decay"
  ),
  no_projection = hypothesis(
    "no projection",
    function(x) !x$projects,
    "it does not cover projection, and the iterates may reach the radius"
  ),
  with_replacement = hypothesis(
    "uniform sampling",
    function(x) x$sampling == "uniform",
    "it needs uniform sampling"
  ),
  without_replacement = hypothesis(
    "reshuffling or one permutation",
    function(x) x$sampling != "uniform",
    "it needs reshuffling or one permutation"
  ),
  past_one_epoch = hypothesis(
    "`T > n`",
    function(x) x$t > x$n,
    "it needs more than n steps"
  )
)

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
  shrinking_decay = step_limit("2 / mu", function(x) 2 / x$mu),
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

hypotheses <- c(
  problem_hypotheses, loss_hypotheses, update_hypotheses, step_hypotheses
)

# A hypothesis that cannot be checked does not hold.
holds <- function(name, x) {
  flags <- hypotheses[[name]]$holds(x)
  flags & !is.na(flags)
}

all_hold <- function(names, x) {
  so_far <- TRUE
  for (name in names) {
    so_far <- so_far & holds(name, x)
    if (!any(so_far)) {
      break
    }
  }
  rep_len(so_far, length(x$t))
}

# At each recorded step, why the first of `names` to fail does so, or NA.
first_failure <- function(names, x) {
  reasons <- rep(NA_character_, length(x$t))
  for (name in names) {
    fails <- is.na(reasons) & !holds(name, x)
    if (any(fails)) {
      reason <- hypotheses[[name]]$reason
      reason <- if (is.function(reason)) reason(x) else reason
      reasons[fails] <- rep_len(reason, length(fails))[fails]
    }
  }
  reasons
}
