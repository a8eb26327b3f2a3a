#' @export
lay_out.sgd_rates <- function(x, # nolint: object_name_linter.
                              max_rows, figures) {
  if (anyNA(x$measure)) {
    return(NULL)
  }
  keys <- setdiff(setting_names, "n")
  rows <- plain_frame(x)
  # format_keyed_table() expects these columns, which a rate does not have.
  rows[c("n", "step", "run")] <- 1
  rows$setting <- group_ids(rows[keys])
  rows$call <- row_sources(x)$call
  cells <- list(
    `exponent of T` = format_exponents(rows$fitted_t, rows$std_error_t),
    `exponent of n` = format_exponents(rows$fitted_n, rows$std_error_n),
    power_law = paste0(rows$power_law, c(
      steady = "", falls = " (slope falls)", rises = " (slope rises)"
    )[slope_trends(rows)])
  )
  varying <- distinguishing_names(rows)
  list(
    lines = c(
      wrap_line(paste("<sgd_rates>", toString(unique(rows$problem)))), "",
      format_keyed_table(rows, c("measure", varying), cells)
    ),
    notes = rate_notes(rows, varying)
  )
}

format_exponents <- function(values, errors) {
  text <- sprintf("%s +- %.2g", format_decimals(values, 3), errors)
  replace(text, is.na(values), "")
}

# The way in which the larger of the two drifts goes, if it is beyond chance.
slope_trends <- function(rows) {
  largest <- apply(cbind(rows$drift_t, rows$drift_n), 1, largest_drift)
  trends <- ifelse(largest > 0, "rises", "falls")
  replace(trends, !rows$power_law %in% FALSE | is.na(trends), "steady")
}

# `varying` names the settings that tell the rows apart.
rate_notes <- function(rows, varying) {
  trends <- slope_trends(rows)
  c(
    if ("rises" %in% trends) {
      "Where the slope rises, the fit is only its mean on this grid. That is
       growth faster than any power, such as an exponential, or a rate that has
       not set in."
    },
    if ("falls" %in% trends) {
      "Where the slope falls, the fit is only its mean on this grid. That is a
       logarithm, or a rate that has not set in: try later steps, as in
       subset(x, step >= 100)."
    },
    if (any(is.na(rows$fitted_t) & is.na(rows$fitted_n) & rows$cells > 0)) {
      paste(
        "There is no fit where only one step and one n can be used.",
        if (length(varying)) {
          sprintf("Runs that differ in %s are fitted apart.", toString(varying))
        },
        "Give each setting several values of record or n."
      )
    },
    if (any(is.na(rows$fitted_t) & !is.na(rows$fitted_n))) {
      "Where T has no exponent, it was fixed or it followed n. The exponent of n
       is the slope along that line."
    },
    if (any(rows$cells == 0)) {
      "A measure has no fit when half of its estimates are not clearly above 0."
    }
  )
}
