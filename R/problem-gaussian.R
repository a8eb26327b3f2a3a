#' Gaussian data
#'
#' The distribution that Zhang et al. (2021) take in Proposition 1 and
#' `r with_published("Remark 2")`. Each replicate draws a new dataset.
#'
#' A row is `scales` times `d` independent standard normals. Its label is
#' `sum(x) / sqrt(d)`, a linear model of unit norm, plus normal noise; a loss
#' for classes gets the sign of that. Theorem 3 needs bounded data, so norms
#' are capped at `sqrt(sum(scales^2)) + 5 * max(scales)`, and labels at 5
#' standard deviations. Either cap touches fewer than four rows in a million.
#'
#' The defaults are `n = 200` and 20 epochs. A further `max(128, n / 4)` rows
#' are held out, for the replacements and the test loss.
#'
#' @param d The number of columns. There is no intercept.
#' @param ... Must be empty.
#' @param loss A loss: see [losses]. A network or custom loss gets the numeric
#'   label.
#' @param scales The standard deviations of the columns: one positive number,
#'   or `d` of them. `NULL` means 1.
#' @param noise The standard deviation of the noise in the label.
#' @inherit constructions return
#' @family problems
#' @export
#' @examples
#' sgd_stability(problem_gaussian(d = 5), n = c(50, 100), seed = 1)
problem_gaussian <- function(d = 20, ..., loss = "squared", scales = NULL,
                             noise = 1) {
  check_dots_empty()
  call <- current_env()
  d <- check_count(d, limit = "weights")
  noise <- check_number(noise, min = 0)
  scales <- check_scales(scales, d, call)
  loss <- bind_loss(loss, "numeric", 2, call)
  if (head_of(loss)$counts) {
    stop_argument("loss", "a loss for numbers or classes", loss$name, call)
  }

  row_norm <- sqrt(sum(scales^2)) + 5 * max(scales)
  label_cap <- 5 * sqrt(mean(scales^2) + noise^2)
  numeric <- loss$response == "numeric"
  shown <- list(d = d, scales = describe_scales(scales), noise = noise)
  problem <- new_problem(
    "gaussian", list(d = d, noise = noise), loss,
    source = list(
      kind = "generated", generator = paste0("gaussian_", loss$response),
      parameters = c(row_norm, label_cap, noise, scales)
    ),
    geometry = list(
      d = d, row_norm = row_norm, mean_square = mean(scales^2),
      response_bound = if (numeric) label_cap else 1
    ),
    defaults = list(n = 200, epochs = 20),
    label = label_without("gaussian", shown, list(scales = "1", noise = 1))
  )
  check_custom_loss(loss, c(-1, 0.3, 2) * label_cap / 5, call)
  problem
}

check_scales <- function(scales, d, call) {
  scales <- check_number(
    scales %||% 1,
    min = 1e-100, max = 1e100, several = TRUE, arg = "scales", call = call
  )
  if (!length(scales) %in% c(1, d)) {
    stop_argument("scales", sprintf("of length 1 or d = %d", d), scales, call)
  }
  rep_len(scales, d)
}

describe_scales <- function(scales) {
  paste(signif(unique(range(scales)), 4), collapse = " to ")
}
