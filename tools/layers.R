# Usage: Rscript tools/layers.R
#
# Fails if a file of R/ names something that a higher layer defines. A file's
# layer is the prefix of its name, and these are in order from the bottom.
layers <- c(
  "utils", "table", "schedule", "compile", "loss", "encode", "problem", "ridge",
  "setting", "theory", "measure", "run", "result", "print", "plot", "study",
  "fit", "retrain", "influence", "paper", "help"
)

files <- list.files("R", full.names = TRUE)
layer <- match(sub("[-.].*", "", basename(files)), layers)
code <- lapply(files, parse, keep.source = FALSE)
assignments <- lapply(code, Filter, f = function(line) inherits(line, "<-"))
defined <- lapply(assignments, vapply, function(line) deparse1(line[[2]]), "")
home <- stats::setNames(
  rep(seq_along(files), lengths(defined)), unlist(defined)
)

# The names that a piece of code reads and does not bind itself.
free_names <- function(expr) {
  codetools::findGlobals(as.function(list(expr), baseenv()))
}

faults <- c(
  sprintf("%s has no known prefix", files[is.na(layer)]),
  # Of two definitions in different files, R silently keeps the later one.
  sprintf("%s is defined twice", names(home)[duplicated(names(home))]),
  unlist(lapply(seq_along(files), function(i) {
    used <- intersect(unlist(lapply(code[[i]], free_names)), names(home))
    above <- used[which(layer[home[used]] > layer[[i]])]
    sprintf("%s uses %s from %s", files[[i]], above, files[home[above]])
  }))
)
writeLines(c(faults, sprintf("%d faults in the layers of R/", length(faults))))
quit(status = length(faults) > 0)
