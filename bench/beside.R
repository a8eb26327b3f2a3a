# Usage: Rscript bench/beside.R LIBRARY [PATTERN]
#
# Times the calls of bench/calls.R, or those whose names match the pattern, with
# the installed package and with the copy in LIBRARY. Each copy has a process of
# its own, and they take turns. A ratio is the median over the turns, since two
# best times can be from different spells of the machine.
common <- new.env()
sys.source("bench/common.R", common)

arguments <- c(commandArgs(trailingOnly = TRUE), "")
libraries <- c(dirname(find.package("sgdstability")), arguments[[1]])
workers <- parallel::makePSOCKcluster(2)
labels <- parallel::clusterApply(workers, libraries, function(library) {
  library("sgdstability", lib.loc = library)
  source("bench/common.R")
  source("bench/calls.R")
  names(globalenv()$calls)
})[[1]]

in_worker <- function(i, expr) {
  parallel::clusterCall(workers[i], eval, expr, globalenv())[[1]]
}

# Builds the call in a worker and warms it up. Returns the seconds that it took.
prepare <- function(i, label) {
  in_worker(i, bquote({
    timed <- suppressMessages(eval(calls[[.(label)]]))
    system.time(timed())[["elapsed"]]
  }))
}

# The seconds that a call takes in each worker. They go first in turn.
take_turn <- function(turn, repeats) {
  order <- if (turn %% 2 == 0) 1:2 else 2:1
  timing <- bquote(system.time(for (k in 1:.(repeats)) timed())[["elapsed"]])
  vapply(order, in_worker, 1, timing)[order] / repeats
}

# A 90% interval for the median, from the order statistics.
median_interval <- function(x) {
  rank <- qbinom(0.05, length(x), 1 / 2)
  sort(x)[c(rank, length(x) + 1 - rank)]
}

# Turns go on only while the ratio could be on either side of `limit`.
compare_call <- function(label, limit = 1.1) {
  # The clock counts milliseconds, so brief calls are repeated.
  repeats <- ceiling(0.1 / max(vapply(1:2, prepare, 1, label), 0.002))
  seconds <- NULL
  for (turn in seq_len(as.integer(Sys.getenv("ROUNDS", 21)))) {
    seconds <- rbind(seconds, take_turn(turn, repeats))
    ratios <- seconds[, 1] / seconds[, 2]
    interval <- if (turn >= 5) median_interval(ratios) else c(0, Inf)
    if (interval[[2]] < limit || interval[[1]] > limit) break
  }
  message(label, ": ", signif(median(ratios), 3))
  data.frame(
    call = label, seconds = median(seconds[, 1]), ratio = median(ratios),
    low = interval[[1]], high = interval[[2]], turns = turn
  )
}

results <- lapply(grep(arguments[[2]], labels, value = TRUE), compare_call)
parallel::stopCluster(workers)
common$show_table(
  paste("Our time over that of", libraries[[2]], "with a 90% interval"),
  do.call(rbind, results)
)
