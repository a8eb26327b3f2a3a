test_that("every hypothesis can fail, and gives its reason", {
  gaussian <- function(loss) problem_gaussian(2, loss = loss)
  on_convex <- function(...) case_for("convex", ...)
  heavy <- function(...) case_for(..., control = sgd_control(momentum = 0.5))
  network <- case_for(gaussian(loss_network()))
  long_step <- case_for(gaussian("squared"), step_size = 3, weight_decay = 1)
  failing <- list(
    convex_construction = case_for("linear"),
    linear_construction = on_convex(),
    strongly_convex_construction = on_convex(),
    nonconvex_construction = case_for("worst_case"),
    worst_case_construction = on_convex(),
    box_problem = on_convex(),
    roomy_box = case_for(problem_box()),
    quadratic = case_for("worst_case"),
    eigenvector_gap = replace(on_convex(), "gap_eigenvalue", NA),
    convex_gap = case_for("nonconvex"),
    current_case = replace(on_convex(), "version", 1),
    random_datasets = on_convex(),
    known_xi = case_for("gaussian"),
    resolved_xi = replace(case_for("gaussian", xi = 1), "null_ceiling", 1e4),
    split_table = case_for("gaussian"),
    known_excess = network,
    predicted = on_convex(),
    one_margin = network,
    known_secants = case_for(gaussian("huber")),
    drawn_members = case_for(
      problem_data(mpg ~ wt, mtcars, group = carb),
      control = sgd_control(batch_size = Inf)
    ),
    closed_baseline = case_for(
      problem_data(mpg ~ wt, mtcars, loss = "huber"),
      control = sgd_control(start = "baseline")
    ),
    linear_rule = on_convex(),
    no_construction = on_convex(),
    light_tail = replace(network, "heavy_tail", TRUE),
    any_row_taken = long_step,
    has_noise = on_convex(),
    capped_gradient = network,
    theorem_1_construction = case_for("worst_case"),
    theorem_1_loss = on_convex(),
    gradient_norms_taken = long_step,
    curvature_taken = long_step,
    lipschitz = network,
    bounded_gradient = network,
    smooth = case_for(gaussian("hinge")),
    lipschitz_hessian = case_for(gaussian("huber")),
    convex = case_for(gaussian("sigmoid")),
    strongly_convex = on_convex(),
    unit_range = case_for("worst_case"),
    curved_margin = case_for(gaussian("logistic")),
    has_momentum = on_convex(),
    followed_momentum = heavy("nonconvex", steps = 1e12, record = 1),
    hits_add_up = case_for("strongly_convex", step_size = 1.1),
    fixed_order = case_for("worst_case"),
    few_positions = on_convex(sampling = "permutation", steps = 1e7),
    momentum_step = heavy("strongly_convex", step_size = 3.1),
    with_replacement = on_convex(sampling = "reshuffle"),
    without_replacement = on_convex(),
    past_one_epoch = on_convex(steps = 100),
    constant_step = case_for("nonconvex"),
    inverse_step = on_convex(),
    inverse_envelope = on_convex(step_size = function(t) 1 / t + (t == 9)),
    nonexpansive_step = on_convex(step_size = 1.001),
    contracting_step = on_convex(weight_decay = 0.001),
    shrinking_step = long_step,
    shrinking_decay = long_step,
    theorem_2_step = case_for("strongly_convex", step_size = 0.2),
    theorem_2_burn_in = case_for(problem_strongly_convex(1, 10), steps = 2),
    theorem_3_step = long_step,
    theorem_3_printed_step = case_for("gaussian", weight_decay = 1e-8),
    theorem_4_rate = case_for(problem_nonconvex(a = 0.1)),
    theorem_4_curvature = case_for(problem_nonconvex(beta = 1)),
    theorem_7_step = case_for(problem_cosine(beta = 1, b = 0.01)),
    theorem_8_step = case_for(problem_cosine(beta = 1, b = 1))
  )
  expect_setequal(names(failing), names(hypothesis_table()))
  reasons <- Map(first_failure, names(failing), lapply(failing, case_symbols))
  reasons <- vapply(reasons, utils::tail, "", 1)
  expect_false(anyNA(reasons))
  expect_snapshot(writeLines(paste0(names(reasons), ": ", reasons)))
})

test_that("the variant of SGD that is not covered is named", {
  reason <- function(...) {
    last_bound(
      "hardt2016_theorem_3_8", "stability", "convex",
      control = sgd_control(...)
    )$reason
  }
  expect_match(reason(batch_size = 2), "minibatches")
  expect_match(reason(average = TRUE), "averaging")
  expect_match(reason(clip = 1), "clipping")
  expect_identical(reason(clip = 10), NA_character_)
})

test_that("a step exactly on a limit meets it", {
  for (decay in c(0.1, 1 / 3, 0.7, 1e-9)) {
    bound <- last_bound(
      "zhang2021_theorem_3_repaired", "divergence", "gaussian",
      weight_decay = decay, xi = 1
    )
    expect_true(bound$applies)
  }
})
