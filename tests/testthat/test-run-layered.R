# The stepper for batches, softmax and networks. Its products work in tiles of 4
# by 4, pieces of 16 weights, bands of 256 and pages of 48 rows, so no size here
# is a multiple.

layered_data <- local({
  x <- matrix(sin(seq_len(330 * 10)^2), ncol = 10)
  score <- c(x %*% cos(1:10))
  list(x = x, numeric = score, binary = score > 0, classes = cut(score, 5))
})

layered_problem <- function(response, loss, ..., rows = 70) {
  rows <- seq_len(rows)
  problem_matrix(
    layered_data$x[rows, ], layered_data[[response]][rows],
    loss = loss, ...
  )
}

# A problem and its reference model, for each shape of product.
layered_cases <- function(...) {
  case <- function(response, loss, model) {
    list(problem = layered_problem(response, loss, ...), model = model)
  }
  list(
    softmax = case("classes", "softmax", reference_linear("softmax")),
    tanh = case("numeric", loss_network(9), reference_network("squared", 9)),
    relu = case(
      "classes", loss_network(c(5, 2), activation = "relu"),
      reference_network("softmax", c(5, 2), "relu")
    )
  )
}

layered_variants <- function(batch_size) {
  with_control <- function(...) list(control = sgd_control(batch_size, ...))
  list(
    plain = with_control(),
    "decay and clipping" = c(weight_decay = 0.5, with_control(clip = 0.4)),
    "decay that turns the weights over" = c(weight_decay = 30, with_control()),
    "projection and averaging" = c(radius = 0.3, with_control(average = TRUE)),
    nesterov = with_control(momentum = 0.5, optimizer = "nesterov"),
    adam = c(weight_decay = 0.1, with_control(optimizer = "adam")),
    all = c(weight_decay = 0.1, radius = 1, with_control(0.7, TRUE, 0.4))
  )
}

layered_plan <- function(problem, ..., variant = list(), steps = 25) {
  do.call(weights_plan, c(
    list(problem, steps = steps, step_size = function(t) 0.05 / t^0.1, ...),
    variant
  ))
}

run_once <- function(plan) {
  run_chunk(plan, list(first = 1, count = 1, threads = 1))
}

test_on_kernels("pages of rows equal the general step", {
  problems <- lapply(layered_cases(), `[[`, "problem")
  for (batch_size in c(1, 3, 50)) {
    variants <- layered_variants(batch_size)
    for (name in names(variants)) {
      for (problem in problems) {
        plan <- layered_plan(
          problem,
          sampling = "reshuffle", variant = variants[[name]],
          steps = if (batch_size < 50) 40 else 8
        )
        expect_as_general_step(plan, "layered", paste(name, batch_size))
      }
    }
  }
})

test_on_kernels("long rows on a page equal their sparse copy, row by row", {
  skip_if_not_installed("Matrix")
  # The general step reads sparse rows without any product of matrices.
  x <- matrix(sin(seq_len(70 * 530)^2) / 10, 70)
  for (control in list(sgd_control(3), sgd_control(50, 0.9))) {
    run <- function(x, stepper) {
      problem <- problem_matrix(
        x, layered_data$classes[1:70],
        loss = loss_network(3), standardize = FALSE
      )
      plan <- layered_plan(problem, control = control, steps = 8)
      run_once(c(plan, stepper = stepper))
    }
    expect_equal(
      run(x, "layered"), run(Matrix::Matrix(x, sparse = TRUE), "general"),
      tolerance = 1e-12
    )
  }
})

test_on_kernels("pages hold every kind of row", {
  rows <- list(weights = 1 + sin(1:70) / 2, offset = cos(1:70))
  groups <- list(group_ends = as.integer(c(1:5, 8, 10, 13, 65, 67, 70)))
  for (loss in list("logistic", loss_network(5))) {
    problem <- layered_problem("binary", loss)
    pair <- layered_problem(
      "binary", loss,
      row = 2, replacement = list(x = cos(1:10), y = TRUE)
    )
    for (batch_size in c(2, 7, Inf)) {
      check <- function(label, problem, ..., clip = 0.5) {
        control <- sgd_control(batch_size, clip = clip, start = "baseline")
        plan <- layered_plan(problem, ..., control = control, steps = 12)
        expect_as_general_step(plan, "layered", paste(label, batch_size))
      }
      check("weights and offsets", problem, extras = rows, clip = Inf)
      check("skipped rows", problem, extras = rows, lanes = "skip")
      check("groups", problem, n = 9, extras = c(groups, rows))
      check("a fixed pair", pair)
    }
  }
})

