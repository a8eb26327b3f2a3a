#' Print and summarise the stability of predictions
#'
#' `print()` says how far predictions move, how many decisions flip, which rows
#' move most, and whether the data or the seed is the cause. The seed's share is
#' the mean of `sd^2` under `"seed"`, over that under `"data"`. Once you have
#' filtered, ordered or extended the result, it prints as a data frame.
#'
#' @param object A result of [prediction_stability()].
#' @param ... Must be empty.
#' @aliases print.sgd_prediction_stability tidy.sgd_prediction_stability
#' @seealso [print()][print.sgd_result] for its arguments.
#' @return `summary()` gives a data frame with a row for each `vary`. `mean_change`
#'   and `flip_rate` are means over the rows that could be predicted. Each has a
#'   `_std_error`, taken across the models. Those are known only for the rows
#'   that the result was made with, and are `NA` for any other selection: give
#'   it to [prediction_stability()] as `newdata`.
#' @export
#' @examples
#' fit <- sgd_fit(am ~ wt + hp, mtcars, seed = 1)
#' moves <- prediction_stability(fit)
#' print(moves, max_rows = 3)
#' summary(moves)
summary.sgd_prediction_stability <- function(object, ...) {
  check_dots_empty()
  needed <- c("row", "vary", "prediction", "mean_change", "flip_rate")
  check_columns(object, needed, current_env())
  object <- upgrade_frame(object)
  rows <- plain_frame(object)
  kinds <- unique(rows$vary[!is.na(rows$vary)])
  values <- vapply(kinds, function(kind) {
    part <- rows[which(rows$vary == kind), ]
    errors <- mean_errors(object[which(rows$vary == kind), ], kind)
    part <- part[!is.na(part$prediction), c("mean_change", "flip_rate")]
    c(rbind(colMeans(part), errors %||% NA))
  }, numeric(4), USE.NAMES = FALSE)
  data.frame(
    vary = kinds, mean_change = values[1, ],
    mean_change_std_error = values[2, ], flip_rate = values[3, ],
    flip_rate_std_error = values[4, ]
  )
}

# The standard errors of the means over `part`, if it has, in any order, all the
# rows that one call made for one `kind` of `vary`.
mean_errors <- function(part, kind) {
  errors <- result_detail(part, "errors")
  is_complete <- nrow(part) * length(errors) == result_detail(part, "sizes")
  if (isTRUE(is_complete) && !anyDuplicated(part$row)) errors[[kind]]
}

# nolint start: object_name_linter, object_length_linter.
#' @export
lay_out.sgd_prediction_stability <- function(x, max_rows, figures) {
  # nolint end
  if (all(is.na(x$prediction))) {
    return(NULL)
  }
  about <- attr(x, "sgdstability")$calls[[1]]
  rows <- plain_frame(x)
  count <- max(table(rows$vary))
  list(lines = c(
    wrap_line(sprintf(
      "<sgd_prediction_stability> %s row%s, each predicted by %s new models",
      format_count(count), if (count == 1) "" else "s",
      format_count(about$replicates)
    )),
    "", format_retrainings(summary(x), about$threshold, figures),
    describe_cause(rows, about$advice),
    format_movers(rows, max_rows, about$level, figures)
  ))
}

vary_titles <- c(data = "resampled data", seed = "the same data, another seed")

format_retrainings <- function(means, threshold, figures) {
  cells <- list(
    "Trained again on" = unname(vary_titles[means$vary]),
    "mean change in a prediction" = figures(means$mean_change, 2, "NaN")
  )
  if (!all(is.na(means$flip_rate))) {
    at <- if (!is.null(threshold)) paste(" at", format(threshold))
    cells[[paste0("flips", at)]] <- format_percent(means$flip_rate, figures)
  }
  format_table(cells, left = names(cells)[[1]])
}

format_percent <- function(shares, figures) {
  text <- paste0(figures(100 * shares, 2), "%")
  replace(text, is.na(shares), "NA")
}

describe_cause <- function(rows, advice) {
  rows <- rows[!is.na(rows$prediction), ]
  variance <- function(kind) mean(rows$sd[rows$vary == kind]^2)
  # Both are estimates, so the part can come out above the whole.
  share <- min(variance("seed") / variance("data"), 1)
  if (is.na(share) || is.infinite(variance("data"))) {
    return(NULL)
  }
  amount <- if (share < 0.01) "under 1%" else sprintf("%.0f%%", 100 * share)
  c("", wrap_line(if (share < 0.2) {
    paste(
      "The data is the cause: the seed makes", amount, "of the variance.",
      "More rows, fewer columns or more weight_decay would steady the model."
    )
  } else {
    paste(
      "The seed is", if (share < 0.5) "part of" else "most of",
      "the cause: it makes", amount, "of the variance.", advice
    )
  }))
}

format_movers <- function(rows, count, level, figures) {
  kind <- intersect(names(vary_titles), rows$vary)[[1]]
  rows <- rows[rows$vary == kind & !is.na(rows$prediction), ]
  top <- rows[utils::head(order(-rows$mean_change), count), ]
  numbers <- c("prediction", "low", "high", "mean_change")
  # Enough digits to tell the ends of an interval apart, far from 0 too.
  needed <- log10(abs(top$prediction) / (top$high - top$low)) + 2
  digits <- min(7, max(3, floor(needed[is.finite(needed)])))
  cells <- c(
    list(row = paste(top$row)),
    if (!anyNA(top$class)) list(class = shorten_names(top$class, 16)),
    Map(figures, top[numbers], c(rep(digits, 3), 2), "NaN"),
    if (!all(is.na(top$flip_rate))) {
      list(flip_rate = format_percent(top$flip_rate, figures))
    }
  )
  title <- sprintf(
    "Rows that move most with the %s (low to high holds %s%% of the models):",
    kind, format(100 * level)
  )
  c("", wrap_line(title), format_table(cells, left = "class"))
}
