#' Fit the rates in T and n
#'
#' Fits `estimate = C T^p n^q` to a result, by least squares on logarithms, and
#' says whether such a power law describes it.
#'
#' Most rates set in only after the first steps, and all of `x` is fitted. So
#' give [sgd_stability()] a `record` that starts late, or take some rows with
#' `subset(x, step >= 100)`. A row whose estimate is not finite, or not 3
#' standard errors above 0, is left out. If half of them are, nothing is fitted.
#'
#' Settings that differ only in `n` or `horizon` are fitted together. So are
#' those whose `step_size` or `weight_decay` follows these, and that column is
#' then `NA`. If the steps themselves follow `n`, as in `subset(x, epoch == 2)`,
#' `fitted_t` is `NA` and `fitted_n` is the slope along that line. Settings that
#' differ in any other way are fitted apart.
#'
#' Where a step size such as `~ 1 / sqrt(T)`, or an optimizer, reads `T`, only
#' each run's last step is used. Join runs of several lengths with `rbind()`.
#'
#' @section Standard errors:
#' The steps of a setting come from the same runs, and the settings of a call
#' from the same seed, so the rows' errors are correlated and those of [lm()]
#' would be wrong. A result keeps the error of each row in independent
#' subsamples of the replicates, and the fit's spread over those is its error.
#'
#' Rows that you edited, or that release 0.1.0 saved, have no subsamples. They
#' get the largest error that any correlation could give.
#'
#' These are errors of simulation, about the slope *on this grid*. That is the
#' exponent in the limit only if the slope has stopped drifting.
#'
#' @section Drift:
#' A quadratic in `log(T)` and `log(n)` gives the change in each slope from one
#' end of the grid to the other. `power_law` is `FALSE` if a change is over 5
#' standard errors, and also over 0.05 or a tenth of that slope (but at least
#' 0.005). A logarithm makes the slope fall, an exponential makes it rise, and a
#' rate that has not set in can do either.
#' `TRUE` says that no such drift was found, which on a narrow or noisy grid is
#' weak evidence. With under three values on both axes it is `NA`, unless one
#' slope changes along the other axis.
#'
#' @param x A result of [sgd_stability()], or some of its rows.
#' @param ... Must be empty.
#' @return A data frame of class `sgd_rates`, with a row for each measure and
#'   setting apart from `n`; a finite `horizon` becomes `NA`. Besides those
#'   columns it has:
#'
#' * `fitted_t`, `fitted_n`: the exponents `p` and `q`; `NA` for an axis with
#'   one value.
#' * `std_error_t`, `std_error_n`: their standard errors.
#' * `power_law`: whether the slopes are steady.
#' * `drift_t`, `drift_n`: the largest change in each slope; positive if it
#'   rises.
#' * `cells`: the number of rows that were fitted.
#' @seealso [stability_table()], which fits the paper's Table 1 in this way.
#' @export
#' @examples
#' sizes <- c(25, 50, 100)
#' convex <- sgd_stability("convex", n = sizes, seed = 1)
#' stability_rates(convex)
#'
#' # With steps 1 / t, the same problem grows as log(T)
#' slow <- sgd_stability(
#'   "convex",
#'   n = sizes, step_size = schedule_inverse(0.5), seed = 1
#' )
#' stability_rates(subset(slow, step >= 30))
stability_rates <- function(x, ...) {
  check_dots_empty()
  check_supplied(x)
  call <- current_env()
  if (!is.data.frame(x)) {
    stop_argument("x", "a result of sgd_stability()", x, call)
  }
  rows <- result_rows(x, call)
  check_rate_numbers(rows, call)
  shares <- row_error_shares(x)[!is.na(x$step), , drop = FALSE]
  # The first steps of a run that reads T are not a run with a smaller T.
  is_whole_run <- is.infinite(rows$horizon) | rows$step == rows$horizon
  rows <- rows[is_whole_run, ]
  shares <- shares[is_whole_run, , drop = FALSE]
  check_rate_grid(rows, all(is_whole_run), call)

  keys <- c(setdiff(setting_names, "n"), "measure")
  rows <- blank_followers(rows)
  rows$horizon[is.finite(rows$horizon)] <- NA
  groups <- split(seq_len(nrow(rows)), group_ids(rows[c(keys, "run")]))
  parts <- lapply(groups, function(at) {
    c(rows[at[[1]], keys], fit_rates(rows[at, ], shares[at, , drop = FALSE]))
  })
  new_result("sgd_rates", bind_parts(parts, c(keys, rate_names)))
}

check_rate_numbers <- function(rows, call) {
  numbers <- rows[c("step", "n", "estimate", "std_error")]
  is_valid <- all(vapply(numbers, is.numeric, NA)) &&
    all(is.finite(c(rows$step, rows$n)) & c(rows$step, rows$n) > 0)
  if (!is_valid) {
    stop_sgd(
      "result",
      "{.field {names(numbers)}} must be numbers, and the first two positive.",
      call = call
    )
  }
}

check_rate_grid <- function(rows, has_all_rows, call) {
  if (nrow(unique(rows[c("step", "n")])) > 1) {
    return(invisible())
  }
  stop_sgd("result", call = call, if (has_all_rows) {
    c(
      "{.arg x} has one step and one {.field n}, so there is no rate to fit.",
      i = "Give {.fn sgd_stability} several values of {.arg n} or
           {.arg record}."
    )
  } else {
    c(
      "The runs read {.var T}, so only their last steps count, and {.arg x} has
       too few of those to fit a rate.",
      i = "Join results for several {.arg steps} with {.fn rbind}."
    )
  })
}

# A weight decay can be a function of n, the default step follows the decay, and
# a step can be a formula in n and T. Such a column must not split the fit.
blank_followers <- function(rows) {
  sizes <- c("n", "horizon")
  followers <- c("weight_decay", "step_size")
  others <- rows[setdiff(setting_names, c(sizes, followers))]
  others$reads_horizon <- is.finite(rows$horizon)
  for (at in split(seq_len(nrow(rows)), group_ids(others))) {
    count <- function(names) count_groups(rows[at, names, drop = FALSE])
    for (name in followers) {
      if (count(name) > 1 && count(c(sizes, name)) == count(sizes)) {
        rows[at, name] <- NA
      }
    }
  }
  rows
}
