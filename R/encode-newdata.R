# Encodes more data exactly as a problem's own was.
#
# Returns a table of the rows that have no missing value, with their numbers in
# `rows`, and the `row_count` and `row_names` of all. With `response` it has `y`
# too, and the weights and groups if `newdata` has their columns. Only
# `problem$encoding` is read.
encode_newdata <- function(problem, newdata, response = FALSE, arg = "newdata",
                           call = caller_env()) {
  encoding <- problem$encoding
  if (is.null(encoding)) {
    stop_sgd(
      "argument",
      c(
        "{.arg {arg}} needs a problem made from a formula or a matrix.",
        i = "If this one was saved by release 0.1.0, make it again."
      ),
      call = call
    )
  }
  read <- if (is.null(encoding$terms)) read_new_matrix else read_new_frame
  new <- read(encoding, newdata, response, arg, call)
  table <- encode_features(new$x, new$at, NULL, encoding)
  table$offset <- new$offset
  if (response) {
    y <- code_column(new$y, encoding$response$name, call)
    if (is.null(encoding$response$values) && is.factor(y)) {
      stop_argument(encoding$response$name, "numbers", new$y, call)
    }
    table$y <- code_response(y, encoding$response, arg, call)
  }
  table$weights <- new$chosen$weights
  table$group_ends <- find_group_ends(new$chosen$group)
  c(table, list(
    rows = new$chosen$rows, row_count = new$size, row_names = new$row_names
  ))
}

# What read_new_frame() needs, with no more of the data than the row `first`.
# `frame` is the model frame, and `coded` the same after code_columns().
frame_encoding <- function(frame, coded, columns, first, size, roles) {
  terms <- attr(frame, "terms")
  constants <- formula_constants(terms, names(columns), size)
  environment(terms) <- constants$env
  list(
    terms = terms, values = frame_values(frame, first),
    sample = as.list(as_plain_frame(columns, size)[first, , drop = FALSE]),
    outside = constants$outside,
    levels = lapply(Filter(is.factor, coded), levels),
    # Values that do.call() has put in place of a name are of no use again.
    roles = Filter(is.language, lapply(roles, rlang::quo_get_expr))
  )
}

# An `env` of the functions and constants that `terms` finds outside the data
# and base R, so that it works in a new process and carries nothing else along.
# Variables with a value for each row are only named, in `outside`.
formula_constants <- function(terms, columns, size) {
  variables <- attr(terms, "predvars")
  find <- function(names, mode) {
    look <- function(env) mget(names, env, mode, list(NULL), inherits = TRUE)
    found <- look(environment(terms) %||% baseenv())
    found[!as.logical(Map(identical, found, look(baseenv())))]
  }
  # A function may share its name with a column, as in offset(offset).
  functions <- find(called_names(variables), "function")
  values <- find(setdiff(all.vars(variables), columns), "any")
  is_rows <- vapply(values, function(value) NROW(value) == size, NA)
  parent <- rlang::new_environment(functions, baseenv())
  list(
    env = rlang::new_environment(values[!is_rows], parent),
    outside = names(values)[is_rows]
  )
}

called_names <- function(expr) {
  counts <- table(all.names(expr))
  as_values <- table(factor(all.vars(expr, unique = FALSE), names(counts)))
  as.character(names(counts)[counts > as_values])
}

read_new_frame <- function(encoding, newdata, response, arg, call) {
  if (!is.data.frame(newdata)) {
    stop_argument(arg, "a data frame", newdata, call)
  }
  size <- nrow(newdata)
  check_table_size(size, length(encoding$names), call)
  frame <- evaluate_new_frame(encoding, newdata, response, arg, call)
  roles <- if (response) find_new_roles(encoding$roles, newdata, call)
  columns <- frame[-1, , drop = FALSE]
  chosen <- choose_new_rows(columns, roles, size, response, arg, call)
  # The stored row stays in front, so that the frame is never empty.
  frame <- frame[c(1, chosen$rows + 1), , drop = FALSE]
  y <- if (response) frame[[1]][-1]
  frame[] <- Map(function(column, name, levels) {
    if (is.null(levels)) {
      return(code_column(column, name, call))
    }
    factor(levels[match_levels(column, levels, name, arg, call)], levels)
  }, frame, names(frame), encoding$levels[names(frame)])
  list(
    x = design_matrix(frame), at = seq_along(chosen$rows) + 1, y = y,
    offset = frame_offset(frame, call)[-1], chosen = chosen, size = size,
    row_names = row.names(newdata)
  )
}

