# The constant outputs that fit a problem's table best, under its weights,
# groups and offset; NULL if there is no table, or no finite such fit.
intercept_fit <- function(problem) {
  loss <- problem$loss
  if (is.null(problem$source$y) || is.null(head_of(loss)$value)) {
    return(NULL)
  }
  intercept <- head_of(loss)$intercept(own_responses(problem$source), loss)
  if (all(is.finite(intercept))) intercept
}

# The mean loss of those outputs over the same table, or NA.
intercept_loss <- function(problem, intercept = intercept_fit(problem)) {
  if (is.null(intercept)) {
    return(NA_real_)
  }
  rows <- own_responses(problem$source)
  outputs <- outer(rows$offset, intercept, `+`)
  sum(rows$weight * row_losses(problem$loss, outputs, rows$y))
}

# The responses of a table, without a pair's replacement. `weight` is each row's
# factor in the mean loss, and `share` is that scaled to sum to 1.
own_responses <- function(source) {
  count <- example_count(source)
  own <- count - source_of(source)$has_replacement
  rows <- example_rows(source, seq_len(own))
  weight <- row_shares(source)[rows] * count / own
  list(
    y = source$y[rows], offset = source$offset[rows] %||% numeric(length(rows)),
    weight = weight, share = weight / sum(weight)
  )
}

# Where the mean slope turns from negative to positive, or NA if it does not.
root_of_slope <- function(rows, loss, near = 0) {
  slope <- function(shift) {
    margins <- rows$offset + near + shift
    sum(rows$share * head_of(loss)$slope(margins, rows$y, loss))
  }
  for (width in 2^(1:64)) {
    if (isTRUE(slope(-width) < 0 && slope(width) > 0)) {
      return(near + stats::uniroot(slope, c(-width, width), tol = 1e-14)$root)
    }
  }
  NA_real_
}
