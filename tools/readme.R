# Usage: Rscript tools/readme.R README [FIGURE]
#
# Runs the README's R code against the installed package, and fails unless it
# prints what the README shows. Its plot is drawn to FIGURE.

arguments <- c(commandArgs(trailingOnly = TRUE), tempfile())
lines <- readLines(arguments[[1]], encoding = "UTF-8")
is_fence <- startsWith(lines, "```")
last_fence <- c("", lines[is_fence])[cumsum(is_fence) + 1]
code <- lines[last_fence == "```r" & !is_fence]
shown <- sub("^#> ?", "", code[startsWith(code, "#>")])

grDevices::png(arguments[[2]], width = 7, height = 3.5, units = "in", res = 110)
printed <- utils::capture.output(
  source(exprs = parse(text = code), print.eval = TRUE)
)
invisible(grDevices::dev.off())

if (length(shown) == 0 || !identical(printed, shown)) {
  writeLines(printed)
  stop("The README does not show what its code prints.")
}
