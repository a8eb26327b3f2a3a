# Usage: Rscript tools/r-packages.R missing|install NAME...
#
# Prints the R packages that are absent or too old, or installs them from CRAN.
# A NAME is a package, or a field of DESCRIPTION that lists some.

main <- function(action, names) {
  # Once this exists, R installs there and not in the system's library.
  personal <- strsplit(Sys.getenv("R_LIBS_USER"), .Platform$path.sep)[[1]][[1]]
  dir.create(personal, showWarnings = FALSE, recursive = TRUE)

  wanted <- read_requirements(names)
  missing <- wanted$name[!mapply(is_installed, wanted$name, wanted$version)]
  if (action == "missing") {
    cat(missing)
  } else if (length(missing) > 0) {
    message("Installing from CRAN: ", toString(missing))
    repos <- sub("@CRAN@", "https://cloud.r-project.org", getOption("repos"))
    utils::install.packages(missing, repos = repos, Ncpus = 2)
  }
}

read_requirements <- function(names) {
  fields <- read.dcf("DESCRIPTION")[1, ]
  lists <- ifelse(names %in% names(fields), fields[names], names)
  entries <- gsub("[[:space:])]", "", unlist(strsplit(lists, ",")))
  data.frame(
    name = sub("[(].*", "", entries),
    version = ifelse(grepl(">=", entries), sub(".*>=", "", entries), "0.0")
  )
}

is_installed <- function(name, version) {
  nzchar(system.file(package = name)) && utils::packageVersion(name) >= version
}

arguments <- commandArgs(trailingOnly = TRUE)
main(arguments[[1]], arguments[-1])
