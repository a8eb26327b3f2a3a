# A model turns weights and a row into outputs. The engine has an architecture
# of the same name; this is all that R knows about it.
#
#   size          the number of weights, for rows of `d` columns
#   weight_names  their names, in the engine's order
#   smoothness    a guess at beta for the default step, where none is known
#   form          the matrix of a quadratic
#   has_outputs   whether it has outputs and a head, or gives the loss itself
#   is_linear     whether the outputs are the margins x'w
#   has_bias      whether it has an intercept of its own
#   any_head      whether it takes the head that suits the response
#   calls_r       whether the engine calls back into R for it
new_model <- function(size = function(loss, d) loss$outputs * d,
                      weight_names = function(loss, features, outputs) features,
                      smoothness = function(problem) steepest_row(problem),
                      form = function(problem) NULL, has_outputs = FALSE,
                      is_linear = FALSE, has_bias = FALSE, any_head = FALSE,
                      calls_r = FALSE) {
  as.list(environment())
}

user_model <- function(...) {
  new_model(
    size = function(loss, d) loss$size,
    weight_names = function(loss, features, outputs) {
      paste0("w", seq_len(loss$size))
    },
    smoothness = function(problem) problem$loss$steepest_turn,
    ...
  )
}

model_table <- list(
  linear = new_model(
    weight_names = function(loss, features, outputs) {
      if (loss$outputs == 1) features else cross_names(outputs, features)
    },
    has_outputs = TRUE, is_linear = TRUE
  ),
  network = new_model(
    size = function(loss, d) {
      sum(c(loss$hidden, loss$outputs) * c(d, loss$hidden + 1))
    },
    weight_names = function(loss, features, outputs) {
      layers <- if (length(loss$hidden) > 1) paste0(seq_along(loss$hidden), ".")
      units <- Map(paste0, "hidden", layers %||% "", lapply(loss$hidden, seq))
      inputs <- c(list(features), lapply(units, c, "(Bias)"))
      unlist(Map(cross_names, c(units, list(outputs)), inputs), FALSE, FALSE)
    },
    # The output weights grow to the size of a numeric response, and steepen the
    # loss in the layers below.
    smoothness = function(problem) {
      y <- if (head_of(problem$loss)$residual) problem$source$y
      y <- y - (problem$source$offset %||% 0)
      steepest_row(problem) * max(1, sqrt(mean(y^2)), na.rm = TRUE) +
        sum(problem$loss$hidden + 1)
    },
    has_outputs = TRUE, has_bias = TRUE, any_head = TRUE
  ),
  box = new_model(),
  custom = user_model(calls_r = TRUE),
  formula = user_model(),
  quadratic = new_model(
    form = function(problem) problem$given$A %||% diag(problem$loss$eigenvalues)
  )
)

# The largest squared norm of a row, times its weight and, if the head guesses
# one, its curvature.
steepest_row <- function(problem) {
  table <- problem$source
  curvature <- if (!is.null(table$y)) head_of(problem$loss)$curvature
  if (is.null(table$weights) && is.null(curvature)) {
    return(problem$geometry$row_norm^2)
  }
  factors <- table$weights %||% 1
  if (!is.null(curvature)) {
    move <- intercept_fit(problem) %||% 0
    start <- table$offset %||% 0
    factors <- factors * curvature(start, move, table$y, problem$loss)
  }
  max(factors * row_squares(table))
}

model_of <- function(loss) {
  model_table[[loss$model]]
}

calls_r <- function(loss) {
  model_of(loss)$calls_r || head_of(loss)$calls_r
}

count_weights <- function(loss, d) {
  model_of(loss)$size(loss, d)
}

cross_names <- function(to, from) {
  paste0(rep(to, each = length(from)), ":", from)
}
