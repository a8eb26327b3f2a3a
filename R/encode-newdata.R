# Encodes more data exactly as a problem's own was.
#
# Returns a table of the rows that can be predicted, with their numbers in
# `rows`, and the `row_count` and `row_names` of all. With `response` it has `y`
# too, and `rows` repeats under counts. Rows that are `scored` make up a mean
# loss: they have their weights, groups and counts, and there must be some.
#
# These arguments travel together as a list called `use`.
encode_newdata <- function(problem, newdata, response = FALSE, arg = "newdata",
                           call = caller_env(), scored = response) {
  use <- list(response = response, scored = scored, arg = arg, call = call)
  new <- read_new_rows(problem, newdata, use)
  chosen <- new$chosen
  table <- encode_new_rows(problem$encoding, new, chosen$rows, use)
  table$weights <- chosen$weights
  table$group_ends <- find_group_ends(chosen$group)
  c(table, list(
    rows = user_rows(chosen), row_count = user_row_count(chosen),
    row_names = new$row_names
  ))
}

# A list of `read(table)` for a few rows of `newdata` at a time, so that memory
# does not grow with their number. Each table numbers its own `rows` from 1, as
# encode_newdata() would if they were all the data.
map_new_rows <- function(fit, newdata, read, call, response = FALSE) {
  problem <- fit$problem
  use <- list(response = response, scored = FALSE, arg = "newdata", call = call)
  new <- read_new_rows(problem, newdata, use)
  rows <- user_rows(new$chosen)
  count <- user_row_count(new$chosen)
  pieces <- new_row_pieces(problem$encoding, count)
  lapply(if (count > 0) pieces else list(integer()), function(piece) {
    before <- min(piece, count + 1) - 1
    ends <- findInterval(before + c(0, length(piece)), rows)
    at <- ends[[1]] + seq_len(diff(ends))
    table <- encode_new_rows(problem$encoding, new, new$chosen$rows[at], use)
    read(c(table, list(rows = rows[at] - before, row_count = length(piece))))
  })
}

# Sparse rows are small, and slow to cut.
new_row_pieces <- function(encoding, count) {
  row_pieces(count, length(encoding$names), if (encoding$sparse) 1e12 else 2^18)
}

# The `frame` of `newdata`, its `row_names`, and the rows that are `chosen`.
read_new_rows <- function(problem, newdata, use) {
  encoding <- problem$encoding
  if (is.null(encoding)) {
    stop_sgd(
      "argument",
      c(
        "{.arg {use$arg}} needs a problem made from a formula or a matrix.",
        i = "If this one was saved by release 0.1.0, make it again."
      ),
      call = use$call
    )
  }
  input <- read_new_input(encoding, newdata, use)
  if (use$scored) {
    check_no_totals(input, use$arg, use$call)
    inform_lost_roles(encoding, input$roles, use$arg)
  }
  if (use$response) {
    input <- write_out(input, input$columns[[1]], encoding, use)
    input$columns[[1]] <- input$examples$outcomes %||% input$columns[[1]]
  }
  new <- list(
    frame = input$columns, chosen = choose_new_rows(input, use),
    row_names = input$row_names
  )
  drop_undetermined(new, problem, use)
}

# An input (see new_input()) whose columns are the frame of `newdata`.
read_new_input <- function(encoding, newdata, use) {
  if (is.null(encoding$terms)) {
    return(new_matrix_input(encoding, newdata, use))
  }
  if (!is.data.frame(newdata)) {
    stop_argument(use$arg, "a data frame", newdata, use$call)
  }
  new_input(
    new_frame(encoding, newdata, use), find_new_roles(encoding, newdata, use),
    nrow(newdata), row.names(newdata), use$call
  )
}

# A prediction can be NA, but a mean loss needs rows, and counts those left out.
choose_new_rows <- function(input, use) {
  if (!use$scored) {
    rows <- rows_without(input$size, find_gaps(input$columns))
    return(list(rows = rows, size = input$size, examples = input$examples))
  }
  withCallingHandlers(
    choose_rows(input$columns, input, needed = 1, call = NULL),
    sgdstability_error_data = function(cause) {
      stop_sgd(
        "data", "The rows of {.arg {use$arg}} cannot be scored.",
        parent = cause, call = use$call
      )
    }
  )
}

# The table of some `rows` of the frame of read_new_rows().
encode_new_rows <- function(encoding, new, rows, use) {
  table <- encode_design(encoding, design_rows(encoding, new$frame, rows, use))
  if (use$response) {
    coding <- encoding$response
    given <- take_rows(new$frame[[1]], rows)
    y <- code_column(given, coding$name, use$call)
    if (is.null(coding$values) && nlevels(y) > 0) {
      hint <- locate_text(given)
      stop_argument(coding$name, "numbers", given, use$call, hint = hint)
    }
    table$y <- numeric()
    if (length(y)) {
      table$y <- code_response(y, coding, use$arg, use$call)
    }
  }
  table
}

inform_lost_roles <- function(encoding, roles, arg) {
  lost <- setdiff(encoding$in_force, names(Filter(Negate(is.null), roles)))
  if (length(lost)) {
    inform_sgd("data", c(
      "{.arg {lost}} cannot be found for {.arg {arg}}, so its rows count
       equally.",
      i = if (is.null(encoding$terms)) {
        "Give {cli::qty(lost)}{?it/them} in the list, beside {.var x} and
         {.var y}."
      } else {
        "Compute {cli::qty(lost)}{?it/them} from bare names of columns that
         {.arg {arg}} has too."
      }
    ))
  }
}

# Whether `newdata` has all that the response is computed from, and not only
# missing values there.
has_response <- function(encoding, newdata) {
  terms <- encoding$terms
  needed <- if (is.null(terms)) "y" else all.vars(frozen_variables(terms)[[1]])
  needed <- setdiff(needed, names(environment(terms)))
  totals <- if (identical(encoding$tallies, "proportions")) {
    encoding$role_code$weights$needs %||% "weights"
  }
  length(needed) > 0 && all(c(needed, totals) %in% names(newdata)) &&
    !all(is.na(unlist(as.list(newdata)[needed], use.names = FALSE)))
}
