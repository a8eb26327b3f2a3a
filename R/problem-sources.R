# Where a problem's rows come from. `source$kind` names an entry.
#
#   engine           the rows as the engine reads them, for `n` examples
#   probe_pool       the table from which `stability` takes its probes
#   fix              a source that is one table, for row_influence()
#   realise          for rows that wait for `n` and the seed: the problem, given
#                    them
#   is_random        whether replicates draw datasets, or share one fixed pair
#   is_drawn         whether even one table depends on the seed
#   is_construction  whether it is a pair that a formula builds for any n
#   has_replacement  whether its table ends with the twin of `position`
#   has_fixed_n      whether every example is trained on
new_source_kind <- function(engine, fix,
                            probe_pool = function(problem, seed) problem$source,
                            realise = NULL, is_random = FALSE, is_drawn = FALSE,
                            is_construction = FALSE, has_replacement = FALSE,
                            has_fixed_n = FALSE) {
  as.list(environment())
}

fix_first_draw <- function(problem, n, seed) {
  c(draw_dataset(engine_source(problem, n), seed), kind = "whole")
}

source_table <- list(
  construction = new_source_kind(
    engine = function(problem, n) {
      # Built once, as every replicate has the same pair.
      pair <- draw_dataset(engine_recipe(problem, n, held_out = 1), seed = 0)
      engine_table(pair, n, FALSE)
    },
    probe_pool = function(problem, seed) engine_source(problem, n = 1),
    fix = function(problem, n, seed) {
      c(engine_source(problem, n)[c("x", "y")], kind = "pair", position = 1)
    },
    is_construction = TRUE
  ),
  generated = new_source_kind(
    engine = function(problem, n) engine_recipe(problem, n, held_out_size(n)),
    probe_pool = function(problem, seed) {
      size <- max(most_probes, min(1024, 1e7 %/% problem$geometry$d))
      draw_dataset(engine_recipe(problem, size, 0), seed, replicate = 0)
    },
    fix = fix_first_draw, is_random = TRUE, is_drawn = TRUE
  ),
  custom_rows = new_source_kind(
    engine = function(problem, n) custom_recipe(problem, n, held_out_size(n)),
    probe_pool = function(problem, seed) custom_probes(problem, seed),
    realise = function(...) realise_rows(...),
    fix = fix_first_draw, is_random = TRUE, is_drawn = TRUE
  ),
  custom_pair = new_source_kind(
    engine = NULL, fix = NULL, realise = function(...) realise_pair(...)
  ),
  split = new_source_kind(
    engine = function(problem, n) engine_table(problem$source, n, TRUE),
    fix = function(problem, n, seed) replace(problem$source, "kind", "whole"),
    is_random = TRUE
  ),
  pair = new_source_kind(
    engine = function(problem, n) engine_table(problem$source, n, FALSE),
    fix = function(problem, n, seed) problem$source,
    has_replacement = TRUE, has_fixed_n = TRUE
  ),
  whole = new_source_kind(
    engine = function(problem, n) engine_table(problem$source, n, FALSE),
    fix = function(problem, n, seed) problem$source,
    has_fixed_n = TRUE
  )
)

source_of <- function(source) {
  source_table[[source$kind]]
}

has_random_datasets <- function(problem) {
  source_of(problem$source)$is_random
}

is_split_table <- function(source) {
  source_of(source)$is_random && !source_of(source)$is_drawn
}

waits_for_size <- function(problem) {
  !is.null(source_of(problem$source)$realise)
}

# The problem as it is for `n` examples and the seed of `run`.
realise_problem <- function(problem, n, run) {
  if (!waits_for_size(problem)) {
    return(problem)
  }
  source_of(problem$source)$realise(problem, n, run$seed, run$call)
}

held_out_size <- function(n) max(128, ceiling(n / 4))

engine_source <- function(problem, n) {
  source_of(problem$source)$engine(problem, n)
}

engine_recipe <- function(problem, n, held_out) {
  list(
    n = n, d = problem$geometry$d, generator = problem$source$generator,
    parameters = problem$source$parameters, held_out = held_out
  )
}

engine_table <- function(table, n, shuffled) {
  fields <- c("x", "y", "shift", "weights", "offset", "group_ends")
  c(
    list(n = n, d = nrow(table$x)),
    ordering = if (shuffled) "shuffled" else "fixed",
    table[fields[fields %in% names(table)]]
  )
}

# The rows of the two examples in which a table's pair differs, if it has one.
twin_rows <- function(source) {
  if (source_of(source)$has_replacement) {
    twins <- c(source$position, example_count(source))
    lapply(twins, example_rows, table = source)
  }
}

# Then a divergence of 0 is the truth, and not a lack of hits.
has_equal_twins <- function(problem) {
  twins <- lapply(twin_rows(problem$source), function(rows) {
    row <- table_rows(problem$source, rows)
    unname(c(dense_rows(problem$source, rows), row$y, row$weights, row$offset))
  })
  length(twins) > 0 && identical(twins[[1]], twins[[2]])
}

# One replicate's dataset, as list(x, y) if it is generated, and otherwise as
# list(order). Replicate 0 is never trained on.
draw_dataset <- function(source, seed, replicate = 1) {
  .Call(ffi_dataset, source, list(seed = seed, first = replicate))
}

most_probes <- 128
