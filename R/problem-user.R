# The problem of a user's encoded table, from a formula or a matrix.

# `encoded` is from encode_training(). The label shows `subject`, the `options`
# that are switched off, and the `role_labels` of the roles that are in force.
# Only given roles have a label.
new_table_problem <- function(name, subject, encoded, ..., row_names, options,
                              role_labels, call) {
  table <- encoded$table
  chosen <- encoded$chosen
  response <- encoded$response
  loss <- response$loss
  warn_response_copies(encoded)
  check_offset_fits(table$offset, loss, call)
  table$y <- own_copy(response$y)
  table$weights <- chosen$weights
  source <- c(
    table_source(table, chosen, row_names),
    encoded$encoding[c("center", "scale")],
    list(classes = response$classes)
  )
  in_force <- !vapply(chosen[c("weights", "group")], is.null, NA)
  replaced <- if (!is.null(chosen$row)) {
    list(row = as.integer(user_rows(chosen, chosen$row)))
  }
  roles <- c(names(which(in_force)), intersect("counts", names(role_labels)))
  shown <- c(role_labels[roles], Filter(isFALSE, options), replaced)
  label <- c(subject, if (length(shown)) format_parameters(shown))
  examples <- length(source$rows)
  squares <- row_squares(source)
  geometry <- table_geometry(source, squares, loss, call)
  new_problem(
    name, c(options, replaced), loss, source, geometry,
    defaults = list(
      n = as.double(if (is.null(replaced)) floor(0.8 * examples) else examples),
      epochs = 20 * rows_per_example(source)
    ),
    constants = table_constants(source, squares, loss, geometry),
    notes = c(response$notes, describe_groups(source), describe_counts(chosen)),
    features = c("weights", "groups", "an offset")[
      c(in_force, !is.null(table$offset))
    ],
    encoding = c(encoded$encoding, list(in_force = roles)),
    label = paste0(name, "(", toString(label), ")"), call = call
  )
}

# NULL, or the `row` and the `replacement` of a fixed pair.
check_pair <- function(row, replacement, size, call) {
  given <- c(row = !is.null(row), replacement = !is.null(replacement))
  if (sum(given) == 1) {
    stop_sgd(
      "argument",
      "{.arg {names(which(given))}} needs {.arg {names(which(!given))}} too:
       together they make one fixed pair of datasets.",
      call = call
    )
  }
  if (all(given)) {
    row <- check_count(row, max = size, call = call)
    list(row = row, replacement = replacement)
  }
}

table_source <- function(table, chosen, row_names) {
  rows <- user_rows(chosen)
  source <- c(
    list(kind = if (is.null(chosen$row)) "split" else "pair"), table,
    list(
      rows = rows, row_count = user_row_count(chosen),
      row_names = row_names[rows] %||% as.character(rows)
    )
  )
  source$outcomes <- as.vector(chosen$examples$outcomes[chosen$rows])
  if (!is.null(chosen$group)) {
    first <- !duplicated(chosen$group)
    source$group_ends <- find_group_ends(chosen$group)
    source$member_rows <- rows
    source$rows <- rows[first]
    source$row_names <- as.character(chosen$group[first])
  }
  if (is.null(chosen$row)) source else place_replacement(source, chosen)
}

# With groups, the last example is a copy of the replaced row's group, which has
# the replacement in that row's place.
place_replacement <- function(source, chosen) {
  at <- match(chosen$row, chosen$rows)
  if (is.null(chosen$group)) {
    return(c(source, list(position = as.double(at))))
  }
  position <- row_examples(source)[[at]]
  twin <- example_rows(source, position)
  rows <- c(seq_along(chosen$rows), replace(twin, twin == at, length(source$y)))
  table <- table_rows(source, rows)
  source[names(table)] <- table
  source$group_ends <- c(source$group_ends, length(rows))
  source$rows[[position]] <- as.integer(chosen$row)
  c(source, list(position = as.double(position)))
}

describe_groups <- function(source) {
  if (!is.null(source$group_ends)) {
    sizes <- range(example_sizes(source))
    sprintf(
      "An example is one of %s groups, of %s rows.",
      format_count(length(source$rows)),
      paste(format_count(unique(sizes)), collapse = " to ")
    )
  }
}

describe_counts <- function(chosen) {
  if (!is.null(chosen$examples)) {
    sprintf(
      "The counts make %s examples of %s rows.",
      format_count(length(chosen$rows)),
      format_count(count_user_rows(chosen, chosen$rows))
    )
  }
}

check_offset_fits <- function(offset, loss, call) {
  # Softmax does not see a number that is added to all of its outputs.
  if (!is.null(offset) && loss$outputs > 1) {
    stop_sgd(
      "argument",
      "{.arg formula} cannot have an {.fn offset} for a model with
       {loss$outputs} outputs, one for each class.",
      call = call
    )
  }
  if (head_of(loss)$counts && any(abs(offset %||% 0) > 300)) {
    stop_sgd(
      "data",
      c(
        "An {.fn offset} for counts must be between -300 and 300, not
         {signif(offset[[which.max(abs(offset))]], 7)}.",
        i = "It is a logarithm, as in {.code offset(log(exposure))}."
      ),
      call = call
    )
  }
}

# `squares` holds the squared norm of each row.
table_geometry <- function(table, squares, loss, call) {
  row_norm <- sqrt(max(squares))
  if (!isTRUE(row_norm > 1e-100 && row_norm < 1e100)) {
    stop_sgd(
      "data",
      c(
        "The largest norm of a row must be between 1e-100 and 1e100, not
         {signif(row_norm, 3)}.",
        i = "Rescale the columns, or use {.code standardize = TRUE}."
      ),
      call = call
    )
  }
  d <- as.double(nrow(table$x))
  # Under the squared loss, an offset is taken off the response.
  offset <- if (head_of(loss)$residual) table$offset
  list(
    d = d, row_norm = row_norm,
    mean_square = sum(row_shares(table) * squares) / d,
    response_bound = max(abs(table$y - (offset %||% 0)))
  )
}

# Constants that hold for every row, with its weight and its offset.
table_constants <- function(table, squares, loss, geometry) {
  constants <- linear_constants(loss, geometry)
  if (!is.null(table$offset)) {
    constants$hessian_at_zero <- constants$smoothness
  }
  if (is.null(table$weights)) {
    return(constants)
  }
  # The power of a row's norm to which each constant is in proportion.
  powers <- c(
    lipschitz = 1, gradient_at_zero = 1, smoothness = 2, curvature = 2,
    hessian_at_zero = 2, hessian_lipschitz = 3
  )
  norms <- sqrt(squares) / geometry$row_norm
  for (name in names(powers)) {
    constants[[name]] <- constants[[name]] *
      max(table$weights * norms^powers[[name]])
  }
  constants$unit_range <- FALSE
  constants
}
