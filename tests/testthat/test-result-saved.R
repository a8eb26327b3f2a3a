# The value of `code` in a new R process, in which `saved` is what was read.
in_new_session <- function(saved, code) {
  path <- withr::local_tempfile(fileext = ".rds")
  saveRDS(list(saved = saved, code = code), path)
  script <- "library(sgdstability)
    .path <- commandArgs(TRUE)
    .job <- readRDS(.path)
    saveRDS(eval(.job$code, list(saved = .job$saved)), .path)"
  rscript <- file.path(R.home("bin"), "Rscript")
  expect_identical(system2(rscript, shQuote(c("-e", script, path))), 0L)
  readRDS(path)
}

test_that("every saved kind works on first use in a new process", {
  skip_unless_installed()
  skip_if_not_installed("Matrix")
  skip_on_os("windows") # for the fork
  x <- as_compressed(as.matrix(mtcars[c("wt", "vs", "carb")]))
  y <- mtcars$mpg
  result <- sgd_stability("convex", n = 20, steps = 100, seed = 1, threads = 1)
  sparse_fit <- quick_fit(x, y)
  saved <- list(
    x = x, y = y, problem = problem_matrix(x, y), sparse_fit = sparse_fit,
    fit = quick_fit(cbind(gear, carb) ~ splines::ns(wt, 2), mtcars),
    result = result, summary = summary(result), rates = stability_rates(result),
    bounds = stability_bounds(result), fit_summary = summary(sparse_fit),
    hits = hitting_times("convex", n = 20, replicates = 20, seed = 1),
    influence = row_influence(sparse_fit, replicates = 2, threads = 1),
    moves = retrain(sparse_fit),
    loss = loss_huber(2), control = sgd_control(momentum = 0.5)
  )
  uses <- c(
    lapply(names(saved)[-(1:2)], function(name) {
      bquote(utils::capture.output(print(saved[[.(name)]])))
    }),
    expression(
      coef(quick(saved$problem, loss = NULL, control = saved$control)),
      coef(quick(saved$x, saved$y, loss = saved$loss)),
      twin_datasets(saved$problem, seed = 1), rayleigh_quotient(saved$problem),
      rayleigh_quotient(saved$x), predict(saved$sparse_fit, saved$x),
      coef(saved$sparse_fit), residuals(saved$sparse_fit),
      row_influence(saved$sparse_fit, replicates = 2, threads = 1)$divergence,
      stability_draws(saved$moves), summary(saved$moves[1:5, ]),
      prediction_stability(saved$sparse_fit, replicates = 2)$sd,
      prediction_stability(saved$fit, replicates = 2)$sd,
      predict(saved$fit, datasets::mtcars), deviance(saved$fit)
    )
  )
  start <- bquote({
    options(width = 80, cli.unicode = FALSE)
    quick <- .(rlang::set_env(quick_fit, globalenv()))
    use <- function(code) eval(code, list(saved = saved, quick = quick))
  })
  # Each use has a fork of its own, so that each is the first.
  found <- in_new_session(saved, bquote({
    .(start)
    stopifnot(!isNamespaceLoaded("Matrix"))
    lapply(.(uses), function(code) {
      parallel::mccollect(parallel::mcparallel(use(code)))[[1]]
    })
  }))
  quick <- quick_fit
  for (i in seq_along(uses)) {
    expect_identical(found[[i]], eval(uses[[i]]), info = deparse1(uses[[i]]))
  }
})

test_that("a helper's global that is gone, or has changed, keeps its value", {
  rlang::local_bindings(cap_of_test = 5, .env = globalenv())
  inner <- rlang::set_env(function(x) pmin(x, cap_of_test), globalenv())
  capped <- rlang::set_env(
    function(x) inner(x), rlang::env(globalenv(), inner = inner)
  )
  fit <- quick_fit(mpg ~ capped(wt), mtcars)
  fit <- unserialize(serialize(fit, NULL))
  expect_equal(expect_silent(predict(fit, mtcars)), fitted(fit))
  assign("cap_of_test", 4, globalenv())
  expect_equal(predict(fit, mtcars), fitted(fit))
  rlang::local_bindings(cap_of_test = rlang::zap(), .env = globalenv())
  expect_equal(predict(fit, mtcars), fitted(fit))
})
