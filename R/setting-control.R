#' The optimizer, batches and start
#'
#' Settings for the `control` argument of [sgd_stability()]. The defaults give
#' plain SGD, which is what the paper studies and what runs fastest.
#'
#' With `g` the mean of the batch's (clipped) row gradients, plus any noise,
#' update `t` is
#'
#' ```
#' v <- momentum * v + g
#' direction <- v                   # "sgd"
#' direction <- g + momentum * v    # "nesterov"
#' w <- project((1 - a_t * weight_decay) * w - a_t * direction)
#' ```
#'
#' as in PyTorch, except that decay is always decoupled from the gradient.
#' [optimizer_adam()] gives Adam's direction.
#'
#' An epoch is `ceiling(n / batch_size)` steps. Under `"reshuffle"` and
#' `"permutation"` sampling, the last batch of an epoch holds the rows that are
#' left, and is averaged over its own size. Under `"uniform"` sampling every
#' batch has `batch_size` rows, drawn with replacement.
#'
#' [sgdstability-bounds] says which of these settings each bound covers.
#'
#' @section Grids:
#' Several values of an argument are crossed into the grid of settings. One
#' combination that is refused, such as Adam with momentum, refuses the call. To
#' compare chosen combinations, give `control` a list of controls.
#'
#' @section Starting from the baseline:
#' With `start = "baseline"`, every run first fits the intercept-only model to
#' its own training examples, and adds that to its outputs as a fixed offset.
#' Decay and projection then pull towards that model, and no result depends on
#' the origin of a numeric response. A class that the examples lack, or counts
#' that are all 0, are taken to be half a row.
#'
#' A twin has its own baseline, so twins differ from step 0, and `divergence`
#' includes the change in the intercept. Only the bounds `gradient_norms` and
#' `any_row` cover this. It needs your own data, an intercept, and a loss with a
#' finite such fit, which the sigmoid loss lacks.
#'
#' @section Noise:
#' `gradient_noise` times a standard normal vector is added to the batch's mean
#' of clipped gradients, before the optimizer sees it. Twins share the noise.
#' With `clip` this is the update of DP-SGD (Abadi et al. 2016), and with a
#' constant step that of SGLD. It gives the bound `noisy_gradients` on
#' `error_gap`, for any model, and any optimizer that does not call
#' `gradient(v)`. It is for study: the package releases no private model and
#' reports no epsilon.
#'
#' @param batch_size Rows in a minibatch, at most `n`. `Inf` is gradient
#'   descent: every row once in each step, under any sampling.
#' @param momentum Momentum, at least 0 and below 1.
#' @param average Whether to report the mean of the iterates after updates 1 to
#'   `t` in place of the last one. Training itself is unchanged.
#' @param clip The largest norm of one row's gradient; longer gradients are
#'   scaled down to it before the batch is averaged.
#' @param ... Must be empty.
#' @param optimizer `"sgd"`, which with `momentum` is the heavy ball;
#'   `"nesterov"`, which needs `momentum`; or `"adam"`, [optimizer_adam()] or
#'   [optimizer_custom()], which take none. Several objects go in a list.
#' @param start `"zero"`, which for a network is its random weights;
#'   `"baseline"`; or a vector of weights, like a row of `coupled_sgd()$w`.
#'   Several vectors go in a list, whose names label them.
#' @param gradient_noise The standard deviation of the noise in each weight's
#'   gradient.
#' @return An object of class `sgd_control`.
#' @export
#' @examples
#' sgd_stability(
#'   mpg ~ wt + hp, mtcars,
#'   control = sgd_control(batch_size = c(1, 5, Inf), start = "baseline"),
#'   seed = 1
#' )
#'
#' sgd_stability(
#'   am ~ wt + hp, mtcars,
#'   step_size = 0.01, seed = 1,
#'   control = list(
#'     sgd_control(momentum = c(0, 0.9)),
#'     sgd_control(momentum = 0.9, optimizer = "nesterov"),
#'     sgd_control(optimizer = "adam")
#'   )
#' )
sgd_control <- function(batch_size = 1, momentum = 0, average = FALSE,
                        clip = Inf, ..., optimizer = "sgd", start = "zero",
                        gradient_noise = 0) {
  check_dots_empty()
  call <- current_env()
  control <- check_control(mget(control_names(), call), call)
  control_cells(control, call)
  control
}

