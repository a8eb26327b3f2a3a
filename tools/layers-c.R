# Usage: Rscript tools/layers-c.R
#
# Fails if a file of src/ includes a header, or names a function, of a higher
# layer, or if some files use each other in a circle. A file's layer is its
# folder in src/engine/. These are in order from the bottom, under the adapter.
layers <- c(
  "support", "data", "formulas", "plan", "kernel", "baseline", "training",
  "measuring", "bounds", "influence", "rayleigh", "search", "running",
  "adapter"
)

files <- list.files("src", "[.][ch]$", full.names = TRUE, recursive = TRUE)
folder <- ifelse(dirname(files) == "src", "adapter", files)
layer <- match(sub("^src/engine/([a-z_]+)/.*", "\\1", folder), layers)
code <- lapply(files, function(file) sub("//.*", "", readLines(file)))

find_all <- function(lines, pattern) {
  unique(unlist(regmatches(lines, gregexpr(pattern, lines, perl = TRUE))))
}

# What a .c file defines for others starts a line, and is not static.
definition <- "^(?!static|typedef|extern)\\w[\\w *]*[ *]\\K\\w+(?=\\(| = )"
defined <- Map(function(file, lines) {
  if (endsWith(file, ".c")) find_all(lines, definition)
}, files, code)

# A header's declarations are not uses, so only its includes count.
uses_file <- function(file, lines) {
  headers <- find_all(lines, "^#include \"\\K[^\"]+")
  paths <- outer(c(dirname(file), "src/engine"), headers, file.path)
  names <- if (endsWith(file, ".c")) find_all(lines, "(?<![.>\"])\\b\\w+")
  files %in% paths | vapply(defined, function(own) any(own %in% names), NA)
}
uses <- t(mapply(uses_file, files, code))
diag(uses) <- FALSE
above <- which(uses & outer(layer, layer, `<`), arr.ind = TRUE)

reaches <- uses
for (i in seq_len(ceiling(log2(length(files))))) {
  reaches <- reaches | reaches %*% reaches > 0
}

faults <- c(
  sprintf("%s is in no known layer", files[is.na(layer)]),
  sprintf("%s uses %s", files[above[, 1]], files[above[, 2]]),
  sprintf("%s is in a circle of uses", files[diag(reaches)])
)
summary <- sprintf("%d faults in the layers of src/", length(faults))
writeLines(c(faults, summary))
quit(status = length(faults) > 0)
