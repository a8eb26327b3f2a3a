# The frame of stability_bounds(). A comparison is a theory `case`, and `rows`
# with these columns.
compared_columns <- c("step", "epoch", "measure", "estimate", "std_error")

new_bounds <- function(comparisons, bounds = bound_table(),
                       conjectures = list()) {
  measures <- c(bounded_measures, vapply(conjectures, `[[`, "", "measure"))
  check_hidden_numbers(conjectures, lapply(comparisons, `[[`, "case"))
  by_measure <- lapply(comparisons, function(comparison) {
    rows <- comparison$rows
    x <- case_symbols(comparison$case)
    lapply(intersect(rows$measure, measures), function(measure) {
      evaluated <- c(
        lapply(bounds, evaluate_bound, measure, x),
        lapply(conjectures, evaluate_conjecture, measure, x)
      )
      at <- lapply(rows, `[`, rows$measure == measure)
      compare_bounds(Filter(Negate(is.null), evaluated), at, x)
    })
  })
  parts <- unlist(unlist(by_measure, recursive = FALSE), recursive = FALSE)
  new_result("sgd_bounds", bind_parts(parts, bounds_names()))
}

# A part for each of the `evaluated` bounds on the one measure of `rows`. A grid
# can have millions of rows, so what does not vary is held once.
compare_bounds <- function(evaluated, rows, x) {
  at <- match(rows$step, x$t)
  at_rows <- function(values) {
    if (length(values) == 1) values else collapse_constant(values[at])
  }
  where <- c(rows[c("step", "epoch")], measure = rows$measure[[1]])
  exact <- x[[paste0("exact_", where$measure)]]
  withheld <- if (!is.null(exact)) x$exact_reason
  observed <- list(
    estimate = rows$estimate, std_error = rows$std_error,
    exact = at_rows(exact %||% NA_real_),
    exact_reason = at_rows(withheld %||% NA_character_)
  )
  unname(Map(function(columns, name) {
    columns <- lapply(columns, at_rows)
    part <- c(x$columns, where, bound = name, columns, observed)
    part$verdict <- collapse_constant(bound_verdicts(part))
    withhold_verdicts(part, x)
  }, evaluated, names(evaluated)))
}

# Takes back the verdicts that an estimate cannot support, and says why.
withhold_verdicts <- function(part, x) {
  if (isTRUE(x[["heavy_tail"]])) {
    is_doubtful <- !is.na(part$verdict)
    reason <- "rare runs decide the estimate, so its error is not reliable"
  } else if (part$measure == "stability" && part$side == "lower") {
    is_doubtful <- part$verdict %in% "violated" & !attains_supremum(x)
    reason <- paste(
      "stability is a lower estimate of a supremum, so it cannot refute a",
      "lower bound"
    )
  } else {
    return(part)
  }
  if (any(is_doubtful)) {
    is_doubtful <- is_doubtful & is.na(part$exact)
    part$verdict <- ifelse(is_doubtful, NA_character_, part$verdict)
    part$reason <- ifelse(is_doubtful, reason, part$reason)
  }
  part
}

# Whether the probes of `stability` include the row where the twins' losses
# differ most. The two runs on a construction mirror each other under these
# features, so that is a twin row.
attains_supremum <- function(x) {
  mirrored <- c(
    "weight decay", "projection", "averaging", "clipping", batch_features,
    update_features
  )
  x$construction != "none" && all(names(x$features) %in% mirrored)
}

# A column of `rows` may be a single value.
bound_verdicts <- function(rows) {
  if (!any(rows$applies)) {
    return(rep(NA_character_, max(lengths(rows))))
  }
  known <- rep_len(!is.na(rows$exact), max(lengths(rows)))
  observed <- ifelse(known, rows$exact, rows$estimate)
  error <- ifelse(known, 0, rows$std_error)
  if (identical(rows[["status"]], "measured")) {
    error <- hypot(error, rows$value_std_error)
  }
  allowance <- 5 * error + 1e-8 * abs(observed)
  excess <- (observed - rows$value) * ifelse(rows$side == "upper", 1, -1)
  verdicts <- c("consistent", "violated")[1 + (excess > allowance)]
  replace(verdicts, !rows$applies | !is.finite(excess + allowance), NA)
}

# The same verdict, on an estimate alone.
judge <- function(value, side, estimate, std_error, applies = TRUE) {
  bound_verdicts(list(
    value = value, side = side, estimate = estimate, std_error = std_error,
    exact = NA, applies = applies
  ))
}
