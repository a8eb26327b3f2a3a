# Formats 1 to 3 of sgd_stability() kept the details of its calls, but not which
# rows each had made. The upgrade works that out once, from the rows' numbers.

# The `calls` and `origin` of `rows`, given their `old` attribute.
old_stability_calls <- function(rows, old) {
  olds <- c(list(old), old$others)
  call <- setting <- rep(NA_integer_, nrow(rows))
  places <- paste(setting_keys(rows), rows$step, rows$measure)
  calls <- vector("list", length(olds))
  for (i in seq_along(olds)) {
    cases <- lapply(olds[[i]]$cases, upgrade_case)
    found <- old_case_numbers(rows, olds[[i]], cases, length(olds) > 1)
    # A call has each setting, step and measure once.
    own <- which(!is.na(found) & is.na(call))
    own <- own[!duplicated(places[own])]
    own <- own[order(found[own])]
    call[own] <- i
    setting[own] <- found[own]
    calls[[i]] <- old_details(olds[[i]], cases, rows[own, ], found[own])
  }
  origin <- order(order(call, setting))
  list(calls = calls, origin = replace(origin, is.na(call), NA))
}

# For each row, the one of a call's `cases` that made it, or NA. Two datasets
# can share a label, so their bounds tell them apart, and two seeds their
# estimates.
old_case_numbers <- function(rows, old, cases, has_rivals) {
  keys <- vapply(cases, function(case) setting_keys(case$columns), "")
  steps <- lapply(cases, function(case) as.double(case$record))
  bounds <- old$upper_bounds
  is_own <- paste(setting_keys(rows), as.double(rows$step)) %in%
    paste(rep(keys, lengths(steps)), unlist(steps)) &
    paste(rows$measure, rows$upper_bound) %in%
      paste(rep(names(bounds), lengths(bounds)), unlist(bounds))
  if (has_rivals && length(old$error_shares)) {
    made <- unlist(lapply(old$error_shares, `[[`, "estimate"))
    is_own <- is_own & (rows$estimate %in% made | !is.finite(rows$estimate))
  }
  replace(match(setting_keys(rows), keys), !is_own, NA)
}

# The details of the call that made `rows`, which are of these `settings`.
old_details <- function(old, cases, rows, settings) {
  blown <- unique(settings[rows$blew_up %in% TRUE])
  found <- lapply(seq_along(cases), function(i) {
    advice <- stats::na.omit(old$review$advice[i])
    c(
      blow_up = if (i %in% blown) "The column blew_up shows when.",
      poor_fit = if (isTRUE(old$review$loses[i])) toString(advice),
      heavy_tail = if (cases[[i]]$heavy_tail) ""
    )
  })
  list(
    sizes = tabulate(settings, length(cases)), seed = old$seed,
    notes = old$notes, cases = cases,
    intercept_loss = old$review$intercept_loss,
    error_shares = old_error_shares(rows, old$error_shares),
    diagnostics = bind_diagnostics(found)
  )
}

old_error_shares <- function(rows, parts) {
  if (length(parts) > 0 && nrow(rows) > 0) {
    stored <- bind_parts(parts, names(parts[[1]]))
    names(stored) <- share_names() # Format 2 named them otherwise.
    key <- function(rows) complex(0, rows$estimate, rows$std_error)
    list(as.list(stored[match(key(rows), key(stored)), ]))
  }
}
