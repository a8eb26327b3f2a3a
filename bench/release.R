# Plain SGD against the earlier releases, which are built from the git history.
# They take turns, each in a new process.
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

plain_seconds <- function(library, n) {
  steps <- max(2e5, 10 * n)
  common$in_new_process(library, bquote({
    problem <- make_problem(make_data(.(1.25 * n), 20, "logistic"))
    count <- .(4e6 / steps)
    run <- stability_call(problem, steps = .(steps), replicates = count)
    best_seconds(list(run), 4)
  }))
}

default_seconds <- function(library) {
  common$in_new_process(library, quote({
    run <- \() sgd_stability(type ~ ., MASS::Pima.tr, seed = 1, threads = 1)
    best_seconds(list(run), 4)
  }))
}

libraries <- c(
  "0.1.0" = install_commit("1caa7af"), "0.2.0" = install_commit("27a890e"),
  now = dirname(find.package("sgdstability"))
)
calls <- list(
  "logistic, n = 1,000, d = 20" = function(library) plain_seconds(library, 1e3),
  "the same, n = 100,000" = function(library) plain_seconds(library, 1e5),
  "the default call on Pima.tr" = default_seconds
)
seconds <- t(vapply(calls, function(call) {
  apply(replicate(7, vapply(libraries, call, 1)), 1, min)
}, numeric(3)))
common$show_table("Our time over each release's, on one thread", data.frame(
  call = names(calls), seconds = seconds[, "now"],
  seconds[, "now"] / seconds[, 1:2],
  check.names = FALSE
))
