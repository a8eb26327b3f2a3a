# A head turns a model's outputs and a response into a loss. The engine has one
# of the same name; this is all that R knows about it.
#
#   loss       makes the loss that a user gets by giving this name
#   value      each row's loss, for outputs `m` (a matrix, if there are several)
#   slope      its derivative in a single output
#   mean       the prediction, on the scale of the response
#   intercept  the best constant outputs: see intercept_fit()
#   range      for margins from `low` to `high` and responses of size `bound`:
#              the largest slope, and the least and greatest curvature
#   excess     what bounds its gradient norms without a run: see loss-excess.R
#   secants    whether the engine knows its secant slopes (kernel/secants.h)
#   curvature  if it has no bound, a guess at the second derivative between the
#              first output `m` and a fit, given the intercept-only fit `move`
#   counts     whether the response is a count
#   residual   whether the loss is (m - y)^2 / 2
#   log_odds   whether it is the likelihood of two classes with log-odds m
#   per_class  whether there is an output for each class
#   calls_r    whether the engine calls back into R for it
new_head <- function(loss = NULL, value = NULL, slope = NULL, mean = identity,
                     intercept = function(rows, loss) root_of_slope(rows, loss),
                     range = NULL, excess = NULL, secants = FALSE,
                     curvature = NULL, counts = FALSE, residual = FALSE,
                     log_odds = FALSE, per_class = FALSE, calls_r = FALSE) {
  as.list(environment())
}

user_head <- function(...) {
  new_head(
    value = function(m, y, loss) evaluate_loss(loss, "value", m, y, NULL),
    slope = function(m, y, loss) evaluate_loss(loss, "gradient", m, y, NULL),
    ...
  )
}

head_table <- list(
  squared = new_head(
    loss = function() {
      new_loss("squared", "numeric", margin = margin_constants(
        smoothness = 1, convex = TRUE, third_derivative = 0
      ))
    },
    value = function(m, y, loss) (m - y)^2 / 2,
    slope = function(m, y, loss) m - y,
    intercept = function(rows, loss) sum(rows$share * (rows$y - rows$offset)),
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
    value = function(m, y, loss) -stats::plogis(y * m, log.p = TRUE),
    slope = function(m, y, loss) -y * stats::plogis(-y * m),
    mean = function(m) stats::plogis(m),
    intercept = function(rows, loss) {
      if (any(rows$offset != 0)) {
        return(root_of_slope(rows, loss))
      }
      log(sum(rows$share[rows$y > 0]) / sum(rows$share[rows$y < 0]))
    },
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
    value = function(m, y, loss) log_sum_exp(m) - m[cbind(seq_along(y), y + 1)],
    mean = function(m) exp(m - log_sum_exp(m)),
    intercept = function(rows, loss) {
      classes <- factor(rows$y, seq_len(loss$outputs) - 1)
      logs <- log(unname(vapply(split(rows$share, classes), sum, 1)))
      logs - mean(logs)
    },
    per_class = TRUE
  ),
  huber = new_head(
    loss = function() loss_huber(),
    value = function(m, y, loss) {
      inner <- pmin(abs(m - y), loss$parameters$delta)
      inner * (abs(m - y) - inner / 2)
    },
    slope = function(m, y, loss) {
      pmax(pmin(m - y, loss$parameters$delta), -loss$parameters$delta)
    },
    intercept = function(rows, loss) {
      root_of_slope(rows, loss, near = stats::median(rows$y - rows$offset))
    }
  ),
  hinge = new_head(
    loss = function() {
      new_loss("hinge", "binary", margin = margin_constants(
        lipschitz = 1, convex = TRUE
      ))
    },
    value = function(m, y, loss) pmax(0, 1 - y * m),
    slope = function(m, y, loss) -y * (y * m < 1)
  ),
  sigmoid = new_head(
    loss = function() {
      new_loss("sigmoid", "binary", margin = margin_constants(
        lipschitz = 1 / 4, smoothness = 1 / (6 * sqrt(3)),
        third_derivative = 1 / 8, curvature_at_zero = 0, unit_range = TRUE
      ))
    },
    value = function(m, y, loss) stats::plogis(-y * m),
    slope = function(m, y, loss) -y * stats::dlogis(m),
    mean = function(m) stats::plogis(m)
  ),
  poisson = new_head(
    loss = function() {
      new_loss("poisson", "numeric", margin = margin_constants(convex = TRUE))
    },
    # Half the deviance, so that a perfect fit has a loss of 0.
    value = function(m, y, loss) exp(m) - y * (m + 1 - log(y + (y == 0))),
    slope = function(m, y, loss) exp(m) - y,
    mean = exp,
    intercept = function(rows, loss) {
      log(sum(rows$share * rows$y) / sum(rows$share * exp(rows$offset)))
    },
    range = function(low, high, bound) {
      list(
        lipschitz = pmax(exp(high), bound), curvature = exp(low),
        smoothness = exp(high)
      )
    },
    # It is `y` where the row is fitted. On the way down, a step may cover the
    # whole `move` without overshooting.
    curvature = function(m, move, y) {
      pmax(y, exp(m + move), exp(m) / max(1, -move))
    },
    counts = TRUE
  ),
  custom = user_head(calls_r = TRUE),
  formula = user_head()
)

# The heads of the constructions live in the engine alone.
head_of <- function(loss) {
  head_table[[loss$head]] %||% new_head()
}

# Each row's loss, for a matrix of outputs with a row for each row.
row_losses <- function(loss, outputs, y) {
  if (ncol(outputs) == 1) {
    outputs <- outputs[, 1]
  }
  head_of(loss)$value(outputs, y, loss)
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
