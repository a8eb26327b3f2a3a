# Sketches, and the random changes by which a search moves among them. A sketch
# is a column of numbers, which src/engine/search/sketch.h explains.

slope_field <- 1
row_fields <- 2:3
share_field <- 4
most_spells <- 16

# The rows of a sketch that hold one field of each of its spells.
spell_fields <- function(field) {
  at <- match(field, c("first", "length", "between", "elsewhere"))
  share_field + at + 4 * (seq_len(most_spells) - 1)
}

# Where a search starts: straight losses, and losses that bend all the time. The
# first is the linear losses, and one is problem_worst_case()'s.
plain_sketches <- function(search) {
  grid <- expand.grid(
    slope = c(0, -1, 1), original = c(-1, 0),
    share = unique(c(1 / search$setting$n, if (!search$is_certain) 1)),
    curvature = c(0, 1, if (!search$class$convex) -1)
  )
  sketches <- matrix(0, max(spell_fields("elsewhere")), nrow(grid))
  sketches[c(slope_field, row_fields, share_field), ] <-
    rbind(grid$slope, grid$original, 1, grid$share)
  sketches[spell_fields("first"), ] <- 1
  sketches[spell_fields("length")[[1]], ] <-
    search$gradients * (grid$curvature != 0)
  sketches[spell_fields("between")[[1]], ] <- grid$curvature
  sketches
}

# Each sketch gets one change, and half of them more.
change_sketches <- function(search, sketches) {
  chances <- vapply(sketch_changes, `[[`, 1, "chance")
  if (search$is_certain) {
    chances[["share"]] <- 0
  }
  count <- ncol(sketches)
  times <- 1 + stats::rgeom(count, 0.6)
  changed <- rep(seq_len(count), times)
  kinds <- sample.int(length(chances), length(changed), TRUE, chances)
  for (kind in seq_along(chances)) {
    at <- unique(changed[kinds == kind])
    if (length(at)) {
      change <- sketch_changes[[kind]]$change
      sketches[, at] <- change(sketches[, at, drop = FALSE], search)
    }
  }
  sketches
}

# Each `change` takes some sketches and the search, and alters every one.
sketch_changes <- list(
  add_spell = list(chance = 6, change = function(x, search) {
    count <- ncol(x)
    spell <- pick_spells(x, is_used = FALSE)
    # Half come after all the others, and so leave their work as it is.
    after <- spells_end(x, search) * (stats::runif(count) < 0.5)
    x[spell("first")] <- after + ceiling(
      stats::runif(count) * (search$gradients - after)
    )
    x[spell("length")] <- random_span(count, search, shortness = 4)
    set_curvatures(x, spell, search)
  }),
  drop_spell = list(chance = 2, change = function(x, search) {
    replace(x, pick_spells(x)("length"), 0)
  }),
  move_spell = list(chance = 3, change = function(x, search) {
    at <- pick_spells(x)("first")
    replace(x, at, x[at] + random_shift(ncol(x), search))
  }),
  resize_spell = list(chance = 2, change = function(x, search) {
    spell <- pick_spells(x)
    gain <- pmax(random_shift(ncol(x), search), 1 - x[spell("length")])
    x[spell("length")] <- x[spell("length")] + gain
    at_front <- stats::runif(ncol(x)) < 0.5
    replace(x, spell("first"), x[spell("first")] - gain * at_front)
  }),
  # All the spells up to one, or all from it on, keep their rhythm as they move.
  move_spells = list(chance = 4, change = function(x, search) {
    each <- \(values) rep(values, each = most_spells)
    firsts <- x[spell_fields("first"), , drop = FALSE]
    side <- each(random_sign(ncol(x)))
    moves <- side * (firsts - each(x[pick_spells(x)("first")])) >= 0
    x[spell_fields("first"), ] <-
      firsts + moves * each(random_shift(ncol(x), search))
    x
  }),
  curvature = list(chance = 2, change = function(x, search) {
    set_curvatures(x, pick_spells(x), search)
  }),
  slope = list(chance = 1, change = function(x, search) {
    x[slope_field, ] <- nudge(x[slope_field, ])
    x
  }),
  row = list(chance = 1, change = function(x, search) {
    at <- cbind(sample(row_fields, ncol(x), TRUE), seq_len(ncol(x)))
    replace(x, at, nudge(x[at]))
  }),
  share = list(chance = 1, change = function(x, search) {
    x[share_field, ] <- search$setting$n^-stats::runif(ncol(x))
    x
  })
)

# Picks a spell of each sketch, among those that are used or those that are not,
# if it has any. Returns a function that gives the places in `x` of a field.
pick_spells <- function(x, is_used = TRUE) {
  is_wanted <- (x[spell_fields("length"), , drop = FALSE] > 0) == is_used
  picked <- max.col(t(is_wanted + stats::runif(length(is_wanted))), "first")
  function(field) cbind(spell_fields(field)[picked], seq_along(picked))
}

# The last gradient at which each sketch bends, or 0.
spells_end <- function(x, search) {
  lengths <- x[spell_fields("length"), , drop = FALSE]
  firsts <- x[spell_fields("first"), , drop = FALSE]
  ends <- t((firsts + lengths - 1) * (lengths > 0 & firsts <= search$gradients))
  last <- ends[cbind(seq_len(ncol(x)), max.col(ends, "first"))]
  pmin(pmax(last, 0), search$gradients)
}

# Most spells bend as sharply as they may, and only between the twins.
set_curvatures <- function(x, spell, search) {
  count <- ncol(x)
  draw <- function() {
    size <- pmin(1, 3 * stats::runif(count))
    if (search$class$convex) size else size * random_sign(count)
  }
  x[spell("between")] <- draw()
  replace(x, spell("elsewhere"), draw() * (stats::runif(count) < 0.2))
}

# Numbers of gradients, on every scale up to the whole run.
random_span <- function(count, search, shortness = 2) {
  floor(search$gradients^(stats::runif(count)^shortness))
}

random_shift <- function(count, search) {
  random_span(count, search) * random_sign(count)
}

random_sign <- function(count) sample(c(-1, 1), count, TRUE)

# Numbers from -1 to 1 jump to an end or to 0, or move by a step of any scale.
nudge <- function(x) {
  count <- length(x)
  moved <- x + random_sign(count) * 2 * 1e-4^(stats::runif(count)^2)
  jumps <- stats::runif(count) < 1 / 3
  ifelse(jumps, sample(-1:1, count, TRUE), pmin(pmax(moved, -1), 1))
}
