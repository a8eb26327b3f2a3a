#' Threads, clusters and seeds
#'
#' Replicates are independent, so they are shared out over threads and, under a
#' parallel plan of the future package, over workers. The result has the same
#' bits however they are shared out. Between different CPUs it agrees to
#' rounding.
#'
#' @section Threads:
#' `threads` defaults to `getOption("sgdstability.threads", 2)`, and is capped
#' at the number of cores. It defaults to 1 wherever the option `mc.cores` is 1,
#' as it is in a future's worker. One thread is always used in a child that
#' was forked with the package loaded, as by [parallel::mclapply()]; for a loss
#' that is an R function and not a formula; and in a build without OpenMP.
#'
#' Most of the work of [prediction_stability()] and [vcov()][vcov.sgd_fit] is
#' R's own, which has no threads. So there, if you give `threads` above 1, the
#' models are shared among that many forked processes. That is not done on
#' Windows, or for a model that is a function.
#'
#' @section Clusters:
#' Set a plan yourself, and the replicates go to its workers in equal chunks.
#' The package never changes the plan.
#'
#' ```
#' future::plan("multisession", workers = 8)
#' future::plan("cluster", workers = c("node1", "node2"))
#' future::plan(future.batchtools::batchtools_slurm, workers = 20)
#' ```
#'
#' Each worker needs sgdstability installed, and is sent the data with each
#' chunk, so for short runs threads are faster. For large data, raise the option
#' `future.globals.maxSize`. A `threads` argument applies to each worker. If a
#' worker dies, the call stops with an error of class
#' `sgdstability_error_worker`. Workers finish their chunk after an interrupt.
#'
#' @section Seeds:
#' With `seed = NULL` one number is drawn from R's generator, so [set.seed()]
#' works. A given `seed` leaves R's generator as it was. Threads cannot call
#' that generator, so the runs use GSL's `taus2`, with separate streams for each
#' replicate. Replicate `i` is the same whatever the number of replicates, and
#' settings in a grid share their datasets and index streams where they can.
#' Seeded numbers may change from one release to the next.
#'
#' @section Progress:
#' In an interactive session, a call that takes more than two seconds shows a
#' progress bar. Scripts stay quiet. Any run can be interrupted.
#'
#' @section Instruction sets:
#' The engine picks the widest vectors that the CPU has. To force a choice, set
#' the option `sgdstability.simd` to `"baseline"`, `"avx2"` or `"avx512"`.
#'
#' @name sgdstability-parallel
#' @examples
#' identical(
#'   sgd_stability(seed = 1, threads = 1),
#'   sgd_stability(seed = 1, threads = 2)
#' )
NULL

loaded <- new.env(parent = emptyenv())

.onLoad <- function(libname, pkgname) {
  loaded$pid <- Sys.getpid()
}

# Checks `threads`. NULL is kept, as its meaning depends on where the work runs.
resolve_threads <- function(threads, call = caller_env()) {
  option <- "sgdstability.threads"
  check_count(getOption(option, 2), arg = option, call = call)
  if (!is.null(threads)) check_count(threads, call = call)
}

# The threads to use in this process.
local_threads <- function(threads) {
  if (Sys.getpid() != loaded$pid) {
    return(1)
  }
  # A future sets `mc.cores` to 1 in its workers, to stop nested parallelism.
  in_worker <- isTRUE(getOption("mc.cores") == 1)
  default <- if (in_worker) 1 else getOption("sgdstability.threads", 2)
  min(threads %||% default, .Machine$integer.max)
}

has_workers <- function() {
  isNamespaceLoaded("future") && !inherits(future::plan(), "sequential")
}

# run_chunk(), in one chunk for each worker, joined in the replicates' order.
run_on_workers <- function(plan, chunk, call) {
  chunks <- min(future::nbrOfWorkers(), chunk$count)
  ends <- round(chunk$count * 0:chunks / chunks)
  arguments <- Map(function(first, count) {
    own <- list(first = first, count = count, threads = chunk$threads %||% 1)
    list(plan, own, NULL)
  }, chunk$first + ends[-(chunks + 1)], diff(ends))
  progress <- function(share) chunk$progress(share * chunk$count)
  parts <-
    call_on_workers(run_chunk, arguments, user_functions(plan), progress, call)
  structure(
    bind_replicates(parts),
    slots = attr(parts[[1]], "slots"),
    bounds = bind_replicates(lapply(parts, attr, "bounds"))
  )
}

user_functions <- function(plan) {
  c(plan$schedule$fn, plan$source$fn, Filter(is.function, plan$loss))
}

# The values of `f`, for each list of `arguments`. The user's `functions` that
# it will call are named, so that their globals go to the workers too.
call_on_workers <- function(f, arguments, functions, progress, call) {
  collect <- function(job, number) {
    value <- future::value(job)
    progress(number / length(arguments))
    value
  }
  rlang::try_fetch(
    {
      jobs <- lapply(arguments, send_call, f, functions)
      Map(collect, jobs, seq_along(jobs))
    },
    FutureError = function(cause) {
      stop_sgd(
        "worker",
        c(
          "A worker of the future plan did not return its replicates.",
          i = "Call {.fn future::plan} again to start new workers."
        ),
        parent = cause, call = call
      )
    }
  )
}

# future exports the globals of the user's functions if the expression names
# those functions. It puts them and our own variables side by side, so ours have
# names that no user's could have.
send_call <- function(arguments, f, functions) {
  variables <- c(list(f, arguments), functions)
  names(variables) <- paste("sgdstability variable", seq_along(variables))
  symbols <- rlang::syms(names(variables))
  last <- call("do.call", symbols[[1]], symbols[[2]], quote = TRUE)
  future::future(
    rlang::call2("{", !!!symbols, last),
    substitute = FALSE, envir = list2env(variables, parent = baseenv()),
    seed = FALSE
  )
}
