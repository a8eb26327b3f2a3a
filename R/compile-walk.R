# Ways to go through an expression without recursion, since a formula that a
# program wrote, such as a long sum, can be nested thousands deep.

# Folds a tree from its leaves up, and from left to right. `open(item)` gives
# the list of an item's children, just before they are visited, and
# `close(item, results)` gives its result from theirs.
fold_tree <- function(root, open, close) {
  visit <- function(item, parent) {
    rlang::env(
      item = item, children = open(item), results = list(), parent = parent
    )
  }
  at <- visit(root, NULL)
  repeat {
    done <- length(at$results)
    if (done < length(at$children)) {
      at <- visit(at$children[[done + 1]], at)
      next
    }
    result <- close(at$item, at$results)
    at <- at$parent
    if (is.null(at)) {
      return(result)
    }
    at$results[length(at$results) + 1] <- list(result)
  }
}

# Whether `part` reads one of `variables`. The `w` of `options$w`, or of
# `function(w) w`, is not the variable; nor, as in R, is the `t` of `t(x)`.
reads_any <- function(part, variables) {
  open <- function(item) {
    if (!is.call(item$part) || !any(all.names(item$part) %in% item$variables)) {
      return(NULL)
    }
    parts <- as.list(item$part)
    if (rlang::is_call(item$part, c("$", "@"))) {
      parts <- parts[2]
    } else if (rlang::is_call(item$part, "function")) {
      item$variables <- setdiff(item$variables, names(parts[[2]]))
    } else if (is.symbol(parts[[1]]) && parts[[1]] != "gradient") {
      parts <- parts[-1]
    }
    lapply(parts, function(part) list(part = part, variables = item$variables))
  }
  close <- function(item, reads) {
    any(unlist(reads)) ||
      is.symbol(item$part) && as.character(item$part) %in% item$variables
  }
  # Most parts are settled by their names, which R lists quickly.
  is_plain <- !any(c("$", "@", "function") %in% all.names(part))
  is_plain && any(all.vars(part) %in% variables) ||
    fold_tree(list(part = part, variables = variables), open, close)
}

assigned_names <- function(part) {
  assigns <- function(part) is.call(part) && "<-" %in% all.names(part)
  fold_tree(
    part,
    open = function(part) if (assigns(part)) Filter(is.call, as.list(part)),
    close = function(part, names) {
      c(if (rlang::is_call(part, "<-")) all.vars(part[[2]]), unlist(names))
    }
  )
}