test_on_kernels("pages of rows equal plain R", {
  # A full batch here is more than the engine takes in one call.
  controls <- list(
    sgd_control(), sgd_control(5, clip = 0.4), sgd_control(33, 0.9),
    sgd_control(Inf, optimizer = "adam")
  )
  for (case in layered_cases(rows = 330)) {
    for (control in controls) {
      size <- min(control$batch_size, 250)
      steps <- 1 + ceiling(40 / size)
      setting <- resolve_one_setting(
        case$problem,
        n = 250, steps = steps, step_size = 0.05, weight_decay = 0.2,
        control = control
      )
      setting$record <- c(0, steps)
      plan <- new_plan(case$problem, setting, 1L, "weights", positions = 3)
      batches <- asplit(matrix(draw_indices(plan), size), 2)
      order <- draw_dataset(plan$source, plan$seed)$order
      # The start of both models, and then the end of each.
      w <- matrix(run_once(plan), ncol = 4)
      expected <- vapply(order[c(3, 251)], function(third) {
        rows <- replace(order, 3, third)
        reference_sgd(
          case$model, t(plan$source$x)[rows, ], plan$source$y[rows], batches,
          function(t) 0.05, w[, 1], 0.2,
          control = control
        )[steps + 1, ]
      }, w[, 1])
      expect_equal(w[, 3:4], expected, tolerance = 1e-11)
    }
  }
})

test_on_kernels("shared pages do not drift over a long run", {
  flowers <- problem_data(Species ~ Petal.Width, iris)
  for (variant in layered_variants(1)[c("plain", "decay and clipping")]) {
    plan <- layered_plan(flowers, variant = variant, steps = 5e4)
    plan[c("twins", "positions")] <- list(2, 1:2)
    expect_as_general_step(plan, "layered", "a long run")
  }
})

test_on_kernels("equal twins never part on any page", {
  same <- list(x = layered_data$x[4, ], y = layered_data$classes[[4]])
  for (loss in list("softmax", loss_network(c(5, 2)))) {
    pair <- layered_problem("classes", loss, row = 4, replacement = same)
    for (batch_size in c(1, 3, 45)) {
      for (variant in layered_variants(batch_size)[c("plain", "all")]) {
        steps <- 900 %/% batch_size
        plan <- layered_plan(pair, variant = variant, steps = steps)
        w <- matrix(run_once(plan), count_weights(pair$loss, 11))
        expect_gt(sd(w[, ncol(w)]), 0.01)
        expect_identical(w[, 1:40], w[, 41:80])
      }
    }
  }
})

test_on_kernels("scores over several pages equal plain R", {
  for (case in layered_cases(rows = 130)) {
    plan <- layered_plan(case$problem, n = 70, steps = 100)
    plan[c("twins", "positions", "record")] <- list(1, 3L, 100)
    w <- matrix(run_once(plan), ncol = 2)
    table <- plan$source
    losses <- apply(w, 2, function(w) {
      mapply(case$model$value, list(w), asplit(table$x, 2), table$y)
    })
    gaps <- losses[, 2] - losses[, 1]
    order <- draw_dataset(table, plan$seed)$order

    plan[c("report", "probes", "wanted")] <- list(
      "measures", table[c("x", "y")],
      c("train_loss", "test_loss", "average_stability", "probe")
    )
    report <- run_once(plan)
    expect_equal(
      c(read_slots(report, plan$wanted[1:3])),
      c(
        mean(losses[order[1:70], 1]), mean(losses[order[-(1:70)], 1]),
        (gaps[[order[[3]]]] - gaps[[order[[71]]]]) / 2
      ),
      tolerance = 1e-11
    )
    expect_equal(c(read_slots(report, "probe")), abs(gaps), tolerance = 1e-10)
  }
})

test_that("neither the recorded steps nor the threads change a run", {
  problem <- layered_problem("classes", loss_network(5))
  for (batch_size in c(1, 3, 50)) {
    plan <- layered_plan(problem, control = sgd_control(batch_size), steps = 60)
    run <- function(record, threads) {
      plan$record <- as.double(record)
      paths <- run_chunk(plan, list(first = 1, count = 3, threads = threads))
      paths[, length(record), ]
    }
    expect_identical(run(60, threads = 2), run(60, threads = 1))
    expect_equal(run(1:60, 1), run(60, 1), tolerance = 1e-12)
  }
})

test_that("a model too wide for a full page takes shorter ones", {
  # Two rows fill its page, so a visit and its patches fall on several.
  problem <- problem_data(am ~ 0 + wt, mtcars, loss = loss_network(17000))
  plan <- layered_plan(problem, n = 9, control = sgd_control(3), steps = 7)
  plan[c("twins", "positions", "record")] <- list(4, 1:4, 3)
  expect_as_general_step(plan, "layered", "a wide network")
})

test_that("sparse rows on a page equal their dense copy", {
  skip_if_not_installed("Matrix")
  problem <- layered_problem("classes", loss_network(5))
  x <- problem$source$x
  x[abs(x) < 1 | col(x) == 3] <- 0
  shift <- sin(seq_len(nrow(x))) / 3
  for (control in list(sgd_control(), sgd_control(50, 0.9, clip = 0.4))) {
    run <- function(...) {
      run_once(layered_plan(problem, control = control, extras = list(...)))
    }
    expect_equal(
      run(x = Matrix::Matrix(x, sparse = TRUE), shift = shift),
      run(x = x - shift),
      tolerance = 1e-12
    )
  }
})

test_that("a run that overflows on a page says so", {
  problem <- layered_problem("numeric", loss_network(5, activation = "relu"))
  for (batch_size in c(1, 33)) {
    expect_warning(
      coupled_sgd(
        problem,
        steps = 200, step_size = 1e3, control = sgd_control(batch_size),
        seed = 1
      ),
      class = "sgdstability_warning_diverged"
    )
  }
})
