# Every kind of result goes through every verb here. A new kind needs only an
# entry in `makers`.
options <- list(steps = 30, record = 10, replicates = 30, threads = 1)
study <- function(f, ..., seed) rlang::exec(f, ..., !!!options, seed = seed)
sizes <- function(seed) study(sgd_stability, "convex", n = 5:6, seed = seed)

makers <- list(
  sgd_stability = sizes,
  sgd_stability_summary = function(seed) summary(sizes(seed)),
  sgd_bounds = function(seed) stability_bounds(sizes(seed)),
  sgd_rates = function(seed) stability_rates(sizes(seed)),
  sgd_draws = function(seed) {
    study(stability_draws, "convex", n = 5:6, twins = 2, seed = seed)
  },
  sgd_hitting_times = function(seed) {
    study(hitting_times, "convex", n = 5, by = 2, seed = seed)
  },
  sgd_row_influence = function(seed) {
    row_influence(mpg ~ wt, mtcars, replicates = 3, seed = seed, threads = 1)
  },
  sgd_prediction_stability = function(seed) {
    fit <- quick_fit(am ~ wt, mtcars)
    prediction_stability(fit, replicates = 30, seed = seed, threads = 1)
  },
  sgd_table = function(seed) {
    stability_table(replicates = 20, seed = seed, threads = 1)
  },
  sgd_audit = function(seed) {
    stability_audit(replicates = 100, seed = seed, threads = 1)
  }
)

# Each verb takes a result `x`, and another of its kind, `y`.
base_verbs <- alist(
  x[-1, ], x[rev(seq_len(nrow(x))), ], x[c(1, NA), ], x[c(1, 1), ], x[0, ],
  x[1:2], x[-1], subset(x, select = -1), rbind(x, y), rbind(x[-1, ], y),
  replace(x, "site", "north"), rbind(within(x, site <- 1), within(y, site <- 2))
)
dplyr_verbs <- alist(
  dplyr::mutate(x, site = "north"), dplyr::slice(x, -1),
  dplyr::filter(x, dplyr::row_number() > 1), dplyr::select(x, 1:2),
  dplyr::arrange(x, -dplyr::row_number()), dplyr::rename(x, first = 1),
  dplyr::bind_rows(a = x, b = y, .id = "site")
)
# These leave a result whole.
idle_verbs <- alist(
  x[names(x)], x[, names(x)], x[seq_len(nrow(x)), ], subset(x, TRUE), x[],
  rbind(NULL, x), unserialize(serialize(x, NULL))
)

printed <- function(x) utils::capture.output(print(x))

# It is still a result, with the rows and columns that a plain data frame gets.
expect_verb_works <- function(verb, x, y) {
  found <- eval(verb)
  plain <- eval(verb, list(x = plain_frame(x), y = plain_frame(y)))
  lines <- printed(found)
  tidied <- generics::tidy(found)
  holds <- c(
    class = identical(class(found), class(x)),
    values = isTRUE(all.equal(plain_frame(found), plain)),
    print = max(nchar(lines)) <= 80 && !any(grepl("NULL", lines)),
    added_column = !"site" %in% names(found) || any(grepl("site", lines)),
    tidy = identical(class(tidied), "data.frame") && nrow(tidied) == nrow(found)
  )
  expect(all(holds), paste(
    deparse1(verb), "breaks the", toString(names(which(!holds)))
  ))
  found
}

# TRUE if it draws and FALSE if the package refuses. Any other error fails.
draws <- function(x) {
  tryCatch(
    inherits(ggplot2::autoplot(x), "ggplot"),
    sgdstability_error = function(error) FALSE
  )
}

expect_verbs_work <- function(x, y) {
  lines <- printed(x)
  for (verb in idle_verbs) {
    expect_identical(printed(eval(verb)), lines, label = deparse1(verb))
  }
  # A layout cannot read numbers that have become text.
  expect_output(print(replace(x, TRUE, lapply(x, format))))
  found <- lapply(c(base_verbs, dplyr_verbs), expect_verb_works, x, y)
  # Plots are slow to make, so a sample of the verbs will do.
  for (part in sample(found, sweep_size(3, length(found)))) {
    is_drawn <- draws(part)
    has_all <- all(names(x) %in% names(part)) && nrow(part) > 2
    # Table 1 has one place for each entry.
    if (has_all && (!inherits(x, "sgd_table") || nrow(part) <= nrow(x))) {
      expect_identical(is_drawn, !inherits(x, "sgd_audit"))
    }
  }
}

# `olds` were saved by earlier releases, and `x` is a new result of their kind.
expect_saved_work <- function(olds, x) {
  for (old in olds) {
    new <- upgrade_frame(old)
    expect_identical(class(new), class(x))
    expect_identical(plain_frame(new)[names(old)], plain_frame(old))
    expect_setequal(names(new), own_columns(new))
    expect_false(anyNA(row_origins(new)))
  }
  # The oldest and the latest.
  for (old in olds[unique(c(1, length(olds)))]) {
    expect_identical(printed(subset(old, TRUE)), printed(old))
    expect_identical(draws(old[-1, ]), !inherits(x, "sgd_audit"))
    expect_identical(nrow(generics::tidy(old)), nrow(old))
    expect_output(print(dplyr::slice(old, -1)))
    for (both in list(rbind(old, x), rbind(x, old))) {
      expect_setequal(names(both), union(names(old), names(x)))
      expect_identical(nrow(both), nrow(old) + nrow(x))
      expect_output(print(both))
    }
  }
}

saved <- unlist(recursive = FALSE, lapply(
  list(
    \(read) read("result-v1"), \(read) read("result-v2")$frames,
    \(read) read("release-0.1.0")$values, \(read) read("release-0.2.0")$values,
    \(read) read("saved-0.3.0")$results
  ),
  function(pick) pick(\(x) readRDS(test_path("fixtures", paste0(x, ".rds"))))
))

test_that("every kind is listed", {
  expect_setequal(names(makers), names(result_kinds()))
})

for (kind in names(makers)) {
  test_that(paste(kind, "survives every verb, new or saved"), {
    for (package in c("dplyr", "generics", "ggplot2")) {
      skip_if_not_installed(package)
    }
    withr::local_seed(match(kind, names(makers)))
    x <- quietly(makers[[kind]](1))
    is_slow <- kind %in% c("sgd_table", "sgd_audit")
    y <- if (is_slow) x else quietly(makers[[kind]](2))
    expect_identical(class(x), c(kind, "sgd_result", "data.frame"))
    expect_named(x, own_columns(x))
    expect_identical(draws(x), kind != "sgd_audit")
    expect_verbs_work(x, y)

    olds <- Filter(function(old) class(old)[[1]] == kind, saved)
    expect_identical(length(olds) > 0, kind %in% released_classes)
    expect_saved_work(olds, x)
  })
}
