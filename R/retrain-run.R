# Trains the learners again, `run$replicates` times. Each time has a seed, which
# decides its resample and all else that is random. So the result is the same
# however the work is shared out.

# For each learner, the `models` of resamples of `n` examples or, if that is
# NULL, of the same rows; their `replicates`; and a sentence on any `trouble`.
retrain_learners <- function(learners, shared, n, run) {
  check_limit(
    run$replicates * sum(vapply(learners, `[[`, 1, "size")), "cells",
    "`replicates` times the weights or predictions of a model", run$call
  )
  seeds <- with_seed(
    run$seed, sample.int(.Machine$integer.max, run$replicates, replace = TRUE)
  )
  job <- list(
    learners = learners, shared = shared, n = n, seeds = seeds,
    call = rlang::error_call(run$call)
  )
  done <- share_out(job, run)
  Map(function(learner, name) {
    gather_models(lapply(done, `[[`, name), learner, name, n, run$call)
  }, learners, names(learners))
}

# For each of the `replicates`, a list of each learner's model.
run_replicates <- function(job, replicates, threads, progress = NULL) {
  with_seed(1, lapply(replicates, function(replicate) {
    run <- list(
      threads = threads, progress = hold_progress, call = job$call,
      seed = job$seeds[[replicate]]
    )
    set.seed(run$seed)
    sample <- if (!is.null(job$n)) draw_resample(job$shared$table, job$n)
    models <- job$learners
    for (name in names(models)) {
      learner <- job$learners[[name]]
      own <- own_resample(sample, job$shared, learner, name)
      models[[name]] <- if (isTRUE(learner$is_function)) {
        train_function(learner, own, run, name, replicate)
      } else {
        tryCatch(learner$train(own, run), error = function(cause) {
          list(failure = condition_text(cause))
        })
      }
    }
    if (!is.null(progress)) progress(replicate / length(job$seeds))
    models
  }))
}

retraining_unit <- function(sample) if (is.null(sample)) "seed" else "resample"

condition_text <- function(condition) {
  squish(cli::ansi_strip(conditionMessage(condition)))
}

# Most of the work is R's, which has no threads. So more than one means forked
# processes, which are used only if asked for, and never for a user's function.
share_out <- function(job, run) {
  replicates <- seq_along(job$seeds)
  may_fork <- .Platform$OS.type == "unix" &&
    !any(vapply(job$learners, \(learner) isTRUE(learner$is_function), NA))
  forks <- local_threads(run$threads %||% 1)
  if (forks > 1) {
    forks <- min(forks, parallel::detectCores(), na.rm = TRUE)
  }
  if (has_workers()) {
    chunks <- split_evenly(replicates, 3 * future::nbrOfWorkers())
    functions <- unlist(lapply(job$learners, `[[`, "functions"))
    done <- call_on_workers(
      run_replicates, lapply(chunks, \(at) list(job, at, run$threads %||% 1)),
      functions, run$progress, run$call
    )
    return(unlist(done, recursive = FALSE))
  }
  if (forks == 1 || !may_fork) {
    return(run_replicates(job, replicates, run$threads, run$progress))
  }
  # In a few rounds, so that the progress bar moves.
  rounds <- split_evenly(replicates, 4)
  unlist(recursive = FALSE, lapply(rounds, function(round) {
    done <- parallel::mclapply(
      split_evenly(round, forks), run_replicates,
      job = job, threads = 1, mc.cores = forks, mc.set.seed = FALSE
    )
    if (!all(vapply(done, is.list, NA))) {
      stop_sgd(
        "worker", "A forked process returned no models.", call = run$call
      )
    }
    run$progress(max(round) / length(replicates))
    unlist(done, recursive = FALSE)
  }))
}

split_evenly <- function(x, count) {
  unname(split(x, ceiling(seq_along(x) * min(count, length(x)) / length(x))))
}

gather_models <- function(models, learner, name, n, call) {
  # Leaving such resamples out would keep only those with the extreme rows.
  if (any(vapply(models, \(model) isTRUE(model$lacks_rows), NA))) {
    stop_sgd(
      "data",
      c(
        "A term of {.val {name}} has no value for rows unlike a resample's.",
        i = "Let any breaks run from {.code -Inf} to {.code Inf}, or compute the
             term first, as a column."
      ),
      call = call
    )
  }
  troubles <- vapply(models, \(model) model$failure %||% NA_character_, "")
  kept <- which(is.na(troubles))
  unit <- retraining_unit(n)
  if (length(kept) < 2) {
    stop_sgd(
      "result",
      c(
        "{.val {name}} could not be trained on {sum(!is.na(troubles))} of
         {length(models)} {unit}s.",
        x = "{troubles[!is.na(troubles)][[1]]}"
      ),
      call = call
    )
  }
  troubles[kept] <- learner$troubles(models[kept])
  at <- which(!is.na(troubles))
  lost <- length(models) - length(kept)
  list(
    models = models[kept], replicates = kept,
    trouble = if (length(at)) {
      sprintf(
        "%s failed on %d of %d %ss, first on number %d: %s %s",
        encodeString(name, quote = "\""), length(at), length(models), unit,
        at[[1]], troubles[[at[[1]]]],
        if (lost) sprintf("%d gave no model.", lost) else "They all count."
      )
    }
  )
}

warn_of_troubles <- function(troubles) {
  for (trouble in troubles) {
    warn_sgd("diverged", "{trouble}")
  }
}
