# The speed of prediction_stability(), on one thread: against refits by
# cv.glmnet() and by glm(), and as the new rows grow. retrain-spread.R has its
# accuracy.
common <- new.env()
sys.source("bench/common.R", common)
sets <- new.env()
sys.source("bench/fit-data.R", sets)

# SCALE=0.1 gives a quick trial of this file.
scale <- as.numeric(Sys.getenv("SCALE", 1))
rounds <- ceiling(5 * scale)

# Seconds for 200 of what `run(count)` does, from as many as take about two
# seconds. Ours has a cost for each call too, so this errs against it.
seconds_for_200 <- function(run) {
  time <- function(count) system.time(run(count))[["elapsed"]] * 200 / count
  first <- time(2)
  count <- min(200, floor(200 * 2 * scale / first))
  if (count > 2) time(count) else first
}

against_glmnet <- function(case) {
  fit <- sets$fit_case(case, case$data, 1)
  design <- sets$case_design(case)
  rows <- seq_len(nrow(case$data))
  set.seed(1)
  seconds <- seconds_for_200(function(count) {
    prediction_stability(fit, vary = "data", replicates = count, threads = 1)
  })
  glmnet_seconds <- seconds_for_200(function(count) {
    for (i in seq_len(count)) {
      sets$fit_glmnet(case, design, sample(rows, replace = TRUE))(rows)
    }
  })
  data.frame(seconds, glmnet_seconds, ratio = seconds / glmnet_seconds)
}
invisible(loadNamespace("glmnet"))
times <- do.call(rbind, lapply(sets$cases, against_glmnet))
common$show_table(
  sprintf(
    "200 resamples, against cv.glmnet(): geometric mean %.2f, largest %.2f %s",
    sets$geometric_mean(times$ratio), max(times$ratio), "(targets: 0.2 and 1)"
  ),
  cbind(data = names(sets$cases), times)
)

# The default call trains 400 models: 200 on resamples, and 200 with new seeds.
against_glm <- function(rows, epochs) {
  fit <- sgd_fit(
    type ~ ., rows,
    epochs = epochs, step_size = 0.003, weight_decay = 0.01, seed = 1
  )
  ours <- function(vary) {
    \() prediction_stability(fit, vary = vary, replicates = 200, threads = 1)
  }
  seconds <-
    common$best_seconds(list(ours(c("data", "seed")), ours("data")), rounds)
  set.seed(1)
  glm_seconds <- seconds_for_200(function(count) {
    suppressWarnings(for (i in seq_len(count)) {
      sample <- rows[sample(nrow(rows), replace = TRUE), ]
      predict(glm(type ~ ., binomial, sample), rows, type = "response")
    })
  })
  leads <- glm_seconds / seconds
  data.frame(epochs, glm_seconds, lead = leads[[1]], data_alone = leads[[2]])
}
common$show_table(
  "A given setting's default call, against 200 refits by glm() (target: 4)",
  cbind(
    data = c("Pima.tr", "Pima.tr", "Pima.tr", "spam"),
    rbind(
      against_glm(MASS::Pima.tr, 10), against_glm(MASS::Pima.tr, 20),
      against_glm(MASS::Pima.tr, 40), against_glm(sets$spam, 10)
    )
  )
)

# Training is short here, so that nearly all the time goes to the new rows.
prepare <- function(rows) {
  bquote({
    data <- make_data(.(rows), 20, "logistic")
    fit <- sgd_fit(
      data$x[1:200, ], data$y[1:200],
      epochs = 2, step_size = 0.01, weight_decay = 0, replicates = 2, seed = 1
    )
    function() prediction_stability(fit, data$x, threads = 1)
  })
}
sizes <- c(2e4, 2e5) * scale
seconds <- common$best_seconds(
  lapply(sizes, function(rows) eval(prepare(rows), new.env(parent = common))),
  ceiling(rounds / 2)
)
common$show_table(
  "New rows (target: at most 12 times the time for 10 times the rows)",
  data.frame(
    rows = sizes, seconds, growth = seconds / seconds[[1]],
    peak_megabytes = vapply(sizes, function(rows) {
      common$peak_megabytes(as.call(list(prepare(rows))))
    }, 1),
    megabytes_of_all_predictions = sizes * 400 * 8 / 1e6
  )
)
