# How often the 95% intervals cover the truth on data, over 200 seeds, for every
# measure and for row_influence(). coverage-exact.R does the constructions.
common <- new.env()
sys.source("bench/common.R", common)
seeds <- 1:200

# The result of each seed, with a column that says if its errors were doubted.
over_seeds <- function(f, arguments) {
  do.call(rbind, lapply(seeds, function(seed) {
    warned <- FALSE
    result <- withCallingHandlers(
      do.call(f, c(arguments, seed = seed)),
      sgdstability_warning = function(warning) {
        kinds <- paste0("sgdstability_warning_", c("heavy_tail", "few_twins"))
        warned <<- warned || inherits(warning, kinds)
        invokeRestart("muffleWarning")
      }
    )
    cbind(as.data.frame(result), warned)
  }))
}

# The estimates are unbiased, so the truth is their mean over the seeds. That of
# `stability`, a maximum, is a long run.
measure_coverage <- function(label, data, ..., measures = numeric_measures) {
  arguments <- list(y ~ ., data, ..., bounds = "none")
  rows <- over_seeds(sgd_stability, c(arguments, list(measures = measures)))
  truth <- ave(rows$estimate, rows$measure, rows$step)
  truth[rows$measure == "stability"] <- do.call(sgd_stability, c(
    arguments,
    measures = "stability", replicates = 4000, seed = 0
  ))$estimate
  covers <- rows$conf_low <= truth & truth <= rows$conf_high
  coverage <- 100 * tapply(covers, rows[c("measure", "step")], mean)[measures, ]
  data.frame(
    data = label, measure = measures, last_step = coverage[, ncol(coverage)],
    all_steps = rowMeans(coverage), worst_step = apply(coverage, 1, min),
    warned = 100 * mean(rows$warned)
  )
}

numeric_measures <- c(
  "divergence", "stability", "average_stability", "generalization_gap",
  "train_loss", "test_loss", "prediction_change", "seed_divergence"
)

influence_coverage <- function(label, ..., replicates = 20) {
  rows <- over_seeds(row_influence, list(..., replicates = replicates))
  misses <- function(estimate, error) {
    abs(estimate - ave(estimate, rows$row)) > qt(0.975, replicates - 1) * error
  }
  missed <- cbind(
    divergence = misses(rows$divergence, rows$std_error),
    loss_change = misses(rows$loss_change, rows$loss_change_std_error)
  )
  data.frame(
    setting = label, replicates, t(100 - 100 * colMeans(missed)),
    warned = 100 * mean(rows$warned),
    silent_misses = 100 * max(colMeans(missed & !rows$warned))
  )
}

make_rows <- function(noise = rnorm) {
  set.seed(2)
  rows <- data.frame(x1 = rnorm(1000), x2 = rnorm(1000))
  cbind(rows, y = rows$x1 + noise(1000))
}

clean <- make_rows()
gross <- transform(clean, y = replace(y, 1, 100))
rare <- transform(clean, level = rep(c("rare", "usual"), c(2, 998)))
data_cases <- list(
  list("a response of 100", gross),
  list("t errors, 3 df", make_rows(function(n) rt(n, 3))),
  list("a predictor of 100", transform(clean, x1 = replace(x1, 1, 100))),
  list("a level of 2 rows", rare),
  list(
    "a response of 100, n = 999, 1 epoch", gross,
    n = 999, epochs = 1,
    # It needs two held-out rows.
    measures = setdiff(numeric_measures, "prediction_change")
  ),
  list("clean", clean),
  list(
    "a level of 2 rows, two classes", transform(rare, y = y > 0),
    measures = c("stability", "train_error", "test_error")
  )
)

cars <- problem_data(mpg ~ wt + hp, mtcars)
decaying <- list("mtcars, 0.3 / t", cars, step_size = schedule_inverse(0.3))
influence_cases <- list(
  list("mtcars", cars),
  decaying,
  c(decaying, replicates = 200),
  list("a response of 100, rows 1 to 31", y ~ ., gross, rows = 1:31)
)

run_cases <- function(f, cases) do.call(rbind, lapply(cases, do.call, what = f))
common$show_table(
  "Coverage of sgd_stability() (%)", run_cases(measure_coverage, data_cases)
)
common$show_table(
  "Coverage of row_influence() (%)",
  run_cases(influence_coverage, influence_cases)
)