#' @export
print.sgd_control <- function(x, ...) {
  check_print_dots()
  shown <- lapply(unclass(x), function(values) names(values) %||% values)
  writeLines(wrap_line(paste("<sgd_control>", format_parameters(shown))))
  invisible(x)
}

# The settings that are arguments of sgd_control().
control_names <- function() {
  names(Filter(function(entry) !is.null(entry$check), setting_table))
}

check_control <- function(fields, call) {
  checked <- lapply(rlang::set_names(control_names()), function(name) {
    values <- setting_table[[name]]$check(fields[[name]], name, call)
    if (is.list(values)) values else unique(values)
  })
  structure(checked, class = "sgd_control")
}

# The cells of the `control` argument, which is one control or a list of them.
resolve_controls <- function(control, call) {
  cells <- lapply(as_entries(control), function(entry) {
    if (!inherits(entry, "sgd_control") || !is.list(entry)) {
      rule <- "made by sgd_control(), or a list of such controls"
      stop_argument("control", rule, control, call)
    }
    # Fields may have been edited by hand, so they are checked again.
    fields <- fill_additions(entry, added_settings())
    control_cells(check_control(fields, call), call)
  })
  cells <- unique(unlist(cells, recursive = FALSE, use.names = FALSE))
  labels <- vapply(cells, function(cell) {
    format_parameters(cell[control_names()], digits = 17)
  }, "")
  unname(label_distinct(cells, labels, "control", call))
}

# A cell is one combination: a column's value for each argument, and under
# `values` the objects for which that is only a label.
control_cells <- function(control, call) {
  check_limit(
    prod(lengths(control)), "settings", "The number of settings", call
  )
  columns <- lapply(control, function(values) names(values) %||% values)
  labelled <- Filter(is.list, unclass(control))
  lapply(cross(columns), function(cell) {
    cell$values <- Map(`[[`, labelled, cell[names(labelled)])
    bind_optimizer(cell, call)
  })
}

# Every combination of one entry from each of `choices`. The first varies
# fastest.
cross <- function(choices) {
  counts <- lengths(choices)
  grid <- arrayInd(seq_len(prod(counts)), counts)
  apply(grid, 1, function(at) Map(`[[`, choices, at), simplify = FALSE)
}

# Names or a bare list are several entries, and anything else is one.
as_entries <- function(x) {
  is_several <- is.character(x) || is.factor(x) || rlang::is_bare_list(x)
  if (is_several && length(x) > 0) as.list(x) else list(x)
}

# The distinct `values`, named by `labels`, which must tell them apart.
label_distinct <- function(values, labels, arg, call) {
  kept <- !duplicated(Map(list, values, labels))
  labels <- unname(labels[kept])
  if (anyDuplicated(labels)) {
    stop_sgd(
      "argument",
      "Two different entries of {.arg {arg}} would both be shown as
       {.val {labels[[anyDuplicated(labels)]]}}.",
      call = call
    )
  }
  stats::setNames(values[kept], labels)
}

# check_dots_empty() for a function that trains, where a stray argument often
# belongs to some other function.
check_training_dots <- function(call = caller_env()) {
  check_dots_empty(call, suggest_owner)
}

suggest_owner <- function(names) {
  if (any(names %in% control_names())) {
    "Variants of the update go in {.code control = sgd_control()}."
  } else if (any(names %in% c("standardize", "row", "replacement"))) {
    "Options for the data go to {.fn problem_data}."
  } else if (any(names %in% c("family", "offset"))) {
    "Give a family as {.arg loss}, and an {.fn offset} in the formula."
  } else if (any(names %in% c("formula", "x", "y"))) {
    "Give a formula and its data, or a matrix and its response, by position."
  }
}
