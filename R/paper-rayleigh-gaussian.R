#' The Rayleigh quotient of Gaussian data
#'
#' Estimates the best constant `xi` of Definition 8 in Zhang et al. (2021) for
#' `n` Gaussian rows in `d` dimensions, and compares it with the value claimed
#' in Proposition 1 and `r with_published("Remark 2")`. The published version of
#' 2022 has another Proposition 1, which these values do not contradict.
#'
#' Each replicate draws the training rows of [problem_gaussian()] and takes
#' their [rayleigh_quotient()], `xi_S`. With `mu` the weight decay, the best
#' constant is `1 / mean(1 / (xi_S + mu)) - mu`, which is below the mean of
#' `xi_S`. Its standard error is from the delta method.
#'
#' When `n` is within 3 of `d`, `1 / xi_S` has infinite variance. Unless the
#' weight decay is large enough to tame it, the estimate tends to be too high
#' and its standard error too low, and a warning says so.
#'
#' @param n,d The numbers of rows and columns. Several values are crossed into a
#'   grid. The smaller of the two can be at most 1,000.
#' @param weight_decay `mu`: numbers, or a `function(n)`.
#' @param scales The standard deviations of the columns: one positive number,
#'   or `d` of them, within a factor of 1,000. `NULL` means 1.
#' @param replicates The number of datasets.
#' @inheritParams sgd_stability
#' @return A data frame with a row for each `n`, `d` and `weight_decay`.
#'
#' * `xi`, `std_error`, `replicates`: the estimate.
#' * `claimed`: the printed lower bound, `1 / (5 * min(scales))`.
#' * `limit`: what `xi` tends to as `n` and `d` grow in proportion. It is the
#'   lower edge of the Marchenko-Pastur law, `(1 - sqrt(d / n))^2` times
#'   `scales^2`, whichever of `n` and `d` is larger. Unequal `scales` keep their
#'   proportions as `d` grows, and the edge is found numerically.
#' * `verdict`: `"violated"` if `xi` is more than 5 standard errors below
#'   `claimed`, and otherwise `"consistent"`. It is `NA` where the paper claims
#'   nothing, and `reason` says why.
#' @seealso `vignette("rayleigh-quotient")`.
#' @export
#' @examples
#' rayleigh_gaussian(n = c(22, 44), d = 11, seed = 1)
#' rayleigh_gaussian(n = 110, d = 11, scales = 0.1, seed = 1)
rayleigh_gaussian <- function(n, d, ..., weight_decay = function(n) n^-4,
                              scales = NULL, replicates = 1000, seed = NULL,
                              threads = NULL) {
  check_dots_empty()
  call <- current_env()
  n <- unique(check_count(n, limit = "rows", several = TRUE))
  d <- unique(check_count(d, limit = "weights", several = TRUE))
  check_limit(
    prod(length(n), length(d), max(1, length(weight_decay))), "settings",
    "The number of settings", call
  )
  check_limit(max(n) * max(d), "cells", "n times d", call)
  check_gram_size(max(n), max(d), call)
  scales <- lapply(d, function(d) check_scale_range(scales, d, call))
  decays <- lapply(n, function(n) resolve_decays(weight_decay, n, call))
  run <- new_run(replicates, threads, seed)

  grid <- asplit(expand.grid(n = seq_along(n), d = seq_along(d)), 1)
  parts <- map_settings(grid, run, function(at, run) {
    run$progress(0)
    study_gaussian(n[[at[[1]]]], scales[[at[[2]]]], decays[[at[[1]]]], run)
  })
  result <- bind_parts(parts, names(parts[[1]]))
  warn_if_nearly_square(result)
  result
}

study_gaussian <- function(n, scales, weight_decay, run) {
  d <- length(scales)
  source <- engine_source(problem_gaussian(d, scales = scales), n)
  source$held_out <- 0
  draws <- draw_spectrum(source, run)$xi

  xi <- vapply(weight_decay, function(mu) distribution_xi(draws, 1, mu), 1)
  # The delta method, in a form that does not cancel when mu is large.
  std_error <- mapply(function(xi, mu) {
    standard_errors(new_moments(t((xi + mu) / (mu + draws) * (draws - xi))))
  }, xi, weight_decay)
  claimed <- 1 / (5 * min(scales))
  reason <- proposition_1_failure(n, d, weight_decay)
  list(
    n = n, d = as.double(d), weight_decay = weight_decay,
    xi = xi, std_error = std_error, claimed = claimed,
    limit = marchenko_pastur_edge(d / n, scales^2),
    verdict = judge(claimed, "lower", xi, std_error, applies = is.na(reason)),
    reason = reason, replicates = as.integer(run$replicates)
  )
}

proposition_1_failure <- function(n, d, weight_decay) {
  reason <- ifelse(weight_decay > 0, NA_character_, "it needs weight decay")
  reason[n < 2 * d] <- "it needs n >= 2 d"
  reason[d <= 10] <- "it needs d > 10"
  reason
}

# The least non-zero point of the limiting spectrum of X'X / n, where `ratio` is
# d / n. It is the maximum of the concave function
#
#   u (1 - ratio * mean(v / (v - u)))    over u < min(v),
#
# the inverse Stieltjes transform at -1 / u (Silverstein and Choi 1995).
marchenko_pastur_edge <- function(ratio, variances) {
  least <- min(variances)
  v <- variances / least
  terms <- function(log_gap) v / (v - 1 + exp(log_gap))
  # The derivative changes sign between these two gaps below min(v).
  gaps <- sqrt(ratio) * c(0.5 / sqrt(length(v)), 2 * max(v))
  log_gap <- stats::uniroot(
    function(log_gap) log(ratio * mean(terms(log_gap)^2)), log(gaps),
    tol = 1e-12
  )$root
  least * max(0, -expm1(log_gap) * (1 - ratio * mean(terms(log_gap))))
}

# Past this range, the least eigenvalue could be mistaken for zero.
check_scale_range <- function(scales, d, call) {
  scales <- check_scales(scales, d, call)
  if (max(scales) > 1000 * min(scales)) {
    stop_argument(
      "scales", "within a factor of 1,000 of each other", range(scales), call
    )
  }
  scales
}

warn_if_nearly_square <- function(result) {
  rows <- result[abs(result$n - result$d) <= 3, ]
  rows <- rows[rows$weight_decay < rows$xi / 10, ]
  sizes <- unique(sprintf("n = %.0f, d = %.0f", rows$n, rows$d))
  if (length(sizes)) {
    warn_sgd("heavy_tail", c(
      "{.field xi} and its standard error are unreliable at {sizes}.",
      i = "When {.arg n} is within 3 of {.arg d}, rare datasets that are almost
           singular decide the mean of {.code 1 / xi_S}."
    ))
  }
}
