slopes_of <- function(formula, margin, y = 1, part = "gradient") {
  y <- rep_len(y, length(margin))
  evaluate_loss(loss_custom(formula), part, margin, y, NULL)
}

kinked_logistic <- c(
  ~ pmax(0, -y * margin) + log1p(exp(-abs(margin))),
  ~ pmax(-y * margin, 0) + log(1 + exp(-abs(y * margin))),
  ~ max(0, -y * margin) + log1p(exp(min(margin, -margin))),
  ~ max(c(-y * margin, 0)) + log1p(exp(-max(margin * c(1, -1)))),
  ~ -pmin(y * margin, 0) + log1p(exp(-sign(margin) * margin)),
  ~ ifelse(y * margin < 0, -y * margin, 0) + log1p(exp(-abs(margin))),
  ~ ifelse(0 >= y * margin, -y * margin, 0) + log1p(exp(-sqrt(margin^2))),
  ~ (y * margin <= 0) * -y * margin + log1p(exp(-sqrt(margin * margin))),
  ~ (abs(margin) - y * margin) / 2 - log(plogis(abs(margin))),
  ~ ifelse(margin == 0, log(2), log1p(exp(-y * margin))),
  ~ ifelse(margin, log1p(exp(-y * margin)), log(2)),
  ~ (plogis(y * margin) < 0.5) * abs(margin) + log1p(exp(-abs(margin))),
  ~ ((margin > 0 & y < 0) | (!(margin >= 0) & y > 0)) * abs(margin) +
    log1p(exp(-abs(margin))),
  ~ {
    top <- pmax(0, -y * margin)
    top + log(exp(-top) + exp(-y * margin - top))
  }
)

test_on_kernels("the logistic loss has its slope, however it is written", {
  margin <- rep(c(0, -0.7, 2, 800, -800), 2)
  y <- rep(c(-1, 1), each = 5)
  for (formula in kinked_logistic) {
    label <- deparse1(formula)
    expect_equal(
      slopes_of(formula, margin, y), -y * stats::plogis(-y * margin),
      tolerance = 1e-14, label = label
    )
    expect_equal(
      slopes_of(formula, c(0, 0, 2), c(-1, 1, 1), "curvature"),
      stats::dlogis(c(0, 0, 2)),
      label = label
    )
  }
})

test_that("it then trains as the built-in loss does", {
  weights <- function(loss) {
    coupled_sgd(am ~ wt, mtcars, loss = loss, step_size = 0.3, seed = 1)$w
  }
  for (formula in kinked_logistic[c(1, 3, 6)]) {
    expect_equal(weights(loss_custom(formula)), weights("logistic"))
  }
})

test_that("kinks cancel at any margin", {
  square <- ~ pmax(margin - y, 0)^2 + pmin(y - margin, 0) + abs(y - margin) +
    (margin < y) * (margin - y) * (margin - y + 1) + 3 * margin
  expect_equal(slopes_of(square, c(1, 2.5, 4), 2.5), c(0, 3, 6))
  for (line in c(
    ~ floor(margin) + margin %% 1, ~ -floor(-margin) - (-margin) %% 1,
    ~ ceiling(margin) + margin %% -1, ~ 2 * (margin %/% 2) + margin %% 2
  )) {
    squared <- rlang::new_formula(NULL, call("^", line[[2]], 2))
    expect_equal(slopes_of(squared, c(-2, 0, 0.5, 4)), c(-4, 0, 1, 8))
  }
})

test_that("a random loss has the slope just above its kinks", {
  set.seed(1)
  pick <- function(choices) choices[[sample.int(length(choices), 1)]]
  # Piecewise linear, with whole numbers, so that every kink is met exactly.
  grow <- function(depth) {
    if (depth == 0) {
      return(bquote(.(pick(c(-2, -1, 1, 2))) * margin + .(pick(-1:1))))
    }
    parts <- list(p = grow(depth - 1), q = grow(depth - 1))
    do.call(substitute, list(pick(expression(
      p + q, p - q, abs(p), pmax(p, q), pmin(p, q), max(c(p, 0, q)),
      ifelse(p > q, q, -p), (p <= q) * p, sign(p) * q, (p != q) * q,
      sum(abs(c(p, q) - 1:2)), c(p, q)[2], mean(pmax(p, -1:1))
    )), parts))
  }
  for (i in 1:40) {
    expression <- grow(3)
    at <- function(m) eval(expression, list(margin = m))
    above <- vapply(-2:2, \(m) (at(m + 2^-19) - at(m + 2^-20)) * 2^20, 1)
    expect_equal(
      slopes_of(rlang::new_formula(NULL, expression), -2:2), above,
      tolerance = 1e-7, label = deparse1(expression)
    )
  }
})

test_that("a kink with no slope above it is still given a number", {
  expect_equal(slopes_of(~ sqrt(abs(margin - y)), c(1, 5)), c(0, 0.25))
  expect_equal(slopes_of(~ ifelse(margin == 0, 1, sin(margin) / margin), 0), 0)
  expect_equal(slopes_of(~ sqrt(pmax(margin, 0))^3, c(-1, 0, 4)), c(0, 0, 3))
})

test_that("a wrong gradient at the start is refused", {
  on_cars <- \(...) problem_data(am ~ wt, mtcars, loss = loss_custom(...))
  expect_refusal(
    on_cars(
      kinked_logistic[[1]],
      ~ -y * (y * margin < 0) - sign(margin) * plogis(-abs(margin))
    ),
    "where the runs start", "loss"
  )
  custom <- \(...) problem_custom(..., d = 2, rows = \(n) cbind(1:n / n, 1))
  expect_refusal(custom(~ sum((w > 0) * w - abs(w) / 2)), "runs start", "loss")
  expect_refusal(
    custom(\(w, z) sum(w), \(w, z) sign(w)^2), "runs start", "loss"
  )
  moved <- custom(~ sum((w > 1) * (w - 1) - abs(w - 1) / 2))
  expect_refusal(
    sgd_stability(moved, control = sgd_control(start = c(1, 1))),
    "runs start", "loss"
  )
  expect_silent(custom(~ sum(abs(w)) + max(w) + sqrt(sum(w^2))))
  halves <- custom(~ pmax(0, -sum(w * z)) + log1p(exp(-abs(sum(w * z)))))
  expect_equal(
    c(evaluate_runs(halves$loss, "gradient", matrix(0, 2), c(3, 1), NULL)),
    -c(3, 1) / 2
  )
})

test_that("a long chain of bends compiles", {
  knots <- seq(-3, 3, length.out = 300)
  bends <- lapply(knots, function(knot) bquote(pmax(w - .(knot), 0)^2))
  total <- Reduce(function(x, y) call("+", x, y), bends)
  problem <- problem_custom(
    rlang::new_formula(NULL, total),
    d = 1, pair = function(n) 0:n
  )
  expect_equal(
    c(evaluate_runs(problem$loss, "gradient", cbind(0.3), 0, NULL)),
    2 * sum(pmax(0.3 - knots, 0))
  )
})
