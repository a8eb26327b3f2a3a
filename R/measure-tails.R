# A mean that rare runs decide has a small standard error until one of them
# turns up. The largest replicates that did turn up can still show the danger,
# by how slowly they thin out.

# The largest `values`: their Pareto `shape`, and the `share` of the whole sum
# by which they exceed the rest. NULL if there are too few to tell, or if they
# hardly move the mean, since a few stray values then give any shape.
fit_tail <- function(values) {
  count <- length(values)
  size <- ceiling(min(count / 5, 3 * sqrt(count)))
  largest <- utils::tail(sort(values), size + 1)
  excesses <- largest[-1] - largest[1]
  share <- sum(excesses) / sum(values)
  if (count >= 100 && isTRUE(share > 1 / 4)) {
    list(shape = pareto_shape(excesses), share = share)
  }
}

# Above a shape of 0.7, a mean needs vastly more replicates than its error
# suggests (Vehtari et al. 2024). Above 0.5 the variance is infinite, which is
# reason enough if the tail holds most of the mean.
is_heavy <- function(tail) {
  isTRUE(tail$shape > if (isTRUE(tail$share > 1 / 2)) 0.5 else 0.7)
}

# Zhang and Stephens (2009), for increasing `excesses` over a threshold: a mean
# over a grid of scales, weighted by their profile likelihood. As in Vehtari et
# al., the shape is then drawn towards 1 / 2 by the weight of ten values.
pareto_shape <- function(excesses) {
  count <- length(excesses)
  quartile <- excesses[[round(count / 4)]]
  # Many tied values mean that the divergence just counts hits. Such a count has
  # a light tail, and the fit would divide by zero.
  if (quartile <= 1e-9 * excesses[[count %/% 2]]) {
    return(NA_real_)
  }
  points <- 30 + floor(sqrt(count))
  grid <- 1 / excesses[[count]] +
    (1 - sqrt(points / (seq_len(points) - 0.5))) / (3 * quartile)
  shapes <- colMeans(log1p(-outer(excesses, grid)))
  likelihoods <- count * (log(-grid / shapes) - shapes - 1)
  rate <- stats::weighted.mean(grid, exp(likelihoods - max(likelihoods)))
  (sum(log1p(-rate * excesses)) + 5) / (count + 10)
}

describe_heavy_tail <- function(divergences, ...) {
  tail <- fit_tail(divergences)
  if (is_heavy(tail)) {
    sprintf(
      paste(
        "The largest divergences have a Pareto shape of %.2f, so the true mean",
        "may be many times the estimate."
      ),
      tail$shape
    )
  }
}
