# The worst pair of rows in a box, which is list(lower, upper).
#
# A *point* stacks the original row, its replacement and any probe, and `points`
# has one in each column. The measure may have many peaks, in corners or inside,
# so several starts are climbed on few replicates, and then the best on more.
# Returns the best points, best first.
search_box <- function(search, box) {
  corners <- random_points(search, box, 128, is_corner = TRUE)
  starts <- cbind(
    race_points(search, corners, 64, 2),
    race_points(search, random_points(search, box, 256), 96, 4)
  )
  climbed <- climb(search, box, starts, rounds = 12, replicates = 2, 0.25)
  swept <- sweep_columns(search, box, climbed, replicates = 2)
  leaders <- race_points(search, cbind(starts, climbed, swept), 100, 8)
  refine_points(search, box, leaders)
}

# Climbs from the first of the `leaders` in ever smaller moves.
refine_points <- function(search, box, leaders) {
  best <- leaders[, 1, drop = FALSE]
  finalists <- leaders
  for (spread in c(0.06, 0.02, 0.007)) {
    moved <- climb(search, box, best, rounds = 5, replicates = 6, spread)
    best <- sweep_columns(search, box, moved, replicates = 6)
    finalists <- cbind(finalists, moved, best)
  }
  race_points(search, finalists, 200, 8)
}

race_points <- function(search, points, blocks, most) {
  points <- unique(points, MARGIN = 2)
  try <- function(at, replicates) {
    try_points(search, points[, at, drop = FALSE], replicates)
  }
  best <- race(search, ncol(points), try, blocks)
  points[, utils::head(best, most), drop = FALSE]
}

rows_in_point <- function(search) 2 + search$has_probe

# Uniform in the box, or at its corners.
random_points <- function(search, box, count, is_corner = FALSE) {
  size <- length(box$lower) * rows_in_point(search)
  shares <- matrix(stats::runif(size * count), size)
  place_in_box(if (is_corner) round(shares) else shares, box)
}

# In this form, shares of 0 and 1 give the ends to the last bit.
place_in_box <- function(shares, box) {
  keep_in_box((1 - shares) * box$lower + shares * box$upper, box)
}

keep_in_box <- function(points, box) {
  pmin(pmax(points, box$lower), box$upper)
}

# As try_pairs(), with one row. Every pair is scored at every probe, so points
# that have their own are tried a few at a time.
try_points <- function(search, points, replicates, ...,
                       source = search$plan$source) {
  most <- if (search$has_probe) 64 else 1024
  totals <- lapply(row_pieces(ncol(points), 1, most), function(at) {
    row_of <- function(which) {
      points[(which - 1) * source$d + seq_len(source$d), at, drop = FALSE]
    }
    originals <- ncol(source$x) + seq_along(at)
    x <- cbind(source$x, row_of(1), row_of(2))
    totals <- try_pairs(
      search,
      data.frame(homes = 1, originals, replacements = originals + length(at)),
      replicates,
      probes = if (search$has_probe) list(x = row_of(3), y = 0 * at),
      source = replace(source, c("x", "y"), list(x, numeric(ncol(x)))), ...
    )
    if (search$has_probe) diag(totals) else totals
  })
  rbind(unlist(totals))
}

# The cross-entropy method (Rubinstein 1999) from each of the `points`. One row
# moves at a time, so that a faint slope in it is not lost beside a steep one in
# another. `spread` is the first standard deviation, as a share of the box.
climb <- function(search, box, points, rounds, replicates, spread) {
  size <- length(box$lower)
  spreads <- array(spread * (box$upper - box$lower), dim(points))
  parents <- rep(seq_len(ncol(points)), each = 2 * pairs_in_block())
  for (row in rep(seq_len(rows_in_point(search)), rounds)) {
    at <- (row - 1) * size + seq_len(size)
    tried <- points[, parents, drop = FALSE]
    noise <- spreads[at, parents] * stats::rnorm(size * length(parents))
    tried[at, ] <- keep_in_box(tried[at, ] + noise, box)
    totals <- try_points(search, tried, fresh_replicates(search, replicates))
    for (i in seq_len(ncol(points))) {
      own <- which(parents == i)
      # Ties say nothing, as when the row was never drawn.
      if (any(totals[own] != totals[[own[[1]]]])) {
        best <- own[best_first(totals[, own, drop = FALSE], length(own) / 4)]
        moves <- tried[at, best, drop = FALSE] - points[at, i]
        spreads[at, i] <- sqrt((spreads[at, i]^2 + rowMeans(moves^2)) / 2)
        points[at, i] <- points[at, i] + rowMeans(moves)
      }
    }
  }
  keep_in_box(points, box)
}

# Changes one column of a point at a time, across the whole box, and then makes
# the best few changes together. This reaches corners, and other peaks.
sweep_columns <- function(search, box, points, replicates) {
  size <- length(box$lower)
  replicates <- fresh_replicates(search, replicates)
  swept <- apply(points, 2, function(point) {
    columns <- sample.int(size, min(size, 128))
    tried <- lapply(columns, vary_column, point, box)
    totals <- try_points(search, do.call(cbind, tried), replicates)
    totals <- matrix(totals, ncol = length(columns))
    path <- cbind(point)
    for (i in best_first(totals)) {
      at <- seq(columns[[i]], length(point), by = size)
      point[at] <- tried[[i]][at, which.max(totals[, i])]
      path <- cbind(path, point)
    }
    path <- path[, spread_rows(ncol(path), pairs_in_block())]
    path[, which.max(try_points(search, path, replicates))]
  })
  unname(swept)
}

# The point as it is; with every choice of ends in one column; and with each
# row's entry there at a few places in between.
vary_column <- function(column, point, box, places = 5) {
  at <- seq(column, length(point), by = length(box$lower))
  side <- lapply(box, `[[`, column)
  ends <- t(expand.grid(rep(list(0:1), length(at))))
  between <- matrix(point[at], length(at), length(at) * places)
  shares <- (seq_len(places) - stats::runif(length(at) * places)) / places
  moved <- cbind(rep(seq_along(at), each = places), seq_along(shares))
  between[moved] <- place_in_box(shares, side)
  entries <- cbind(point[at], place_in_box(ends, side), between)
  points <- matrix(point, length(point), ncol(entries))
  points[at, ] <- entries
  points
}

# Tries `count` random pairs of the box, for typical_value().
random_box_pairs <- function(search, box, probes) {
  function(count, replicates, ...) {
    points <- random_points(search, box, count)
    points[-seq_len(2 * length(box$lower)), ] <- c(probes$x, numeric())
    try_points(search, points, replicates, ...)
  }
}
