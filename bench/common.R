# Shared by the benchmarks, each of which reads it into an environment.

# Each function's shortest time. They take turns, so that a slow spell of the
# machine does not fall on one of them alone.
best_seconds <- function(functions, rounds = 10) {
  rounds <- min(rounds, as.numeric(Sys.getenv("ROUNDS", Inf)))
  times <- replicate(rounds, vapply(functions, function(f) {
    system.time(f())[["elapsed"]]
  }, 1))
  apply(rbind(times), 1, min)
}

# Standard normal columns with no intercept, labelled by a noisy linear model.
make_data <- function(rows, d, loss) {
  set.seed(1)
  x <- rnorm(rows * d)
  dim(x) <- c(rows, d)
  y <- drop(x %*% rep(1 / sqrt(d), d)) + rnorm(rows)
  list(x = x, y = if (loss == "logistic") sign(y) else y, loss = loss)
}

# The same columns, moved to a random centre for each class.
make_classes <- function(rows, d, classes) {
  x <- make_data(rows, d, "squared")$x
  centres <- matrix(rnorm(classes * d, sd = 3 / sqrt(d)), classes)
  y <- sample.int(classes, rows, replace = TRUE)
  list(x = x + centres[y, ], y = factor(y), loss = "softmax")
}

# `entries` standard normals a row, one in each of that many bands of columns.
make_sparse <- function(rows, d, entries) {
  set.seed(1)
  band <- d %/% entries
  x <- Matrix::sparseMatrix(
    i = rep(seq_len(rows), each = entries),
    j = (seq_len(entries) - 1) * band + sample.int(band, rows * entries, TRUE),
    x = rnorm(rows * entries), dims = c(rows, d)
  )
  y <- as.vector(x %*% rnorm(d, sd = 1 / sqrt(entries))) + rnorm(rows)
  list(x = x, y = sign(y), loss = "logistic")
}

make_problem <- function(data, ...) {
  sgdstability::problem_matrix(
    data$x, data$y,
    loss = data$loss, intercept = FALSE, standardize = FALSE, ...
  )
}

# A function that makes the public call, recording the last step alone. Only
# a model that beats the intercept is worth timing.
stability_call <- function(problem, ..., steps = 2e5, record = steps,
                           replicates = 20, threads = 1, must_learn = TRUE) {
  arguments <- list(
    problem, ...,
    steps = steps, record = record, replicates = replicates,
    threads = threads, seed = 1
  )
  function() {
    result <- suppressWarnings(
      do.call(sgdstability::sgd_stability, arguments),
      classes = paste0("sgdstability_warning_", c("few_twins", "heavy_tail"))
    )
    found <- attr(result, "sgdstability")$calls[[1]]$diagnostics$name
    stopifnot(!(must_learn && "poor_fit" %in% found))
  }
}

# The number that `expr` gives in a new R process, which has this file and the
# package in `library`.
in_new_process <- function(library, expr) {
  script <- tempfile(fileext = ".R")
  writeLines(deparse(bquote({
    library(sgdstability, lib.loc = .(library))
    source("bench/common.R")
    cat(.(expr))
  })), script)
  rscript <- file.path(R.home("bin"), "Rscript")
  as.numeric(system2(rscript, script, stdout = TRUE))
}

# The peak resident memory of a new process that evaluates `expr`.
peak_megabytes <- function(expr) {
  in_new_process(dirname(find.package("sgdstability")), bquote({
    .(expr)
    line <- grep("VmHWM", readLines("/proc/self/status"), value = TRUE)
    as.numeric(gsub("[^0-9]", "", line)) * 1024 / 1e6
  }))
}

show_table <- function(title, table) {
  is_number <- vapply(table, is.numeric, NA)
  table[is_number] <- lapply(table[is_number], function(column) {
    digits <- ifelse(column == round(column), 15, 3)
    trimws(prettyNum(signif(column, digits), big.mark = ",", scientific = 9))
  })
  rows <- c(
    paste(names(table), collapse = " | "),
    paste(rep("---", ncol(table)), collapse = " | "),
    do.call(paste, c(table, sep = " | "))
  )
  writeLines(c("", paste("##", title), "", paste("|", rows, "|")))
}

load_c <- function(name, flags) {
  library <- tempfile(fileext = .Platform$dynlib.ext)
  status <- system2("cc", c(
    flags, "-shared -fPIC", file.path("bench", name), "-o", library, "-lm"
  ))
  stopifnot(status == 0)
  dyn.load(library)
}
