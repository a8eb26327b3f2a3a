# One progress bar covers a whole call. Each piece of work gets a `run` whose
# `progress` takes the share of that piece which is done.

# What all the settings of one call share: how much to run, and where. The bar
# lasts until `frame` returns. A call made by another keeps that one's bar.
new_run <- function(replicates, threads, seed, call = caller_env(),
                    frame = caller_env()) {
  run <- list(
    replicates = check_count(replicates, limit = "replicates", call = call),
    threads = resolve_threads(threads, call),
    seed = resolve_seed(seed, call),
    progress = hold_progress,
    call = call
  )
  if (is.null(loaded$bar) && rlang::is_interactive()) {
    loaded$shown <- 0
    loaded$bar <- cli::cli_progress_bar("Training", total = 1e4, .envir = frame)
    forget <- as.call(list(function() loaded$bar <- NULL))
    do.call(on.exit, list(forget, add = TRUE), envir = frame)
    run$progress <- show_progress
  }
  run
}

# The bar never goes back.
show_progress <- function(share) {
  if (!is.null(loaded$bar)) {
    loaded$shown <- max(loaded$shown, floor(9999 * min(share, 1)))
    cli::cli_progress_update(id = loaded$bar, set = loaded$shown)
  }
}

# Keeps the bar's clock going, and leaves its share as it is.
hold_progress <- function(share) {
  show_progress(0)
}

# `count` runs, each of which fills an equal part of this one's progress.
split_run <- function(run, count) {
  lapply(seq_len(count), function(part) {
    progress <- function(share) run$progress((part - 1 + share) / count)
    replace(run, "progress", list(progress))
  })
}

# For brief work on the side, which should not move the bar.
unwatched <- function(run) {
  replace(run, "progress", list(hold_progress))
}

# Calls `f(setting, run)` on each setting, with an equal part of the run.
map_settings <- function(settings, run, f) {
  unname(Map(f, settings, split_run(run, length(settings))))
}
