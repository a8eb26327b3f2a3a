# Upper bounds from before Zhang et al. (2021), and the recursion behind most.
general_bounds <- list(
  recursion = list(
    side = "upper", status = "proved",
    statement = "`divergence <= U_T`, where `U_0 = 0` and
      `U_t = eta_t U_{t-1} + 2 a_t min(L, clip) / n`. For Hessian eigenvalues
      between `m` and `beta`, `eta_t` is the larger of `|1 - a_t (m + mu)|` and
      `|1 - a_t (beta + mu)|`. Clipping makes `m` equal to `-beta`, or 0 for a
      convex loss of one margin. For the averaged iterate, average the `U_t`.",
    covers = recursion_features,
    needs = c("smooth", "bounded_gradient"),
    divergence = function(x) 2 * pmin(x$L, x$clip) / x$n * x$expansion
  ),
  hardt2016_theorem_3_8 = list(
    side = "upper", status = "proved",
    statement = "`stability <= 2 L^2 sum(a_t) / n`.",
    covers = classic_features,
    needs = c("convex", "smooth", "lipschitz", "nonexpansive_step"),
    stability = function(x) 2 * x$L^2 * x$step_sum / x$n
  ),
  hardt2016_theorem_3_9 = list(
    side = "upper", status = "proved",
    statement = "`stability <= 2 L^2 / ((gamma + mu) n)`.",
    covers = classic_features,
    needs = c(
      "convex", "strongly_convex", "smooth", "lipschitz", "constant_step",
      "contracting_step"
    ),
    stability = function(x) 2 * x$L^2 / ((x$gamma + x$mu) * x$n)
  ),
  hardt2016_theorem_3_12 = list(
    side = "upper", status = "proved",
    statement = "`stability <= (1 + 1 / q) (2 c L^2 T^q)^(1 / (1 + q)) /
      (n - 1)`, where `c` is the largest `t a_t` and `q = beta c`.",
    covers = classic_features,
    needs = c(
      "unit_range", "smooth", "lipschitz", "inverse_envelope", "shrinking_decay"
    ),
    stability = function(x) {
      q <- x$beta * x$step_envelope
      (1 + 1 / q) / (x$n - 1) *
        (2 * x$step_envelope * x$L^2)^(1 / (1 + q)) * x$t^(q / (1 + q))
    }
  ),
  bassily2020_nonsmooth = list(
    side = "upper", status = "proved",
    statement = "`divergence <= 2 L sqrt(sum(a_t^2)) + 4 L sum(a_t) / n`, with
      no need for smoothness.",
    covers = c("projection", loss_features),
    needs = c("convex", "lipschitz"),
    divergence = function(x) {
      2 * x$L * sqrt(x$step_square_sum) + 4 * x$L * x$step_sum / x$n
    }
  )
)
