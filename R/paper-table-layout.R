# The layout of Table 1, which its print, summary, format and plot share.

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
  nrow(x) > 0 && all(table_names %in% names(upgrade_frame(x))) &&
    all(x$loss_class %in% rownames(table_columns)) &&
    all(x$side %in% names(side_titles)) &&
    !anyDuplicated(paste(x$loss_class, x$side, x$source))
}

# The lines of the paper's table, in which some columns have two upper bounds.
# Each is a row for every column, of NAs where the table is blank.
table_bands <- function(x) {
  rows <- plain_frame(upgrade_frame(x))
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

# A band as a matrix of text, with a column of labels: its entries, their fitted
# rates and their verdicts. `rate` is a template for two exponents.
band_cells <- function(rows, formulas, rate, digits = 2) {
  fitted <- describe_exponents(rows, "fitted", rate, digits)
  entries <- paste(formulas, source_marks(rows$source))
  entries[is.na(rows$source)] <- ""
  entries[is_open_entry(rows)] <- "Open"
  entries[rows$source %in% "sgdstability"] <- "Open; ours is [S]"
  cells <- rbind(entries, fitted, describe_verdicts(rows), deparse.level = 0)
  cells <- cbind(c(side_titles[[rows$side[[1]]]], "fit", "", ""), cells)
  cells[rowSums(cells != "") > 0, , drop = FALSE]
}

is_open_entry <- function(rows) {
  rows$loss_class %in% "nonconvex_average" & rows$side == "lower"
}

# The pair of exponents with a `prefix`, written into a sprintf() `template`.
describe_exponents <- function(rows, prefix, template, digits = 2) {
  values <- rows[paste0(prefix, c("_t", "_n"))]
  text <- lapply(values, format_decimals, digits)
  replace(sprintf(template, text[[1]], text[[2]]), is.na(values[[1]]), "")
}

# Two lines for each verdict. The second is used where the fit does not show it.
describe_verdicts <- function(rows) {
  verdicts <- replace(chartr("_", " ", rows$verdict), is.na(rows$verdict), "")
  is_unseen <- vapply(seq_len(nrow(rows)), function(i) {
    row <- rows[i, ]
    row$rests_on %in% "limit" && row$verdict != fitted_verdict(row)
  }, NA)
  rbind(
    paste0(verdicts, ifelse(is_unseen, " in a limit", "")),
    ifelse(is_unseen, "beyond this grid", "")
  )
}

# " at a = 0.5"; empty if the rows are from tables at different `a`.
describe_a <- function(x) {
  paste(sprintf(" at a = %g", result_detail(x, "a")), collapse = "")
}

# What a reader must know to read the entries of `x`. `math` marks up a formula.
table_key <- function(x, math = function(text) sub("zb", "zeta b", text)) {
  c(
    paste(c(
      source_key(setdiff(x$source, "sgdstability")),
      if ("nonconvex_average" %in% x$loss_class) {
        sprintf("The last column has %s.", math("zb = a"))
      }
    ), collapse = " "),
    if (any(x$loss_class == "nonconvex" & x$side == "lower")) {
      "The non-convex lower bound is on the loss of Theorem 4, which is not
       Lipschitz, and so can outgrow the upper bounds."
    },
    if ("sgdstability" %in% x$source) {
      sprintf(
        "[S] is %s for %s, on a loss with no Lipschitz Hessian; its proof is
         this package's, and unrefereed.",
        math("T^(a/(1+2a))/n"), math("T <= n^(1+1/(2a))")
      )
    }
  )
}
