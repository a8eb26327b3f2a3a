#' An optimizer of your own
#'
#' An update written as formulas, for the `optimizer` of [sgd_control()]. They
#' are assignments, run in order at each update, and one is to the weights `w`.
#' Every other name on the left is a state: a vector like `w`, which starts at 0
#' unless `init` names it. [sgdstability-formulas] describes the language. The
#' formulas may read
#'
#' | name | is |
#' |---|---|
#' | `w` | the weights |
#' | `g` | the batch's gradient, after clipping and noise |
#' | `a` | the step size |
#' | `t` | the number of the update, from 1 |
#' | `T` | the number of updates in the run |
#' | `normal` | one standard normal vector for each update, shared by twins |
#' | `gradient(v)` | the same batch's clipped gradient at `v`, without noise |
#'
#' Then `a * weight_decay` times the old `w` is taken off, and projection and
#' averaging follow. It takes no `momentum`, and its default step size is plain
#' SGD's. `normal` is independent of `gradient_noise`.
#'
#' A number of your own called `T` is refused as ambiguous. A rule that gives
#' `NaN` from finite weights, as 0 / 0 does, stops the run with an error.
#'
#' No exact value covers it. Of [sgdstability-bounds], it has `any_row`,
#' `linear_optimizer` if it is linear, and `noisy_gradients` if it never calls
#' `gradient(v)`.
#'
#' @param ... Two-sided formulas.
#' @param name Its label in results. That of a built-in optimizer is refused.
#' @param init A named list of the states that do not start at 0. Each is
#'   numbers, or a one-sided formula in the first weights `w`.
#' @inherit optimizer_adam return
#' @seealso `vignette("your-construction")`.
#' @export
#' @examples
#' signum <- optimizer_custom(
#'   m ~ 0.9 * m + g, w ~ w - a * sign(m),
#'   name = "signum"
#' )
#' sam <- optimizer_custom(
#'   w ~ w - a * gradient(w + 0.05 * g / (sqrt(sum(g^2)) + 1e-12)),
#'   name = "SAM"
#' )
#' heavy_ball <- optimizer_custom(
#'   change ~ w - last, last ~ w, w ~ w - a * g + 0.9 * change,
#'   init = list(last = ~w), name = "heavy ball"
#' )
#' sgd_stability(
#'   am ~ wt + hp, mtcars,
#'   step_size = 0.01, seed = 1,
#'   control = sgd_control(optimizer = list("sgd", signum, sam, heavy_ball))
#' )
optimizer_custom <- function(..., name = "custom", init = list()) {
  call <- current_env()
  formulas <- rlang::list2(...)
  targets <- check_targets(formulas, call)
  check_optimizer_name(name, call)
  variables <- c(targets, utils::head(rule_inputs, -1), "T")
  rule <- capture_formulas(
    formulas, unique(variables), NULL, call,
    functions = "gradient"
  )
  rule$targets <- targets
  starts <- as_init_formulas(init, setdiff(targets, "w"), call)
  rule$init <- capture_init(starts, unique(variables), call)
  used <- unlist(lapply(c(rule$expressions, rule$init$expressions), all.names))
  # A state may be called T.
  rule$reads_horizon <- "T" %in% setdiff(used, targets)
  for (formula in if (rule$reads_horizon) c(formulas, starts)) {
    check_own_horizon(own_horizon(formula), NULL, call)
  }
  rule$is_random <- "normal" %in% used
  rule$features <- c(rule_feature, if ("gradient" %in% used) revisit_feature)
  # Most rules suit any number of weights, and so can be tried at once.
  constants <- c(rule$constants, rule$init$constants)
  if (!any(c("c", "[", "%*%") %in% used, lengths(constants) > 1)) {
    compile_rule(rule, 2, call = call)
  }
  optimizer <- new_optimizer(name)
  optimizer$rule <- rule
  optimizer
}

