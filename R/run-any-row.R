# Takes the bound `any_row` from the twins of a simulation. With D their
# difference, it needs the mean M of D D' / |D|, which the engine reports as a
# triangle in the slot "directions". Where that is too costly, the trace of M
# stands in for its largest eigenvalue. That trace is the divergence.

# The steps at which M is taken: "each", the "last", or "none".
direction_steps <- function(problem, plan, case, design, run) {
  x <- case_symbols(case)
  is_useful <- wants_any_row(design) && x$one_margin &&
    any(applies(unmeasured("any_row"), x))
  if (!is_useful) {
    return("none")
  }
  work <- bounds_work(problem, plan)
  has_strata <- !is.null(plan$strata)
  blocks <- ceiling(plan$twins / block_twins) * (1 + has_strata)
  once <- 1e5 + 2 * x$d^3 + run$replicates * x$d^2 * (10 + 15 * blocks)
  fits <- function(count, allowance) {
    count * once <= allowance && count * x$d^2 <= most_direction_cells
  }
  cheap <- 0.07 * (work$simulation * run$replicates + unnoticed_work)
  most <- work_allowance(work, run$replicates, design$bounds)
  # The runs of strata record different steps, so they take each or none.
  if (fits(length(x$t), if (has_strata) most else cheap)) {
    "each"
  } else if (!has_strata && fits(1, most)) {
    "last"
  } else {
    "none"
  }
}

# In all the matrices of a replicate.
most_direction_cells <- 500^2

wants_any_row <- function(design) {
  design$bounds != "none" && "stability" %in% design$measures
}

# The entry of a case's `measured`, from what was `collected` under `plan`.
measure_any_row <- function(case, plan, collected, design) {
  if (design$bounds == "none") {
    return(list(excuse = left_out_by("none")))
  }
  if (!wants_any_row(design)) {
    return(list(excuse = "stability was not measured"))
  }
  moments <- collected$moments
  errors <- standard_errors(moments)
  value <- moments$mean["divergence", ]
  error <- errors["divergence", ]
  is_sure <- effective_twins(moments) >= fewest_twins & is.finite(error)
  triangles <- direction_sums(collected, plan$directions, case$d)
  for (at in which(is_sure & lengths(triangles) > 0)) {
    root <- eigenvalue_root(triangles[[at]], case$d, moments$count)
    value[[at]] <- root$value
    error[[at]] <- root$error
  }
  value <- case$lipschitz * value
  error <- case$lipschitz * error
  # The twins' own rows change with the pair, so the proof does not cover them.
  own <- which(moments$mean["twin_probe", ] > value)
  value[own] <- moments$mean["twin_probe", own]
  error[own] <- errors["twin_probe", own]
  excuse <- ifelse(is_sure %in% TRUE, NA, "too few twins parted to estimate it")
  excuse[!is.finite(value)] <- "it overflows"
  list(
    means = list(stability = replace(value, !is.na(excuse), NA)),
    errors = list(stability = error), replicates = moments$count,
    excuse = collapse_constant(as.character(excuse))
  )
}

# For each recorded step, NULL or a matrix of M's triangle x subsample.
direction_sums <- function(collected, steps, d) {
  means <- collected$moments$mean
  cells <- which(rownames(means) == "directions")
  lapply(seq_len(ncol(means)), function(at) {
    if (steps == "each" || steps == "last" && at == ncol(means)) {
      # A triangle that is too long for its slot goes on in the earlier steps'.
      rows <- outer(cells, nrow(means) * (rev(seq_len(at)) - 1), `+`)
      collected$subsamples[rows[seq_len(d * (d + 1) / 2)], , drop = FALSE]
    }
  })
}

# The root of M's largest eigenvalue times its trace, and its standard error.
# To first order that eigenvalue is a mean, of the part along its eigenvector.
eigenvalue_root <- function(sums, d, replicates) {
  triangle <- matrix(0, d, d)
  is_stored <- upper.tri(triangle, diag = TRUE)
  triangle[is_stored] <- rowSums(sums)
  top <- eigen(t(triangle), symmetric = TRUE)$vectors[, 1]
  along <- tcrossprod(top) * (2 - diag(d))
  parts <- crossprod(cbind(along[is_stored], diag(d)[is_stored]), sums)
  means <- rowSums(parts) / replicates
  sizes <- tabulate(subsample_of(seq_len(replicates)), subsample_count)
  value <- prod(sqrt(means))
  shares <- colMeans(error_shares(parts / means, sizes))
  list(value = value, error = value * sqrt(sum(shares^2)))
}
