# The problem of a formula and a data frame. `roles` is from enquo_roles().
new_data_problem <- function(formula, data, loss, roles, ...,
                             standardize = TRUE, row = NULL,
                             replacement = NULL, call) {
  standardize <- check_flag(standardize, call = call)
  terms <- formula_terms(formula, data, role_columns(roles, data), call)
  pair <- check_pair(row, replacement, nrow(data), call)
  variables <- attr(terms, "variables")
  found <- capture_constants(
    variables, environment(terms), names(data), nrow(data)
  )
  values <- evaluate_roles(roles, data, call)
  roles <- roles[names(Filter(Negate(is.null), values))]
  input <- new_input(
    c(used_columns(variables, data, call), found$outside), values, nrow(data),
    row.names(data), call
  )
  encoding <- list(
    terms = terms, intercept = attr(terms, "intercept") == 1,
    standardize = standardize, outside = names(found$outside),
    role_code = capture_roles(roles, data, call), data = own_copy(input$columns)
  )
  loss <- if (!is.null(loss)) as_loss(loss, call)
  encoded <- encode_training(encoding, input, loss, pair, call)
  environment(encoded$encoding$terms) <- found$env
  if ("." %in% all.vars(formula)) {
    unseen <- intersect(names(encoded$frame)[-1], names(data))
    warn_row_numbers(input$columns, unseen, names(data)[[1]])
    inform_role_predictors(roles, setdiff(unseen, all.vars(formula)))
  }
  new_table_problem(
    "data", abbreviate_code(formula), encoded,
    row_names = input$row_names, options = list(standardize = standardize),
    role_labels = lapply(roles, role_label), call = call
  )
}

role_label <- function(role) {
  code <- rlang::quo_get_expr(role)
  if (is.language(code)) abbreviate_code(code, width = 24) else "given"
}

# A hash keeps two long formulas with the same beginning apart.
abbreviate_code <- function(code, width = 48) {
  text <- paste(trimws(deparse(code, width.cutoff = 500)), collapse = " ")
  if (nchar(text) <= width) {
    return(text)
  }
  start <- sub(" [^ ]*$", "", substr(text, 1, width - 10))
  paste0(start, " ... #", short_hash(text))
}
