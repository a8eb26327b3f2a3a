# The default fit on hard columns, against an exact ridge fit, in each of ten
# seeds. The reference shares no code with the package: Newton solves it, and
# five folds choose its decay.
common <- new.env()
sys.source("bench/common.R", common)
data <- new.env()
sys.source("bench/fit-data.R", data)

set.seed(1)
# Absorption spectra: three overlapping peaks at 100 wavelengths.
amounts <- matrix(runif(300 * 3), 300)
peaks <- outer(1:100, c(35, 50, 60), function(at, peak) dnorm(at, peak, 15))
spectra <- data.frame(amounts %*% t(peaks) + rnorm(300 * 100, sd = 2e-5))
spectra$y <- amounts[, 2] + rnorm(300, sd = 0.02)
skewed <- data.frame(matrix(rlnorm(2000 * 8, sdlog = 1.5), 2000))
skewed$y <- factor(rowSums(skewed[1:4]) - 2 * skewed[[5]] - 3 > rlogis(2000))
years <- data.frame(co2 = c(co2), year = c(time(co2)))
cases <- c(list(
  "raw years" = data$new_case(co2 ~ year + I(year^2), years, "gaussian"),
  "raw years, cubic" = data$new_case(
    co2 ~ year + I(year^2) + I(year^3), years, "gaussian"
  ),
  spectra = data$new_case(y ~ ., spectra, "gaussian"),
  "log-normal" = data$new_case(y ~ ., skewed, "binomial")
), data$cases[c("spam", "Vehicle")])

# For each of the falling `decays`, the means that ridge predicts at `new`. The
# first class is no reference, so every class has weights.
ridge_means <- function(x, y, new, decays, family) {
  targets <- switch(family,
    gaussian = cbind(y), binomial = cbind(unclass(y) - 1),
    multinomial = outer(unclass(y), seq_len(nlevels(y)), `==`)
  )
  mean_of <- switch(family,
    gaussian = identity, binomial = plogis,
    multinomial = function(m) proportions(exp(m - apply(m, 1, max)), 1)
  )
  w <- matrix(0, ncol(x), ncol(targets))
  lapply(decays, function(decay) {
    w <<- newton(x, targets, w, c(1e-12, rep(decay, ncol(x) - 1)), mean_of)
    drop(mean_of(new %*% w))
  })
}

newton <- function(x, targets, w, decays, mean_of) {
  count <- ncol(w)
  for (round in 1:30) {
    means <- mean_of(x %*% w)
    gradient <- c(crossprod(x, means - targets) / nrow(x) + decays * w)
    block <- function(k, l) {
      curvature <- if (identical(mean_of, identity)) {
        1
      } else {
        means[, k] * ((k == l) - means[, l])
      }
      crossprod(x * curvature, x) / nrow(x)
    }
    hessian <- do.call(rbind, lapply(seq_len(count), function(k) {
      do.call(cbind, lapply(seq_len(count), block, k = k))
    }))
    step <- solve(hessian + diag(rep(decays, count)), gradient, tol = 0)
    decrement <- sum(step * gradient) * nrow(x)
    w <- w - step
    if (identical(mean_of, identity) || decrement < 1e-2) break
  }
  w
}

compare_on_split <- function(case, seed) {
  design <- data$case_design(case)
  set.seed(seed)
  train <- sample(length(design$y), 0.7 * length(design$y))
  score <- function(means, rows) {
    if (case$family != "gaussian") means <- pmin(pmax(means, 1e-15), 1 - 1e-15)
    mean(data$family_losses[[case$family]](means, design$y[rows]))
  }
  x <- scale(design$x[train, ])
  x <- cbind(
    1, scale(design$x, attr(x, "scaled:center"), attr(x, "scaled:scale"))
  )
  decays <- 10^seq(1, if (case$family == "gaussian") -14 else -6, by = -0.5)
  means_at <- function(from, at, decays) {
    ridge_means(x[from, ], design$y[from], x[at, ], decays, case$family)
  }
  folds <- split(train, seq_along(train) %% 5)
  losses <- rowMeans(vapply(folds, function(fold) {
    vapply(means_at(setdiff(train, fold), fold, decays), score, 1, fold)
  }, decays))
  exact <- means_at(train, -train, decays[seq_len(which.min(losses))])
  fit <- data$fit_case(case, case$data[train, ], seed)
  ours <- predict(fit, case$data[-train, ], "response")
  c(score(ours, -train) / score(exact[[length(exact)]], -train), fit$converged)
}

compare <- function(case) {
  found <- vapply(1:10, compare_on_split, numeric(2), case = case)
  data.frame(
    least = min(found[1, ]), median = median(found[1, ]), most = max(
      found[1, ]
    ),
    converged = sum(found[2, ])
  )
}
common$show_table(
  "Held-out loss over exact ridge's, in ten seeds (target: at most 1.03)",
  cbind(data = names(cases), do.call(rbind, lapply(cases, compare)))
)
