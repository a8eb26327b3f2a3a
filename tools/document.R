# Usage: Rscript tools/document.R [--check]
#
# Writes man/ and NAMESPACE, or with --check fails if they are out of date.

document <- function(folder) {
  # Loading by source() compiles nothing, so src/ stays clean.
  roxygen2::roxygenise(folder, load_code = "source")
}

check_documents <- function() {
  recorded <- read.dcf("DESCRIPTION", "RoxygenNote")[[1]]
  if (utils::packageVersion("roxygen2") != recorded) {
    message("man/ was not checked: only roxygen2 ", recorded, " reproduces it.")
    return(invisible())
  }
  copy <- tempfile()
  dir.create(copy)
  sources <- c("DESCRIPTION", "NAMESPACE", "R", "man", "inst", "vignettes")
  file.copy(sources[file.exists(sources)], copy, recursive = TRUE)
  document(copy)
  for (path in c("NAMESPACE", "man")) {
    if (system2("diff", c("-ru", path, file.path(copy, path))) != 0) {
      stop(path, " is out of date: run `make document`.", call. = FALSE)
    }
  }
}

if ("--check" %in% commandArgs()) check_documents() else document(".")
