#' Reproduce Table 1
#'
#' Table 1 of Zhang et al. (2021, and unchanged in 2022) gives the order
#' `T^p n^q` of upper and lower bounds for four classes of loss. This runs SGD
#' on a problem for each entry, fits the two exponents, and compares them with
#' those claimed. The entry that the paper leaves open is filled with the rate
#' of [problem_box()], `T^(a / (1 + 2a)) / n`. That holds for
#' `T <= n^(1 + 1 / (2a))`, and the box has no Lipschitz Hessian.
#'
#' | entry | problem | sampling |
#' |---|---|---|
#' | strongly convex | [problem_strongly_convex()] | uniform |
#' | convex | [problem_convex()] | uniform |
#' | non-convex, upper | [problem_worst_case()] | one permutation |
#' | non-convex, lower | [problem_nonconvex()] | uniform |
#' | on average | [problem_box()] | uniform |
#'
#' The loss of the non-convex lower bound is not Lipschitz, so it can outgrow
#' the worst case, which is the worst of the Lipschitz losses.
#'
#' The box measures `average_stability`, and the others `stability`. It has its
#' own grid, whatever `n` and `steps` are: `n` from 200 to 800 and `T` from 200
#' to 1,600, with `d = ceiling(T^(2a / (1 + 2a)))` in each cell.
#'
#' The fit is that of [stability_rates()], with errors from the spread between
#' replicates. The number of steps, not of epochs, is held fixed as `n` varies.
#'
#' @section Verdicts:
#' The claims are about `T > n`, so exponents are compared along the two edges
#' of that region: `p`, for `T` growing alone, and `p + q`, for `T` and `n`
#' growing together.
#'
#' The true exponents are taken to be those in the limit, provided that the
#' simulation bears them out. For that, the fit must be within 5 standard errors
#' of the exact slopes on the grid. The box has no exact values, so its fit must
#' be within 0.1 of the limit itself.
#'
#' * `"matches"`: the claimed exponents are the true ones.
#' * `"slack"`: the bound holds on this problem, with room to spare.
#' * `"violated"`: the problem is on the wrong side of the bound.
#' * `"not_testable"`: the simulation does not bear the limit out. That happens
#'   to the box at a small `a`, where it still grows as a logarithm.
#'
#' A verdict `rests_on` the `"fit"` if the fit alone gives it, to within 5
#' standard errors, and otherwise on the `"limit"`. A fit alone never refutes a
#' rate, since on a finite grid a logarithm looks like a small power. Where the
#' fit would give another verdict, the printed cell says "in a limit beyond this
#' grid".
#'
#' @param n,steps The grid of the first three columns: at least two values of
#'   each, with no `steps` below the largest `n`.
#' @param a The scale of the non-convex steps, from 0.001 to 1. Theorem 4 states
#'   `a < 0.1`, but then a fit can hardly tell `n^-1` from `n^-(1 + a)`.
#' @param replicates The number of replicates in each cell, at least 20.
#' @inheritParams sgd_stability
#' @return A data frame of class `sgd_table`, with a row for each of the ten
#'   entries. It prints in the paper's layout, and `summary()` adds the claimed
#'   exponents, errors, limits and caveats. [format.sgd_table()] gives the
#'   layout for a document, and [plot.sgd_table()] shows which claims hold.
#'
#' * `loss_class`, `side`, `source`, `bound`: the entry, whose it is, and its
#'   order as printed.
#' * `problem`, `measure`: what was simulated.
#' * `claimed_t`, `claimed_n`: the printed exponents of `T` and `n`.
#' * `fitted_t`, `fitted_n`, `std_error_t`, `std_error_n`: the fit.
#' * `exact_t`, `exact_n`: the same fit to exact values, or `NA`.
#' * `limit_t`, `limit_n`: the exponents as `T` and `n` grow. Those of the
#'   worst case hold for `T <= n^(1 + 1 / a)`, and those of the box for
#'   `d <= n`, to within `log(T)`.
#' * `verdict`, `rests_on`, `note`: see Verdicts; `note` is a caveat.
#'
#' `attr(x, "cells")` is a data frame of the simulations, with a row for each
#' `problem`, `n` and `step`. Its other columns are `measure`, `sampling`, `d`,
#' `estimate`, `std_error` and `exact`. Two of its problems, `cosine` and
#' `delayed_box`, are not fitted: the plot tries constants on them.
#' @seealso `vignette("table-1")`; `vignette("open-entry")` for the proofs, and
#'   [stability_audit()] for the theorems.
#' @export
#' @examples
#' table_1 <- stability_table(replicates = 100, seed = 1)
#' table_1
#' summary(table_1)
#' head(attr(table_1, "cells"))
stability_table <- function(..., n = c(10, 20, 40, 80),
                            steps = c(100, 200, 400, 800, 1600), a = 0.5,
                            replicates = 1000, seed = NULL, threads = NULL) {
  check_dots_empty()
  call <- current_env()
  n <- check_axis(n, 2, "rows", call)
  steps <- check_axis(steps, max(n), "steps", call)
  a <- check_number(a, min = 0.001, max = 1)
  replicates <- check_count(replicates, min = 20, limit = "replicates")
  check_limit(
    prod(replicates, length(n), length(steps)), "rows",
    "`replicates` times the cells of the grid", call
  )
  run <- new_run(replicates, threads, seed)

  studies <- table_studies(a, n, steps)
  fits <- stats::setNames(map_settings(studies, run, fit_study), names(studies))
  parts <- lapply(table_entries(a), function(entry) {
    row <- c(entry, fits[[entry$study]]$columns)
    c(row, rate_verdict(row))[table_names]
  })
  structure(
    new_result("sgd_table", bind_parts(parts, table_names), list(a = a)),
    cells = bind_parts(lapply(fits, `[[`, "cells"), cell_names)
  )
}

check_axis <- function(x, min, limit, call, arg = caller_arg(x)) {
  values <- check_count(
    x,
    min = min, limit = limit, several = TRUE, arg = arg, call = call
  )
  if (length(unique(values)) < 2) {
    stop_argument(arg, "at least two different numbers", values, call)
  }
  sort(unique(values))
}

rate_verdict <- function(row) {
  fitted <- exponent_pair(row, "fitted")
  miss <- if (is.na(row$exact_t)) {
    abs(fitted - exponent_pair(row, "limit")) / 0.1
  } else {
    abs(fitted - exponent_pair(row, "exact")) / fit_margin(row)
  }
  if (!isTRUE(all(miss < 1))) {
    return(list(verdict = "not_testable", rests_on = NA_character_))
  }
  verdict <- compare_exponents(row, "limit", margin = c(1e-8, 0))
  is_fitted <- verdict != "violated" && verdict == fitted_verdict(row)
  list(verdict = verdict, rests_on = if (is_fitted) "fit" else "limit")
}

fitted_verdict <- function(row) {
  compare_exponents(row, "fitted", fit_margin(row))
}

fit_margin <- function(row) 5 * exponent_pair(row, "std_error") + 1e-8

# Exponents (p, q) are inside or outside the bound in p, and in p + q.
compare_exponents <- function(row, prefix, margin) {
  sign <- if (row$side == "upper") 1 else -1
  slack <- exponent_pair(row, "claimed") - exponent_pair(row, prefix)
  room <- sign * cumsum(slack) / cumsum(margin)
  c("matches", "slack", "violated")[max(1, 2 * (room > 1), 3 * (room < -1))]
}

exponent_pair <- function(row, prefix) {
  unlist(row[paste0(prefix, c("_t", "_n"))])
}
