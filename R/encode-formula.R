# From a formula and a data frame to a numeric matrix.

# The formula's terms, with only the variables that the model uses, so that a
# column removed by `- id` neither drops rows nor draws warnings.
formula_terms <- function(formula, data, call) {
  check_formula_and_data(formula, data, call)
  terms <- with_formula_errors(stats::terms(formula, data = data), call)
  if (!is.null(attr(terms, "offset"))) {
    stop_sgd(
      "argument",
      c(
        "{.arg formula} cannot have an {.fn offset}.",
        i = "For a squared or Huber loss, subtract it from the response."
      ),
      call = call
    )
  }
  factors <- attr(terms, "factors")
  if (length(factors) && any(factors[1, ] > 0)) {
    stop_sgd(
      "argument",
      "{.arg formula} has the response, {.var {rownames(factors)[[1]]}}, on its
       right side too.",
      call = call
    )
  }
  if (length(factors) && all(rowSums(factors)[-1] > 0)) {
    return(terms)
  }
  stats::terms(stats::reformulate(
    c("1", attr(terms, "term.labels")), formula[[2]],
    intercept = attr(terms, "intercept") == 1, env = environment(formula)
  ))
}

check_formula_and_data <- function(formula, data, call) {
  if (!inherits(formula, "formula") || length(formula) != 3) {
    stop_argument(
      "formula", "a formula with a response, such as `y ~ .`", formula, call
    )
  }
  if (!is.data.frame(data)) {
    stop_argument(
      "data", "a data frame", data, call,
      hint = if (!is.null(dim(data))) "For a matrix, use `problem_matrix()`."
    )
  }
  check_limit(nrow(data), "rows", "The number of rows", call)
  check_limit(
    count_terms(formula[[3]], dot = ncol(data)), "terms",
    "The number of terms in `formula`", call,
    hint = "For wider data, use `problem_matrix()`."
  )
  check_formula_names(formula, names(data), call)
}

# At least the number of terms that terms() would make, which can take minutes
# and gigabytes to find out. `dot` is the number of columns that `.` stands for.
count_terms <- function(expr, dot) {
  added <- 0
  # A long sum nests to the left, deeper than R can recurse.
  while (rlang::is_call(expr, c("+", "-", "/"), n = 2)) {
    added <- added + count_terms(expr[[3]], dot) * !rlang::is_call(expr, "-")
    expr <- expr[[2]]
  }
  added + if (rlang::is_call(expr, c(":", "*"), n = 2)) {
    sides <- c(count_terms(expr[[2]], dot), count_terms(expr[[3]], dot))
    prod(sides) + sum(sides) * rlang::is_call(expr, "*")
  } else if (rlang::is_call(expr, "^") && is.numeric(expr[[3]])) {
    base <- count_terms(expr[[2]], dot)
    sum(choose(base, seq_len(min(base, expr[[3]], 20, na.rm = TRUE))))
  } else if (rlang::is_call(expr, c("(", "%in%"))) {
    count_terms(expr[[2]], dot)
  } else if (identical(expr, quote(.))) {
    dot
  } else {
    1
  }
}

check_formula_names <- function(formula, columns, call) {
  env <- environment(formula) %||% baseenv()
  is_found <- function(name) {
    exists(name, env) && !is.function(get(name, env))
  }
  variables <- with_formula_errors(bare_variables(formula), call)
  absent <- Filter(Negate(is_found), setdiff(variables, c(".", columns)))
  if (length(absent)) {
    stop_sgd(
      "data",
      c(
        "{.arg data} has no column{?s} {.var {absent}}.",
        i = "It has {length(columns)} column{?s}: {.var {columns}}.",
        i = if (length(columns) == 1) {
          "Was the file read with the right separator and header line?"
        }
      ),
      call = call
    )
  }
  named <- all.vars(formula)
  used <- if ("." %in% named) columns else columns[columns %in% named]
  unclear <- unique(used[duplicated(used) | is.na(used) | used == ""])
  if (length(unclear)) {
    stop_sgd(
      "data",
      "Each column of {.arg data} needs a name of its own, not
       {.val {unclear}}.",
      call = call
    )
  }
}

# The names that stand outside any function call: these can only be variables.
bare_variables <- function(formula) {
  formula <- stats::terms(formula, allowDotAsName = TRUE)
  variables <- as.list(attr(formula, "variables"))[-1]
  vapply(Filter(is.name, variables), as.character, "")
}

with_formula_errors <- function(expr, call) {
  withCallingHandlers(expr, error = function(cause) {
    stop_sgd(
      "data", "{.arg formula} could not be evaluated on {.arg data}.",
      parent = cause, call = call
    )
  })
}

