# Networks with batches of 32 and momentum, on one thread, against PyTorch. A
# block of 32 lanes does the same work as PyTorch's 32 models. Both train for
# the same number of updates, in turns, since on a shared machine the best of
# many brief runs is faster than any long one.
common <- new.env()
sys.source("bench/common.R", common)
baselines <- new.env()
sys.source("bench/baselines.R", baselines)
run_peak <- baselines$run_peak

n <- 1000L
hidden <- 64
classes <- 10
batch_size <- 32
step_size <- 0.001
momentum <- 0.9

# Holds PyTorch to the same instructions as a kernel. Left to itself, OpenBLAS
# falls back to AVX2 on a processor newer than it knows.
torch_settings <- list(
  avx512 = "OPENBLAS_CORETYPE=SkylakeX",
  avx2 = c("OPENBLAS_CORETYPE=Haswell", "ATEN_CPU_CAPABILITY=avx2")
)

# Seconds an update, for each way of training in PyTorch.
torch_seconds <- function(data, steps, kernel) {
  rows <- seq_len(n)
  file <- tempfile()
  on.exit(unlink(file))
  writeBin(c(t(data$x[rows, ]), as.integer(data$y[rows]) - 1), file)
  lines <- system2("/usr/bin/python3", stdout = TRUE, c(
    "bench/torch_networks.py", file, n, ncol(data$x), hidden, classes,
    batch_size, step_size, momentum, steps
  ), env = c("OPENBLAS_NUM_THREADS=1", torch_settings[[kernel]]))
  stopifnot(is.null(attr(lines, "status")))
  read.table(text = lines, col.names = c("pytorch", "precision", "seconds"))
}

measure_network <- function(d, steps, kernel, rounds = 3) {
  old <- options(sgdstability.simd = kernel)
  on.exit(options(old))
  data <- common$make_classes(1.25 * n, d, classes)
  data$loss <- loss_network(hidden)
  # The call of one update has all the other work: the survey, and the measures.
  calls <- lapply(c(one = 1, all = steps), function(updates) {
    common$stability_call(
      common$make_problem(data),
      step_size = step_size, steps = updates, replicates = 2,
      control = sgd_control(batch_size, momentum), must_learn = updates > 1
    )
  })
  ours <- torch_best <- Inf
  for (round in seq_len(rounds)) {
    ours <- pmin(common$best_seconds(c(calls, peak = run_peak), 1), ours)
    torch <- torch_seconds(data, 2 * steps, kernel)
    torch_best <- pmin(torch$seconds, torch_best)
  }
  update <- (ours[["all"]] - ours[["one"]]) / (2 * (steps - 1))
  # The first layer has two matrix products, and the second has three.
  flops <- 2 * 32 * batch_size * hidden * (2 * d + 3 * classes)
  data.frame(
    network = paste(d, hidden, classes, sep = "-"), kernel, torch[1:2],
    our_ms = 1e3 * update, pytorch_ms = 1e3 * torch_best,
    lead_of_update = torch_best / update,
    lead_of_call = torch_best / (ours[["all"]] / (2 * steps)),
    ms_at_peak = 1e3 * flops * ours[["peak"]] / run_peak(), row.names = NULL
  )
}

kernels <- intersect(names(torch_settings), sgdstability:::usable_kernels())
common$show_table(
  "An update of 32 networks, ours in float64",
  do.call(rbind, Map(
    measure_network, c(100, 784), c(600, 300), rep(kernels, each = 2)
  ))
)
