# The rules by which best_setting() chooses among the rows of a result.

# The `best` of some result_rows(), as the user sees it.
setting_row <- function(best, rows) {
  shown <- c(label_names(rows), setting_names, "step", "epoch", choice_names)
  structure(best[shown], names = column_title(shown), row.names = 1L)
}

choice_rules <- c(
  one_se = "most stable within a standard error of the lowest test loss",
  min = "lowest test loss"
)

choice_names <- c(
  "test_loss", "stability", "test_loss_std_error", "stability_std_error"
)

# The chosen one of result_rows(), with `choice_names`; no row if there is none.
best_row <- function(rows, rule) {
  losses <- rows[rows$measure == "test_loss", ]
  changes <- rows[rows$measure == "stability", ]
  key <- function(rows) paste(rows$setting, rows$step)
  at <- match(key(losses), key(changes))
  losses[choice_names] <- list(
    losses$estimate, changes$estimate[at], losses$std_error,
    changes$std_error[at]
  )
  losses <- losses[is.finite(losses$test_loss) & !losses$blew_up %in% TRUE, ]
  least <- losses[which.min(losses$test_loss), ]
  if (rule == "min") {
    return(least)
  }
  limit <- least$test_loss + max(0, least$test_loss_std_error, na.rm = TRUE)
  near <- losses[losses$test_loss <= limit, ]
  near[which.min(near$stability), ]
}

require_best_row <- function(rows, rule, call) {
  needed <- c("test_loss", if (rule == "one_se") "stability")
  absent <- setdiff(needed, rows$measure)
  if (length(absent)) {
    stop_sgd(
      "result",
      "The rule {.val {rule}} needs the measure{?s} {.val {absent}}, which the
       result lacks.",
      call = call
    )
  }
  best <- best_row(rows, rule)
  if (nrow(best) == 0) {
    stop_sgd(
      "result",
      c(
        "There is nothing to choose from: at every step, SGD had blown up or
         {.or {.val {needed}}} is not finite.",
        i = "Try a smaller {.arg step_size}."
      ),
      call = call
    )
  }
  best
}
