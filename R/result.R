# The version of the attribute that saved results carry. A release that changes
# its layout raises this, and migrates older ones in result_record().
result_version <- 1L

result_names <- c(
  "step", "epoch", "measure", "estimate", "std_error", "conf_low", "conf_high",
  "exact", "lower_bound", "upper_bound", "replicates", "twins", "diverged"
)

# `parts` are lists of columns, in which a single value stands for all rows.
new_result <- function(parts, seed, notes, cases) {
  structure(
    bind_parts(parts, c(setting_names, result_names)),
    class = c("sgd_stability", "data.frame"),
    sgdstability = list(
      version = result_version, seed = seed, notes = notes, cases = cases
    )
  )
}

bind_parts <- function(parts, names) {
  rows <- vapply(parts, function(part) max(lengths(part)), 1)
  list2DF(lapply(rlang::set_names(names), function(name) {
    unlist(Map(rep_len, lapply(parts, `[[`, name), rows), use.names = FALSE)
  }))
}

result_record <- function(x, call = caller_env()) {
  record <- attr(x, "sgdstability")
  if (!is.list(record) || !is.numeric(record$version)) {
    stop_sgd(
      "result",
      c(
        "{.arg x} has lost the constants that {.fn sgd_stability} attached.",
        i = "Selecting columns or writing a CSV file drops them;
             {.fn saveRDS} keeps them."
      ),
      call = call
    )
  }
  if (!isTRUE(record$version <= result_version)) {
    stop_sgd(
      "result",
      "{.arg x} is in format {record$version}, from a later release of
       sgdstability; this one reads formats up to {result_version}.",
      call = call
    )
  }
  record
}
