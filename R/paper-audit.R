#' Check every numbered statement of the paper
#'
#' Puts each lemma, theorem, proposition, remark and claim of Zhang et al.
#' (2021) beside a number computed on this call. Most of them hold, as printed
#' or after a small correction; three improved non-convex upper bounds do not.
#' Where a statement fails as printed, the case is a counterexample and the note
#' gives the repair. A theorem that says only that some problem exists is
#' checked on one that will do. `vignette("audit")` has the proofs.
#'
#' The statements checked are those of February 2021. The published version of
#' 2022 gives the numbers 5, 6 and 7 to other theorems, so each row has both
#' names.
#'
#' The verdict follows the rule of [stability_bounds()]: an exact value is
#' allowed only rounding, and an estimate 5 standard errors. `"consistent"` says
#' that this case does not contradict the statement, and no more. `severity`
#' says how much a violation matters.
#'
#' | severity | what the repair changes |
#' |---|---|
#' | `misprint` | the text, to what its own proof shows |
#' | `constant` | a factor that does not depend on `T` or `n` |
#' | `condition` | the range in which the statement is claimed |
#' | `rate` | the order in `T` or `n` |
#'
#' @param all_cases Whether to add further cases, which show how far a statement
#'   holds or how fast it fails. Otherwise there is one for each statement.
#' @param replicates The number of replicates in each simulation, at least 100.
#' @inheritParams sgd_stability
#' @return A data frame of class `sgd_audit`, with a row for each case.
#'
#' * `statement`, `case`: the statement, and the problem and parameters tried.
#' * `quantity`, `relation`, `printed`: the paper says that `quantity` is
#'   `"<="`, `">="` or `"=="` the value `printed`.
#' * `observed`, `std_error`: that quantity. It is exact where `std_error` is 0.
#'   Where `printed` is itself estimated, its error is added to `std_error`.
#' * `estimate`, `estimate_std_error`: the simulated value, even where there is
#'   an exact one; `NA` if there is nothing to simulate.
#' * `verdict`: `"consistent"` or `"violated"`.
#' * `note`: what holds, and the repair.
#' * `published`: the statement's name in 2022; `NA` if it is not in that
#'   version's main text.
#' * `severity`: see above; `NA` where the case is consistent.
#' @seealso [stability_table()] for Table 1, and [sgdstability-bounds] for the
#'   theorems' hypotheses.
#' @export
#' @examples
#' audit <- stability_audit(seed = 1)
#' audit
#' subset(audit, severity == "rate", c(statement, published, case))
stability_audit <- function(..., all_cases = FALSE, replicates = 500,
                            seed = NULL, threads = NULL) {
  check_dots_empty()
  all_cases <- check_flag(all_cases)
  replicates <- check_count(replicates, min = 100, limit = "replicates")
  run <- new_run(replicates, threads, seed)[c("replicates", "threads", "seed")]

  statements <- c(convex_statements(), nonconvex_statements())
  parts <- lapply(names(statements), function(name) {
    cases <- statements[[name]]$cases
    note <- with_published(squish(statements[[name]]$note))
    lapply(if (all_cases) cases else cases[1], function(case) {
      row <- case(run)
      verdict <- audit_verdict(row)
      c(row, list(
        statement = name, published = statement_fact(name, "published"),
        verdict = verdict, severity = case_severity(name, verdict), note = note
      ))
    })
  })
  parts <- unlist(parts, recursive = FALSE)
  new_result("sgd_audit", bind_parts(parts, audit_names))
}

# A statement is a `note`, and cases: functions that take the `run` and return
# a finding(). The first case speaks for the statement.
statement <- function(note, ...) {
  list(note = note, cases = list(...))
}

# `result` is one row with an `estimate`, its `std_error` and perhaps `exact`.
finding <- function(case, quantity, relation, printed, result,
                    printed_error = 0) {
  is_exact <- !is.na(result$exact %||% NA)
  list(
    case = case, quantity = quantity, relation = relation, printed = printed,
    observed = if (is_exact) result$exact else result$estimate,
    std_error = printed_error + if (is_exact) 0 else result$std_error,
    estimate = result$estimate %||% NA_real_,
    estimate_std_error = result$std_error %||% NA_real_
  )
}

audit_verdict <- function(row) {
  sides <- c("upper", "lower")[row$relation != c(">=", "<=")]
  verdicts <- vapply(sides, function(side) {
    judge(row$printed, side, row$observed, row$std_error)
  }, "")
  c("consistent", "violated")[1 + any(verdicts == "violated")]
}

describe_case <- function(problem, ...) {
  paste0(problem$label, "; ", format_parameters(list(...), 3))
}

# The last step of one measure.
simulate_case <- function(run, problem, measure, steps, ...) {
  rlang::exec(
    sgd_stability, problem,
    steps = steps, record = steps, measures = measure, ..., !!!run
  )
}

# A case for a theorem in the table of bounds. All its hypotheses must hold,
# except those that the case sets out to `waive`. `claim` is a formula that the
# paper states under the same hypotheses, in a list named by its measure.
theorem_case <- function(name, problem, n, steps, ..., waive = NULL,
                         claim = NULL, version = 2021) {
  bound <- c(bound_table()[[paste0("zhang", version, "_", name)]], claim)
  bound$needs <- setdiff(bound$needs, waive)
  measure <- names(claim) %||%
    utils::tail(intersect(bounded_measures, names(bound)), 1)
  function(run) {
    result <- simulate_case(run, problem, measure, steps, n = n, ...)
    row <- new_bounds(result_comparisons(result, NULL), list(printed = bound))
    stopifnot(row$applies)
    finding(
      describe_case(problem, n = n, T = steps, ...), measure,
      c(upper = "<=", lower = ">=")[[bound$side]], row$value, row
    )
  }
}
