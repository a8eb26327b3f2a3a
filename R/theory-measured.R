# Bounds that are means over the runs themselves, proved in vignette("bounds").
# Here is what each needs. R/run-bounds.R and R/run-any-row.R take them, and
# leave in the case's `measured`, under the bound's name,
#
#   means, errors  for each of its `measures`, over the steps
#   replicates     how many runs they are of
#   excuse         why a step has no value, though the proof covers it
measured_entry <- function(name, statement, needs, ...,
                           measures = c("divergence", "average_stability")) {
  read <- function(part, measure) {
    function(x) x$measured[[name]][[part]][[measure]] %||% NA_real_
  }
  measures <- rlang::set_names(measures)
  entry <- list(
    side = "upper", status = "measured", statement = statement, ...,
    needs = c("current_case", needs, paste0(name, "_taken")),
    errors = lapply(measures, read, part = "errors")
  )
  c(entry, lapply(measures, read, part = "means"))
}

measured_bounds <- list(
  gradient_norms = measured_entry(
    "gradient_norms",
    statement = "`divergence <= 2 E mean(u_i)`, where `u_i` adds up the lengths
      of the steps taken on row `i`, discounted by the decay. On every run it
      bounds the effect of skipping that row. `average_stability` is at most the
      mean of the most that a row's loss can rise within `u_i`, plus `mean(u_i)`
      times the norm of the held-out gradient. From a baseline start, `u_i` also
      has the change in the baseline without row `i`. The idea is from Lei and
      Ying (2020). The proof is this package's and is unrefereed.",
    covers = c(
      "weight decay", "averaging", "a baseline start", batch_features,
      loss_features
    ),
    needs = c(
      "one_margin", "smooth", "convex", "shrinking_step", "drawn_members",
      "closed_baseline"
    )
  ),
  curvature = measured_entry(
    "curvature",
    statement = "The same, with a smaller `u_i`: it leaves out what the
      curvature of later steps is sure to undo.",
    covers = c("weight decay", loss_features),
    needs = c("one_margin", "known_secants", "shrinking_step")
  ),
  any_row = measured_entry(
    "any_row",
    statement = "`stability <= L sqrt(lambda_max(M) divergence)` for a loss of
      one margin, where `M` is the mean of `D D' / |D|`, and `D` is the twins'
      difference. That covers every row that is no longer than the data's. The
      value is the larger of this and the change at the twins' own rows. For
      other losses, and where `M` is slow to take, it is `L divergence`. The
      proof is this package's and is unrefereed.",
    # It asks nothing of how the twins were trained.
    declines = "false constants",
    needs = c("lipschitz", "no_construction", "light_tail"),
    measures = "stability",
    # The twins measure these directly.
    except = c("average_stability", "generalization_gap")
  )
)

was_taken <- function(name) {
  hypothesis(
    "a run of [sgd_stability()] whose `bounds` takes it",
    function(x) is.finite(x$measured[[name]]$means[[1]] %||% NA),
    function(x) {
      x$measured[[name]]$excuse %||%
        "it is measured along runs, so it needs a result of sgd_stability()"
    },
    essential = TRUE
  )
}

measured_hypotheses <- list(
  one_margin = hypothesis(
    "a linear model with one output, on data or Gaussian rows",
    function(x) x$one_margin,
    "it needs a linear model with one output, on data or Gaussian rows",
    essential = TRUE
  ),
  known_secants = hypothesis(
    "the squared or the logistic loss",
    function(x) x$known_secants,
    "it needs the squared or the logistic loss",
    essential = TRUE
  ),
  drawn_members = hypothesis(
    "no groups, if batches are full",
    function(x) !all(c("groups", "full batches") %in% names(x$features)),
    "it does not cover full batches of groups"
  ),
  closed_baseline = hypothesis(
    "from a baseline start, the squared loss, or the logistic with no offset",
    function(x) x$start != "baseline" | x$closed_baseline,
    "the baseline without each row has no closed form for this loss"
  ),
  no_construction = hypothesis(
    "a problem other than the [constructions]",
    function(x) x$construction == "none",
    "a construction is probed at the rows that its theorem is about",
    essential = TRUE
  ),
  light_tail = hypothesis(
    "a divergence that rare runs do not decide",
    function(x) !x$heavy_tail,
    "rare runs decide the divergence, so its estimate may be far too small",
    essential = TRUE
  ),
  any_row_taken = was_taken("any_row"),
  gradient_norms_taken = was_taken("gradient_norms"),
  curvature_taken = was_taken("curvature")
)

# A measured bound as it stands before any run.
unmeasured <- function(name) {
  bound <- measured_bounds[[name]]
  bound$needs <- setdiff(bound$needs, paste0(name, "_taken"))
  bound
}

# The `measured_bound` and `measured_bound_std_error` columns of a result, and
# the `name` of the bound that each is from.
sharpest_measured <- function(x, measure) {
  none <- rep(NA_real_, length(x$t))
  best <- list(value = none, std_error = none, name = as.character(none))
  for (name in names(x$measured)) {
    claim <- bound_claim(measured_bounds[[name]], measure)
    if (!is.null(claim)) {
      value <- rep_len(claim$value(x), length(none))
      is_sharper <- is.na(best$value) | value < best$value
      at <- which(applies(claim, x) & is.finite(value) & is_sharper)
      best$value[at] <- value[at]
      best$std_error[at] <- claim$std_error(x)[at]
      best$name[at] <- name
    }
  }
  best
}