# The model frame: a row for each row of `data`, missing or not, and a last one
# for the replacement.
formula_frame <- function(terms, data, replacement, call) {
  used <- intersect(all.vars(terms), names(data))
  columns <- lapply(rlang::set_names(used), function(name) {
    tidy_column(data[[name]], name, call)
  })
  # Bases such as poly() are fitted to the original rows that have no gaps.
  size <- nrow(data)
  frame <- evaluate_terms(fit_bases(terms, columns, size), columns, size, call)
  if (is.null(replacement)) {
    return(frame)
  }
  columns <- append_replacement(columns, replacement, call)
  longer <- evaluate_terms(attr(frame, "terms"), columns, size + 1, call)
  warn_if_rows_moved(frame, longer[seq_len(size), , drop = FALSE])
  longer
}

# A term such as I(x - mean(x)) lets the replacement change every row.
warn_if_rows_moved <- function(before, after) {
  is_same <- function(a, b) isTRUE(all.equal(as.vector(a), as.vector(b)))
  moved <- names(before)[!mapply(is_same, before, after)]
  if (length(moved)) {
    warn_sgd("data", c(
      "{.arg replacement} changes {.var {moved}} in the other rows too, for both
       twins.",
      i = "To avoid that, compute it first, as a column of {.arg data} and of
           {.arg replacement}."
    ))
  }
}

# poly() refuses missing values while it fits its basis, but not afterwards.
fit_bases <- function(terms, columns, size) {
  if (!"poly" %in% all.names(terms) || !anyNA(columns, recursive = TRUE)) {
    return(terms)
  }
  data <- as_plain_frame(columns, size)
  complete <- data[stats::complete.cases(data), , drop = FALSE]
  tryCatch(
    attr(stats::model.frame(terms, complete), "terms"),
    error = function(cause) terms # evaluate_terms() reports it
  )
}

evaluate_terms <- function(terms, columns, size, call) {
  data <- as_plain_frame(columns, size)
  frame <- with_formula_errors(
    stats::model.frame(terms, data, na.action = stats::na.pass), call
  )
  if (NROW(frame[[1]]) != size) {
    stop_sgd(
      "data",
      "The variables of {.arg formula} must have a value for each of the
       {size} row{?s} of the data, not {NROW(frame[[1]])}.",
      call = call
    )
  }
  frame
}

as_plain_frame <- function(columns, size) {
  structure(columns, class = "data.frame", row.names = .set_row_names(size))
}

append_replacement <- function(columns, replacement, call) {
  if (!is.data.frame(replacement) || nrow(replacement) != 1) {
    stop_argument(
      "replacement", "a data frame with one row", replacement, call,
      hint = if (is.data.frame(replacement)) {
        sprintf("It has %d rows.", nrow(replacement))
      }
    )
  }
  absent <- setdiff(names(columns), names(replacement))
  if (length(absent)) {
    stop_sgd(
      "data", "{.arg replacement} lacks the column{?s} {.var {absent}}.",
      call = call
    )
  }
  used <- names(columns)
  Map(append_value, columns, as.list(replacement)[used], used, list(call))
}

# Counts the columns that design_matrix() would make, without making them.
check_encoded_size <- function(frame, call) {
  factors <- attr(attr(frame, "terms"), "factors")
  if (length(factors) == 0) {
    return(invisible())
  }
  categorical <- vapply(frame, is.factor, NA)
  widths <- pmax(vapply(frame, nlevels, 0), vapply(frame, NCOL, 0))
  # In `factors`, 1 codes a factor by contrasts, and 2 by all of its levels.
  term_widths <- apply(factors, 2, function(code) {
    prod((widths - (categorical & code == 1))[code > 0])
  })
  widest <- which.max(term_widths)
  hint <- if (term_widths[[widest]] > 100) {
    sprintf(
      "`%s` alone makes %s columns. Is it an identifier, or numbers read as
       text?",
      gsub("`", "", names(widest)), format_count(term_widths[[widest]])
    )
  }
  check_table_size(nrow(frame), sum(term_widths) + 1, call, hint)
}

# The columns of the model, without the intercept.
design_matrix <- function(frame) {
  terms <- attr(frame, "terms")
  # model.matrix() refuses a factor with one level. As a column of ones it
  # leaves a term as it is; where it has contrasts, it has none to give.
  single <- vapply(frame, nlevels, 0) == 1
  frame[single] <- 1
  categorical <- names(Filter(is.factor, frame[-1]))
  contrasts <- rlang::rep_named(categorical, list("contr.treatment"))
  x <- stats::model.matrix(terms, frame, if (length(contrasts)) contrasts)
  term <- attr(x, "assign")
  if (any(single[-1])) {
    factors <- attr(terms, "factors")
    void <- colSums(factors[single, , drop = FALSE] == 1) > 0 &
      attr(terms, "order") > 1
    x[, term %in% which(void)] <- 0
  }
  dimnames(x) <- list(NULL, gsub("`", "", colnames(x), fixed = TRUE))
  x[, term > 0, drop = FALSE]
}
