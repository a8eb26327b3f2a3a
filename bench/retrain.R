# prediction_stability(), on one thread: the default call against the bootstrap
# of glm(), and growth with the new rows.
common <- new.env()
sys.source("bench/common.R", common)

# SCALE=0.1 gives a quick trial of this file.
scale <- as.numeric(Sys.getenv("SCALE", 1))
rounds <- ceiling(5 * scale)

# The mean change and the share of flips over refits by glm().
bootstrap_glm <- function(rows, count) {
  chances <- function(sample) {
    model <- suppressWarnings(glm(type ~ ., binomial, sample))
    suppressWarnings(predict(model, rows, type = "response"))
  }
  own <- chances(rows)
  resample <- function() rows[sample(nrow(rows), replace = TRUE), ]
  others <- replicate(count, chances(resample()))
  c(mean(abs(others - own)), mean((others > 0.5) != (own > 0.5)))
}
against_glm <- function(rows) {
  count <- max(2, round(200 * scale))
  fit <- sgd_fit(type ~ ., rows, seed = 1)
  ours <- function() prediction_stability(fit, replicates = count, threads = 1)
  set.seed(1)
  theirs <- system.time(reference <- bootstrap_glm(rows, count))[["elapsed"]]
  seconds <- common$best_seconds(list(ours), rounds)
  result <- ours()
  spreads <- tapply(result$sd, result$vary, mean)
  data.frame(
    seconds,
    glm_seconds = theirs, lead = theirs / seconds,
    mean_change = summary(result)$mean_change[[1]], glm_change = reference[[1]],
    flip_rate = summary(result)$flip_rate[[1]], glm_flips = reference[[2]],
    seed_sd_over_data_sd = spreads[["seed"]] / spreads[["data"]]
  )
}
spam <- get(utils::data("spam", package = "kernlab", envir = environment()))
spam <- spam[round(seq(1, nrow(spam), length.out = nrow(spam) * scale)), ]
common$show_table(
  "The default call on a default fit, against 200 refits by glm() (target: 5)",
  cbind(
    data = c("Pima.tr", "spam"),
    rbind(against_glm(MASS::Pima.tr), against_glm(spam))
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
