# Binds `loss` to a response made by code_column(), and codes the response as
# that loss needs. With `replaced`, the last value is the replacement's. Returns
# `loss`, `y`, `classes` (NULL for numbers) and `notes`.
encode_response <- function(y, name, loss, replaced, call) {
  if (NCOL(y) != 1) {
    stop_sgd(
      "data",
      "The response {.var {name}} must be one column, not {ncol(y)}.",
      call = call
    )
  }
  values <- if (is.factor(y)) levels(y) else unique(y)
  kind <- if (length(values) == 2) {
    "binary"
  } else if (is.factor(y)) {
    "classes"
  } else {
    "numeric"
  }
  loss <- bind_loss(loss, kind, as.double(length(values)), call)
  check_response_fits(y, values, name, loss, call)
  if (replaced) {
    inform_new_class(y, length(values), name, loss)
  }
  coded <- if (loss$response == "numeric" && !is.factor(y)) {
    list(y = y, notes = character())
  } else {
    code_classes(y, if (is.factor(y)) values else sort(values), name, loss)
  }
  check_custom_loss(loss, coded$y, call)
  c(list(loss = loss), coded)
}

code_classes <- function(y, values, name, loss) {
  index <- match(y, values) - 1
  classes <- as.character(values)
  shown <- if (is.factor(y)) encodeString(classes, quote = "\"") else classes
  if (loss$name == "custom" && !is.factor(y) && any(values != c(-1, 1))) {
    inform_sgd(
      "data",
      "{.var {name}} has two values, so {shown[[1]]} and {shown[[2]]} reach the
       custom loss as -1 and +1."
    )
  }
  notes <- switch(loss$response,
    binary = sprintf(
      "The positive class of %s is %s, against %s.",
      name, shown[[2]], shown[[1]]
    ),
    numeric = sprintf(
      "The positive class of %s is %s, coded 1 against 0 for %s.",
      name, shown[[2]], shown[[1]]
    ),
    classes = sprintf(
      "%s has %d classes: %s.", name, length(shown), toString(shown, width = 60)
    )
  )
  list(
    y = if (loss$response == "binary") 2 * index - 1 else index,
    classes = classes, notes = notes
  )
}

check_response_fits <- function(y, values, name, loss, call) {
  count <- length(values)
  is_number <- loss$response == "numeric" && !is.factor(y)
  rule <- if (is_number) {
    NULL
  } else if (count < 2) {
    "at least two classes"
  } else if (loss$head != "softmax") {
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
        "The {loss$name} loss needs a response with {rule}.",
        x = "{.var {name}} has {count} distinct value{?s}:
             {describe_value(utils::head(values, 4))}\\
             {if (count > 4) ', ..' else ''}."
      ),
      call = call
    )
  }
}

# A mistyped class would otherwise change the model without a word.
inform_new_class <- function(y, count, name, loss) {
  value <- y[[length(y)]]
  if (!value %in% y[-length(y)] && (is.factor(y) || count == 3)) {
    inform_sgd(
      "data",
      "Only the replacement has {.var {name}} = {.val {as.vector(value)}}, so
       the response has {count} values. The loss is {loss$label}."
    )
  }
}
