# Plain SGD against the first release, which is built from the git history. The
# two take turns, each in a new process.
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

# `extra` holds more arguments of the call.
visit_ns <- function(library, extra, loss, n, d) {
  steps <- max(2e5, 10 * n)
  common$in_new_process(library, bquote(splice = TRUE, {
    problem <- make_problem(make_data(.(1.25 * n), .(d), .(loss)))
    run <- stability_call(
      problem, ..(extra),
      steps = .(steps), replicates = .(4e6 / steps)
    )
    1e9 * min(replicate(3, system.time(run())[["elapsed"]])) / 4e6
  }))
}

current <- dirname(find.package("sgdstability"))
contenders <- list(
  released = list(install_commit("1caa7af"), list()),
  current = list(current, list()),
  no_bounds = list(current, list(bounds = "none"))
)
cases <- data.frame(
  loss = c("logistic", "logistic", "squared"),
  n = c(1e3, 1e5, 1e3), d = c(20, 20, 100)
)
times <- t(do.call(mapply, c(cases, FUN = function(...) {
  case <- list(...)
  rounds <- replicate(5, vapply(contenders, function(contender) {
    do.call(visit_ns, c(contender, case))
  }, 1))
  apply(rounds, 1, min)
})))
common$show_table(
  "Nanoseconds a visited row, for 31 twins, against release 0.1.0",
  data.frame(
    cases, times,
    speed_up = times[, "released"] / times[, -1], row.names = NULL
  )
)
