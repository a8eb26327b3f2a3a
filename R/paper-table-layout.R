# The layout of Table 1, which its print, its format and its plot share.

# The paper's columns.
table_columns <- data.frame(
  row.names = c("strongly_convex", "convex", "nonconvex", "nonconvex_average"),
  title = c("Strongly convex", "Convex", "Non-convex", "Non-convex, avg."),
  step = c("a/beta", "a/beta", "a/(beta t)", "b/t")
)

side_titles <- c(upper = "Upper", lower = "Lower")

table_sources <- data.frame(
  row.names = c("hardt2016", "kuzborskij2018", "zhang2021", "sgdstability"),
  mark = c("[H]", "[K]", "*", "[S]"),
  name = c(
    "Hardt et al. (2016)", "Kuzborskij and Lampert (2018)",
    "Zhang et al. (2021, 2022)", "this package"
  )
)

source_marks <- function(sources) {
  ifelse(is.na(sources), "", table_sources[sources, "mark"])
}

source_key <- function(sources) {
  used <- table_sources[rownames(table_sources) %in% sources, ]
  if (nrow(used)) paste0(toString(paste(used$mark, used$name)), ".")
}

# Whether `x` can be laid out: whole rows of one table, each at most once.
has_table_layout <- function(x) {
  nrow(x) > 0 && all(table_names %in% names(x)) &&
    all(x$loss_class %in% rownames(table_columns)) &&
    all(x$side %in% names(side_titles)) &&
    !anyDuplicated(paste(x$loss_class, x$side, x$source))
}

# The lines of the paper's table, in which some columns have two upper bounds.
# Each is a row for every column, of NAs where the table is blank.
table_bands <- function(x) {
  rows <- as.data.frame(upgrade_frame(x))
  rank <- occurrence(group_ids(rows[c("side", "loss_class")]))
  bands <- split(rows, list(rank, rows$side != "upper"), drop = TRUE)
  lapply(unname(bands), function(band) {
    side <- band$side[[1]]
    band <- band[match(rownames(table_columns), band$loss_class), ]
    replace(band, "side", side)
  })
}

# "T^(zb)/n" as "T^{zb}/n", which LaTeX and plotmath both read.
brace_powers <- function(bounds) {
  gsub("\\^\\((.*?)\\)(?=/n|$)", "^{\\1}", bounds, perl = TRUE)
}

describe_verdicts <- function(rows) {
  basis <- ifelse(rows$rests_on %in% "limit", " (limit)", "")
  ifelse(is.na(rows$verdict), "", paste0(chartr("_", " ", rows$verdict), basis))
}

limit_key <- "A verdict marked (limit) rests on the exponents for large T and n,
  and not on the fit."
