# What every function that takes a fit needs: to check it, and to bring one that
# was saved by an earlier release up to date.

# The layout of a saved fit. A release that changes it raises this, and migrates
# older ones in upgrade_fit(). Format 2 added `call`, and format 3 `search`,
# `path` and `distance`. None of them can be recovered, so each may be NULL.
fit_version <- 3L

check_fit <- function(fit, call) {
  if (!is.list(fit) || !is.numeric(fit$version)) {
    stop_sgd("result", "This is not a fit from {.fn sgd_fit}.", call = call)
  }
  if (!isTRUE(fit$version <= fit_version)) {
    stop_sgd(
      "result",
      "This fit is in format {fit$version}, from a later release of
       sgdstability; this one reads formats up to {fit_version}.",
      call = call
    )
  }
  upgrade_fit(fit)
}

data_arguments <- c("data", "loss", "weights", "group", "counts")

# check_fit(), where the fit settles the `arguments` of the frame `call`.
check_lone_fit <- function(fit, arguments, call, data_hint = NULL) {
  given <- Filter(
    function(name) !eval(bquote(missing(.(as.name(name)))), call), arguments
  )
  if (length(given)) {
    stop_sgd(
      "argument",
      c(
        "{.arg {given}} cannot be used with a fit, which has its own.",
        i = if ("data" %in% given) data_hint
      ),
      call = call
    )
  }
  check_fit(fit, call)
}

upgrade_fit <- function(fit) {
  fit$problem <- upgrade_problem(fit$problem)
  source <- fit$problem$source
  fit$problem$encoding <- restore_data(
    fit$problem$encoding, fit$data, source$member_rows %||% source$rows
  )
  fit$stability <- upgrade_frame(fit$stability)
  fit$setting <- fill_additions(fit$setting, added_settings())
  fit$training <- fill_additions(fit$training, added_settings())
  fit
}

# The rows of the candidates' result that measure the chosen one.
chosen_rows <- function(fit) {
  rows <- as.data.frame(fit$stability)
  chosen <- fit$setting
  rows[setting_keys(rows) == setting_keys(chosen) & rows$step == chosen$step, ]
}
