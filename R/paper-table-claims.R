# Table 1 gives orders, with no constants. Its figure draws each entry as a
# bound that has one, beside a problem on which that bound can be tried.

# For each entry: the `study` that gives its points, the `credit` of its line,
# the `bound`, which is shaped like those of bound_table(), and the number of
# its `note` in `claim_notes`.
table_claims <- function(a) {
  bounds <- bound_table()
  claim <- function(study, credit, bound, note = NA) as.list(environment())
  # vignettes/open-entry.Rmd proves both.
  any_lipschitz <- list(
    side = "upper", status = "proved",
    stability = function(x) {
      2 * x$L^2 * (1 + a)^2 * (a * x$t^a)^(1 / (1 + a)) / (a * x$beta * x$n)
    }
  )
  delayed_box <- list(
    side = "lower", status = "proved",
    average_stability = function(x) max(delayed_box_gaps(a, x$n, x$t))
  )
  list(
    "strongly_convex upper hardt2016" = claim(
      "strongly_convex", "Hardt et al., Thm 3.9",
      bounds$hardt2016_theorem_3_9
    ),
    "strongly_convex lower zhang2021" = claim(
      "strongly_convex", "Zhang et al., Thm 2", bounds$zhang2021_theorem_2
    ),
    "convex upper hardt2016" = claim(
      "convex", "Hardt et al., Thm 3.8", bounds$hardt2016_theorem_3_8
    ),
    "convex lower zhang2021" = claim(
      "convex", "Zhang et al., Thm 1",
      bounds$zhang2021_theorem_1_repaired, 3
    ),
    "nonconvex upper hardt2016" = claim(
      "worst_case", "Hardt et al.", any_lipschitz, 1
    ),
    "nonconvex upper zhang2021" = claim(
      "worst_case", "Zhang et al., Thm 5", bounds$zhang2021_theorem_5
    ),
    "nonconvex lower zhang2021" = claim(
      "nonconvex", "Zhang et al., Thm 4", bounds$zhang2021_theorem_4
    ),
    "nonconvex_average upper kuzborskij2018" = claim(
      "box", "Kuzborskij and Lampert", any_lipschitz, 1
    ),
    "nonconvex_average upper zhang2021" = claim(
      "cosine", "Zhang et al., Thm 8", bounds$zhang2022_theorem_6, 2
    ),
    "nonconvex_average lower sgdstability" = claim(
      "delayed_box", "Open in the paper; ours", delayed_box, 4
    )
  )
}

claim_notes <- c(
  "Their rate, with a constant that we prove for every Lipschitz, smooth loss:
   the worst one nears the line, and never crosses it. Hardt et al.'s own
   constant needs a loss in [0, 1], and Kuzborskij and Lampert give none.",
  "As published in 2022 (Thm 6), at b = 0.5 and beta = 80. It holds if b is far
   smaller.",
  "With 1 in place of the printed L, as its proof gives.",
  "With the steps a/(t + m), for the best m."
)

# A row for each point of a `claim`: its `n`, `step` and `bound`, and what the
# `cells` hold for it. That is NA if the table was saved without them.
claim_points <- function(claim, study, cells, call) {
  runs <- diagonal_runs(study$runs)
  formula <- bound_claim(claim$bound, study$measure)$value
  points <- do.call(rbind, lapply(runs, function(at) {
    case <- theory_case(at$problem, cell_setting(at, study, call))
    data.frame(at[c("n", "step")], bound = formula(case_symbols(case)))
  }))
  found <- match(
    paste(study$problem, points$n, points$step),
    paste(cells$problem, cells$n, cells$step)
  )
  for (name in c("estimate", "std_error", "exact")) {
    points[[name]] <- as.double(cells[[name]])[found]
  }
  points
}

# One run and step for each n, so that T and n grow together: the step nearest
# to the ratio of the largest T to the largest n.
diagonal_runs <- function(runs) {
  steps <- lapply(runs, `[[`, "step")
  run <- rep(seq_along(runs), lengths(steps))
  step <- unlist(steps)
  n <- vapply(runs, `[[`, 1, "n")[run]
  nearest <- order(n, abs(log(step / n * max(n) / max(step))))
  lapply(nearest[!duplicated(n[nearest])], function(i) {
    replace(runs[[run[[i]]]], "step", step[[i]])
  })
}

# Whether a `bound` `holds`, and that as `text`. The `points` can refute it, but
# only a proof shows that it holds.
claim_verdict <- function(points, bound) {
  sign <- if (bound$side == "upper") 1 else -1
  excess <- sign * (points$estimate - points$bound)
  is_crossed <- any(excess > 5 * points$std_error + 1e-8 * points$bound)
  holds <- bound$status == "proved" && !isTRUE(is_crossed)
  text <- if (holds) {
    is_met <- isTRUE(all.equal(points$exact, points$bound))
    if (is_met) "HOLDS, exactly" else "HOLDS"
  } else {
    if (isFALSE(is_crossed)) "FAILS at larger n" else "FAILS"
  }
  list(holds = holds, text = text)
}

# "T = 20 n" or "T = n + 1" if the `points` keep to that, or else T's range.
describe_growth <- function(points) {
  ratio <- unique(points$step / points$n)
  if (length(ratio) == 1) {
    sprintf("T = %s n", format_values(ratio))
  } else if (all(points$step == points$n + 1)) {
    "T = n + 1"
  } else {
    paste("T =", format_span(points$step))
  }
}
