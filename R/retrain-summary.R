#' Print and summarise the stability of predictions
#'
#' `print()` says how far predictions move, how many decisions flip, which rows
#' move most, and whether the data or the seed is the cause. The seed's share is
#' the mean of `sd^2` under `"seed"`, over that under `"data"`. Once you have
#' filtered, ordered or extended the result, it prints as a data frame.
#'
#' @param ... Must be empty.
#' @param object A result of [prediction_stability()], or some of its rows.
#' @return A data frame with a line for each `model`, `n` and `vary`.
#'
#' * `mean_change`, `flip_rate`: means over the rows that could be predicted.
#' * `difference`, with several models: `mean_change` less the first model's.
#' * A `_std_error` for each, taken across the retrained models, and paired for
#'   `difference`. For only some of the rows it is `NA` if the result was too
#'   large to keep its [draws][stability_draws].
#' @export
#' @examples
#' fit <- lm(mpg ~ wt + hp, mtcars)
#' moves <- prediction_stability(fit, vary = "data", seed = 1)
#' print(moves, max_rows = 3)
#' summary(moves)
#' summary(subset(moves, prediction > 25))
summary.sgd_prediction_stability <- function(object, ...) {
  check_dots_empty()
  object <- upgrade_frame(object)
  needed <- c(set_names, "row", "prediction", "mean_change", "flip_rate")
  check_columns(object, needed, current_env())
  parts <- split_sets(object)
  firsts <- vapply(parts, function(part) part$at[[1]], 1)
  lines <- list2DF(plain_frame(object)[firsts, set_names])
  for (i in 1:2) {
    name <- c("mean_change", "flip_rate")[[i]]
    lines[[name]] <- vapply(parts, function(part) {
      mean(object[[name]][part$at][!is.na(object$prediction[part$at])])
    }, 1)
    lines[[paste0(name, "_std_error")]] <-
      vapply(parts, function(part) part_errors(part)[[i]], 1)
  }
  if (length(unique(lines$model)) > 1) add_differences(lines, parts) else lines
}

# For each model, its mean change and its share of flips over a part's rows.
part_means <- function(part) {
  set <- part$set
  if (isTRUE(part$all) || is.null(set$draws)) {
    return(if (isTRUE(part$all)) set$means)
  }
  rows <- part$within[!is.na(set$prediction[part$within])]
  draws <- set$draws[rows, , drop = FALSE]
  own <- set$prediction[rows]
  threshold <- set$threshold %||% NA
  flips <- set$flips[rows, , drop = FALSE] %||%
    ((draws > threshold) != (own > threshold))
  cbind(colMeans(abs(draws - own)), colMeans(flips))
}

part_errors <- function(part) {
  errors <- if (isTRUE(part$all)) {
    part$set$errors
  } else if (!is.null(part$set$draws)) {
    mean_errors(part_means(part))
  }
  unname(errors %||% c(NA_real_, NA_real_))
}

add_differences <- function(lines, parts) {
  ways <- paste(lines$n, lines$vary)
  is_first <- lines$model == lines$model[[1]]
  firsts <- which(is_first)[match(ways, ways[is_first])]
  lines$difference <- lines$mean_change - lines$mean_change[firsts]
  lines$difference_std_error <- unlist(Map(paired_error, parts, parts[firsts]))
  lines
}

# Only the models of one call met the same resamples.
paired_error <- function(part, first) {
  if (is.null(part$call) || !identical(part$call, first$call)) {
    return(NA_real_)
  }
  both <- intersect(part$set$replicates, first$set$replicates)
  changes <- function(part) {
    part_means(part)[match(both, part$set$replicates), 1]
  }
  differences <- changes(part) - changes(first)
  if (length(differences) > 1) mean_errors(cbind(differences)) else NA_real_
}
