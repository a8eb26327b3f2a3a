# The roles that a column can have besides predictor and response.
role_names <- c(weights = "weights", group = "group", counts = "counts")

# The values of `roles`, a list of quosures, in `data`.
evaluate_roles <- function(roles, data, call) {
  Map(function(role, name) {
    # Long identifiers would not survive as numbers: see check_group().
    columns <- if (name == "group") data else used_columns(role, data, call)
    evaluate_role(role, columns, name, call)
  }, roles, names(roles))
}

# How to compute the `roles` for other rows: for each its frozen `expr`, an
# `env` of its constants, and the columns that it `needs`. A role that cannot be
# computed again, such as `d$w` or a bare vector, is left out.
capture_roles <- function(roles, data, call) {
  code <- Map(function(role, name) {
    expr <- rlang::quo_squash(role)
    env <- rlang::quo_get_env(role)
    found <- capture_constants(expr, env, names(data), nrow(data))
    needs <- intersect(all.vars(expr), names(data))
    # A group's label only tells it from the other groups of its own table.
    if (name != "group" && is.call(expr)) {
      columns <- used_columns(expr, data, call)
      expr <- freeze(expr, columns, env, nrow(data))
      if (reads_other_rows(expr, try_code(expr, columns, env), columns, env)) {
        return(NULL)
      }
    }
    if (length(needs) && length(found$outside) == 0) {
      list(expr = expr, env = found$env, needs = needs)
    }
  }, roles, names(roles))
  Filter(Negate(is.null), code)
}

# The values of the roles that new rows need for their `use`, and can give.
find_new_roles <- function(encoding, data, use) {
  code <- encoding$role_code
  code <- code[names(code) %in% wanted_roles(encoding, use)]
  code <- Filter(function(role) all(role$needs %in% names(data)), code)
  roles <- lapply(code, function(role) rlang::new_quosure(role$expr, role$env))
  evaluate_roles(roles, data, use$call)
}

wanted_roles <- function(encoding, use) {
  if (use$scored) {
    use$roles %||% role_names
  } else if (use$response && identical(encoding$tallies, "proportions")) {
    "weights"
  }
}

# The columns of `data` that the roles take out of the formula's dot: those that
# are weights or counts, and any that go into the groups.
role_columns <- function(roles, data) {
  named <- lapply(roles[c("weights", "counts")], function(role) {
    code <- if (!is.null(role)) rlang::quo_squash(role)
    code <- if (rlang::is_call(code, "I", n = 1)) code[[2]] else code
    code <- if (rlang::is_call(code, "$")) code[[3]] else code
    if (is.name(code)) as.character(code)
  })
  intersect(c(unlist(named), all.vars(roles$group)), names(data))
}

# `unseen` are the predictors that a formula's dot took in.
inform_role_predictors <- function(roles, unseen) {
  for (role in names(roles)) {
    kept <- intersect(all.vars(roles[[role]]), unseen)
    if (length(kept)) {
      inform_sgd("data", c(
        "{.arg {role}} is computed from {.var {kept}}, which {.code .} keeps as
         {?a predictor/predictors}.",
        i = "To leave one out, write {.code . - {kept[[1]]}}."
      ))
    }
  }
}

evaluate_role <- function(role, data, arg, call) {
  data <- as.list(data)[intersect(all.vars(role), names(data))]
  withCallingHandlers(rlang::eval_tidy(role, data), error = function(cause) {
    stop_sgd(
      "data", "{.arg {arg}} could not be evaluated on the data.",
      parent = cause, call = call
    )
  })
}

# `values` has the roles that are given.
check_roles <- function(values, size, call) {
  list(
    weights = check_row_amounts(values$weights, size, "weights", call),
    group = if (!is.null(values$group)) check_group(values$group, size, call),
    counts = check_row_amounts(values$counts, size, "counts", call, TRUE)
  )
}

check_row_amounts <- function(values, size, arg, call, whole = FALSE) {
  if (!is.null(values)) {
    check_one_a_row(values, size, arg, call)
    check_amounts(values, arg, call, whole)
  }
}

# Weights or counts, as plain numbers that may be missing.
check_amounts <- function(values, arg, call, whole = FALSE) {
  size <- NROW(values)
  values <- tidy_column(values, arg, call)
  if (is.factor(values) || is.character(values)) {
    stop_argument(arg, "numbers", values, call, hint = locate_text(values))
  }
  values <- as.double(values)
  is_bad <- values < 0 | is.infinite(values) | (whole & !is_whole(values))
  bad <- which(matrix(is_bad, size), arr.ind = TRUE)
  if (length(bad)) {
    stop_sgd(
      "data",
      "{.arg {arg}} must be {if (whole) 'whole numbers' else 'finite'} and at
       least 0, not {values[which(is_bad)[[1]]]} in row {bad[[1]]}.",
      call = call
    )
  }
  if (whole) round(values) else values
}

check_group <- function(group, size, call) {
  check_one_a_row(group, size, "group", call)
  # As doubles, two long identifiers could round to one.
  group <- decode_integer64(group, as.character, "group", call)
  tidy_column(drop(group), "group", call)
}

check_one_a_row <- function(values, size, arg, call) {
  if (!is.atomic(values) || length(values) != size || NCOL(values) != 1) {
    stop_argument(
      arg, sprintf("a vector of %d values, one for each row", size), values,
      call,
      hint = if (rlang::is_string(values)) "Name a column without quotes."
    )
  }
}

# Whether each row has a group and a weight above 0, where it needs them.
counted_rows <- function(input) {
  has_weight <- (input$roles$weights %||% rep(1, input$size)) > 0
  has_weight %in% TRUE & !is.na(input$roles$group %||% 1)
}

# The names of the `options` and the `roles` that are not NULL, where there is
# no data to look in.
given_arguments <- function(options, roles) {
  is_given <- function(role) {
    tryCatch(!is.null(rlang::eval_tidy(role)), error = function(cause) TRUE)
  }
  c(names(Filter(Negate(is.null), options)), names(Filter(is_given, roles)))
}
