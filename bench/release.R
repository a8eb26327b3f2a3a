# Plain SGD against the earlier releases, which are built from the git history.
# Each has a process of its own, and they take turns. A ratio is the median over
# the rounds, as two best times can be from different spells of the machine.
common <- new.env()
sys.source("bench/common.R", common)

install_commit <- function(commit) {
  library <- tempfile()
  sources <- tempfile()
  dir.create(library)
  dir.create(sources)
  stopifnot(system(paste(
    "git archive", commit, "| tar -x -C", sources,
    "&& R CMD INSTALL -l", library, sources, ">/dev/null 2>&1"
  )) == 0)
  library
}

# Runs in a worker, and leaves the calls there.
prepare_calls <- function(library) {
  library("sgdstability", lib.loc = library)
  common <- new.env()
  sys.source("bench/common.R", common)
  plain_call <- function(n) {
    steps <- max(2e5, 10 * n)
    problem <- common$make_problem(common$make_data(1.25 * n, 20, "logistic"))
    common$stability_call(problem, steps = steps, replicates = 4e6 / steps)
  }
  calls <- list(
    "logistic, n = 1,000, d = 20" = plain_call(1e3),
    "the same, n = 100,000" = plain_call(1e5),
    "the default call on Pima.tr" = function() {
      sgd_stability(type ~ ., MASS::Pima.tr, seed = 1, threads = 1)
    }
  )
  assign("calls", calls, envir = globalenv())
  names(calls)
}

libraries <- c(
  "0.1.0" = install_commit("1caa7af"), "0.2.0" = install_commit("27a890e"),
  now = dirname(find.package("sgdstability"))
)
workers <- parallel::makePSOCKcluster(length(libraries))
labels <- parallel::clusterApply(workers, libraries, prepare_calls)[[1]]
compare_call <- function(label) {
  timing <- bquote(system.time(calls[[.(label)]]())[["elapsed"]])
  seconds <- replicate(41, vapply(seq_along(libraries), function(i) {
    parallel::clusterCall(workers[i], eval, timing, globalenv())[[1]]
  }, 1))
  ratios <- apply(seconds[1:2, ], 1, \(old) median(seconds[3, ] / old))
  c(median(seconds[3, ]), ratios)
}
results <- t(vapply(labels, compare_call, numeric(3)))
parallel::stopCluster(workers)
colnames(results) <- c("seconds", names(libraries)[1:2])
common$show_table(
  "Our time over each release's, on one thread",
  data.frame(call = labels, results, check.names = FALSE)
)
