# Learns an *encoding* from the training rows: all that it takes to turn a row
# of the user's into a row of a table. docs/architecture.md lists its fields.
# Training rows, replacements, new rows and resamples all go the same way: from
# an input to a frame (encode-frame.R), a design (encode-design.R) and a table.

# `encoding` starts with what the user said: the `terms` of a formula or the
# `names` of a matrix, `intercept` and `standardize`. `pair` is NULL, or has a
# `row` and its `replacement`.
#
# Returns the finished `encoding`; the `table` of the rows that are `chosen`,
# and then of any replacement; their `frame`; and the `response`.
encode_training <- function(encoding, input, loss, pair, call) {
  use <- list(response = TRUE, scored = TRUE, arg = "data", call = call)
  check_no_totals(input, if (is.null(encoding$terms)) "x" else "data", call)
  y <- peek_response(encoding, input)
  encoding$tallies <- tally_kind(y, input, loss)
  explain_proportions(encoding, {
    input <- write_out(input, y, encoding, use)
    row <- replaced_example(pair$row, input$examples, call)
  })
  learnt <- learn_frame(encoding, input, call)
  encoding <- learnt$encoding
  frame <- learnt$frame

  twin <- if (!is.null(row)) read_replacement(encoding, pair, frame, row, call)
  chosen <- choose_rows(
    frame, input, if (is.null(row)) 3 else 2, call, row, twin$weight
  )
  review_frame(encoding, frame, chosen$rows, call)
  encoding$levels <- learn_levels(frame, chosen$rows, twin$frame)
  design <- design_rows(encoding, frame, chosen$rows, use)
  extra <- if (!is.null(twin)) design_rows(encoding, twin$frame, 1, use)

  y <- take_rows(frame[[1]], chosen$rows)
  y <- if (is.null(twin)) y else append_values(y, twin$frame[[1]])
  y <- code_column(y, names(frame)[[1]], call)
  form <- response_form(y, c(design$offset, extra$offset), encoding, loss)
  response <- encode_response(
    y, names(frame)[[1]], loss, form, !is.null(twin), call
  )
  if (!is.null(response$classes)) {
    check_not_frequencies(frame, input, call)
  }
  features <- learn_features(
    design, if (!is.null(extra)) as.double(extra$x[1, ]),
    encoding$intercept, encoding$standardize, call
  )
  review_features(features, call)
  encoding[names(features)] <- features
  encoding$response <- response$coding
  list(
    encoding = encoding, table = encode_design(encoding, design, extra),
    chosen = chosen, frame = frame, response = response
  )
}

# Whatever goes wrong here is reported when the frame is made.
peek_response <- function(encoding, input) {
  terms <- encoding$terms
  if (is.null(terms)) {
    return(input$columns$y)
  }
  try_code(terms[[2]], input$columns, environment(terms))
}

# The `frame` of the training rows, and the `encoding` that can make more.
learn_frame <- function(encoding, input, call) {
  frame <- columns <- input$columns
  if (!is.null(encoding$terms)) {
    terms <- freeze_terms(encoding$terms, columns, counted_rows(input))
    check_not_numbers(columns[ordered_names(attr(terms, "variables"))], call)
    blame_text <- function(cause) check_not_numbers(columns, call)
    frame <- withCallingHandlers(
      own_frame(terms, columns, input$size, call),
      # If text upset the formula, that says more than R's own message.
      error = blame_text, warning = blame_text
    )
    inside <- columns[setdiff(names(columns), encoding$outside)]
    encoding <- c(encoding, sample_frame(terms, inside, frame))
    encoding$terms <- terms
    inform_number_classes(frame)
  }
  frame[[1]] <- input$examples$outcomes %||% frame[[1]]
  list(encoding = encoding, frame = frame)
}

# The names that `expr` puts in order, which R does to text without complaint.
ordered_names <- function(expr) {
  if (!is.call(expr)) {
    return(NULL)
  }
  parts <- as.list(expr)[-1]
  is_order <- rlang::is_call(expr, c("<", ">", "<=", ">=", "pmin", "pmax")) &&
    !any(vapply(parts, is.character, NA))
  own <- if (is_order) vapply(Filter(is.name, parts), as.character, "")
  c(own, unlist(lapply(parts, ordered_names)))
}

# The labels of the frame's columns, unless the formula made them on purpose.
review_frame <- function(encoding, frame, rows, call) {
  inform_contrasts(frame)
  is_given <- function(code) {
    is.name(code) || rlang::is_call(code, c("$", "[[", "["))
  }
  if (!is.null(encoding$terms)) {
    frame <- frame[vapply(term_variables(encoding$terms), is_given, NA)]
  }
  for (name in names(frame)) {
    if (column_kind(frame[[name]]) == "labels") {
      check_labels(frame[[name]][rows], name, call)
    }
  }
}

# The `frame` of a replacement, and its `weight` if it has one of its own. For a
# matrix it may come without a response, and then keeps that of `row`.
read_replacement <- function(encoding, pair, frame, row, call) {
  new <- pair$replacement
  has_y <- is.list(new) && "y" %in% names(new)
  use <- list(
    response = !is.null(encoding$terms) || has_y,
    scored = TRUE, roles = "weights", arg = "replacement", call = call
  )
  input <- read_new_input(encoding, new, use)
  if (input$size != 1) {
    hint <- sprintf("It has %d rows.", input$size)
    stop_argument("replacement", "one row", new, call, hint = hint)
  }
  twin <- input$columns
  if (is.null(encoding$terms)) {
    y <- conform_values(twin$y %||% frame$y[row], frame$y, "y", use$arg, call)
    twin <- list(y = y, x = twin$x)
  }
  gaps <- names(find_gaps(c(twin, input$roles["weights"])))
  if (length(gaps)) {
    stop_sgd(
      "data", "{.arg replacement} has a missing value in {.var {gaps}}.",
      call = call
    )
  }
  list(frame = twin, weight = input$roles$weights)
}
