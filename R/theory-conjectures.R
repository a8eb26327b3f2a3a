# A user's own bounds. Each is a `measure`, a `side`, and the expression `value`
# with its `env`. They are listed by stability_bounds(), and used nowhere else.
as_conjectures <- function(conjectures, measures, call) {
  if (is.null(conjectures)) {
    return(list())
  }
  check_conjecture_names(conjectures, call)
  Map(
    function(formula, name) as_conjecture(formula, name, measures, call),
    conjectures, names(conjectures)
  )
}

check_conjecture_names <- function(conjectures, call) {
  labels <- rlang::names2(conjectures)
  if (!rlang::is_bare_list(conjectures) || !all(nzchar(labels))) {
    stop_argument(
      "conjectures", "a list of formulas, each with a name", conjectures, call,
      hint = "Write `list(mine = ~ divergence <= 2 * L * step_sum / n)`."
    )
  }
  taken <- labels[duplicated(labels) | labels %in% names(bound_table())]
  if (length(taken)) {
    stop_sgd(
      "argument",
      "Each of {.arg conjectures} needs a name of its own, and
       {.val {taken[[1]]}} is taken.",
      call = call
    )
  }
}

as_conjecture <- function(formula, name, measures, call) {
  claim <- if (rlang::is_formula(formula, lhs = FALSE)) formula[[2]]
  while (rlang::is_call(claim, "(")) {
    claim <- claim[[2]]
  }
  is_inequality <- rlang::is_call(claim, c("<=", "<", ">=", ">"), n = 2)
  terms <- if (is_inequality) as.list(claim)[-1]
  at <- Position(function(term) rlang::is_symbol(term, measures), terms)
  if (is.na(at)) {
    stop_sgd(
      "argument",
      c(
        "Conjecture {.val {name}} must be a formula that compares a measure with
         a value, such as {.code ~ divergence <= T / n}.",
        x = if (is_inequality) {
          "Neither {.code {rlang::as_label(terms[[1]])}} nor
           {.code {rlang::as_label(terms[[2]])}} is a measure here."
        },
        i = "The measures here are {.val {measures}}."
      ),
      call = call
    )
  }
  is_upper <- rlang::is_call(claim, c("<=", "<")) == (at == 1)
  list(
    name = name, measure = as.character(terms[[at]]), status = "conjectured",
    side = if (is_upper) "upper" else "lower", value = terms[[3 - at]],
    env = environment(formula) %||% baseenv(), call = call
  )
}

# What a conjecture can read from case_symbols(); ?stability_bounds lists it.
conjecture_symbols <- function(x) {
  fields <- c(
    constant_names, "mu", "d", "step_sum", "step_square_sum", "largest_step"
  )
  c(list(T = x$t), x[fields], x$columns)
}

# Our symbols come before the formula's environment. A number of the user's that
# is none of the values of our symbol was probably meant instead. But `n` is
# always the number of rows, as in every other formula.
check_hidden_numbers <- function(conjectures, cases) {
  if (length(conjectures) == 0) {
    return(invisible())
  }
  symbols <- lapply(lapply(cases, case_symbols), conjecture_symbols)
  names <- setdiff(names(symbols[[1]]), "n")
  for (conjecture in conjectures) {
    for (name in intersect(all.vars(conjecture$value), names)) {
      ours <- unique(unlist(lapply(symbols, `[[`, name)))
      check_hidden_number(conjecture, name, ours)
    }
  }
}

check_hidden_number <- function(conjecture, name, ours) {
  theirs <- look_up(name, conjecture$env)
  if (is.numeric(theirs) && length(theirs) == 1 && !theirs %in% ours) {
    stop_sgd("argument", call = conjecture$call, c(
      "In conjecture {.val {conjecture$name}}, {.var {name}} is ambiguous: it is
       the package's symbol ({describe_value(ours)}), but you have your own
       {.code {name} = {theirs}}.",
      i = "Give your number another name, or remove it."
    ))
  }
}

# Like evaluate_bound(). A conjecture applies wherever it has a finite value.
evaluate_conjecture <- function(conjecture, measure, x) {
  if (conjecture$measure != measure) {
    return(NULL)
  }
  symbols <- conjecture_symbols(x)
  used <- symbols[intersect(names(symbols), all.vars(conjecture$value))]
  value <- conjecture_values(conjecture, used, x)
  unknown <- Filter(function(v) is.numeric(v) && !all(is.finite(v)), used)
  cause <- if (length(unknown)) {
    paste("it needs a known, finite", toString(names(unknown)))
  } else {
    "its value is not a finite number"
  }
  reason <- ifelse(is.finite(value), NA_character_, cause)
  bound_columns(conjecture, value, reason, x[constant_names])
}

# One step at a time, so that min(), `if` and 1:T mean what they say.
conjecture_values <- function(conjecture, used, x) {
  at_step <- function(...) eval(conjecture$value, list(...), conjecture$env)
  values <- withCallingHandlers(
    .mapply(at_step, c(used, list(.step = x$t)), NULL),
    error = function(cause) stop_conjecture(conjecture, cause, x)
  )
  is_number <- function(value) {
    length(value) == 1 && (is.numeric(value) || identical(value, NA))
  }
  at <- Position(Negate(is_number), values)
  if (!is.na(at)) {
    stop_conjecture(conjecture, NULL, x, describe_value(values[[at]]))
  }
  as.double(unlist(values))
}

# `cause` is the error that evaluating it raised, or else it `gave` no number.
stop_conjecture <- function(conjecture, cause, x, gave = NULL) {
  symbols <- names(conjecture_symbols(x))
  unknown <- unknown_symbols(conjecture$value, symbols, conjecture$env)
  fault <- if (length(unknown)) {
    "uses the unknown symbol{?s} {.var {unknown}}."
  } else if (is.null(gave)) {
    "failed."
  } else {
    "must give one number at each step, not {gave}."
  }
  stop_sgd(
    "argument",
    c(
      paste("Conjecture {.val {conjecture$name}}{cli::qty(unknown)}", fault),
      i = if (length(unknown)) {
        "It can use {toString(symbols)}, and its own environment."
      }
    ),
    parent = cause, call = conjecture$call
  )
}

unknown_symbols <- function(expression, symbols, env) {
  named <- setdiff(all.names(expression), symbols)
  absent <- named[!vapply(named, exists, NA, envir = env)]
  if (length(absent)) {
    return(absent)
  }
  # Variables such as t, c and D are found, but as functions.
  variables <- intersect(named, all.vars(expression))
  Filter(function(name) is.function(get(name, env)), variables)
}
