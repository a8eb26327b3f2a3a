# The rows of a result at its last step, for one measure or for all.
at_last_step <- function(result, measure = result$measure) {
  result[result$step == max(result$step) & result$measure == measure, ]
}

# Four standard errors, plus rounding.
expect_within_error <- function(result, truth, label = NULL) {
  allowed <- 4 * result$std_error + 1e-9 * abs(truth)
  testthat::expect_gt(length(allowed), 0)
  testthat::expect_lte(
    max(abs(result$estimate - truth) - allowed), 0,
    label = paste("The excess error", label)
  )
}

without_few_twins_warning <- function(expr) {
  suppressWarnings(expr, classes = "sgdstability_warning_few_twins")
}

# Workers and forked children load the installed package, not the sources.
skip_unless_installed <- function() {
  path <- getNamespaceInfo("sgdstability", "path")
  testthat::skip_if_not(dir.exists(file.path(path, "Meta")), "not installed")
}

# A result with known numbers, for printing and plotting: at each of `sizes`,
# every measure is step / n. Other arguments replace columns.
made_result <- function(..., sizes = 100, steps = 4^(0:7),
                        measures = c("divergence", "stability"), seed = 1) {
  grid <- expand.grid(
    step = steps, measure = measures, n = sizes, stringsAsFactors = FALSE
  )
  estimate <- grid$step / grid$n
  columns <- c(grid, list(
    problem = "made", loss = "squared", sampling = "uniform",
    schedule = "constant", step_size = 0.5,
    epoch = estimate, estimate = estimate, std_error = estimate / 20,
    conf_low = 0.9 * estimate, conf_high = 1.1 * estimate, exact = NA_real_,
    lower_bound = NA_real_, upper_bound = NA_real_, replicates = 200L,
    twins = 16L, diverged = 0L, blew_up = FALSE
  ), setting_defaults())
  columns[c("measured_bound", "measured_bound_std_error")] <- NA_real_
  changes <- lapply(rlang::enquos(...), rlang::eval_tidy, data = columns)
  columns[names(changes)] <- changes
  rows <- bind_parts(list(columns), c(setting_names, result_names))
  new_result("sgd_stability", rows, list(
    seed = seed, cases = list(list(record = steps))
  ))
}

made_influence <- function(divergence = c(2, 9, 1, 4)) {
  structure(
    data.frame(
      row = seq_along(divergence),
      row_name = paste0("{car} ", seq_along(divergence)),
      divergence = divergence, std_error = 0.1, loss_change = 1,
      loss_change_std_error = 0.1, rank = rank(-divergence),
      blew_up = !is.finite(divergence)
    ),
    class = c("sgd_row_influence", "data.frame")
  )
}
