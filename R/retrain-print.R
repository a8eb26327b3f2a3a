#' @export
# nolint start: object_name_linter, object_length_linter.
lay_out.sgd_prediction_stability <- function(x, max_rows, figures) {
  # nolint end
  if (all(is.na(x$prediction))) {
    return(NULL)
  }
  about <- attr(x, "sgdstability")$calls[[1]]
  rows <- plain_frame(x)
  means <- summary(x)
  count <- length(unique(rows$row))
  is_one <- !anyDuplicated(means$vary)
  list(
    lines = c(
      wrap_line(sprintf(
        "<sgd_prediction_stability> %s row%s, each predicted by %s new models",
        format_count(count), if (count == 1) "" else "s",
        format_count(about$replicates)
      )),
      "", format_retrainings(means, shared_threshold(about), figures),
      if (isTRUE(about$is_partial)) wrap_line(partial_note),
      if (is_one && !isTRUE(about$is_partial)) describe_cause(rows),
      if (is_one) format_movers(rows, max_rows, about$level, figures)
    ),
    notes = about$troubles
  )
}

partial_note <- paste(
  "This fit is from an earlier release, and was retrained at its setting with",
  "no search. So these figures may be too small: fit it again."
)

shared_threshold <- function(about) {
  thresholds <- unique(lapply(about$sets, `[[`, "threshold"))
  if (length(thresholds) == 1) thresholds[[1]]
}

vary_titles <- c(data = "resampled data", seed = "another seed")

format_retrainings <- function(means, threshold, figures) {
  varies <- function(name) length(unique(means[[name]])) > 1
  with_error <- function(name) {
    values <- figures(means[[name]], 2, "NaN")
    errors <- figures(means[[paste0(name, "_std_error")]], 1, "NaN")
    # An error is easier to read in its value's notation.
    is_plain <- !grepl("e", values) & grepl("e-0", errors)
    errors[is_plain] <- formatC(as.double(errors[is_plain]), format = "fg")
    paste0(values, " (", errors, ")")
  }
  cells <- c(
    if (varies("model")) list(model = shorten_names(means$model, 16)),
    list("Trained again on" = unname(vary_titles[means$vary])),
    if (varies("n")) list(n = format_count(means$n)),
    list("mean change (error)" = with_error("mean_change"))
  )
  if (!all(is.na(means$flip_rate))) {
    at <- if (!is.null(threshold)) paste(" at", format(threshold))
    cells[[paste0("flips", at)]] <- format_percent(means$flip_rate, figures)
  }
  if (varies("model")) {
    is_first <- means$model == means$model[[1]]
    cells$difference <- replace(with_error("difference"), is_first, "")
  }
  format_table(cells, left = c("model", "Trained again on"))
}

format_percent <- function(shares, figures) {
  text <- paste0(figures(100 * shares, 2), "%")
  replace(text, is.na(shares), "NA")
}

describe_cause <- function(rows) {
  rows <- rows[!is.na(rows$prediction), ]
  variance <- function(kind) mean(rows$sd[rows$vary == kind]^2)
  # Both are estimates, so the part can come out above the whole.
  share <- min(variance("seed") / variance("data"), 1)
  if (is.na(share) || is.infinite(variance("data"))) {
    return(NULL)
  }
  amount <- if (share < 0.01) "under 1%" else sprintf("%.0f%%", 100 * share)
  c("", wrap_line(paste(
    "The seed makes", amount, "of the variance.",
    if (share < 0.2) {
      "More rows would help: see `n`."
    } else {
      "Averaging several seeds would help."
    }
  )))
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
