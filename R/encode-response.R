# Binds `loss` to a response made by code_column(), and codes the response as
# that loss needs. With `replaced`, the last value is the replacement's. Returns
# `loss`, `y`, `classes` (NULL for numbers), `notes`, and the `coding` by which
# code_response() codes more. `form` is from response_form().
encode_response <- function(y, name, loss, form, replaced, call) {
  if (NCOL(y) != 1) {
    stop_sgd(
      "data",
      "The response {.var {name}} must be one column, not {ncol(y)}.",
      call = call
    )
  }
  values <- levels(y) %||% unique(y)
  count <- length(values)
  if (picks_head(loss) && !identical(form, "exposure")) {
    check_two_classes(y, count, name, replaced, call)
  }
  is_chosen <- is.null(loss)
  kind <- response_kind(y, count, loss)
  loss <- bind_loss(loss, kind, as.double(count), call)
  if (identical(form, "exposure")) {
    loss <- with_poisson_head(loss)
  }
  check_response_fits(y, values, name, loss, call)
  has_classes <- loss$response != "numeric" || is.factor(y)
  tally <- if (has_classes || count <= 5) tally_values(y, length(y) - replaced)
  coding <- list(
    name = name, values = if (has_classes) tally$values,
    signed = loss$response == "binary", counts = head_of(loss)$counts
  )
  coded <- code_response(y, coding, "data", call)
  check_custom_loss(loss, coded, call)
  review_custom_coding(coding, loss, call)
  notes <- c(
    if (is_chosen) explain_loss(loss, form %||% kind, count, tally, name),
    if (has_classes) describe_classes(tally, name, loss)
  )
  list(
    loss = loss, y = coded, coding = coding, notes = as.character(notes),
    classes = if (has_classes) as.character(tally$values)
  )
}

with_poisson_head <- function(loss) {
  if (model_of(loss)$any_head) {
    loss[c("head", "response")] <- list("poisson", "numeric")
    return(loss)
  }
  as_loss("poisson")
}

response_kind <- function(y, count, loss) {
  keeps_numbers <- is.list(loss) && isFALSE(loss$recode) && !is.factor(y)
  if (count == 2 && !keeps_numbers) {
    "binary"
  } else if (is.factor(y)) {
    "classes"
  } else {
    "numeric"
  }
}

# The distinct values of a coded column, in order, and how often each occurs in
# its first `size` rows.
tally_values <- function(column, size) {
  values <- levels(column) %||% sort(unique(column))
  counts <- tabulate(match(column[seq_len(size)], values), length(values))
  list(values = values, counts = counts)
}

# As in `"no" (28)`, for the values that are `chosen`.
format_tally <- function(tally, chosen = TRUE, most = 5) {
  chosen <- seq_along(tally$values)[chosen]
  shown <- utils::head(chosen, most)
  parts <- sprintf(
    "%s (%s)",
    vapply(tally$values[shown], describe_value, ""),
    format_count(tally$counts[shown])
  )
  rest <- length(chosen) - length(shown)
  paste(c(toString(parts), if (rest) c("and", format_count(rest), "more")),
    collapse = " "
  )
}

code_response <- function(y, coding, arg, call) {
  if (coding$counts) {
    check_counts(y, coding$name, call)
  }
  if (is.null(coding$values)) {
    return(y)
  }
  index <- match_levels(y, coding$values, coding$name, arg, call) - 1
  if (coding$signed) 2 * index - 1 else index
}

match_levels <- function(column, levels, name, arg, call) {
  index <- if (is.factor(column)) {
    match(levels(column), levels)[column]
  } else {
    match(column, levels)
  }
  if (anyNA(index)) {
    stop_sgd(
      "data",
      c(
        "{.var {name}} of {.arg {arg}} has the new level{?s}
         {.val {unique(as.character(column[is.na(index)]))}}.",
        i = "The model knows {.val {levels}}."
      ),
      call = call
    )
  }
  index
}

# As in glm(), fractions are fitted, with a warning.
check_counts <- function(y, name, call) {
  if (is.factor(y) || any(y < 0)) {
    stop_sgd(
      "data",
      "The response {.var {name}} must hold counts, of at least 0, not
       {if (is.factor(y)) 'labels' else min(y)}.",
      call = call
    )
  }
  fractions <- y[abs(y - round(y)) > 1e-7 * pmax(y, 1)]
  if (length(fractions)) {
    warn_sgd("data", c(
      "The response {.var {name}} should hold counts, but {length(fractions)}
       value{?s} {?is/are} not whole, such as {signif(fractions[[1]], 7)}.",
      i = "For a rate, give the count, and the exposure as
           {.code offset(log(exposure))}."
    ))
  }
}

explain_loss <- function(loss, kind, count, tally, name) {
  reason <- switch(kind,
    exposure = "holds counts, with the log of an exposure as offset",
    proportions = "holds proportions, with their totals as weights",
    columns = "holds successes and failures",
    binary = "has two values",
    classes = "has more than two labels",
    numeric = if (count <= 5) {
      paste("holds the numbers", format_tally(tally))
    } else {
      sprintf("holds %s different numbers", format_count(count))
    }
  )
  sprintf("The loss is %s because %s %s.", loss$label, name, reason)
}

describe_classes <- function(tally, name, loss) {
  if (loss$response == "classes") {
    return(sprintf(
      "%s has %d classes: %s.", name, length(tally$values), format_tally(tally)
    ))
  }
  against <- if (loss$response == "binary") {
    "against"
  } else {
    "coded 1 against 0 for"
  }
  sprintf(
    "The positive class of %s is %s, %s %s.",
    name, format_tally(tally, 2), against, format_tally(tally, 1)
  )
}

review_custom_coding <- function(coding, loss, call) {
  values <- coding$values
  if (loss$name != "custom" || length(values) != 2) {
    return(invisible())
  }
  if (is_for_zero_one(loss, call)) {
    stop_sgd(
      "loss",
      c(
        "The custom loss seems to be written for a response of 0 and 1, but the
         classes of {.var {coding$name}} reach it as -1 and +1, where it falls
         without limit.",
        i = "Give 0s and 1s, with {.code loss_custom(recode = FALSE)}."
      ),
      call = call
    )
  }
  if (is.numeric(values) && any(values != c(-1, 1))) {
    inform_sgd(
      "data",
      "{.var {coding$name}} has two values, so {values[[1]]} and {values[[2]]}
       reach the custom loss as -1 and +1, unless it has
       {.code recode = FALSE}."
    )
  }
}

check_response_fits <- function(y, values, name, loss, call) {
  count <- length(values)
  is_number <- loss$response == "numeric" && !is.factor(y)
  rule <- if (is_number) {
    NULL
  } else if (count < 2) {
    "at least two classes"
  } else if (!head_of(loss)$per_class) {
    if (count > 2) {
      if (loss$response == "binary") "two classes" else "numbers or two classes"
    }
  } else if (count > 2 && !is.factor(y) && any(values != round(values))) {
    "labels or whole numbers"
  }
  if (!is.null(rule)) {
    stop_sgd(
      "data",
      c(
        "The {if (count < 2) 'model' else paste(loss$name, 'loss')} needs a
         response with {rule}.",
        x = "{.var {name}} has {count} distinct value{?s}:
             {describe_value(utils::head(values, 4))}\\
             {if (count > 4) ', ..' else ''}."
      ),
      call = call
    )
  }
}
