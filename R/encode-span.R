# New rows that the training rows say nothing about: they vary in a column that
# was constant, or break a linear relation that held among the columns. With
# more weights than rows that is true of every new row, and the weight decay
# decides.

# `new` is from read_new_rows(). Such rows are no longer among its `chosen`, and
# so are predicted as NA. A mean loss cannot do without them.
drop_undetermined <- function(new, problem, use) {
  found <- find_undetermined(new, problem, use)
  if (length(found$rows) == 0) {
    return(new)
  }
  found$names <- as.character(unique(user_rows(new$chosen, found$rows)))
  message <- c(
    "The training data cannot determine the prediction for
     {cli::qty(found$names)}row{?s} {found$names} of
     {.arg {use$arg}}{if (!use$scored) ', so it is NA'}.",
    i = "{.var {found$columns}} {?was/were} constant or collinear in training,
         and {?is/are} not so there."
  )
  if (use$scored) {
    stop_sgd("data", message, call = use$call)
  }
  inform_sgd("data", message)
  new$chosen$rows <- setdiff(new$chosen$rows, found$rows)
  new
}

# Those `rows` of the frame, and the `columns` that are to blame.
find_undetermined <- function(new, problem, use) {
  encoding <- problem$encoding
  source <- problem$source
  if (nrow(source$x) > length(unique(source$member_rows %||% source$rows))) {
    return(NULL)
  }
  blind <- blind_direction(source)
  if (is.null(blind) && length(encoding$dropped_values) == 0) {
    return(NULL)
  }
  rows <- new$chosen$rows
  found <- lapply(new_row_pieces(encoding, length(rows)), function(piece) {
    design <- design_rows(encoding, new$frame, rows[piece], use)
    varied <- varied_constants(encoding, design)
    broken <- if (!is.null(blind)) {
      breaks_relation(encode_design(encoding, design), blind)
    }
    list(
      rows = rows[piece][c(varied$rows, broken)],
      columns = c(varied$columns, if (length(broken)) blind$columns)
    )
  })
  gather <- function(name) unique(unlist(lapply(found, `[[`, name)))
  list(rows = sort(gather("rows")), columns = gather("columns"))
}

varied_constants <- function(encoding, design) {
  values <- encoding$dropped_values
  if (length(values) == 0) {
    return(NULL)
  }
  dropped <- dropped_columns(encoding)
  x <- design$x[design$at, dropped, drop = FALSE]
  # Columns of zeros may be many and sparse, so they are not filled in.
  for (j in which(values != 0)) {
    x[, j] <- abs(x[, j] / values[[j]] - 1) > 1e-10
  }
  x <- abs(x)
  list(
    rows = which(as.vector(x %*% rep(1, ncol(x))) > 0),
    columns = encoding$names[dropped[as.vector(rep(1, nrow(x)) %*% x) > 0]]
  )
}

breaks_relation <- function(table, blind) {
  products <- abs(table_products(table, blind$direction))
  # Rounding grows with the size of a row.
  sizes <- pmax(1, sqrt(row_squares(table) / blind$row_square))
  which(products > blind$limit * sizes)
}

# A `direction` that is orthogonal to every row of a table, or NULL if there is
# none. It is a random mixture of all such directions, so one is enough: a row
# that breaks any relation has a product with it above `limit`.
blind_direction <- function(table) {
  d <- nrow(table$x)
  # A few rows nearly always span everything.
  few <- table_rows(table, spread_rows(ncol(table$x), 4 * d + 20))
  squares <- column_squares(few) / ncol(few$x)
  size <- sqrt(replace(squares, !squares > 0, 1))
  v <- stats::qnorm((seq_len(d)^2 * sqrt(2)) %% 1)
  for (rows in list(few, table)) {
    v <- unspanned_part(v, rows, size)
    if (max(abs(v)) < 1e-4) {
      return(NULL)
    }
  }
  v <- v / max(abs(v))
  list(
    direction = v / size, row_square = sum(squares),
    limit = max(1e-4, 1000 * abs(table_products(table, v / size))),
    columns = setdiff(rownames(table$x)[abs(v) > 1e-3], "(Intercept)")
  )
}

# What is left of `v` when its part in the span of the rows is taken away, with
# each column in units of its `size`. Conjugate gradients need only products
# with the table, so they serve at any width, and for sparse rows too.
unspanned_part <- function(v, table, size) {
  product <- function(v) drop(table_products(table, v / size))
  residual <- product(v)
  earlier <- matrix(0, length(v), 0)
  direction <- 0
  last_square <- Inf
  for (iteration in seq_len(min(2 * length(v), 1000))) {
    gradient <- drop(table_sums(table, residual)) / size
    # Rounding would undo this orthogonality, and slow the method down.
    gradient <- gradient - drop(earlier %*% crossprod(earlier, gradient))
    square <- sum(gradient^2)
    direction <- gradient + square / last_square * direction
    change <- product(direction)
    step <- sum(change * residual) / sum(change^2)
    if (max(abs(residual)) < 1e-9 || !is.finite(step)) break
    v <- v - step * direction
    residual <- residual - step * change
    last_square <- square
    if (length(earlier) < 1e6) {
      earlier <- cbind(earlier, gradient / sqrt(square))
    }
  }
  v
}