# The model frame of the stored row and then `newdata`.
evaluate_new_frame <- function(encoding, newdata, response, arg, call) {
  terms <- encoding$terms
  values <- encoding$values
  if (!response) {
    terms <- stats::delete.response(terms)
    values <- values[-1]
  }
  used <- all.vars(terms)
  outside <- intersect(encoding$outside, used)
  if (length(outside)) {
    stop_sgd(
      "data",
      c(
        "{.arg {arg}} cannot be encoded, since the formula found
         {.var {outside}} outside {.arg data}.",
        i = "Write the formula with the bare names of columns of {.arg data}."
      ),
      call = call
    )
  }
  sample <- encoding$sample[intersect(names(encoding$sample), used)]
  extend_frame(terms, sample, 1, values, newdata, arg, call)
}

find_new_roles <- function(roles, newdata, call) {
  quosures <- lapply(c(weights = "weights", group = "group"), function(role) {
    is_found <- all(all.vars(roles[[role]]) %in% names(newdata))
    rlang::new_quosure(if (is_found) roles[[role]], globalenv())
  })
  find_roles(quosures, newdata, NULL, NULL, call)
}

# A prediction can be NA, but a mean loss needs rows, and counts those left out.
choose_new_rows <- function(columns, roles, size, response, arg, call) {
  if (response) {
    return(withCallingHandlers(
      choose_rows(columns, roles, size, NULL, NULL, needed = 1),
      sgdstability_error_data = function(cause) {
        stop_sgd(
          "data", "The rows of {.arg {arg}} cannot be scored.",
          parent = cause, call = call
        )
      }
    ))
  }
  gaps <- unlist(find_gaps(as.list(columns)), use.names = FALSE)
  list(rows = setdiff(seq_len(size), gaps))
}

read_new_matrix <- function(encoding, newdata, response, arg, call) {
  has_y <- is.list(newdata) && "y" %in% names(newdata)
  if (response && !has_y) {
    rule <- "`list(x = , y = )`, or a data frame with a column `y`"
    stop_argument(arg, rule, newdata, call)
  }
  y <- if (has_y) newdata[["y"]]
  if (rlang::is_bare_list(newdata)) {
    newdata <- newdata[["x"]]
  } else if (has_y && !"y" %in% encoding$names) {
    newdata[["y"]] <- NULL
  }
  x <- match_columns(newdata, encoding, arg, call)
  y <- if (response) as_response_vector(y, nrow(x), call)
  columns <- list(y = y, x = x)
  chosen <- choose_new_rows(columns, NULL, nrow(x), response, arg, call)
  check_finite_column(if (is_sparse(x)) x@x else x, arg, call)
  list(
    x = x, at = chosen$rows, y = y[chosen$rows], chosen = chosen,
    size = nrow(x), row_names = rownames(x)
  )
}

# Columns go by name if both matrices have names of their own, else by place.
match_columns <- function(x, encoding, arg, call) {
  names <- encoding$names
  if (is.numeric(x) && is.null(dim(x)) && length(names) > 1) {
    x <- t(x) # one row
  }
  if (encoding$named && !is.null(colnames(x))) {
    check_has_columns(column_names(x), names, arg, call)
    x <- x[, match(names, column_names(x)), drop = FALSE]
  }
  x <- as_feature_matrix(x, FALSE, call, arg)
  if (ncol(x) != length(names)) {
    stop_sgd(
      "data",
      "{.arg {arg}} must have {length(names)} column{?s}, not {ncol(x)}.",
      call = call
    )
  }
  x
}