as_init_formulas <- function(init, states, call) {
  is_start <- function(x) is.numeric(x) || rlang::is_formula(x, lhs = FALSE)
  is_valid <- (is.null(init) || rlang::is_bare_list(init)) &&
    all(vapply(init, is_start, NA))
  if (!is_valid) {
    rule <- "a list of numbers or one-sided formulas, as in list(last = ~w)"
    stop_argument("init", rule, init, call)
  }
  names <- rlang::names2(init)
  wrong <- names[!names %in% states | duplicated(names)]
  if (length(wrong)) {
    stop_sgd(
      "argument",
      c(
        "Each name in {.arg init} must be a different state of the rule, and
         {.val {wrong[[1]]}} is not.",
        i = if (length(states)) "Its state{?s} {?is/are} {.var {states}}."
      ),
      call = call
    )
  }
  lapply(init, function(x) {
    if (!is.numeric(x)) {
      return(x)
    }
    numbers <- decode_numbers(x)
    numbers <- check_number(numbers, several = TRUE, arg = "init", call = call)
    rlang::new_formula(NULL, numbers, baseenv())
  })
}

# The rule's other `variables` have no value yet, and must not be taken for the
# user's constants.
capture_init <- function(formulas, variables, call) {
  if (length(formulas) == 0) {
    return(NULL)
  }
  for (formula in formulas) {
    if (reads_any(formula[[2]], setdiff(variables, c("w", "T")))) {
      stop_formula(
        list(arg = "init", call = call), formula[[2]],
        "A state's start can read only {.var w}, {.var T} and constants."
      )
    }
  }
  captured <- capture_formulas(formulas, c("w", "T"), "init", call)
  c(captured, list(targets = names(formulas)))
}

# The engine has the same two, in update.h.
rule_feature <- "a custom optimizer"
revisit_feature <- "an optimizer that calls gradient()"

# The names on the left.
check_targets <- function(formulas, call) {
  stray <- names(formulas)[nzchar(names(formulas))]
  if (length(stray)) {
    stop_sgd(
      "argument",
      c(
        "Unknown argument{?s}: {.arg {stray}}.",
        i = "The formulas have no names, and any constant is found where they
             were written."
      ),
      call = call
    )
  }
  taken <- c(rule_inputs, "gradient")
  targets <- vapply(formulas, function(formula) {
    if (!rlang::is_formula(formula, lhs = TRUE) || !is.symbol(formula[[2]])) {
      stop_sgd(
        "argument",
        "Each of {.arg ...} must be a formula with a name on its left, as in
         {.code w ~ w - a * g}, and {.code {show_part(formula)}} is not.",
        call = call
      )
    }
    as.character(formula[[2]])
  }, "")
  if (any(targets %in% taken)) {
    stop_sgd(
      "argument",
      "{.var {intersect(targets, taken)}} can be read, but not assigned to.",
      call = call
    )
  }
  if (!"w" %in% targets) {
    stop_sgd(
      "argument",
      "One formula must assign to {.var w}, as in {.code w ~ w - a * g}.",
      call = call
    )
  }
  targets
}

check_optimizer_name <- function(name, call) {
  if (!rlang::is_string(name) || !nzchar(name)) {
    stop_argument("name", "one string", name, call)
  }
  if (optimizer_kind(name) %in% names(optimizer_table)) {
    stop_argument("name", "other than a built-in optimizer's", name, call)
  }
}

# What `optimizer_table` would have for any of them.
custom_optimizer <- list(
  feature = rule_feature, momentum = "refused", is_isotropic = FALSE
)

# The `update_rule` of a setting, as the engine reads it for this problem and
# this many `steps`.
engine_rule <- function(update_rule, problem, call = NULL, steps = 1) {
  if (is.null(update_rule$expressions)) {
    return(update_rule)
  }
  size <- count_weights(problem$loss, problem$geometry$d)
  compile_rule(update_rule, size, problem$given$basis, call, steps)
}
