#' Formulas that compile
#'
#' [loss_custom()], [problem_custom()], [optimizer_custom()] and `step_size`
#' take formulas, and run them in C, with no compiler. A formula means what R
#' computes for it, to rounding. It can use
#'
#' * numbers and vectors, `+ - * / ^`, `%%`, `%/%`, comparisons, and `&`, `|`
#'   and `!`;
#' * `exp()`, `log()`, `log1p()`, `expm1()`, `sqrt()`, `abs()`, `sign()`,
#'   `floor()`, `ceiling()`, `sin()`, `cos()`, `tanh()`, `cosh()`, `plogis()`
#'   and `length()`, of one argument;
#' * `pmin()`, `pmax()`, `ifelse()`, `sum()`, `mean()`, `min()`, `max()` and
#'   `c()`, with no named arguments;
#' * `[` with constant indices, and `%*%` with a constant matrix, which gives a
#'   vector;
#' * `{` with `<-`, to name a part.
#'
#' These are R's own functions, so a name that finds one of yours is refused.
#' Any other name is a constant, and is copied from the formula's environment
#' when the object is made. A part that uses only constants may call any
#' function that is not random. Only length 1 is recycled. The test of
#' `ifelse()` must be as long as its branches, and a name that a branch assigns
#' can be read only there. [sgdstability-limits] has the limits on a formula's
#' size.
#'
#' @section Gradients:
#' A loss is differentiated for you. The branch of `ifelse()` that is not taken
#' never spoils a gradient with its `NaN`.
#'
#' In [loss_custom()], every kink and comparison takes the branch that holds
#' just above the margin. So a smooth loss has its true slope, however it is
#' written.
#'
#' In [problem_custom()], a tie between the arguments of `pmin()`, `pmax()`,
#' `min()` or `max()` gives each half, and one within a vector goes to its first
#' element. At 0, `abs()` has slope 0, as has a norm such as `sqrt(sum(w^2))`.
#' A loss is refused if this gives it a wrong gradient at the start.
#'
#' @name sgdstability-formulas
#' @examples
#' delta <- 2
#' loss_custom(~ {
#'   e <- abs(margin - y)
#'   ifelse(e <= delta, e^2 / 2, delta * (e - delta / 2))
#' })
NULL

# What an object keeps of some formulas, which run in order and may read
# `variables`: their right sides as `expressions`, in which a name stands for
# each part that is one of the `constants`. `functions` are allowed beside the
# language's own, and `hint` says what else the user could do.
capture_formulas <- function(formulas, variables, arg, call, hint = NULL,
                             functions = character()) {
  sides <- lapply(formulas, function(formula) formula[[length(formula)]])
  check_formula_size(sides, call)
  reader <- rlang::env(
    inputs = variables, variables = c(variables, functions), constants = list(),
    locals = list(), functions = functions, arg = arg, call = call, hint = hint
  )
  expressions <- Map(function(side, formula) {
    reader$home <- environment(formula) %||% baseenv()
    fold_tree(
      list(part = side, role = "value"),
      open = function(item) parts_to_capture(item$part, reader),
      close = function(item, parts) capture_item(item, parts, reader)
    )
  }, sides, formulas)
  list(expressions = unname(expressions), constants = reader$constants)
}

# The arguments of a call that reads a variable, each with its role: a
# "statement" whose value is not used, a "branch" of ifelse(), or a "value".
parts_to_capture <- function(part, reader) {
  if (!is.call(part) || !reads_any(part, reader$variables)) {
    return(NULL)
  }
  name <- check_call(part, reader)
  arguments <- as.list(part)[if (name == "<-") 3 else -1]
  roles <- rep("value", length(arguments))
  if (name == "{") {
    roles[-length(roles)] <- "statement"
  } else if (name == "ifelse") {
    roles[-1] <- "branch"
  }
  Map(function(part, role) list(part = part, role = role), arguments, roles)
}

# What is kept of an item, given what is kept of its `arguments`.
capture_item <- function(item, arguments, reader) {
  part <- item$part
  captured <- if (length(arguments)) {
    capture_call(part, arguments, reader)
  } else if (rlang::is_symbol(part, reader$variables)) {
    check_variable(part, reader)
  } else if (item$role == "statement") {
    # It reads only constants, so it matters only for the names that it assigns.
    evaluate_constant(part, reader)
    NULL
  } else {
    capture_constant(part, reader)
  }
  if (item$role == "branch") {
    note_branch(part, reader)
  }
  captured
}

capture_call <- function(part, arguments, reader) {
  name <- function_name(part)
  if (name == "<-") {
    reader$variables <- union(reader$variables, as.character(part[[2]]))
    reader$unsure <- setdiff(reader$unsure, as.character(part[[2]]))
    arguments <- c(part[[2]], arguments)
  }
  as.call(c(as.name(name), Filter(Negate(is.null), arguments)))
}

check_variable <- function(part, reader) {
  if (as.character(part) %in% reader$functions) {
    stop_formula(reader, part, "This is a function, and must be called.")
  }
  if (as.character(part) %in% reader$unsure) {
    stop_formula(reader, part, "A branch of {.fn ifelse} may have set it.")
  }
  part
}

# R skips a branch that no element takes, and with it what the branch assigns.
# So those names cannot be read after it.
note_branch <- function(part, reader) {
  assigned <- assigned_names(part)
  if (any(assigned %in% reader$inputs)) {
    stop_formula(
      reader, part,
      "A branch of {.fn ifelse} cannot assign to
       {.var {intersect(assigned, reader$inputs)}}."
    )
  }
  reader$variables <- union(reader$variables, assigned)
  reader$unsure <- union(reader$unsure, assigned)
}
