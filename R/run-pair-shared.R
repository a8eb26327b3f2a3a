# The rows that both datasets share can matter more than the two that differ.
# Under sign descent, say, one row decides a step only if the others cancel. So
# they are also tried as copies of one row of the box.
#
# `points` are the best pairs so far. Returns the shared `row` and its best
# `points`, or NULL if the rows that were drawn are no less bad.
search_shared <- function(search, box, points) {
  drawn <- search$plan$source
  # Each shared row is judged by the worst of one block of pairs.
  corners <- random_points(search, box, pairs_in_block(), is_corner = TRUE)
  points <- cbind(points[, seq_len(min(4, ncol(points)))], corners)
  points <- points[, seq_len(pairs_in_block()), drop = FALSE]
  try_source <- function(source, replicates) {
    c(try_points(search, points, replicates, source = source))
  }
  best_row <- function(rows, blocks) {
    try <- function(at, replicates) {
      vapply(at, function(i) {
        try_source(copy_row(drawn, rows[, i]), replicates)
      }, numeric(ncol(points)))
    }
    best <- race(search, ncol(rows), try, blocks, per_block = 1)
    rows[, best[[1]]]
  }

  row <- best_row(shared_starts(box, points[, 1]), 400)
  for (spread in c(0.2, 0.05, 0.01)) {
    noise <- spread * (box$upper - box$lower) * stats::rnorm(15 * length(row))
    near <- keep_in_box(row + matrix(noise, length(row)), box)
    row <- best_row(cbind(row, near), 60)
  }
  replicates <- fresh_replicates(search, 60)
  totals <- try_source(copy_row(drawn, row), replicates)
  # Copies must be clearly worse, since the user's own rows say more.
  if (max(totals) > 1.01 * max(try_source(drawn, replicates))) {
    list(row = row, points = points[, order(-totals), drop = FALSE])
  }
}

# The row nearest to zero, the box's centre, the rows of a `point`, some
# corners, and rows that cover each column's range evenly.
shared_starts <- function(box, point, count = 128) {
  size <- length(box$lower)
  even <- t(replicate(size, sample.int(count) - stats::runif(1))) / count
  corners <- matrix(round(stats::runif(size * 16)), size)
  starts <- cbind(
    keep_in_box(numeric(size), box), matrix(point, size),
    place_in_box(cbind(0.5, corners, even), box)
  )
  unique(starts, MARGIN = 2)
}

copy_row <- function(source, row) {
  source$x[] <- row
  source
}
