# How far the default fit moves with its seed, and with a small sample, beside
# cv.glmnet()'s ridge.
common <- new.env()
sys.source("bench/common.R", common)
data <- new.env()
sys.source("bench/fit-data.R", data)

colon <- na.omit(survival::colon[survival::colon$etype == 2, ])
binary <- c(data$cases[c("Pima", "Sonar", "musk")], list(
  colon = data$new_case(
    status ~ rx + sex + age + obstruct + perfor + adhere + nodes +
      factor(differ) + factor(extent) + surg,
    colon, "binomial"
  ),
  birthwt = data$new_case(
    low ~ age + lwt + factor(race) + smoke + ptl + ht + ui + ftv,
    MASS::birthwt, "binomial"
  ),
  biopsy = data$new_case(class ~ ., MASS::biopsy[-1], "binomial")
))

# The mean absolute change in a fitted risk, from seed 1 to each of ten others.
seed_change <- function(case) {
  design <- data$case_design(case)
  rows <- seq_along(design$y)
  change <- function(risks) {
    risks <- vapply(1:11, risks, numeric(length(rows)))
    mean(abs(risks[, -1] - risks[, 1]))
  }
  ours <- change(function(seed) fitted(data$fit_case(case, case$data, seed)))
  theirs <- change(function(seed) {
    set.seed(seed)
    data$fit_glmnet(case, design, rows)(rows)
  })
  data.frame(sgd_fit = ours, ridge = theirs, ratio = ours / theirs)
}
common$show_table(
  "Another seed's mean change in a risk (target: at most 1.5 times ridge's)",
  cbind(data = names(binary), do.call(rbind, lapply(binary, seed_change)))
)

flchain <- survival::flchain
nwtco <- survival::nwtco
satellite <- data$load_data("Satellite", "mlbench")
satellite$classes <- factor(satellite$classes == "damp grey soil")
large <- list(
  flchain = data$new_case(
    factor(death) ~ age + sex + sample.yr + kappa + lambda + flc.grp +
      creatinine,
    flchain[names(flchain) != "chapter"], "binomial"
  ),
  nwtco = data$new_case(
    factor(rel) ~ instit + histol + factor(stage) + study + age,
    nwtco, "binomial"
  ),
  Satellite = data$new_case(classes ~ ., satellite, "binomial"),
  spam = data$cases$spam
)

# Each sample's model predicts the same 2,000 other rows.
small_samples <- function(case, samples = 50) {
  design <- data$case_design(case)
  set.seed(1)
  test <- sample(length(design$y), 2000)
  means <- vapply(seq_len(samples), function(seed) {
    set.seed(seed)
    train <- sample(seq_along(design$y)[-test], 200)
    fit <- data$fit_case(case, case$data[train, ], seed)
    cbind(
      suppressMessages(predict(fit, case$data[test, ], "response")),
      data$fit_glmnet(case, design, train)(test)
    )
  }, matrix(0, 2000, 2))
  # A row that varies in a column that was constant has no prediction.
  known <- !is.na(rowSums(means[, 1, ]))
  score <- function(method) {
    own <- means[known, method, ]
    # Neither is punished without limit for a risk that rounds to 0 or 1.
    if (case$family == "binomial") own <- pmin(pmax(own, 1e-15), 1 - 1e-15)
    losses <- data$family_losses[[case$family]](own, design$y[test[known]])
    c(mean(losses), mean(apply(own, 1, sd)))
  }
  ratios <- score(1) / score(2)
  data.frame(
    rows = sum(known), loss_ratio = ratios[[1]], spread_ratio = ratios[[2]]
  )
}
small <- do.call(rbind, lapply(large, small_samples))
common$show_table(
  sprintf(
    "200 rows, over ridge: loss %.3f (target 1.015), spread %.2f (1.12)",
    data$geometric_mean(small$loss_ratio), data$geometric_mean(
      small$spread_ratio
    )
  ),
  cbind(data = names(large), small)
)
