# What an expression finds outside the data. An encoding keeps its own copy of
# all that, so that it works in a new process, and whatever happens later to the
# user's workspace.

# An `env` of the functions and constants that `expr` finds in `env`, and not
# among the `columns` or in base R. Variables with a value for each of `size`
# rows are data and not constants, and are returned as the list `outside`.
capture_constants <- function(expr, env, columns, size) {
  # A function may share its name with a column, as in offset(offset).
  functions <- find_own(called_names(expr), env, "function")
  values <- find_own(setdiff(all.vars(expr), columns), env)
  is_rows <- vapply(values, function(value) NROW(value) == size, NA)
  if (any(is_rows)) {
    is_rows <- is_rows & !names(values) %in% lookup_names(expr, columns)
  }
  parent <- rlang::new_environment(lapply(functions, detached), baseenv())
  list(
    env = rlang::new_environment(lapply(values[!is_rows], detached), parent),
    outside = values[is_rows]
  )
}

# The values of those `names` that mean something else in `env` than in base R.
find_own <- function(names, env, mode = "any") {
  look <- function(name, env) {
    # An argument that was never supplied cannot be read.
    tryCatch(get0(name, env, mode), error = function(cause) NULL)
  }
  found <- lapply(rlang::set_names(names), look, env %||% baseenv())
  found[!as.logical(Map(identical, found, lapply(names, look, baseenv())))]
}

# A copy of `value` that shares nothing with the user's workspace. A function
# takes along all that it reads. `seen` pairs the functions that are being
# copied with their copies, so that a recursive one is followed only once.
detached <- function(value, seen = list()) {
  if (rlang::is_bare_environment(value) && !identical(value, topenv(value))) {
    return(rlang::env_clone(value, topenv(value)))
  }
  home <- if (rlang::is_closure(value) && !isS4(value)) environment(value)
  if (is.null(home) || isNamespace(home)) {
    return(own_copy(value))
  }
  earlier <- Find(function(pair) identical(pair$original, value), seen)
  if (!is.null(earlier)) {
    return(earlier$copy)
  }
  copy <- rlang::set_env(value, new.env(parent = topenv(home)))
  seen <- c(seen, list(list(original = value, copy = copy)))
  read <- lapply(find_own(free_names(value), home), detached, seen)
  list2env(read, environment(copy))
  copy
}

# The names that a function reads before it has bound them itself.
free_names <- function(fn) {
  bound <- c(names(formals(fn)), "")
  read <- character()
  walk <- function(expr) {
    if (is.name(expr)) {
      read <<- c(read, setdiff(as.character(expr), bound))
    } else if (is_assignment(expr)) {
      walk(expr[[3]])
      bound <<- c(bound, as.character(expr[[2]]))
      lapply(as.list(expr)[-(1:3)], walk)
    } else if (rlang::is_call(expr, c("$", "@"))) {
      walk(expr[[2]])
    } else if (is.call(expr) || is.pairlist(expr)) {
      bound <<- c(bound, if (is.pairlist(expr)) names(expr))
      lapply(as.list(expr), walk)
    }
  }
  walk(formals(fn))
  walk(body(fn))
  unique(read)
}

called_names <- function(expr) {
  names <- all.names(expr)
  distinct <- unique(names)
  count <- function(names) tabulate(match(names, distinct), length(distinct))
  distinct[count(names) > count(all.vars(expr, unique = FALSE))]
}

# The names that are indexed by one of the `columns`, as in `price[item]`: these
# are tables to look things up in, however long they are.
lookup_names <- function(expr, columns) {
  if (!is.call(expr)) {
    return(NULL)
  }
  is_lookup <- rlang::is_call(expr, "[") && length(expr) > 2 &&
    any(all.vars(expr[1:3][-2]) %in% columns)
  c(
    if (is_lookup) all.vars(expr[[2]]),
    unlist(lapply(as.list(expr)[-1], lookup_names, columns))
  )
}

# data.table changes vectors in place, whoever else holds them, so whatever we
# keep of the user's must be a copy.
own_copy <- function(x) {
  rlang::duplicate(x)
}

is_assignment <- function(expr) {
  rlang::is_call(expr, c("<-", "=", "for")) && is.name(expr[[2]])
}
