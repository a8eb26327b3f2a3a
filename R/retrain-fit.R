# The learner of a fit, which does its call again on other rows or with another
# seed.

fit_learner <- function(fit, call) {
  problem <- fit$problem
  loss <- problem$loss
  table <- training_table(fit)
  usual <- if (has_classes(loss) && loss$outputs <= 2) {
    head_of(loss)$mean(matrix(0, 1, loss$outputs))[[1]]
  }
  methods <- list(
    own = own_model(fit), train = fit_trainer(fit),
    reseed = reseeding_trainer(fit, call), mean = head_of(loss)$mean,
    observe = function(data) observe_response(problem, data),
    may_blow_up = TRUE
  )
  list(
    table = table, data = fit$data, weights = length(fit$w),
    work = retraining_work(fit), threshold = usual, seed = fit$seed,
    classes = if (has_classes(loss)) problem$source$classes,
    is_old = is.null(fit$search),
    functions = user_functions(lone_plan(problem, fit$training, 0L)),
    aim = function(rows) aim_table(problem, table, methods, rows, call)
  )
}

# A `train(table, run)` that does all that the fit did after encoding.
fit_trainer <- function(fit) {
  prepare <- if (has_search(fit)) search_trainer else setting_trainer
  last <- list(n = 0)
  function(table, run) {
    n <- as.double(example_count(table))
    if (n != last$n) {
      last <<- list(n = n, train = prepare(fit, n, run$call))
    }
    last$train(table, run)
  }
}

# A fit from an earlier release does not know what it was free to choose.
has_search <- function(fit) {
  !is.null(fit$search) && is_searched(fit)
}

# The trainer of the fit's own setting, for tables of `n` examples.
setting_trainer <- function(fit, n, call) {
  plan <- lone_plan(fit$problem, own_setting(fit, n, call), 0L)
  function(table, run) {
    own <- list(source = whole_source(table), seed = run$seed)
    run_weights(replace(plan, names(own), own), run)
  }
}

own_setting <- function(fit, n, call) {
  training <- follow_decay(fit$training, n, fit$search, call)
  resize_setting(training, fit$problem, n, call)
}

# The trainer that searches first. It also returns the `training` that it chose.
search_trainer <- function(fit, n, call) {
  problem <- fit$problem
  problem$defaults$n <- floor(0.8 * n)
  search <- fit$search
  search$settings <- lapply(search$settings, function(setting) {
    setting <- follow_decay(setting, problem$defaults$n, search, call)
    resize_setting(setting, problem, problem$defaults$n, call)
  })
  function(table, run) {
    problem$source[names(table)] <- table
    problem$geometry <-
      table_geometry(table, row_squares(table), problem$loss, call)
    baseline <- best_constant(own_responses(table), problem$loss)
    search$settings <- lapply(search$settings, function(setting) {
      setting$baseline <- if (!is.null(setting$baseline)) baseline
      setting
    })
    if (search$is_free[["step"]]) {
      problem <- scale_network(problem)
    }
    # If the response never varies, the wildest step would win a search.
    found <- if (all(table$y == table$y[[1]])) {
      train_on_all(problem, own_setting(fit, n, call), run)
    } else {
      search_model(problem, search, run)
    }
    list(
      w = rescale_outputs(found$w, problem$loss, fit$problem$loss),
      baseline = found$training$baseline, training = found$training,
      loss = problem$loss
    )
  }
}

# The weights `w` of a network under the loss `from`, for the loss `to`.
rescale_outputs <- function(w, from, to) {
  if (identical(from$output_scale, to$output_scale)) {
    return(w)
  }
  last <- utils::tail(seq_along(w), utils::tail(from$hidden, 1) + 1)
  w[last] <- w[last] * (from$output_scale %||% 1) / (to$output_scale %||% 1)
  w
}

# A `train(table, run)` for the fit's own table, under another seed. No seed
# sways an exact path of decays, so it is not walked again.
reseeding_trainer <- function(fit, call) {
  if (has_search(fit) && !fit$is_exact) {
    return(fit_trainer(fit))
  }
  if (is_deterministic(lone_plan(fit$problem, fit$training, 0L))) {
    return(function(table, run) own_model(fit))
  }
  setting_trainer(fit, fit$training$n, call)
}

own_model <- function(fit) {
  list(w = fit$w, baseline = fit$training$baseline)
}

# Roughly the work of doing the fit again: see run-work.R.
retraining_work <- function(fit) {
  problem <- fit$problem
  work <- count_epochs(fit$training) * epoch_work(problem, fit$training)
  if (!has_search(fit)) {
    work
  } else if (fit$is_exact) {
    work + 8 * length(problem$source$y) * length(fit$w)^2
  } else {
    work * 5 * count_folds(problem)
  }
}
