#' The bounds, their status and their hypotheses
#'
#' These are the bounds that [stability_bounds()] evaluates. A `proved` bound is
#' true under the hypotheses listed with it, a `refuted` one has a
#' counterexample, and an `unproved` one has no complete proof. A name that ends
#' in `_repaired` is this package's correction of the printed statement.
#'
#' @section Notation:
#' `T` is the step, `a_t` the step size at update `t`, `mu` the weight decay,
#' and `P_T(q)` the product of `1 + q / t` over `t <= T`, which grows as `T^q`.
#' *Plain SGD* has batches of one row, and no momentum, averaging or clipping.
#' A `clip` or `radius` that provably never acts counts as absent.
#'
#' The constants are those of the loss without its penalty, over all rows,
#' held-out ones included. They are `Inf` where none is known.
#'
#' | column | meaning |
#' |---|---|
#' | `L` | the largest norm of a gradient |
#' | `beta` | the smoothness: the largest absolute eigenvalue of the Hessian |
#' | `gamma` | the strong convexity, or 0 |
#' | `rho` | the Lipschitz constant of the Hessian |
#' | `R` | the largest norm of a row |
#' | `xi` | the best constant of Definition 8; `NA` unless Theorem 3 needs it |
#' | `zeta` | the curvature in Theorems 7 and 8; `NA` unless steps are `b / t` |
#'
#' A loss that is not Lipschitz everywhere, such as the squared loss, takes its
#' `L` over a ball that the iterates provably never leave. Unless `radius` or
#' strong convexity stops it, that ball grows with `T`, and so does `L`.
#'
#' `xi` is estimated from the training sets of the first 200 replicates, so
#' Theorem 3's value carries their sampling error. That is largest when `n` is
#' close to `d`.
#'
#' An upper bound on `divergence`, times `L`, is one on `stability`. An upper
#' bound on `stability` is one on `average_stability`, which equals the expected
#' `generalization_gap`. A lower bound is about its own construction only.
#'
#' @eval bounds_section()
#'
#' @section Exact values:
#' The `exact` column needs no momentum, clipping or projection.
#'
#' * On the quadratic constructions it gives `divergence` and `stability`, and
#'   on [problem_quadratic()] `divergence`, if the twins differ by an
#'   eigenvector with eigenvalue `lambda`. Minibatches, averaging and weight
#'   decay are covered. Every step after the first must be at most
#'   `1 / (lambda + mu)` if that is positive, except for the last iterate during
#'   the first epoch without replacement.
#' * On [problem_worst_case()] it gives both, for plain SGD with no weight
#'   decay, under one permutation or during the first epoch of reshuffling. It
#'   stops at 1,000 epochs or 1,000,000 steps, and covers only the last
#'   `5e6 / n` recorded steps within those.
#'
#' Constant steps and the two built-in schedules cost milliseconds for any
#' number of steps. A `function(t)` is evaluated at every step, in blocks.
#'
#' @section Orders without constants:
#' The bound of Kuzborskij and Lampert (2018) has order
#' `T^(zeta b / (1 + zeta b)) / n` and hidden constants, so it is not
#' evaluated.
#'
#' @seealso [sgdstability-glossary] for the references.
#' @name sgdstability-bounds
NULL

# Roxygen calls this, so the help page cannot drift from the table.
bounds_section <- function() {
  describe <- function(bound, name) {
    needs <- vapply(hypotheses[bound$needs], `[[`, "", "says")
    c(
      sprintf("**`%s`** (%s bound, %s)", name, bound$side, bound$status), "",
      gsub("\\s+", " ", bound$statement), "",
      paste0("*Needs* ", paste(needs, collapse = "; "), "."), ""
    )
  }
  bounds <- bound_table()
  c("@section Bounds:", unlist(Map(describe, bounds, names(bounds))))
}
