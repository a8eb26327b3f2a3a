named_starts <- c("zero", "baseline")

# The `start` argument as a list of starts, named by their labels.
as_starts <- function(x, arg, call) {
  starts <- lapply(if (is.numeric(x)) list(x) else as_entries(x), function(x) {
    if (!is.numeric(x)) {
      or <- "a vector of weights"
      return(check_choice(x, named_starts, or = or, arg = arg, call = call))
    }
    weights <- check_number(x, several = TRUE, arg = arg, call = call)
    stats::setNames(weights, names(drop(x)))
  })
  labels <- unlist(Map(label_start, starts, rlang::names2(starts)))
  if (any(labels %in% named_starts & vapply(starts, is.numeric, NA))) {
    stop_sgd(
      "argument",
      "A vector in {.arg {arg}} cannot be named {.or {.val {named_starts}}}.",
      call = call
    )
  }
  label_distinct(starts, labels, arg, call)
}

label_start <- function(start, name) {
  if (is.character(start)) {
    return(start)
  }
  if (nzchar(name)) {
    return(name)
  }
  if (length(start) <= 3) {
    return(paste0("c(", toString(signif(start, 7)), ")"))
  }
  paste0("vector #", short_hash(toString(sprintf("%.15g", start))))
}

# What the engine reads of a start: `initial_weights`, the `baseline` of the
# whole table, or nothing. Given that, each run fits its own.
resolve_start <- function(start, problem, call) {
  if (is.numeric(start)) {
    weights <- as_initial_weights(start, problem, call)
    check_custom_start(problem, weights, call)
    list(initial_weights = weights)
  } else if (start == "baseline") {
    list(baseline = resolve_baseline(problem, call))
  }
}

as_initial_weights <- function(start, problem, call) {
  names <- weight_names(problem)
  weights <- check_length(start, length(names), "start", call)
  if (!is.null(names(start)) && !identical(names(start), names)) {
    if (!setequal(names(start), names) || anyDuplicated(names)) {
      stop_sgd(
        "argument",
        "{.arg start} must have the names {.var {names}}, or none.",
        call = call
      )
    }
    weights <- weights[match(names, names(start))]
  }
  basis <- problem$given$basis
  if (is.null(basis)) weights else drop(crossprod(basis, weights))
}

resolve_baseline <- function(problem, call) {
  baseline <- intercept_fit(problem)
  lack <- baseline_lack(problem, baseline)
  if (!is.null(lack)) {
    stop_sgd(
      "argument", "{.code start = \"baseline\"} needs {lack}.",
      call = call
    )
  }
  baseline
}

# What keeps a problem from starting at its baseline, or NULL.
baseline_lack <- function(problem, baseline = intercept_fit(problem)) {
  model <- model_of(problem$loss)
  if (is.null(problem$source$center)) {
    "a table of data, from a formula or problem_matrix()"
  } else if (!model$has_bias && !has_intercept(problem)) {
    "a model with an intercept"
  } else if (is.null(baseline)) {
    paste(
      "a finite intercept-only fit, and the", problem$loss$label,
      "loss has none on this response"
    )
  }
}
