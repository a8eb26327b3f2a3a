# What a printed result says of its bounds: how near the sharpest is, and what
# the measured one is, or why there is none.

# `rows` are the result_rows() of `x`.
describe_bounds <- function(x, rows) {
  cases <- cases_to_explain(x)
  rows <- rows[!rows$blew_up, ]
  loose <- describe_loose_bounds(rows)
  is_measured <- !is.na(rows$measured_bound)
  c(
    if (any(is_measured)) {
      c(
        describe_sharpest(rows[is_measured, ]), describe_measured(cases),
        if (any(rows$measure[is_measured] == "stability")) any_row_note
      )
    } else if (nrow(rows) > 0 && is.null(loose) && all(is.na(rows$exact))) {
      describe_sharpest(rows)
    },
    loose,
    describe_unmeasured(cases)
  )
}

describe_sharpest <- function(rows) {
  rows <- last_steps(rows)
  rows$upper_bound <- pmin(rows$upper_bound, rows$measured_bound, na.rm = TRUE)
  rows$ratio <- bound_ratio(rows)
  # A ratio to an estimate that could be 0 would mislead.
  is_clear <- is.na(rows$std_error) | rows$estimate > 2 * rows$std_error
  rows <- rows[!is.na(rows$ratio) & is_clear, ]
  gaps <- intersect(c("average_stability", "generalization_gap"), rows$measure)
  measures <- c(
    intersect(c("divergence", "stability"), rows$measure), utils::head(gaps, 1)
  )
  if (length(measures)) {
    ratios <- lapply(split(rows$ratio, rows$measure)[measures], format_ratios)
    links <- c("times the estimate of", rep("times that of", 2))
    phrases <- paste(ratios, links[seq_along(measures)], measures)
    listed <- sub("(.*), ", "\\1, and ", toString(phrases))
    paste0("The sharpest bound is ", listed, ".")
  }
}

describe_loose_bounds <- function(rows) {
  ratios <- bound_ratio(rows[rows$measure %in% c("divergence", "stability"), ])
  ratios <- stats::na.omit(ratios)
  if (!any(ratios >= 10)) {
    return(NULL)
  }
  if (all(ratios > 1e6)) {
    return(
      "Upper bounds cover the worst case, and are over a million times the
       estimate: true, but of no use at these settings."
    )
  }
  sprintf(
    "Upper bounds cover the worst case, and are %s times the estimate.",
    format_ratios(ratios)
  )
}

# For each setting in view, at its last step: the `name` of its measured bound
# and the `replicates` behind it, and the `reason` that each bound is absent. A
# construction has its theorems instead.
cases_to_explain <- function(x) {
  settings <- rows_by_setting(x[x$measure %in% chained_measures, ])
  cases <- lapply(settings, \(setting) setting$details$cases[[setting$number]])
  cases <- Filter(function(case) identical(case$construction, "none"), cases)
  lapply(cases, function(case) {
    x <- case_symbols(case)
    last <- length(x$t)
    name <- sharpest_measured(x, "divergence")$name[[last]]
    list(
      name = name, replicates = x$measured[[name]]$replicates,
      reason = lapply(measured_bounds, \(bound) why_not(bound, x)[[last]])
    )
  })
}

describe_measured <- function(cases) {
  cases <- Filter(function(case) !is.na(case$name), cases)
  if (length(cases) == 0) {
    return(NULL)
  }
  names <- unique(vapply(cases, `[[`, "", "name"))
  counts <- vapply(cases, `[[`, 1, "replicates")
  reasons <- vapply(cases, function(case) case$reason$curvature, "")
  paste0(
    "measured_bound on divergence, from ",
    paste(sub("_", " ", names), collapse = " or "),
    ", is a mean over ", format_span(counts),
    if (max(counts) == 1) " run" else " runs",
    ", so it has a standard error and is not certain.",
    if (!anyNA(reasons)) {
      paste0(" There is none from curvature: ", reasons[[1]], ".")
    }
  )
}

any_row_note <- "measured_bound on stability covers every row, but only the
  datasets that were run, on average. It has a standard error."

describe_unmeasured <- function(cases) {
  lacking <- Filter(function(case) is.na(case$name), cases)
  if (length(lacking)) {
    reasons <- vapply(lacking, function(case) case$reason$gradient_norms, "")
    reasons <- unique(stats::na.omit(reasons))
    paste0(
      "No measured bound on divergence",
      if (length(lacking) < length(cases)) {
        sprintf(" in %d of these %d settings", length(lacking), length(cases))
      },
      ": ", paste(utils::head(reasons, 2), collapse = "; "), "."
    )
  }
}

# One column for the sharpest upper bound. A measured one is an estimate.
sharpest_cells <- function(rows, figures) {
  is_measured <- is_measured_sharper(rows)
  values <- ifelse(is_measured, rows$measured_bound, rows$upper_bound)
  text <- figures(values, if (any(is_measured)) 2 else 4)
  text <- paste0(ifelse(is_measured, "~", ""), text)
  name <- if (any(is_measured)) "bound" else "upper_bound"
  stats::setNames(list(mark_huge(text, values, rows$estimate)), name)
}

# The `text` of some `bounds`. The digits of one that is over a million times
# its estimate would say nothing.
mark_huge <- function(text, bounds, estimates) {
  replace(text, which(bounds > 1e6 * abs(estimates) & estimates != 0), "huge")
}

is_measured_sharper <- function(rows) {
  !is.na(rows$measured_bound) &
    !(rows$upper_bound <= rows$measured_bound) %in% TRUE
}

describe_bound_column <- function(rows) {
  if (any(is_measured_sharper(rows))) {
    is_huge <- sharpest_cells(rows, figures_formatter(NULL))[[1]] == "huge"
    paste0(
      "bound is the sharpest upper bound; ~ marks one estimated from the runs",
      if (any(is_huge)) ", and huge is over a million times the estimate", "."
    )
  } else {
    describe_loose_bounds(rows[!rows$blew_up, ])
  }
}
