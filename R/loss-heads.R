# A head turns a model's outputs and a response into a loss. The engine has one
# of the same name, with its value and derivatives; this is what R adds.
#
#   loss       makes the loss that a user gets by giving this name
#   values     evaluates it: see loss-values.R
#   mean       the prediction, on the scale of the response
#   family     makes the glm() family whose likelihood it is, if any
#   range      for margins from `low` to `high` and responses of size `bound`:
#              the largest slope, and the least and greatest curvature
#   excess     what bounds its gradient norms without a run: see loss-excess.R
#   curvature  if it has no bound, a guess at the second derivative between the
#              first output `m` and a fit, given the intercept-only fit `move`
#   zone       the residual beyond which it has no curvature, or NULL
#   counts     whether the response is a count
#   residual   whether the loss is (m - y)^2 / 2
#   log_odds   whether it is the likelihood of two classes with log-odds m
#   per_class  whether there is an output for each class
#   calls_r    whether the engine calls back into R for it
#   secants    whether the `curvature` bound knows the range of its secants
#   slope      its derivative in the margin
new_head <- function(loss = NULL, values = function(...) engine_values(...),
                     mean = identity, family = NULL, range = NULL,
                     excess = NULL, curvature = NULL,
                     zone = function(loss) NULL, counts = FALSE,
                     residual = FALSE, log_odds = FALSE, per_class = FALSE,
                     calls_r = FALSE, secants = FALSE,
                     slope = function(m, y, loss) row_slopes(loss, m, y)) {
  as.list(environment())
}

user_head <- function(...) {
  new_head(
    values = function(...) user_values(...),
    curvature = function(m, move, y, loss) {
      pmax(1, slope_rise(loss, m, y), slope_rise(loss, m + move, y))
    },
    ...
  )
}

# The mean curvature from m - 1 to m + 1, or 0 where that is not a number. So
# wide a span sees how steep a log link is, and makes little of a kink.
slope_rise <- function(loss, m, y) {
  m <- rep_len(m, length(y))
  slopes <- suppressWarnings(row_slopes(loss, c(m - 1, m + 1), c(y, y)))
  rise <- abs(diff(slopes, lag = length(y))) / 2
  replace(rise, !is.finite(rise), 0)
}

head_table <- list(
  squared = new_head(
    loss = function() {
      new_loss("squared", "numeric", margin = margin_constants(
        smoothness = 1, convex = TRUE, third_derivative = 0
      ))
    },
    family = function() stats::gaussian(),
    range = function(low, high, bound) {
      list(lipschitz = pmax(-low, high) + bound, curvature = 1)
    },
    excess = squared_excess,
    secants = TRUE,
    residual = TRUE
  ),
  logistic = new_head(
    loss = function() {
      new_loss("logistic", "binary", margin = margin_constants(
        lipschitz = 1, smoothness = 1 / 4, convex = TRUE,
        third_derivative = 1 / (6 * sqrt(3))
      ))
    },
    mean = function(m) stats::plogis(m),
    family = function() stats::binomial(),
    range = function(low, high, bound) {
      reach <- pmax(-low, high)
      list(lipschitz = stats::plogis(reach), curvature = stats::dlogis(reach))
    },
    excess = logistic_excess,
    secants = TRUE,
    log_odds = TRUE
  ),
  softmax = new_head(
    loss = function() {
      new_loss("softmax", "classes", margin = margin_constants(
        lipschitz = sqrt(2), smoothness = 1 / 2, convex = TRUE
      ))
    },
    mean = function(m) exp(m - log_sum_exp(m)),
    family = function() stats::binomial(), # with two classes
    per_class = TRUE
  ),
  huber = new_head(
    loss = function() loss_huber(),
    zone = function(loss) loss$parameters$delta
  ),
  hinge = new_head(
    loss = function() {
      new_loss("hinge", "binary", margin = margin_constants(
        lipschitz = 1, convex = TRUE
      ))
    }
  ),
  sigmoid = new_head(
    loss = function() {
      new_loss("sigmoid", "binary", margin = margin_constants(
        lipschitz = 1 / 4, smoothness = 1 / (6 * sqrt(3)),
        third_derivative = 1 / 8, curvature_at_zero = 0, unit_range = TRUE
      ))
    },
    mean = function(m) stats::plogis(m)
  ),
  poisson = new_head(
    loss = function() {
      new_loss("poisson", "numeric", margin = margin_constants(convex = TRUE))
    },
    mean = exp,
    family = function() stats::poisson(),
    range = function(low, high, bound) {
      list(
        lipschitz = pmax(exp(high), bound), curvature = exp(low),
        smoothness = exp(high)
      )
    },
    # It is `y` where the row is fitted. On the way down, a step may cover the
    # whole `move` without overshooting.
    curvature = function(m, move, y, loss) {
      pmax(y, exp(m + move), exp(m) / max(1, -move))
    },
    counts = TRUE
  ),
  custom = user_head(calls_r = TRUE),
  formula = user_head()
)

# The heads of the constructions live in the engine alone, and predict nothing.
head_of <- function(loss) {
  head_table[[loss$head]] %||% new_head(values = NULL)
}

makes_predictions <- function(loss) {
  !is.null(head_of(loss)$values)
}

# The engine's responses as numbers in the classes, from 1.
class_numbers <- function(loss, y) 1 + if (loss$outputs == 1) y > 0 else y

has_one_margin <- function(loss) {
  model_of(loss)$is_linear && loss$outputs == 1
}

is_least_squares <- function(loss) {
  model_of(loss)$is_linear && head_of(loss)$residual
}

log_sum_exp <- function(m) {
  top <- m[cbind(seq_len(nrow(m)), max.col(m, "first"))]
  top + log(rowSums(exp(m - top)))
}
