# Zhang et al. (2022), the published version, states two upper bounds of the
# preprint under the same hypotheses, but without their factor log(n).
published_theorems <- list(
  zhang2022_theorem_5 = utils::modifyList(
    nonconvex_theorems$zhang2021_theorem_6,
    list(
      statement = "`stability <= 16 L^2 T^a / n^(1 + a)` for steps
        `a / (beta t)`. [problem_worst_case()] exceeds it at `a = 1`, `n = 30`
        and `T = 31`.",
      stability = function(x) 16 * x$L^2 * printed_rate(x, x$beta * x$step_size)
    )
  ),
  zhang2022_theorem_6 = utils::modifyList(
    nonconvex_theorems$zhang2021_theorem_8,
    list(
      statement = "`average_stability` is at most
        `16 L^2 T^(zeta b) / (zeta n^(1 + zeta b))` for steps `b / t`. This
        takes `zeta = beta`.",
      average_stability = function(x) {
        16 * x$L^2 / x$beta * printed_rate(x, x$beta * x$step_size)
      }
    )
  )
)
