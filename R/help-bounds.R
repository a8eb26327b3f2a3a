#' The bounds, their status and their hypotheses
#'
#' These are the bounds that [stability_bounds()] evaluates. A `proved` bound is
#' true under the hypotheses listed with it, a `refuted` one has a
#' counterexample, and an `unproved` one has no complete proof. A name that ends
#' in `_repaired` is this package's correction of the printed statement.
#'
#' A `measured` bound is proved too, but it is an expectation over runs, which
#' [sgd_stability()] estimates with a standard error. On real data these are far
#' the sharpest: see `vignette("bounds")`. That page and
#' `vignette("open-entry")` prove the bounds that are this package's own.
#'
#' A status is about the formula exactly as it is evaluated here. Each printed
#' theorem also has its standing in [stability_audit()], which tells a wrong
#' constant from a wrong rate. Names that begin `zhang2021_` have the numbers of
#' the preprint, and `zhang2022_` those of the published version.
#'
#' @section Notation:
#' `T` is the step, `a_t` the step size at update `t`, `mu` the weight decay,
#' and `P_T(q)` the product of `1 + q / t` over `t <= T`, which grows as `T^q`.
#'
#' Each bound *covers* some departures from SGD on one row a step, from zero
#' weights. Any other makes it decline, with a reason. Only
#' `noisy_gradients` and `any_row` cover Adam, and only `gradient_norms` and
#' `any_row` a baseline start. A `clip` or `radius` that provably never acts
#' counts as absent.
#'
#' An optimizer is *linear* if it only adds up weights, states and gradients,
#' times numbers that are the same for every weight and are not random. Those
#' may depend on `t`, `T`, `a` and states that never read `w` or `g`. It may add
#' anything that twins share, such as `normal`. So SGD with any momentum is
#' linear, and `sign(g)`, `g - mean(g)` and `c(1, 30) * g` are not.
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
#' | `zeta` | on-average curvature: `beta` as printed, or else for `b / t` |
#'
#' A loss that is not Lipschitz everywhere, such as the squared loss, takes its
#' `L` over a ball that the iterates provably never leave. Unless `radius` or
#' strong convexity stops it, that ball grows with `T`, and so does `L`.
#'
#' The constants allow for a given start, and hold for every row with its weight
#' and offset. With groups, `n` counts groups. The Poisson loss has no constants
#' over all weights, so it has bounds only within a finite `radius`.
#'
#' `xi` is estimated from the training sets of the first 200 replicates, so
#' Theorem 3's value carries their sampling error. That is largest when `n` is
#' close to `d`. Where that theorem is the sharpest, so does `upper_bound`.
#'
#' An upper bound on `divergence`, times `L`, is one on `stability`. An upper
#' bound on `stability` is one on `average_stability`, which equals the expected
#' `generalization_gap`. A lower bound is about its own construction only.
#'
#' @section The worst datasets, or the mean:
#' Uniform stability is a supremum over rows and over pairs of datasets. On
#' random datasets, [sgd_stability()] measures a mean over pairs instead. A
#' bound that holds for every pair, as `recursion` and `linear_optimizer` do,
#' bounds both. One that reads the data or the runs, as
#' `predicted_gradient_norms` and `any_row` do, covers every row but only the
#' mean over pairs: a single pair can exceed it. `upper_bound` is the least of
#' both kinds. Each proved upper bound below says which it is.
#'
#' @eval bounds_section()
#'
#' @eval exact_section()
#'
#' @section Cost:
#' Constant steps and the two built-in schedules cost milliseconds for any
#' number of steps. But momentum under a changing step is followed one step at a
#' time, which takes seconds for a million. A `function(t)` is evaluated at
#' every step, in blocks. `predicted_gradient_norms` takes a few passes over the
#' table for a setting.
#'
#' `linear_optimizer` costs nothing where it is `recursion` for a convex loss.
#' Elsewhere it goes over the run a few times for each recorded step. Under
#' momentum it is given up to step 1,000,000. Averaging, more states and more
#' gradients each lower that limit, and a rule with more than about 16 of these
#' gets no value at all. If many steps are recorded, those in the middle
#' may be left out, so name fewer in `record`.
#'
#' `any_row` is at its sharpest for up to 500 weights: at every recorded step if
#' that is cheap, and otherwise at the last. Elsewhere it is `L` times the
#' divergence.
#'
#' @section Orders without constants:
#' The bound of Kuzborskij and Lampert (2018) has order
#' `T^(zeta b / (1 + zeta b)) / n` and hidden constants, so it is not
#' evaluated.
#'
#' @seealso [sgdstability-glossary] for the references.
#' @name sgdstability-bounds
NULL

# Roxygen calls these, so the help page cannot drift from the tables.
bounds_section <- function() {
  describe <- function(bound, name) {
    c(
      sprintf("**`%s`** (%s bound, %s)", name, bound$side, bound$status), "",
      sub(name, "This result", describe_theorems(name), fixed = TRUE),
      describe_entry(bound)
    )
  }
  bounds <- bound_table()
  c("@section Bounds:", unlist(Map(describe, bounds, names(bounds))))
}

exact_section <- function() {
  c("@section Exact values:", unlist(lapply(exact_solvers(), describe_entry)))
}

describe_entry <- function(entry) {
  needs <- vapply(hypothesis_table()[entry$needs], `[[`, "", "says")
  covers <- if (length(entry$covers)) toString(entry$covers) else "nothing more"
  if (!is.null(entry$declines)) {
    covers <- "every optimizer and setting"
  }
  squish(c(
    with_published(entry$statement), "",
    paste0("*Needs* ", paste(needs, collapse = "; "), "."),
    paste0("*Covers* ", covers, "."),
    if (identical(entry$side, "upper")) describe_datasets(entry), ""
  ))
}

describe_datasets <- function(bound) {
  if ("random_datasets" %in% bound$needs) {
    "*Holds for* the mean over random datasets."
  } else if (bound$status == "measured") {
    "*Holds for* the pair that was run, or the mean over random pairs."
  } else if (bound$status == "proved") {
    "*Holds for* every pair of datasets that meets these needs."
  }
}
